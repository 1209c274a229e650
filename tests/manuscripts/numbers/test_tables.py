"""Tables against themselves, and against what a summary says of them."""

import pytest
from support.scans import table

SCORES = """
# Results

We enrolled 412 students, and the median delay was 31.5 days.

| Model | Accuracy | Recall |
|---|---|---|
| Baseline | 71.3 | 60.2 |
| Sparse | 78.9 | 64.0 |
| Wide | 75.0 | 61.1 |
"""


@pytest.fixture
def alarms(check):
    def run(text):
        items = check(f"{text}\n\nAlso, z = 2.20, p = .028.").json["items"]
        found = (found for item in items for found in item["findings"])
        return [f"{each['probe']}: {each['message']}" for each in found if each["result"] != "confirms"]

    return run


@pytest.mark.parametrize(
    ("right", "wrong"),
    [(("10.0", "-5.0", "6.0"), "9.0"), (("50%", "-10%", "15%"), "25%"), (("1.5", "0.9", "1.15"), "1.35")],
)
def test_a_column_of_changes_is_worked_out_as_its_other_rows_are(alarms, right, wrong):
    def gains(last):
        rows = f"A | 20.0 | 30.0 | {right[0]}", f"B | 50.0 | 45.0 | {right[1]}", f"C | 40.0 | 46.0 | {last}"
        return table("Set | Before | After | Gain", *rows, "SD | 15.3 | 9.0 | 7.8")

    assert alarms(gains(right[2])) == []
    (alarm,) = alarms(gains(wrong))
    assert alarm.startswith("change: ")
    assert alarm.endswith(f"not {wrong}")


def test_a_column_of_percentages_follows_from_count_and_total(alarms):
    rows = "A | 10 | 40 | 25.0", "B | 9 | 30 | 30.0", "C | 12 | 50 | 42.0"
    assert alarms(table("Site | Cases | Total | %", *rows)) == [
        "percentage: worked out as in the other rows, 12 of 50 is 24.00, not 42.0"
    ]


@pytest.mark.parametrize(
    ("row", "flagged"),
    [
        ("Smokers | 30 (25.0) | 28 (28.0)", 1),
        ("Smokers, where known | 30 (15.6) | 28 (28.0)", 0),
        ("Caesarean | 21 (25.0) | 0 (0.0)", 0),
        ("Pregnant | 21 (25.0) | 4 (10.0)", 0),
        ("Pressure, mmHg | 142 (15) | 141 (16)", 0),
    ],
)
def test_counts_are_held_against_the_size_of_their_group(alarms, row, flagged):
    rows = "Women | 84 (42.0) | 40 (40.0)", "Diabetes | 40 (20.0) | 23 (23.0)", row
    assert len(alarms(table("Trait | Drug (n = 200) | Placebo (n = 100)", *rows))) == flagged


def test_a_test_spread_over_columns_is_recomputed_and_never_rejected(check):
    rows = "Age | 2.20* | 28 | .036", "Dose | 6.00 | 28 | <.001", "Sex | 1.20 | 28 | .02"
    items = check(table("Predictor | t | df | p", *rows)).json["items"]
    assert [item["outcome"] for item in items] == ["pass", "pass", "review"]


@pytest.mark.parametrize("row", ["9.38 | 0.000", "1.290 | 0.198", "-2.06 | 0.03"])
def test_a_column_may_be_padded_with_zeros_or_cut_short(alarms, row):
    assert alarms(table("Predictor | z | p", f"Age | {row}")) == []


@pytest.mark.parametrize("abstract", ["The men were young (age: 30.5 ± 7.5).", "Rest had a delay of 0.69 h."])
def test_a_pooled_value_or_another_measure_is_not_held_against_a_row(alarms, abstract):
    groups = table("Trait | Rest | Exercise", "Age | 29.1 ± 7.7 | 31.5 ± 7.1", "Weight | 79.3 | 70.2")
    turned = table("Group | Age | Weight", "Rest | 29.1 ± 7.7 | 79.3", "Exercise | 31.5 ± 7.1 | 70.2")
    for each in (groups, turned):
        assert alarms(f"# Abstract\n\n{abstract}\n\n# Results\n\n{each}") == []


@pytest.mark.parametrize(("count", "flagged"), [("sixteen", 1), ("twenty-four", 0)])
def test_a_mean_of_other_people_is_another_result(alarms, count, flagged):
    said = "We tested {} healthy men, whose mean age was {} years."
    abstract, body = said.format("sixteen", 30.5), said.format(count, 32.5)
    assert len(alarms(f"# Abstract\n\n{abstract}\n\n# Methods\n\n{body}")) == flagged


def test_a_short_figure_is_known_by_its_interval_even_where_it_occurs_by_chance(alarms):
    said = "Activity increased more in the exercise group, by {} at one week."
    abstract, body = said.format("40% (95% CI 13% to 73%)"), said.format("33% (95% CI 14% to 56%)")
    (alarm,) = alarms(f"# Abstract\n\n{abstract}\n\n# Results\n\n{body} In all, 40% smoked, and 43% left.")
    assert alarm.endswith("has 33%")


@pytest.mark.parametrize(
    ("abstract", "alarm"),
    [
        ("Sparse has a recall of 61.1.", "it says 61.1, but Sparse / Recall is 64.0"),
        ("Sparse beats Baseline in accuracy by 9.6 points.", "9.6 is not the gap between 71.3 and 78.9"),
        ("We enrolled 421 students.", "421 is in neither the body nor a table"),
        ("The median delay was 33.5 days.", "33.5 is in neither the body nor a table"),
    ],
)
def test_a_summary_that_names_its_source_must_agree_with_it(alarms, abstract, alarm):
    (found,) = alarms(f"# Abstract\n\n{abstract}\n{SCORES}")
    assert alarm in found


@pytest.mark.parametrize(
    ("section", "summary"),
    [
        ("Abstract", "Sparse has a recall of 64.0."),
        ("Abstract", "Sparse beats Baseline in accuracy by 7.6 points."),
        ("Introduction", "Large networks reach 81.5% accuracy on digits."),
        ("Conclusion", "We hope to reach 82.0% accuracy."),
        ("Conclusion", "In a previous study, the median delay was 33.5 days."),
    ],
)
def test_a_true_summary_and_other_peoples_figures_raise_no_alarm(alarms, section, summary):
    assert alarms(f"# {section}\n\n{summary}\n{SCORES}") == []


@pytest.mark.parametrize(("share", "flagged"), [("46.43", 0), ("47.21", 1)])
def test_a_summary_may_give_the_share_of_all_groups_together(alarms, share, flagged):
    rows = table(
        "Trait | Early | Late", "Male sex, n (%) | 29 (45.31) | 36 (47.37)", "Fever | 8 (12.50) | 19 (25.00)"
    )
    text = f"# Abstract\n\nMost were young ({share}% male).\n\n# Results\n\n{rows}"
    assert len(alarms(text)) == flagged


@pytest.mark.parametrize(("claim", "flagged"), [("rose from 70.4 to 78.9", False), ("rose to 77.4", True)])
def test_a_table_need_not_show_where_a_result_started(alarms, claim, flagged):
    said = f"For Sparse the accuracy {claim}."
    found = alarms(f"# Abstract\n\n{said}\n{SCORES}\n{said}")
    assert any(alarm.startswith("table: ") for alarm in found) is flagged
