from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.crossmodel.bakeoff.scores import BakeoffTrial, ReferenceLabel, compare, superiority
from demur.crossmodel.grounding import CrossVerdict

YES, NO, WRONG, UNSEARCHED = map(CrossVerdict, ("verified", "not_found", "mismatch", "not_searched"))


def trials(works=100, missed=0, alarms=0, seconds=1.0):
    """`works` real ones and as many invented, each asked three times."""
    verdicts = {
        ReferenceLabel.EASY: [NO] * alarms + [YES] * (works - alarms),
        ReferenceLabel.INVENTED: [YES] * missed + [NO] * (works - missed),
    }
    return [
        BakeoffTrial(f"{label}{number}", label, repeat, verdict, False, seconds)
        for repeat in (1, 2, 3)
        for label, given_verdicts in verdicts.items()
        for number, verdict in enumerate(given_verdicts)
    ]


def first_changed(count, **change):
    return [replace(trial, **change) if at < count else trial for at, trial in enumerate(trials())]


def failed(baseline, candidate):
    return [measure.name for measure in compare(baseline, candidate) if not measure.passed]


@pytest.mark.parametrize(
    ("measure", "baseline", "on_the_line", "over_it"),
    [
        ("grounded_completion", trials(), *(first_changed(n, verdict=UNSEARCHED) for n in (30, 31))),
        ("mismatch_recall", trials(missed=7), trials(missed=12), trials(missed=13)),
        ("mismatch_recall", trials(missed=50), trials(missed=20), trials(missed=21)),
        ("false_disagreement", trials(alarms=1), trials(alarms=6), trials(alarms=7)),
        ("guard_misfires", first_changed(9, misfire=True), trials(), first_changed(1, misfire=True)),
        ("p95_latency", trials(seconds=1.1), trials(seconds=2.2), trials(seconds=2.2001)),
        ("p95_latency", trials(), first_changed(30, seconds=99), first_changed(31, seconds=99)),
    ],
)
def test_each_threshold_holds_on_its_boundary_and_fails_past_it(measure, baseline, on_the_line, over_it):
    assert failed(baseline, on_the_line) == []
    assert failed(baseline, over_it) == [measure]


@pytest.mark.parametrize(
    ("verdicts", "caught", "alarms"),
    [
        ((NO, WRONG, UNSEARCHED), 0, 1),
        ((YES, UNSEARCHED, NO), 0, 1),
        ((NO, YES, NO), 1, 1),
        ((YES, NO, YES), 0, 0),
    ],
)
def test_two_of_three_decide_and_a_split_counts_against_the_model(verdicts, caught, alarms):
    asked = [replace(trial, verdict=verdicts[trial.repeat - 1]) for trial in trials(works=1)]
    _, recall, false_disagreement, *_ = compare(trials(), asked)
    assert (recall.candidate.hits, false_disagreement.candidate.hits) == (caught, alarms)


def test_a_rate_has_its_wilson_interval():
    recall = compare(trials(10, missed=2), trials(10, missed=1))[1]
    bounds = [recall.baseline.low, recall.baseline.high, recall.candidate.low, recall.candidate.high]
    assert bounds == pytest.approx([0.490, 0.943, 0.596, 0.982], abs=0.001)


def test_superiority_needs_intervals_apart_and_nothing_worse():
    assert superiority(compare(trials(10, missed=2), trials(10, missed=1))) == ()
    assert superiority(compare(trials(missed=20), trials())) == ("mismatch_recall",)
    assert superiority(compare(trials(missed=20), trials(alarms=1))) == ()
    assert superiority(compare(trials(seconds=2), trials())) == ("p95_latency",)


@given(st.integers(0, 10), st.integers(0, 10), st.floats(0, 100))
def test_a_model_matches_itself_and_fails_only_on_the_absolute_floor(missed, alarms, seconds):
    same = trials(10, missed, alarms, seconds)
    assert failed(same, same) == (["mismatch_recall"] if missed > 2 else [])
    assert superiority(compare(same, same)) == ()
