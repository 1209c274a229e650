"""Results as other journals print them: the faults are found, and what is right is left alone."""

import pytest
from support.scans import codes_in, scanned, table


@pytest.mark.parametrize(
    "form",
    [
        "(OR {}, exact 95% CI 0.71 to 0.95)",
        "(OR {}, 95% profile likelihood CI 0.71 to 0.95)",
        "(OR {}, 95% CL 0.71‒0.95)",
        "(OR {}; CI95% 0.71 through 0.95)",
        "(OR {}, 95% Cl between 0.71 and 0.95)",
        "(difference {} kg, 95% CI 0.71 kg to 0.95 kg)",
        "(β = {} mL/min/1.73 m2; 95% CI 0.71 to 0.95)",
        "to a median of {} mg (Q1–Q3: 0.71–0.95)",
        "to {} times the odds of referral (95% CI 0.71 to 0.95)",
        "with a median [IQR] score of {} [0.71, 0.95]",
    ],
)
def test_an_interval_is_read(form):
    assert codes_in(f"It fell {form.format('0.82')}.") == []
    assert codes_in(f"It fell {form.format('0.62')}.") == ["outside-interval"]


@pytest.mark.parametrize(
    ("form", "right"),
    [
        ("(sHR 0.94; 95% CI 0.68 to 1.29; two-sided P = {})", ".70"),
        ("(F = 0.97 on 2 and 72 DF, p-value: {})", ".38"),
        ("(F = 0.97, df1 = 2, df2 = 72, p = {})", ".38"),
        ("(OR per SD increase 0.94, 95% CI 0.68 to 1.29; P = {})", ".70"),
        ("(H = 2.43, df = 3, p = {})", ".49"),
        ("(χ^2^~3~ = 2.43, P = {})", ".49"),
        ("(P = {}, t28 = 1.20, unpaired)", ".24"),
        ("(GLMM, df = 2, χ2 = 1.20, p = {})", ".55"),
        ("(n = 40, r = 0.10, p = {})", ".54"),
        ("with a t value of 1.20 with 28 degrees of freedom (p = {})", ".24"),
        ("(β = 0.35 ± 0.59 SE, P = {})", ".55"),
        ("(γ = 0.35, robust SE = 0.59, p = {})", ".55"),
        ("with b (SE) = 0.35 (0.59), p = {}", ".55"),
    ],
)
def test_a_p_is_read(form, right):
    assert codes_in(f"It fell {form.format(right)}.") == []
    assert len(codes_in(f"It fell {form.format('.003')}.")) == 1


@pytest.mark.parametrize(
    ("header", "row", "right"),
    [
        ("Exp(B) | Lower | Upper | Sig.", "1.11 | 0.79 | 1.57 | {}", ".54"),
        ("Odds ratio | 2.5% | 97.5% | p", "1.11 | 0.79 | 1.57 | {}", ".54"),
        ("Effect | LLCI | ULCI | p", "-0.45 | -1.63 | 0.73 | {}", ".46"),
        ("p | HR | 95% CI", "{} | 1.11 | 0.79, 1.57", ".54"),
        ("Estimate ± SE | P", "0.35 ± 0.59 | {}", ".55"),
        ("t (df) | Sig. (2-tailed)", "1.20 (28) | {}", ".24"),
        ("NumDF | DenDF | F value | Pr(>F)", "2 | 72 | 0.97 | {}", ".38"),
    ],
)
def test_columns_are_read(header, row, right):
    assert codes_in(table(f"Term | {header}", f"Age | {row.format(right)}")) == []
    assert len(codes_in(table(f"Term | {header}", f"Age | {row.format('.003')}"))) == 1


def test_a_column_shows_by_itself_that_it_holds_intervals():
    right, wrong = "Age | 1.50 (1.10–2.05)", "Sex | 2.50 (1.10–2.05)"
    assert codes_in(table("Term | Model 1", *[right] * 4, wrong)) == ["outside-interval"]
    assert codes_in(table("Term | Model 1", right, wrong)) == []


def test_stars_are_held_against_errors_but_not_against_t_statistics():
    def starred(*inside):
        cells = zip(("9.5", "8.1", "0.4"), inside, strict=True)
        return table("Term | OLS", *(f"Age | {value}\\*\\*\\* [{each}]" for value, each in cells))

    note = "\nStandard errors are in brackets, but later t statistics are in brackets."
    assert codes_in(starred("1.0", "1.1", "0.9") + note) == ["ratio-against-stars"]
    assert codes_in(starred("3.0", "2.9", "3.1") + note) == []


@pytest.mark.parametrize(
    "text",
    [
        "Noninferiority was shown (hazard ratio, 0.96; 95% CI, 0.82 to 1.12; P<0.001).",
        "It lay below the margin of 1.3 (HR 1.02, 95% CI 0.89 to 1.17; p = 0.0002).",
        "The estimate was 0.96 (95% CI 0.82 to 1.12; p = 0.61).",
        "The slope did not differ from one (b = 0.95, SE = 0.06, p = 0.41).",
        "The odds ratio for each 0.1 unit (95% CI 1.10–1.45) was raised.",
        "The odds ratio at a dose of 2.5 mg (95% CI 1.10–1.45) was raised.",
        "Fit was good, χ2(48) = 61.2, RMSEA = .03, p = .89 for close fit.",
        "The result was far from significant (p = 0.81).",
        "Non-significant terms were dropped (p < 0.01 to stay).",
        "Among 1000 adults, 120 (30%) men and 200 (33%) women smoked.",
        "It cut events from 12 of 100 to 6 of 100 (50%).",
        "It was rare (7.60%, 12/158).",
    ],
)
def test_a_correct_result_raises_no_alarm(text):
    assert codes_in(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Sites differed (F2,27 = 2.10, P = 0.004, 999 permutations).",
        "It drifted (ADF t = −2.10, df = 98, p = 0.24).",
        "Ranks differed (W = 1043, p = 0.012).",
        "It rose, t(n − 1) = 2.21, p = .03.",
        "By Kaplan–Meier estimate, 48 of 300 patients (19.4%) had died.",
        "The weighted share was 12/40 (35%).",
    ],
)
def test_what_cannot_be_recomputed_is_said(text):
    scan = scanned(text)
    assert scan.items == []
    assert [remark.text.split(",")[0] for remark in scan.remarks] == ["not checked"]


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("It did not reach statistical significance (p = 0.012).", "called-not-significant"),
        ("It fell (difference −2.61%, 95% CI −1.81 to 0.57).", "outside-interval"),
        ("Discrimination was good (AUC = 1.84).", "share"),
        (table("Term | PR | 95% CI", "Age | 1,01 | 0,45; 0,85"), "outside-interval"),
        ("It hit 186 of 623 patients with available data (35.9%).", "counts"),
        ("Nausea was common (34.6%; 233/815).", "counts"),
        (
            table("Event | A | B", "Rash | 6/24 (25.0) | 6/30 (20.0)", "Pain | 8/24 (25.9) | 3/30 (10.0)"),
            "counts",
        ),
    ],
)
def test_a_fault_is_found(text, code):
    assert codes_in(text) == [code]


def test_in_a_trial_with_a_margin_a_p_that_is_too_small_gets_a_note():
    scan = scanned("It tests non-inferiority.\n\nDeaths fell (HR 0.96, 95% CI 0.82 to 1.12; p = 0.001).")
    assert not [found for item in scan.items for found in item.findings if found.speaks_against]
    assert ["too small for its interval" in remark.text for remark in scan.remarks] == [True]
