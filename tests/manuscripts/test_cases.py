"""Small papers on which a plain reading of the figures goes wrong."""

from pathlib import Path

import pytest

CASES = Path(__file__).parent / "cases"


@pytest.fixture
def case(demur):
    return lambda name: demur("check", CASES / f"{name}.md", "--format", "json")


def alarms(ran):
    found = (found for item in ran.json["items"] for found in item["findings"])
    return [each for each in found if each["result"] in ("refutes", "suspects")]


@pytest.mark.parametrize(
    ("name", "outcomes"),
    [
        ("rounded-df", ["pass"]),
        ("correction-in-methods", ["review"]),
        ("tost", ["pass", "pass"]),
        ("unit-vs-table", []),
        ("adjusted-r2", ["reject"]),
        ("body-vs-table", ["pass", "review"]),
        ("lost-glyphs", ["unchecked"]),
    ],
)
def test_the_outcomes_of_a_case(case, name, outcomes):
    assert [item["outcome"] for item in case(name).json["items"]] == outcomes


def test_a_repeated_result_is_one_finding_with_three_places(case):
    (item,) = case("repeated-stat").json["items"]
    assert [place["line"] for place in item["places"]] == [3, 7, 7]
    assert "3 times" in item["findings"][0]["message"]


def test_a_slip_is_flagged_and_weighs_less_than_a_changed_conclusion(case, check):
    assert [each["weight"] for each in alarms(case("p-floor"))] == ["minor", "minor"]
    assert [each["weight"] for each in alarms(check("It rose, t(97) = 1.21, p = .01."))] == ["major"]


def test_the_text_report_shows_the_weight(demur):
    assert "(minor)" in demur("check", CASES / "p-floor.md").out


def test_no_odd_result_is_passed_over_in_silence(case):
    outcomes = {item["location"]["line"]: item["outcome"] for item in case("bug-stats").json["items"]}
    lines = (CASES / "bug-stats.md").read_text("utf-8").split("\n")
    assert {line.split()[0]: outcomes.get(place) for place, line in enumerate(lines, 1) if "=" in line} == {
        **dict.fromkeys(("B27", "B75", "A38", "A11", "A559", "B559", "C559"), "pass"),
        **dict.fromkeys(("A27", "A75", "A351", "B351", "A46"), "reject"),
        **dict.fromkeys(("B11", "B38"), "review"),
        "A28": "unchecked",
    }


def test_an_editor_is_shown_each_fault_of_a_careless_paper(case):
    ran = case("miss-editor")
    assert sorted((each["probe"], each["code"]) for each in alarms(ran)) == [
        ("chatbot-text", "handing-over"),
        ("chatbot-text", "self-description"),
        ("citation-token", "token"),
        ("coefficient", "ratio-against-p"),
        ("cross-reference", "no-such-figure"),
        ("cross-reference", "no-such-table"),
        ("duplicate-entry", "duplicate"),
        ("group-sizes", "sum"),
        ("impossible", "correlation"),
        ("impossible", "spread"),
        ("interval", "outside-interval"),
        ("interval", "p-contradicts-interval"),
        ("placeholder", "unfilled"),
        ("reviewer-instruction", "seen"),
        *[("reworded-term", "reworded")] * 3,
        ("significance", "called-significant"),
        ("table", "restated"),
    ]
    assert "No citation was found for these entries of the list: 2, 3." in ran.json["notes"]
