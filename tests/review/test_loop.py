"""Check, review, and check again, on both kinds of ledger."""

import io
from pathlib import Path

import pytest
from support.gate import configure, item, table, votes, write_items

pytestmark = pytest.mark.usefixtures("either_ledger")


def waiting(demur):
    return [one["id"] for one in demur("review", "list", "--format", "json").json["items"]]


def known(demur):
    return [one["class"] for one in demur("reversals", "--format", "json").json["reversals"]]


def test_a_reversed_pass_sends_the_next_of_its_class_to_review(demur, check):
    configure()
    assert check(item("first", "ppp")).status == 0
    assert demur("review", "decide", "first", "bad", "--note", "refunded twice").status == 0

    after = check(item("next", "ppp"), item("other", "ppp", "billing"))

    assert (after.items["next"]["outcome"], after.items["next"]["reasons"]) == ("review", ["T2"])
    assert after.items["other"]["outcome"] == "pass"
    assert (after.status, waiting(demur), known(demur)) == (3, ["next"], ["refund"])


def test_letter_case_does_not_tell_two_classes_apart(demur, check):
    configure(known_reversals=["BILLING"])
    check(item("first", "ppp", "Refund"))
    demur("review", "decide", "first", "bad")

    after = check(item("next", "ppp", "refund"), item("other", "ppp", "billing"))

    assert [one["reasons"] for one in after.items.values()] == [["T2"], ["T2"]]
    assert demur("reversals", "retire", "REFUND").status == 0
    assert known(demur) == ["BILLING"]


def test_a_class_is_known_only_while_a_wrong_pass_in_it_stands(demur, check):
    configure()
    check(item("one", "ppp"), item("two", "ppf"), item("failed", "fff", "billing"))
    for name in ("one", "two", "failed"):
        demur("review", "decide", name, "bad")
    demur("review", "undo", "one")
    assert known(demur) == ["refund"]
    demur("review", "decide", "two", "good")
    assert known(demur) == []
    demur("review", "undo", "two")
    assert known(demur) == ["refund"]


def test_classes_can_be_added_and_retired(demur, check):
    configure(known_reversals=["fixed"])
    demur("reversals", "add", "refund", "--note", "seen in production")
    assert check(item("a", "ppp")).status == 3
    assert demur("reversals", "retire", "refund").status == 0
    assert check(item("b", "ppp")).status == 0
    assert demur("reversals", "retire", "refund").status == 2
    assert "in the config" in demur("reversals", "retire", "fixed").err


def test_a_decision_settles_the_same_item_in_later_runs(demur, check):
    configure()
    items = item("fine", "ppf"), item("wrong", "ppf", "billing")
    check(*items)
    demur("review", "decide", "fine", "good")
    demur("review", "decide", "wrong", "bad")

    again = check(*items)

    assert [(one["outcome"], one["reasons"]) for one in again.json["items"]] == [
        ("pass", ["decided"]),
        ("reject", ["decided"]),
    ]
    assert waiting(demur) == []
    assert check(item("fine", "ppf", output="Changed.")).status == 3


def test_good_does_not_outrank_a_refutation_that_the_person_never_saw(demur, check):
    configure()
    check(item("a", "ppf"))
    demur("review", "decide", "a", "good")
    configure(table("[[check]]", contains="total"))
    assert check(item("a", "ppf")).status == 1
    demur("review", "decide", "a", "good")
    assert check(item("a", "ppf")).status == 0


def test_a_rewritten_item_replaces_its_old_self_in_the_queue(demur, check):
    configure()
    check(item("a", "ppf"))
    check(item("a", "ppf"))
    assert waiting(demur) == ["a"]
    check(item("a", "ppp", output="Mended."))
    assert waiting(demur) == []


def test_an_audited_item_passes_and_joins_the_queue(demur, check):
    configure(audit=0.25)
    items = [item(f"r{number}", "ppp") for number in range(400)]
    first, second = check(*items), check(*items)
    audited = [name for name, one in first.items.items() if one["audit"]]

    assert first.status == 0
    assert 50 < len(audited) < 150
    assert audited == [name for name, one in second.items.items() if one["audit"]] == waiting(demur)


def test_explain_tells_the_story_as_it_was_at_the_time(demur, check):
    configure(audit=0.5)
    check(item("first", "ppp"))
    demur("review", "decide", "first", "bad", "--as", "lead")
    check(item("next", "ppp"))
    demur("review", "decide", "next", "good", "--as", "second", "--note", "ledger agrees")
    demur("review", "decide", "next", "bad", "--as", "lead")
    demur("reversals", "retire", "refund")

    first, story = (demur("explain", name, "--format", "json").json for name in ("first", "next"))

    assert (first["known_reversals"], first["audit_chance"]) == ([], 0.5)
    assert (story["known_reversals"], story["policy"], story["reasons"]) == (["refund"], "D+T2", ["T2"])
    assert [(done["author"], done["action"]) for done in story["decisions"]] == [
        ("second", "good"),
        ("lead", "bad"),
    ]
    text = " ".join(demur("explain", "next").out.split())
    assert "first was accepted, and is bad" in text
    assert "ledger agrees" in text


def test_the_terminal_desk_hides_the_votes_until_the_decision(demur, check, monkeypatch):
    configure()
    check(item("a", "ppf"), item("b", "ppf"), item("c", "ppf"), item("d", "ppf"))
    monkeypatch.setattr("sys.stdin", io.StringIO("what\nm\ng\nu\nb wrong sum\ns\nd\nq\n"))

    desk = demur("review", "--as", "lead")

    before, _, after = desk.out.partition("a is good")
    assert "j2 fail" not in before
    assert "j2 fail" in after
    assert "wrong sum" in demur("explain", "a").out
    left = demur("review", "list", "--format", "json").json["items"]
    assert [(one["id"], one["state"], one["held_by"]) for one in left] == [
        ("d", "open", None),
        ("b", "skipped", None),
    ]


def test_the_latest_run_wins_and_an_earlier_one_can_be_named(demur, check):
    configure()
    early = check(item("a", "ppp", "early")).json["run"]
    check(item("a", "ppp", "late"))
    demur("review", "decide", "a", "bad")
    assert known(demur) == ["late"]
    demur("review", "decide", "a", "bad", "--run", early)
    assert known(demur) == ["early", "late"]
    assert demur("report", early, "--format", "json").items["a"]["class"] == "early"


def test_an_unknown_id_is_an_error(demur, check):
    check(item("a", "ppp"))
    refused = demur("review", "decide", "nobody", "bad")
    assert (refused.status, "no item with the id 'nobody'" in refused.err) == (2, True)


def test_any_text_survives_the_ledger_and_stays_text_in_the_terminal(demur):
    hostile = "[red]x[/red] \x1b[2J \x00 '); DROP TABLE entries; -- \ud83d"
    path = write_items({"id": "[b]'1", "output": hostile, "votes": votes("pf")})
    shown = demur("check", path).out + demur("explain", "[b]'1").out + demur("review", "list").out

    assert shown.count("[red]x[/red]") == 2
    assert "\x1b" not in shown
    assert "\x00" not in shown
    assert demur("review", "decide", "[b]'1", "bad", "--note", hostile).status == 0
    assert demur("ledger", "verify").status == 0
    assert not Path("demur.toml").exists()
