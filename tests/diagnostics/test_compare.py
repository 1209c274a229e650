from pathlib import Path
from random import Random

import pytest
from scipy.stats import binomtest, fisher_exact
from support.gate import configure, item, write_items

from demur.diagnostics.compare.statistics import CaseCounts, Trend, p_value, rate_difference


def side(name, **cases):
    """`side("old", a="pf")` holds a run of case a that passes and one that fails."""
    runs = (
        item(f"{name}-{case}-{trial}", letter * 3, case=case)
        for case, outcomes in cases.items()
        for trial, letter in enumerate(outcomes)
    )
    return write_items(*runs, name=f"{name}.jsonl")


def names(document, trend):
    return [case["case"] for case in document[trend]]


def test_cases_are_sorted_into_worse_better_and_flaky(demur):
    sides = side("old", a="pp", b="ff", c="pf", d="pp"), side("new", a="ff", b="pp", c="pp", d="pp")
    ran = demur("compare", *sides, "--format", "json")
    assert [names(ran.json, trend) for trend in ("worse", "better", "flaky", "same")] == [
        ["a"],
        ["b"],
        ["c"],
        ["d"],
    ]
    assert (ran.status, ran.json["verdict"]) == (0, "same")
    assert demur("compare", *sides, "--strict").status == 1


def test_a_regression_fails_whether_it_is_given_as_files_runs_or_reports(demur):
    files = [side(name, **dict.fromkeys("abcdefg", letter)) for name, letter in (("old", "p"), ("new", "f"))]
    reports = [
        demur("check", file, "--format", "json", "-o", f"{file}.json") and f"{file}.json" for file in files
    ]
    runs = [demur("check", file, "--format", "json").json["run"] for file in files]
    for pair in (files, runs, reports):
        ran = demur("compare", *pair)
        assert (ran.status, "worse, by more than chance" in ran.out) == (1, True)
    assert demur("compare", *reversed(files)).status == 0


def test_a_persons_decision_counts_and_the_policys_caution_does_not(demur):
    configure()
    files = side("old", a="p", b="p"), side("new", a="p", b="p")
    demur("check", *files)
    demur("review", "decide", "new-a-0", "bad")
    document = demur("compare", *files, "--format", "json").json
    assert (names(document, "worse"), names(document, "same")) == (["a"], ["b"])


@pytest.mark.parametrize(
    ("new", "said"),
    [
        ({"a": "p"}, "Only the old side has 1 case: b"),
        ({"a": "p", "b": "pa"}, "Left out"),
        ({"z": "p"}, "No case"),
    ],
)
def test_what_could_not_be_compared_is_no_success(demur, new, said):
    ran = demur("compare", side("old", a="p", b="p"), side("new", **new))
    assert (ran.status, said in ran.out) == (3, True)


def test_runs_that_nothing_examined_are_not_called_the_same(demur):
    ran = demur("compare", write_items(item("a")), "runs.jsonl")
    assert (ran.status, "Nothing speaks for or against" in ran.out) == (3, True)


def test_a_name_that_is_nothing_is_an_error_and_makes_no_ledger(demur):
    assert demur("compare", "old", "new").status == 2
    assert not Path(".demur").exists()


def test_the_markdown_keeps_a_cases_name_as_text(demur):
    case = "@team `x` <b>"
    ran = demur("compare", side("old", **{case: "p"}), side("new", **{case: "f"}), "--format", "markdown")
    assert "- **`@team 'x' <b>`**: 0 of 1 failed before, and 1 of 1 now" in ran.out


def test_the_exact_test_agrees_with_mcnemar_and_fisher():
    flips = [CaseCounts(0, 1, 1, 1)] * 9 + [CaseCounts(1, 1, 0, 1)] * 2 + [CaseCounts(0, 1, 0, 1)] * 5
    assert p_value(flips) == pytest.approx(binomtest(9, 11).pvalue)
    assert p_value([CaseCounts(1, 8, 6, 8)]) == pytest.approx(fisher_exact([[1, 7], [6, 2]]).pvalue)


def sample(random, cases, runs, shift):
    rates = [random.betavariate(0.6, 0.8) * (1 - shift) for _ in range(cases)]
    failures = [
        [sum(random.random() < rate + more for _ in range(runs)) for more in (0, shift)] for rate in rates
    ]
    return rate_difference([CaseCounts(old, runs, new, runs) for old, new in failures])


@pytest.mark.parametrize(("cases", "runs"), [(10, 1), (50, 1), (30, 4)])
def test_two_samples_of_one_agent_are_seldom_called_different(cases, runs):
    random = Random(cases)
    assert sum(sample(random, cases, runs, 0).trend is not Trend.SAME for _ in range(400)) <= 20


def test_a_planted_regression_is_found_and_lies_in_the_interval():
    random = Random(1)
    trials = [sample(random, 50, 4, 0.2) for _ in range(200)]
    assert sum(trial.trend is Trend.WORSE for trial in trials) >= 190
    assert sum(trial.low <= 0.2 <= trial.high for trial in trials) >= 184
