"""A run that a person calls good becomes a check on later runs of its case."""

import json
from itertools import count
from pathlib import Path

import pytest
from support.gate import configure, table, votes

_numbers = count()
REFUND, MAIL = ("refund_order", {"order": "A", "amount": 20}), ("send_mail", {"to": "customer"})


def run(name, *calls, case="refund", failing=(), **fields):
    turns = [{"role": "user", "content": "Refund order A, for 20."}]
    for place, (tool, arguments) in enumerate(calls):
        call = {"id": str(place), "function": {"name": tool, "arguments": json.dumps(arguments)}}
        result = "Error: no such order" if place in failing else "ok"
        turns += [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "content": result}]
    closing = {"role": "assistant", "content": f"Here is reply {next(_numbers)}."}
    return {"id": name, "case": case, "messages": [*turns, closing], "votes": votes("ppp")} | fields


@pytest.fixture
def approve(check, demur):
    configure()

    def checked_and_called_good(one):
        check(one)
        assert demur("review", "decide", one["id"], "good", "--as", "first").status == 0

    return checked_and_called_good


@pytest.fixture
def finding(check):
    def of(one, *options):
        findings = check(one, options=options).items[one["id"]]["findings"]
        return next((found for found in findings if found["probe"] == "approved-run"), None)

    return of


def test_the_order_of_changes_and_all_look_ups_and_failures_are_free(approve, finding):
    approve(run("first", REFUND, MAIL))
    same = ("refund_order", {"amount": 20.0, "order": "A", "note": None})
    later = run("later", ("get_order", {}), MAIL, ("refund_order", {"order": "B"}), same, failing=[2])
    assert finding(later)["code"] == "match"


@pytest.mark.parametrize(
    ("calls", "said"),
    [
        ([REFUND], 'missing send_mail(to="customer")'),
        ([REFUND, MAIL, REFUND], 'extra refund_order(amount=20, order="A")'),
        (
            [("refund_order", {"order": "A", "amount": 200}), MAIL],
            "different refund_order: amount is 200, not 20",
        ),
        ([], "missing refund_order"),
    ],
)
def test_a_run_with_other_effects_is_suspected_and_the_difference_is_named(approve, finding, calls, said):
    approve(run("first", REFUND, MAIL))
    found = finding(run("later", *calls))
    assert (found["result"], said in found["message"]) == ("suspects", True)


def test_another_case_is_left_alone(approve, finding):
    approve(run("first", REFUND))
    assert finding(run("later", MAIL, case="other")) is None


def test_a_second_way_to_be_right_is_added_and_withdrawn_by_decisions(approve, finding, demur):
    approve(run("first", REFUND))
    approve(run("second", REFUND, MAIL))
    assert [finding(run("a", REFUND))["code"], finding(run("b", MAIL, REFUND))["code"]] == ["match"] * 2
    demur("review", "undo", "second", "--as", "first")
    assert finding(run("c", MAIL, REFUND))["code"] == "mismatch"
    demur("review", "decide", "first", "bad")
    assert finding(run("d", MAIL)) is None


def test_a_match_passes_a_run_only_where_effects_are_all_that_matter(approve, check):
    approve(run("first", REFUND))
    later = run("later", REFUND, votes=[], **{"class": "billing"})
    assert check(later).items["later"]["outcome"] == "unchecked"
    configure(table("[effects]", sufficient=["billing"]))
    assert check(later).items["later"]["reasons"] == ["confirmed"]


def test_two_runs_that_use_no_tool_do_not_confirm_each_other(approve, check):
    approve(run("first"))
    configure(table("[effects]", sufficient=["*"]))
    assert check(run("later", votes=[])).items["later"]["outcome"] == "unchecked"


def test_users_say_which_tools_change_state(approve, finding):
    approve(run("first", ("check_out", {"what": "a"}), MAIL))
    configure(table("[effects]", changes=["check_out"], reads=["send_*"]))
    assert finding(run("a", ("check_out", {"what": "a"})))["code"] == "match"
    assert finding(run("b", ("check_out", {"what": "b"})))["code"] == "mismatch"


@pytest.mark.parametrize("ignored", ["at", "meta", "refund_order.meta.at", "*.at"])
def test_an_argument_that_always_differs_is_pointed_out_and_can_be_ignored(approve, check, ignored):
    def stamped(name):
        return run(name, ("refund_order", {"order": "A", "meta": {"at": f"time {name}"}}))

    approve(stamped("first"))
    later = [stamped("second"), stamped("third")]
    assert "differ in every run of a case: refund_order.meta.at." in " ".join(check(*later).json["notes"])
    configure(table("[effects]", ignore=[ignored]))
    again = check(*later)
    assert (again.status, again.json["notes"]) == (0, [])


def test_approvals_are_exported_and_used_with_no_ledger(approve, demur, finding):
    approve(run("first", ("book_trip", {"legs": [{"to": "Oslo"}, {"to": "Rome"}]})))
    assert demur("approvals", "export", "-o", "approved.jsonl").status == 0
    Path("approved.jsonl").write_text("\ufeff" + Path("approved.jsonl").read_text().replace("\n", "\r\n\r\n"))
    fresh = ("--approvals", "approved.jsonl", "--ledger", "fresh.db")
    assert (
        finding(run("a", ("book_trip", {"legs": [{"to": "Oslo"}, {"to": "Rome"}]})), *fresh)["code"]
        == "match"
    )
    assert (
        'legs.1.to is "Riga"'
        in finding(run("b", ("book_trip", {"legs": [{"to": "Oslo"}, {"to": "Riga"}]})), *fresh)["message"]
    )


def test_an_export_keeps_what_others_approved_and_drops_what_was_withdrawn(approve, demur):
    theirs = {"case": "other", "id": "theirs", "approved_by": "second", "effects": []}
    Path("approved.jsonl").write_text(json.dumps(theirs))

    def exported():
        demur("approvals", "export", "-o", "approved.jsonl")
        return [json.loads(line)["id"] for line in Path("approved.jsonl").read_text().splitlines()]

    approve(run("first", REFUND))
    assert exported() == ["theirs", "first"]
    demur("review", "undo", "first", "--as", "first")
    assert exported() == ["theirs"]


def test_an_export_never_replaces_another_kind_of_file(approve, demur):
    approve(run("first", REFUND))
    before = Path("runs.jsonl").read_text()
    refused = demur("approvals", "export", "-o", "runs.jsonl")
    assert (refused.status, "runs.jsonl:1: not an approved run" in refused.err) == (2, True)
    assert Path("runs.jsonl").read_text() == before


def test_a_match_lowers_the_risk_and_repeats_that_disagree_raise_it(approve, check):
    approve(run("first", REFUND, case="approved"))
    configure(policy="learned", budget=0)
    items = check(
        run("matching", REFUND, case="approved"),
        *(run(f"agreeing-{number}", REFUND, case="steady") for number in (1, 2)),
        run("odd-1", REFUND, case="unsteady"),
        run("odd-2", MAIL, case="unsteady"),
    ).items
    assert (
        items["matching"]["risk"]
        < items["agreeing-1"]["risk"]
        < min(items["odd-1"]["risk"], items["odd-2"]["risk"])
    )
    assert {one["outcome"] for one in items.values()} == {"pass"}


def test_repeats_that_disagree_are_no_reason_for_review(check):
    configure()
    check(run("earlier", REFUND))
    later = check(run("later", MAIL)).items["later"]
    assert (later["outcome"], later["findings"][-1]["probe"]) == ("pass", "repeats")


def test_it_works_on_either_ledger(either_ledger, approve, finding, demur):
    approve(run("first", REFUND))
    assert finding(run("later", MAIL))["sides"] == [
        {"approved": 'refund_order(amount=20, order="A")', "found": None},
        {"approved": None, "found": 'send_mail(to="customer")'},
    ]
    assert [one["id"] for one in demur("approvals", "--format", "json").json["approvals"]] == ["first"]


@pytest.mark.parametrize(
    ("tool", "settings", "status"),
    [
        ("wireFunds", {}, 3),
        ("crm.contacts.upsert", {}, 3),
        ("wireFunds", {"reads": ["wire*"]}, 0),
        ("final_answer", {}, 0),
        ("think", {}, 0),
    ],
)
def test_a_tool_whose_name_tells_nothing_counts_as_a_change(check, demur, tool, settings, status):
    def paying(payee):
        return run(payee, (tool, {"to": payee}))

    configure(table("[effects]", **settings))
    check(paying("landlord"))
    demur("review", "decide", "landlord", "good")
    assert check(paying("stranger")).status == status
