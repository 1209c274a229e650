"""The learned policy, the bound and max_escape in the live gate, where all state is the ledger's."""

import subprocess
import sys

import pytest
from support.gate import configure, item, judges, start, table, write_items
from support.loopback import serving, vote

from demur.config import Config
from demur.core.queue import Act
from demur.review.decisions import act, find_entry
from demur.risk import escapes
from demur.workspace import Workspace

both_ledgers = pytest.mark.usefixtures("either_ledger")


def many(prefix, count, pattern="ppp", item_class="refund"):
    return [item(f"{prefix}{number}", pattern, item_class) for number in range(count)]


def decide(truth, items):
    with Workspace(Config()) as workspace, workspace.ledger.database.write():
        for one in items:
            act(workspace.ledger, find_entry(workspace.ledger, one["id"]), Act(truth), "reviewer")


def reviewed(ran):
    return [name for name, one in ran.items.items() if one["outcome"] == "review"]


def status(demur):
    return demur("status", "--format", "json").json


def explained(demur, name):
    return demur("explain", name, "--format", "json").json


def teach(check):
    """Splits in billing have been harmless, and unanimous refunds wrong."""
    harmless, wrong = many("harmless", 15, "ppf", "billing"), many("wrong", 15)
    first = check(*harmless, *wrong)
    decide("good", harmless)
    decide("bad", wrong)
    return first


@both_ledgers
def test_it_starts_as_d_then_moves_review_to_where_people_found_misses(demur, check):
    configure(policy="learned", audit=1)
    assert reviewed(teach(check)) == [f"harmless{number}" for number in range(15)]

    pairs = zip(many("split", 20, "ppf", "billing"), many("refund", 20), strict=True)
    sent = reviewed(check(*(one for pair in pairs for one in pair)))

    assert 15 <= sum(name.startswith("refund") for name in sent) <= len(sent) <= 20
    assert "What raises it: the record of" in explained(demur, sent[-1])["risk_in_words"]
    assert demur("review", "list", "--format", "json").json["items"][0]["class"] == "refund"


def test_it_learns_only_from_decisions_that_stand(demur, check):
    configure(policy="learned")
    check(item("one", "ppp"))
    risks = []
    for step in (["decide", "one", "bad"], ["decide", "one", "good"], ["undo", "one"], ["undo", "one"]):
        check(item(f"probe{len(risks)}", "ppp"))
        risks.append(explained(demur, f"probe{len(risks)}")["risk"])
        demur("review", *step)
    check(item("last", "ppp"))
    assert risks[2] < risks[0] < risks[1] == risks[3]
    assert explained(demur, "last")["risk"] == risks[0]


@both_ledgers
def test_the_budget_holds_and_is_spent_across_runs_of_one_item(check):
    configure(policy="learned", budget=0.25)
    sent = 0
    for count, one in enumerate(many("run", 24), 1):
        sent += len(reviewed(check(one)))
        assert sent <= count / 4
    assert sent >= 4


def test_the_budget_holds_across_processes(demur):
    configure(policy="learned", budget=0.3)
    running = [start("check", write_items(*many(name, 250), name=f"{name}.jsonl")) for name in "ab"]
    assert [process.communicate()[1] for process in running] == ["", ""]
    assert 135 <= status(demur)["escalated"] <= 150


def test_a_rerun_neither_earns_credit_nor_dodges_review(demur, check):
    configure(policy="learned", budget=0.3)
    items = many("same", 20)
    first = reviewed(check(*items))
    assert first
    assert [reviewed(check(*items)) for _ in range(3)] == [first] * 3
    assert len(first) + len(reviewed(check(*many("new", 10)))) <= 0.3 * 30
    assert status(demur)["accepted"] == 30


def test_an_abstention_goes_to_review_outside_the_budget(check):
    configure(policy="learned", budget=0)
    assert reviewed(check(item("gap", "ppa"), item("split", "ppf"), item("failing", "pff"))) == [
        "gap",
        "failing",
    ]


def test_a_policy_in_shadow_learns_and_changes_nothing(demur, check):
    configure(policy="D", shadow=["learned"], audit=1)
    teach(check)
    ran = check(*many("split", 10, "ppf", "billing"), *many("refund", 3))
    assert reviewed(ran) == [f"split{number}" for number in range(10)]
    with Workspace(Config()) as workspace:
        assert find_entry(workspace.ledger, "refund0").shadow_routes["learned"].reasons == ("learned",)
    assert 15 / 43 < status(demur)["shadow_loads"]["learned"] <= status(demur)["load"] == 25 / 43


def test_spare_judges_are_asked_within_the_allowance_and_never_twice(check):
    def strict_fails(request):
        return vote("fail" if request.json["model"] == "model-strict" else "pass")

    with serving(strict_fails) as server:
        spares = [
            table("[[judge]]", name=name, model=name, base_url=f"{server.url}/v1", local=True, spare=True)
            for name in ("spare-a", "spare-b", "spare-c")
        ]
        configure(judges(server), *spares, policy="learned")
        items = many("judged", 5, "")
        check(*items)
        paid = len(server.received)
        check(*items)
    assert 5 * 3 < paid == len(server.received) <= 5 * (3 + 2)


@both_ledgers
@pytest.mark.parametrize("save_every", [1, 1000])
def test_the_bound_follows_answers_and_counts_each_item_once(demur, check, monkeypatch, save_every):
    monkeypatch.setattr(escapes, "SAVE_EVERY", save_every)
    configure(policy="D", audit=1)
    passes = many("pass", 10)
    check(*passes, item("split", "ppf"))
    assert (status(demur)["escape_bound"], status(demur)["queue"]["waiting"]) == (1, 11)

    decide("good", [*passes[:8], item("split")])
    decide("bad", passes[8:9])
    check(*passes, item("split", "ppf"))
    now = status(demur)
    assert (now["auto_passed"], now["escape_bound"], now["load"]) == (10, 0.2, 1 / 11)
    assert now["audits"] == {"good": 8, "bad": 1, "unanswered": 1}
    assert [point["escape_bound"] for point in now["bound_over_time"]] == [0] * 8 + [1 / 9, 0.2]

    demur("review", "undo", "pass0", "--as", "reviewer")
    assert status(demur)["escape_bound"] == 0.3
    assert "At most 30.0% of the 10 automatic passes" in demur("status").out


def test_the_bound_keeps_each_runs_own_audit_chance(demur, check):
    configure(policy="D", audit=0)
    check(*many("unaudited", 30))
    assert status(demur)["escape_bound"] is None
    configure(policy="D", audit=1)
    check(*many("audited", 170))
    decide("good", many("audited", 170))
    now = status(demur)
    assert now["escape_bound"] == 30 / 200
    assert 30 <= len(now["bound_over_time"]) <= 60


def test_max_escape_holds_work_back_until_people_have_found_it_good(demur, check):
    configure(policy="D", audit=0.5, max_escape=0.2, seed=1)
    first = check(*many("first", 20))
    assert {tuple(one["reasons"]) for one in first.items.values()} == {("max_escape",)}
    assert "cannot yet show" in first.err

    decide("good", many("first", 20))
    second = check(*many("second", 60))
    assert (reviewed(second), status(demur)["max_escape_holds"]) == ([], False)

    decide("good", [one for one in second.items.values() if one["audit"]])
    assert status(demur)["max_escape_holds"] is True
    assert reviewed(check(item("unfamiliar", "ppp", "new class"))) == []


def test_a_fixed_policy_loads_no_model():
    script = "import sys; from demur.cli import run; run(sys.argv[1:]); sys.exit('numpy' in sys.modules)"
    ran = subprocess.run(
        [sys.executable, "-c", script, "check", write_items(item("one", "ppp"))], capture_output=True
    )
    assert (ran.returncode, ran.stderr) == (0, b"")


def test_an_empty_ledger_has_a_status(demur):
    assert "There is no bound yet" in demur("status").out
