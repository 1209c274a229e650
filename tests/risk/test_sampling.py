"""A known reversal earns its way back to sampling, and the next wrong pass brings it back at once."""

import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.gate import configure, item, table

import demur as api
from demur.config import Config
from demur.core.errors import ConflictError
from demur.core.evidence import Evidence, Truth, Verdict, Vote
from demur.core.queue import Act
from demur.diagnostics.replay.simulation import PolicyRun, RecordedItem, ReplaySettings
from demur.review.decisions import act, find_entry
from demur.risk import reversals
from demur.risk.sampling import clearance_number
from demur.workspace import Workspace

# With these settings it takes three clean reviews.
QUICK = {"audit": 0.1, "outgoing_limit": 0.3, "seed": 1}


def many(prefix, count, item_class="refund"):
    return [item(f"{prefix}{number}", "ppp", item_class) for number in range(count)]


@pytest.fixture
def held(check):
    """Whether a new unanimous pass of the class goes to review."""
    numbers = iter(range(1000))
    return lambda: check(item(f"new{next(numbers)}", "ppp")).json["items"][0]["reasons"] == ["T2"]


def progress(demur):
    listed = demur("reversals", "--format", "json").json
    return [(row["class"], row["clean_reviews"], row["clean_reviews_needed"]) for row in listed["reversals"]]


@pytest.mark.parametrize(("audit", "limit"), [(0.1, 0.08), (0.1, 0.01), (0.02, 0.05), (0.5, 0.2), (1, 0.05)])
def test_the_clearance_number_is_the_least_that_keeps_the_limit(audit, limit):
    def worst(run):
        rates = (step / 5000 for step in range(5000))
        return max(bad * (1 - bad) ** run / (audit + (1 - audit) * (1 - bad) ** run) for bad in rates)

    run = clearance_number(audit, limit)
    assert worst(run) <= limit < worst(run - 1)


@pytest.mark.parametrize("save_every", [1, 100])
def test_clean_reviews_return_a_class_and_a_wrong_pass_brings_it_back(
    either_ledger, demur, check, held, monkeypatch, save_every
):
    monkeypatch.setattr(reversals, "SAVE_EVERY", save_every)
    configure(**QUICK)
    check(item("wrong", "ppp"), *many("fine", 3), item("elsewhere", "ppp", "billing"))
    demur("review", "decide", "wrong", "bad")
    for name in ("fine0", "fine1", "fine1", "elsewhere"):
        demur("review", "decide", name, "good")
    assert (progress(demur), held()) == ([("refund", 2, 3)], True)
    assert "2 of 3" in demur("reversals").out

    demur("review", "decide", "fine2", "good")
    assert (progress(demur), held()) == ([], False)
    assert "Back to sampling, until their next wrong pass: refund." in demur("reversals").out
    then = [demur("explain", name, "--format", "json").json["known_reversals"] for name in ("new0", "new1")]
    assert then == [["refund"], []]

    demur("review", "decide", "new1", "bad")
    assert (progress(demur), held()) == ([("refund", 0, 3)], True)
    demur("review", "undo", "new1")
    assert not held()
    demur("review", "undo", "fine2")
    assert (progress(demur), held()) == ([("refund", 2, 3)], True)


@pytest.mark.parametrize("routing", [{"known_reversals": ["Refund"]}, {"outgoing_limit": 0}, {"audit": 0}])
def test_a_class_stays_if_the_config_names_it_or_no_run_is_enough(demur, check, held, routing):
    configure(**QUICK | routing)
    check(item("wrong", "ppp"), *many("fine", 4))
    demur("review", "decide", "wrong", "bad")
    for number in range(4):
        demur("review", "decide", f"fine{number}", "good")
    assert held()
    assert progress(demur)[0][1:] == (4, None)


def test_work_that_a_probe_confirms_earns_its_way_back_too(demur, check):
    Path("checks.py").write_text("def right(work):\n    return True\n")
    configure(table("[[check]]", python="checks.py:right"), **QUICK)
    demur("reversals", "add", "refund")
    for name in check(*(item(f"held{number}") for number in range(3))).items:
        assert progress(demur)
        demur("review", "decide", name, "good")
    assert check(item("next")).status == 0


@settings(max_examples=10)
@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from(["good", "good", "bad", "undo"])), max_size=14))
def test_an_open_gate_agrees_with_the_whole_log(tmp_path_factory, steps):
    path = tmp_path_factory.mktemp("ledger") / "ledger.db"
    api.check(many("r", 6), ledger=path)
    with Workspace(Config(), path) as workspace:
        ledger = workspace.ledger
        tracker = reversals.ReversalTracker(ledger, workspace.config.routing)
        for number, word in steps:
            try:
                act(ledger, find_entry(ledger, f"r{number}"), Act(word), "reviewer")
            except ConflictError:
                continue
            assert tracker.catch_up().clean_runs == ledger.reversals.log().clean_runs()


def stream(rate_of_class, items=5000):
    draw, run, misses = random.Random(0), PolicyRun("D+T2", ReplaySettings()), 0
    votes = tuple(Vote(f"j{seat}", Verdict.PASS) for seat in range(3))
    for _ in range(items):
        item_class = draw.choice("abcde")
        misses += (bad := draw.random() < rate_of_class(item_class))
        case = RecordedItem(Evidence(item_class, votes), {}, Truth.BAD if bad else Truth.GOOD)
        run.take(case, drawn=draw.random() < 0.1)
    return run.escalated / items, run.caught / misses


def test_rare_misses_cost_little_review_and_a_bad_class_is_still_caught():
    assert stream(lambda _: 0.01)[0] < 0.04
    load, caught = stream(lambda item_class: 0.4 if item_class == "a" else 0.01)
    assert load < 0.25
    assert caught > 0.85
