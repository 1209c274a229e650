"""Estimates against their intervals, standard errors and p-values."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support.scans import alarms_in, codes_in, found_in, scanned, table

from demur.core.evidence import ProbeResult, Weight


@pytest.mark.parametrize(
    "form",
    [
        "(HR {}, 95% CI 0.71 to 0.95)",
        "(hazard ratio for death, {}; 95% confidence interval [CI], 0.71 to 0.95)",
        "[odds ratio (OR) {}, 95% confidence interval (CI) 0.71–0.95]",
        "(aOR = {}, 95%CI: [0.71, 0.95])",
        "(RR {} (0.71–0.95))",
        "(OR (95% CI) = {} (0.71-0.95))",
        "(HR {}; P = .01; 95% CI, 0.71-0.95)",
        "(b = {}, SE = 0.06, 95% CI [0.71, 0.95])",
        "(β = {}, 95% CrI 0.71 to 0.95)",
        "by {} kg (95% CI 0.71 to 0.95 kg)",
        "to {} per 1,000 person-years (95% CI 0.71–0.95)",
        "to {}% (95% CI 0.71%-0.95%)",
        "to a median of {} days (IQR 0.71–0.95)",
        "by 1.5 (95% CI 1.1 to 1.9) at first and by {} (0.71 to 0.95) later",
    ],
)
def test_an_estimate_outside_its_interval_is_flagged(form):
    right, wrong = (f"It fell {form.format(value)}." for value in ("0.82", "0.52"))
    assert {found.result for found in found_in(right, "interval")} == {ProbeResult.CONFIRMS}
    assert codes_in(wrong, "interval") == ["outside-interval"]


def test_intervals_are_read_with_decimal_commas_and_raised_points():
    assert codes_in("It fell (HR 0,52; 95% CI 0,71-0,95).") == ["outside-interval"]
    assert codes_in("It fell (HR 0·52, 95% CI 0·71–0·95).") == ["outside-interval"]


@pytest.mark.parametrize(
    "text",
    [
        "It fell (HR 0.7, 95% CI 0.71 to 0.95).",
        "It fell (b = -0.40, 95% CI -0.70--0.10).",
        "It fell (b = -0.40, 95% CI -0.70 -0.10).",
        "There was a fall of 3.2 points (95% CI -4.5 to -1.9).",
        "Risk fell by 30% (95% CI 0.55 to 0.89).",
        "Sensitivity was 85% (95% CI 0.80 to 0.89).",
        "It occurred in 12.5% versus 15.2% (95% CI 1.1 to 4.3).",
        "It occurred in 45 of 120 (95% CI 29 to 43).",
        "Survival was 61.2% at 12.5 months (95% CI 55.0% to 67.1%).",
        "It rose (B = 0.40, 95% CI 1.10 to 2.02).",
        "It rose, t(28) = 2.20, p = .036, d = 0.41, 95% CI [1.2, 4.5].",
        "It rose (M = 3.1, SD = 0.4, 95% CI [2.9, 3.3]).",
        "We enrolled 12 patients (range 20-40 years).",
        "The rates were 1.5 and 3.5 (95% CI 1.1-1.9 and 3.1-3.9), respectively.",
        "The number needed to harm was 7.2 (95% CI 3.4 to -15).",
        "It rose (OR 1.40, 95% CI 0.99 to 1.98; P = 0.049).",
        "It rose (OR 1.40, 95% CI 1.01 to 1.94; P = 0.06).",
        "It rose (OR 1.40, 95% CI 0.80 to 2.45; P = 0.003 for trend).",
        "It held (HR 0.98, 95% CI 0.80 to 1.20; P < 0.001 for noninferiority).",
        "It fell (RR 0.70, 95% CI 0.60 to 0.82, P = 0.45, I2 = 0%).",
        "It rose (OR 1.40, 99% CI 0.93 to 2.11; P = 0.03).",
        "It rose (OR 9.40, 95% CI 5.10 to 17.30; P = 0.001).",
        "It rose (HR 2.5, 95% CI 0.3 to 4.7; P = 0.03).",
        table("Score | Mean A | Mean B | 95% CI", "Pain | 5.1 | 4.2 | 0.3 to 1.5"),
        "The AUC was 0.81 (95% CI 0.75 to 0.87; P = 0.40).",
        "It rose (log OR 0.50, 95% CI 0.20 to 0.80; P = 0.001).",
        "P values are Bonferroni-corrected. It rose (OR 1.60, 95% CI 1.20 to 2.13; P = 0.09).",
        "It rose (β = .25, SE = .02, t(90) = 2.20, p = .03).",
        "We give standardized coefficients. It rose (β = .25, SE = 1.20, p = .03).",
        "It rose (b = 0.60, SE = 0.20, p = .017).",
        "It rose (M = 0.20, SE = 0.18, p = .001).",
        "It rose (b = 0.00, SE = 0.00, p = .001).",
        "It rose (b = 0.01, SE = 0.01, p = .01).",
    ],
)
def test_fair_ways_to_report_an_estimate_raise_no_alarm(text):
    assert alarms_in(text) == []


@pytest.mark.parametrize(
    ("result", "code", "weight"),
    [
        ("OR 1.40, 95% CI 0.80 to 2.45; P = 0.003", "p-contradicts-interval", Weight.MAJOR),
        ("P = 0.003, OR 1.40, 95% CI 0.80 to 2.45", "p-contradicts-interval", Weight.MAJOR),
        ("HR 0.60, 95% CI 0.45 to 0.80; P = 0.34", "p-contradicts-interval", Weight.MAJOR),
        ("mean difference 2.1 kg, 95% CI -1.0 to 5.2; p < .05", "p-contradicts-interval", Weight.MAJOR),
        ("OR 1.40, 95% CI 1.02 to 1.92; P < 0.001", "p-far-from-interval", Weight.MINOR),
        ("b = 0.20, SE = 0.18, p = .001", "ratio-against-p", Weight.MAJOR),
        ("β = 0.20 (SE = 0.18), p < .05", "ratio-against-p", Weight.MAJOR),
        ("coefficient 0.90, standard error 0.20, P = 0.45", "ratio-against-p", Weight.MAJOR),
        ("B = 0.44, SE = 0.20, p < .001", "ratio-against-p", Weight.MINOR),
        ("b = 0.20, SE = 0.18, t = 3.40", "ratio-against-statistic", Weight.MAJOR),
    ],
)
def test_a_p_or_statistic_that_the_estimate_rules_out_is_flagged(result, code, weight):
    assert [(found.code, found.weight) for found in alarms_in(f"It changed ({result}).")] == [(code, weight)]


@given(st.floats(-2, 2), st.floats(0.02, 1), st.sampled_from([8, 20, 1000]), st.integers(2, 3))
def test_a_model_that_was_rounded_only_for_print_is_never_flagged(b, error, df, places):
    half, p = stats.t.isf(0.025, df) * error, 2 * stats.t.sf(abs(b) / error, df)
    printed = f"p = {p:.3f}" if p >= 0.001 else "p < .001"
    linear = [f"{value:.{places}f}" for value in (b, error, b - half, b + half)]
    ratios = [f"{math.exp(value):.{places}f}" for value in (b, b - half, b + half)]
    text = "One (b = {}, SE = {}, 95% CI [{}, {}], {p}). Two (OR {}, 95% CI {}-{}; {p})."
    assert alarms_in(text.format(*linear, *ratios, p=printed)) == []


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("OR (95% CI) | P value", "{} ({}–{}) | {}"),
        ("Adjusted HR | 95% CI | p", "{} | {}, {} | {}"),
        ("Odds ratio | 95% CI lower | 95% CI upper | Sig.", "{} | {} | {} | {}"),
    ],
)
def test_the_columns_of_a_table_are_read_as_prose_is(header, form):
    def codes(*last):
        rows = [("1.52", "1.10", "2.10", "0.011"), ("0.90", "0.60", "1.35", "0.61"), last]
        return codes_in(table(f"Trait | {header}", *(f"Age | {form.format(*row)}" for row in rows)))

    assert codes("2.00", "1.50", "2.67", "<0.001") == []
    assert codes("3.00", "1.50", "2.67", "<0.001") == ["outside-interval"]
    assert codes("2.00", "0.50", "8.00", "<0.001") == ["p-contradicts-interval"]


def test_one_p_for_all_the_levels_of_a_factor_is_not_held_against_one_level():
    rows = "Stage II | 1.10 (0.70–1.73) | 0.002", "Stage III | 2.40 (1.50–3.84) | "
    assert codes_in(table("Trait | HR (95% CI) | p", *rows)) == []


def test_a_column_that_mostly_fails_is_doubted_and_blames_no_one():
    rows = [f"Trait {name} | 1.{name}0 (0.80–2.45) | 0.00{name}" for name in "3456"]
    scan = scanned(table("Trait | OR (95% CI) | p", *rows))
    assert (scan.items, scan.statistics_left) == ([], 4)


def test_named_estimates_in_prose_are_flagged_however_many_fail():
    text = " ".join(f"It fell (HR 0.{name}1, 95% CI 0.71 to 0.95)." for name in "2345")
    assert codes_in(text) == ["outside-interval"] * 4


def test_a_regression_table_is_checked_by_its_raw_coefficients():
    rows = "Age | 0.50 | 0.20 | .31 | 2.50 | .014", "Dose | 0.10 | 0.20 | .06 | 3.50 | .001"
    assert codes_in(table("Predictor | B | SE | β | t | p", *rows)) == ["ratio-against-statistic"]


def test_stars_are_held_against_the_standard_errors_below_them():
    rows = [
        r"Tax | 0.52\*\*\* | 0.31\*\*",
        " | (0.11) | (0.14)",
        r"Wage | 0.20\* | 0.12\*\*\*",
        " | (0.11) | (0.14)",
    ]
    regressions = table("Variable | (1) | (2)", *rows)
    assert codes_in(f"{regressions}\nRobust standard errors are in parentheses.") == ["ratio-against-stars"]
    assert codes_in(f"{regressions}\nThe t statistics are in parentheses.") == []
