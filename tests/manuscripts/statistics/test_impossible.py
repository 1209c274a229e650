import pytest
from support.scans import alarms_in, codes_in, table

from demur.core.evidence import ProbeResult


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("The groups differed (P = 1.8).", "p-value"),
        ("Age and dose were related (r = 1.24).", "correlation"),
        ("They went together (ρ = -1.31, p = .02).", "correlation"),
        ("We found a correlation of 1.4.", "correlation"),
        ("They were alike (M = 70.1, SD = -4.2).", "spread"),
        ("It rose (b = 0.4, SE = -0.1).", "spread"),
        ("It fell (OR -0.52, 95% CI -0.71 to -0.31).", "ratio"),
        ("The model fit well (R2 = 1.32, p < .001).", "share"),
        ("The ROC curve had an AUC of 1.08.", "share"),
        ("It was reliable (Cronbach's alpha = 1.12).", "share"),
        ("It occurred in 45 of the 40 patients.", "count"),
        ("In all, 112% of participants agreed.", "count"),
        (table("Trait | OR (95% CI) | p", "Age | 1.52 (1.10–2.10) | 1.11"), "p-value"),
    ],
)
def test_a_value_that_cannot_be_goes_to_review(text, code):
    assert [(found.code, found.result) for found in alarms_in(text)] == [(code, ProbeResult.SUSPECTS)]


@pytest.mark.parametrize(
    "result",
    ["t(120) = 2.40, p = -.31", "t(120) = 2.40, p = 1.8", "r(38) = 1.24, p = .01", "F(1, 9) = -4.2, p = .07"],
)
def test_within_a_whole_test_it_is_rejected_once(result):
    assert [found.result for found in alarms_in(f"They differed, {result}.")] == [ProbeResult.REFUTES]


@pytest.mark.parametrize(
    "text",
    [
        "The tube had r = 1.24 mm, and flow was related to it.",
        "The population grew at r = 1.24.",
        "We used the norm with p = 1.5.",
        "They differed (P = 1.8 × 10−5).",
        "They differed (P = 1.8 × 10 −5).",
        "They differed (P = 1.8E-05).",
        "Nothing differed (p = 1.00), and r = 1.0 for the related pair.",
        "Mean height was below -2.5 SD.",
        "The model explained little variance (R2 = 4.5%; adjusted R2 = -0.02).",
        "The association was strong (-log10 P = 5.32).",
        "The model fit well (R2 = 45.3, p < .001).",
        "The plasma AUC was 14.2.",
        "It fell (log OR -0.52, 95% CI -0.71 to -0.31).",
        "The census in 2010 of 400 patients was used.",
        "We took a sample on day 90 of 40 patients.",
    ],
)
def test_a_symbol_with_another_meaning_is_left_alone(text):
    assert codes_in(text) == []
