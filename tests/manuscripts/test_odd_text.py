"""The probes of a manuscript on figures and sentences that nobody would write."""

from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from demur.core.location import Location
from demur.core.manuscript import Manuscript, Part, Row, Sentence, Table
from demur.manuscripts.probes import scan_paper
from demur.manuscripts.scanning import Paper, Recorded

PLACE = Location("a.md", 1)
FORMS = [
    "It held, t({}) = {}, p = {}. ",
    "It held, F({}, {}) = {}, ns. ",
    "On a 7-point scale (M = {}, SD = {}, n = {}) ",
    "Accuracy rose from {} to {}, a {}% gain ",
    "We saw it in {} of {} ({}%) ",
    "It fell significantly (OR {}, 95% CI {} to {}; p = .5) ",
    "It rose (b = {}, SE = {}, p = {}), ρ(0) = .1, p = .2 ",
    "We randomised {} patients ({} to drug, {} to placebo), see Table 1 ",
    "A reaches {}% accuracy, {} points above B and {}× faster ",
]
ODD = st.sampled_from(
    ["0", "0.0", "-1", "1.5", "40", "1e999", "1e-999", "9" * 18, "1,000,000", "1,5", "١٢", "½", "1.2.3", ""]
)


def items(text, cells=("1.5", "2.5", "4 (10.0)")):
    rows = [("Model", "Accuracy", "Gain", "n = 40"), ("A", "71.3", "1.0", "4 (10.0)"), ("Total", *cells)]
    paper = Manuscript(
        PLACE.file,
        sentences=tuple(Sentence(text, PLACE, part) for part in (Part.ABSTRACT, Part.RESULTS)),
        tables=(Table("Accuracy", tuple(Row(row, PLACE) for row in rows)),),
    )
    recorded = [Recorded("a.json", ("a", "accuracy"), [0.7, 0.8], [0, 0])]
    scan = scan_paper(Paper(paper, recorded=recorded))
    assert "probe-broke" not in [part.code for part in scan.unread], scan.unread
    return scan.items


@given(st.sampled_from(FORMS), st.tuples(ODD, ODD, ODD), st.tuples(ODD, ODD, ODD))
@example(FORMS[0], ("28", "2.2", "1,000,000"), ("0", "0", "0"))
def test_any_figure_in_any_place_gives_findings_with_a_message_or_none(form, numbers, cells):
    assert all(found.message for item in items(form.format(*numbers), cells) for found in item.findings)


@pytest.mark.parametrize("form", FORMS)
def test_a_long_sentence_is_read_to_its_end(form):
    text = form.format(28, 2.25, 0.04) * 60 + "and 12/40 (35%)"
    assert "12/40 (35%)" in [item.work.output for item in items(text)]


@pytest.mark.parametrize("around", ["{}.", "| Model | Remarks |\n|---|---|\n| A | {} |"])
def test_the_end_of_a_sentence_past_the_limit_stays_unchecked(demur, around):
    endless = "It held, t(28) = 2.25, p = .03, " + "and so on " * 1000 + "but t(28) = 1.0, p = .001"
    Path("a.md").write_text(around.format(endless))
    ran = demur("check", "a.md", "--format", "json")
    found = [(item["outcome"], item["findings"][0]["code"]) for item in ran.json["items"]]
    assert (ran.status, found[0][0], found[1:]) == (3, "pass", [("unchecked", "long-sentence")])
