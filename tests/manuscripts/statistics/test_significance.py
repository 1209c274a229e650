import pytest
from support.scans import codes_in


@pytest.mark.parametrize(
    "text",
    [
        "Pain was significantly lower with the drug (p = .27).",
        "Pain was significantly lower with the drug (P > 0.05).",
        "There was a significant main effect of dose, F(1, 40) = 1.25, p = .27.",
        "The difference was significant (p = 0.08).",
        "It was significantly related to age (p = .01) and sex (p = .31).",
        "Sleep did not change, but pain fell significantly (p = .27).",
    ],
)
def test_significant_beside_a_large_p_is_flagged(text):
    assert codes_in(text) == ["called-significant"]


@pytest.mark.parametrize(
    "text",
    [
        "There was no significant difference in pain (p = .003).",
        "The groups did not differ significantly (P < 0.001).",
        "The interaction was non-significant, p = .02.",
        "No significant interaction between group and dose was seen (p = .002).",
        "The effect was not statistically significant (p = .01).",
    ],
)
def test_not_significant_beside_a_small_p_is_flagged(text):
    assert codes_in(text) == ["called-not-significant"]


@pytest.mark.parametrize(
    "text",
    [
        "Pain was significantly lower (p = .02), but sleep was not (p = .27).",
        "Pain was significantly lower, and sleep was unaffected (p = .27).",
        "Pain was significantly lower in men (p = .02) than in women (p = .27).",
        "Pain was significantly lower (p = .052).",
        "Pain was marginally significantly lower (p = .08).",
        "Pain was lower, although not significantly (p = .27).",
        "Neither pain nor sleep changed significantly (p = .27).",
        "None of the effects was significant (p = .27).",
        "The effect was no longer significant (p = .27).",
        "The fall was clinically significant (p = .27).",
        "Support from significant others was unrelated (p = .27).",
        "Significant stenosis was as common in both (p = .27).",
        "Risk fell significantly, with little heterogeneity (I2 = 0%, p = .27).",
        "There was no significant difference in pain (p < .05).",
        "There was no significant difference after correction (p = .02).",
        "We set alpha at .10. Pain was significantly lower (p = .08).",
        "The significance level was .01. There was no significant difference (p = .03).",
        "We used Bonferroni's method. There was no significant difference (p = .03).",
        "We were unable to detect any significant differences (P > 0.05).",
        "There was no significant effect on pain (p = .30), only on sleep (p = .01).",
        "There was no significant difference between A and B, both being above C (p = .001).",
        "Terms were dropped if significant at p > .20.",
        "Not only was pain significantly lower (p = .003).",
    ],
)
def test_a_claim_that_agrees_or_is_qualified_is_left_alone(text):
    assert codes_in(text) == []
