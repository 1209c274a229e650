import statistics

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.manuscripts.statistics.grim import mean_is_possible, spread_is_possible


def test_a_paper_with_consistent_statistics_passes(check):
    ran = check(
        "# Results\n\nScores rose, *t*(28) = 2.20, *p* = .036, and so did speed, F(1, 62) = 4.89, p < .05."
    )
    assert ran.status == 0
    assert [item["kind"] for item in ran.json["items"]] == ["statistic"] * 2


def test_a_slip_is_told_from_a_decision_error(check):
    ran = check("One, t(28) = 2.20, p = .02.\n\nTwo, t(28) = 1.20, p = .02.")
    assert ran.status == 1
    slip, error = ran.json["items"]
    assert (slip["consistency"], error["consistency"]) == ("inconsistent", "decision_error")
    assert "p = 0.24" in error["findings"][0]["message"]
    assert error["location"]["line"] == 3


def test_alpha_decides_what_a_decision_error_is(check):
    ran = check("It rose, t(28) = 2.20, p = .002.", files={"demur.toml": "[manuscript]\nalpha = 0.01"})
    assert ran.json["items"][0]["consistency"] == "decision_error"


@pytest.mark.parametrize(
    "result",
    [
        "t = 2.20, df = 28, p-value = 0.036",
        "X-squared = 3.25, df = 1, p = 0.071",
        "F1,62 = 4.89, P = 0.031",
        "t28 = 2.20, p = .036",
        "t(28) = 2,20; p = 0,036",
        "t(28) = 2.20, 95% CI [0.1, 1.5], p = .036",
        "F(1, 62) = 4.89, partial η² = .07, p = .031",
        "t(28) = 4.20, p = 2.4 × 10⁻⁴",
        "t(28) = 9.20, p < 10⁻⁶",
        "t(1,200) = 2.20 (p = .028)",
        "t(28) = 2.20, p ≤ .04",
    ],
)
def test_other_notations_are_read(findings, result):
    assert findings(f"The groups differed, {result}.") == [("p-value", "confirms")]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("It rose, t(28) = 2.20, p = .018.", "mentions no such test"),
        ("All tests were one-tailed. It rose, t(28) = 2.20, p = .018.", "mentions such tests elsewhere"),
        ("We used a bidirectional model. It rose, t(28) = 2.20, p = .018.", "mentions no such test"),
        ("They differed (Dunn's test, z = 2.40, p = 0.098).", "correction"),
        ("After Bonferroni correction it held, t(28) = 3.20, p = .02.", "correction"),
        ("We applied Greenhouse-Geisser throughout. It held, F(3, 60) = 4.10, p = .03.", "sphericity"),
        ("An exact rank sum test gave Z = 2.60, p = .031.", "an exact test"),
        ("Post hoc tests showed it, t(28) = 2.90, p = .021.", "multiple tests"),
        ("It held, F(2, 38) = 5.20, ε = .71, p = .02.", "sphericity"),
        ("It rose, t(28) = 22.20, p = .000.", "exactly zero"),
    ],
)
def test_a_result_with_an_innocent_reading_goes_to_review(check, text, cause):
    (item,) = check(text).json["items"]
    assert item["outcome"] == "review"
    assert cause in item["findings"][0]["message"]


def test_a_result_without_degrees_of_freedom_is_noted_and_is_no_item(check):
    ran = check("It rose, t(28) = 2.20, p = .036. So did this, t = 3.10, p = .004.")
    assert len(ran.json["items"]) == 1
    assert "t = 3.10, p = .004" in ran.out


@pytest.mark.parametrize(
    "text",
    [
        "The peak lay at x = -42, y = 18, z = 24, p = .003.",
        "The sample size assumed Z = 1.96, P = 0.5.",
        "It held, Wilcoxon T(20) = 45, p = .02.",
    ],
)
def test_a_letter_that_names_something_else_is_not_recomputed(findings, text):
    assert findings(f"{text} Also, t(28) = 2.20, p = .036.") == [("p-value", "confirms")]


def test_results_in_table_cells_are_recomputed(findings):
    assert findings("| Measure | Test |\n|---|---|\n| Age | F(2,63) = 0.88, p = 0.02 |") == [
        ("p-value", "refutes")
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They rated it on a 7-point scale (M = 5.19, n = 28).", [("grim", "suspects")]),
        ("They rated it on a 7-point scale (M = 5.21, n = 28).", [("grim", "confirms")]),
        ("We used a Likert item. The 28 participants gave a mean rating of 5.19.", [("grim", "suspects")]),
        (
            "They used a 9-point scale (M = 3.44, SD = 2.47, N = 18).",
            [("grim", "confirms"), ("grimmer", "suspects")],
        ),
        ("We averaged three items on a 7-point scale (M = 5.19, n = 28).", [("grim", "confirms")]),
        ("In all, 43.5% of the 20 participants agreed.", [("grim", "suspects")]),
        ("In all, 45% of the 20 participants agreed.", [("grim", "confirms")]),
        (
            "Table: Ratings on a 7-point scale\n\n| Group | n | M |\n|-|-|-|\n| A | 28 | 5.19 |",
            [("grim", "suspects")],
        ),
    ],
)
def test_means_of_whole_numbers(findings, text, expected):
    assert findings(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Scores were high (M = 5.19, n = 28).",
        "They rated several items on a 7-point scale (M = 5.19, n = 28).",
        "They rated it on a 7-point scale. Their age was typical (M = 20.19, n = 28).",
        "On a 7-point scale, the 28 participants rated A (M = 5.19) above B (M = 4.19).",
        "They rated it on a 7-point scale (M = 5.19, n = 280).",
        "Overall, 92.4% of 40 participants' answers were right.",
        "About 43% of the 20 participants agreed.",
    ],
)
def test_a_mean_is_left_alone_unless_its_scale_and_n_are_clear(findings, text):
    assert findings(f"{text} Also, z = 2.20, p = .028.") == [("p-value", "confirms")]


@given(st.lists(st.integers(0, 10), min_size=2, max_size=90), st.integers(1, 3), st.integers(1, 3))
def test_no_real_sample_is_ruled_out(sample, mean_decimals, sd_decimals):
    mean = f"{statistics.mean(sample):.{mean_decimals}f}"
    assert mean_is_possible(mean, len(sample))
    assert spread_is_possible(mean, f"{statistics.stdev(sample):.{sd_decimals}f}", len(sample))


def test_the_direction_that_r_prints_makes_a_test_one_tailed(check):
    (item,) = check("Z = 1.50, p-value = 0.933 alternative hypothesis: less").json["items"]
    assert item["outcome"] == "pass"
