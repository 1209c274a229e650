import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.core.evidence import ProbeResult
from demur.core.items import Kind
from demur.core.location import Location
from demur.core.manuscript import Manuscript, Sentence
from demur.manuscripts.probes import scan_paper
from demur.manuscripts.scanning import Paper

TABLE = """
# Results

Table: Accuracy and training steps of each model

| Model | Accuracy | Loss | Steps |
|---|---|---|---|
| Baseline | 71.3 | 0.412 | 2400 |
| Sparse | 78.9 | 0.455 | 1200 |
"""


def results_for(text):
    manuscript = Manuscript("a.md", sentences=(Sentence(text, Location("a.md", 1)),))
    scan = scan_paper(Paper(manuscript))
    assert not scan.unread
    numbers = (item for item in scan.items if item.kind is Kind.NUMBER)
    return [(found.probe, found.result) for item in numbers for found in item.findings]


@pytest.mark.parametrize(
    "form",
    [
        "We saw it in 12 of 40 ({}%).",
        "We saw it in 12/40 ({}%) of them.",
        "We saw it in 12 out of 40 patients ({}%, 95% CI 17 to 47).",
        "We saw it in {}% (12/40).",
        "We saw it in {}% of patients (12 of 40).",
        "We saw it in 12 ({}%) of the 40 patients.",
        "Of the 40 patients, 12 ({}%) had it.",
        "It was common (12/40; {}%).",
        "We saw it in 1,200 of 4,000, or {} percent.",
        "Errors fell from 200 to 140, a {}% reduction.",
        "Errors fell by {}%, from 0.50 to 0.35.",
        "It shows a {}% increase in speed (from 100 to 130).",
        "Cost went from $1,000 to $1,300 (+{}%).",
        "Time dropped from 50.0 ms to 35.0 ms, a decrease of {}%.",
        "We see a {}% reduction in loss (0.50 → 0.35).",
        "We see a {}% reduction in loss (0.35 vs. 0.50).",
        "The baseline took 2000 steps, while pruning cut this to 1400 steps, a {}% reduction.",
        "It rose from 40% to 70%, a gain of {} percentage points.",
        "It rose from 2.0 in the controls to 60.0 in the patients, a {}-fold increase.",
    ],
)
def test_a_figure_that_follows_is_confirmed_and_one_that_does_not_is_flagged(form):
    ((_, right),), ((_, wrong),) = results_for(form.format(30)), results_for(form.format(45))
    assert right is ProbeResult.CONFIRMS
    assert wrong in (ProbeResult.REFUTES, ProbeResult.SUSPECTS)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We saw it in 12/40 (35%).", ("percentage", "refutes")),
        ("The adjusted share was 12/40 (35%).", ("percentage", "suspects")),
        ("It fell from 0.500 to 0.400, a 40% reduction.", ("change", "refutes")),
        ("The mean fell from 0.500 to 0.400, a 25% reduction.", ("change", "suspects")),
        ("Accuracy increased from 84.1% to 81.2%.", ("direction", "suspects")),
        ("Training time decreased from 10 hours to 30 hours.", ("direction", "suspects")),
        ("It shows a 25% reduction (from 0.400 to 0.500).", ("direction", "refutes")),
        ("The error improved from 0.40 to 0.50.", ("direction", "suspects")),
        ("We see a 3.3% improvement in divergence (from 0.090 to 0.093).", ("direction", "suspects")),
        ("The loss was lower for ours (0.52) than for theirs (0.41).", ("direction", "suspects")),
        ("Ours (82.0%) is 7 points higher than theirs (78.0%).", ("change", "suspects")),
        ("In all, 120 patients were enrolled, of whom 45 (42.5%) were women.", ("percentage", "suspects")),
        ("Cases increased by over 50%, from 100 to 120.", ("change", "suspects")),
        ("Cases increased by 30%, from 1,010 to 1,340.", ("change", "suspects")),
        ("Prediction error improved from 0.40 to 0.50.", ("direction", "suspects")),
        ("Accuracy worsened from 0.40 to 0.50.", ("direction", "suspects")),
    ],
)
def test_only_plain_arithmetic_refutes(text, expected):
    assert results_for(text)[0] == expected


@pytest.mark.parametrize(
    "text",
    [
        "We saw it in 2 of 3 (66.6%).",
        "We saw it in 13 of 40 (about 30%).",
        "We saw it in 12 of 40 (95% CI 17 to 47).",
        "We used an 80/20 (20%) split.",
        "On 3/4/2020 (12%) had left.",
        "Sales fell by 30% from 2010 to 2020.",
        "Activity decreased by 20% from 10 to 30 °C.",
        "Strength declines from 20 to 60 years of age.",
        "Reductions ranged from 5% to 20%.",
        "We saw reductions from 5% to 20%.",
        "Accuracy decreases as we go from 2 to 8.",
        "Latency increased from 900 ms to 1.2 s.",
        "Users increased from 800 to 1.2 million.",
        "Its rank rose from 10 to 3.",
        "The bias increased from -2 to -5.",
        "Accuracy rose from 80% to 85%, a 5% improvement.",
        "Accuracy rose from 80% to 85%, a 25% reduction in error.",
        "When we raise the depth from 6 to 12, a 5% improvement is seen.",
        "It went from 80% to 85%, a 25% reduction in error.",
        "Accuracy went from 0.80 to 0.85 with a 20% reduction in cost.",
        "The new loss improved the score from 3.1 to 4.2.",
        "Despite a higher loss, the score improved from 3.1 to 4.2.",
        "Steps before 99% accuracy went from 2400 to 1200, a 50% improvement.",
        "There was a 25% reduction in risk (10.2% vs. 13.0%).",
        "Weight loss improved from 2.1 to 4.5 kg.",
        "It fell from 0.354 to 0.345, a 2.4% reduction.",
        "It fell from 100 to 52, a reduction of nearly 50%.",
        "Doubling the context from 2048 to 4096 tokens (a 3% gain) helps little.",
        "Accuracy rose from 88.0% to 91.0% (25% fewer errors).",
        "Latency dropped from 200 ms to 50 ms, a 300% increase in throughput.",
        "Revenue grew from $10.0 million to $14.4 million, a 20% increase each year.",
        "Noise fell from 60.0 dB to 50.0 dB, a 10-fold reduction.",
        "Positioning accuracy improved from 2.5 m to 0.8 m.",
        "Yields decreased from 5% to 20% depending on the region.",
        "The loss decreases from 1000 to 5000 steps.",
        "Patients with lower BMI had more events than the others (4.5 vs. 3.2).",
        "The baseline accuracy (71.3) was outperformed by that of our model (78.9).",
        "Scores were higher after training than before (3.2 vs. 4.1).",
        "Ours is 2.5% better than the baseline while using 0.5 vs. 1.8 GFLOPs.",
        "Error detection improved from 61% to 78%.",
        "Memory is reduced to 40% (from 10.0 GB to 4.0 GB).",
        "Cases increased by over 50%, from 100 to 190.",
        "The odds rose by 71%, from 20.0% to 30.0%.",
        "Income rose from 950 to 1 200 euros.",
        "Waits dropped from 3 to 5 days to under an hour.",
        "The success rate rose by 12% (45/50).",
        "The mean score was 72% (n = 38/40).",
        "Grade 3/4 (12%) toxicity was rare.",
        "Most rated it 4 out of 5 (62%).",
        "It failed on 3 of 40 (92.5% accuracy).",
        "The rates were 30% and 20% (12/40; 10/50).",
        "Rates were 12/40 and 10/50 (30%, 20%).",
        "Of 250 patients, 40 were lost and 63 (30%) relapsed.",
    ],
)
def test_fair_wording_raises_no_alarm(text):
    assert {result for _, result in results_for(text)} <= {ProbeResult.CONFIRMS}


@given(st.floats(0.05, 900), st.floats(0.05, 900), st.integers(2, 4), st.integers(0, 2))
def test_a_change_computed_before_rounding_is_never_flagged(first, last, decimals, size_decimals):
    size = f"{100 * abs(last - first) / first:.{size_decimals}f}"
    word = "increase" if last > first else "reduction"
    text = f"It went from {first:.{decimals}f} to {last:.{decimals}f}, a {size}% {word}."
    assert results_for(text) == [("change", ProbeResult.CONFIRMS)]


def test_the_table_tells_what_two_figures_measure(findings):
    text = "\nSparse: an improvement (from 0.412 to 0.455).\n\nWe reduced the loss on all data sets."
    assert findings(TABLE + text) == [("direction", "suspects")] * 2


@pytest.mark.parametrize(
    ("abstract", "expected"),
    [
        ("Our model reaches 78.9% accuracy.", ["confirms"]),
        ("Our model reaches 79.8% accuracy.", ["suspects"]),
        ("Our model reaches an accuracy of 0.798.", ["suspects"]),
        ("Our model reaches about 80% accuracy.", []),
        ("Our model raises accuracy by 7.6 points.", []),
        ("We cut the training cost of each model by 50% in steps.", ["confirms"]),
        ("We cut the training cost of each model by up to 65% in steps.", ["suspects"]),
    ],
)
def test_the_abstract_is_held_against_the_table(findings, abstract, expected):
    found = findings(f"# Abstract\n\n{abstract}\n{TABLE}\nAlso, z = 2.20, p = .028.")
    assert [result for probe, result in found if probe == "table"] == expected


@pytest.mark.parametrize(
    ("abstract", "expected"),
    [
        ("The odds ratio was 1.52 (95% CI 1.10 to 2.10).", "confirms"),
        ("The odds ratio was 1.25 (95% CI 1.10 to 2.10).", "suspects"),
        ("Mortality was 12.5% with the drug.", "confirms"),
        ("Mortality was 13.5% with the drug.", "suspects"),
    ],
)
def test_the_abstract_of_a_trial_is_held_against_its_table(findings, abstract, expected):
    table = "| Outcome | Drug | OR |\n|-|-|-|\n| Mortality | 25 (12.5) | 1.52 (1.10–2.10) |"
    found = findings(f"# Abstract\n\n{abstract}\n\n# Results\n\n{table}")
    assert [result for probe, result in found if probe == "table"] == [expected]


def test_an_average_is_suspect_where_the_others_recompute(check):
    rows = "| A | 10.0 | 20.0 | 15.0 |\n| B | 30.0 | 20.0 | 25.0 |\n| C | 30.0 | 40.0 | 37.5 |"
    ran = check(f"| Model | X | Y | Avg. |\n|-|-|-|-|\n{rows}")
    assert [item["outcome"] for item in ran.json["items"]] == ["pass", "pass", "review"]


def test_averages_that_are_all_weighted_are_left_alone(findings):
    rows = "| A | 10.0 | 20.0 | 12.0 |\n| B | 30.0 | 20.0 | 28.0 |\n\nAlso, z = 2.20, p = .028."
    assert findings(f"| Model | X | Y | Avg. |\n|-|-|-|-|\n{rows}") == [("p-value", "confirms")]


def test_text_behind_a_bare_percent_sign_is_reported_and_still_checked(findings):
    text = "We reach 99% accuracy. Steps fell from 2000 to 1000, a 70% reduction."
    text = f"\\begin{{document}}\n{text}\n\\end{{document}}"
    assert findings(text, name="paper.tex") == [("hidden-text", "suspects"), ("change", "refutes")]
