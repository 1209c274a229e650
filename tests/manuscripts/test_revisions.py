"""What a person decided about a manuscript, and what waits, as the manuscript is revised."""

import json
from pathlib import Path

import pytest

TABLE = "| Model | Accuracy |\n|---|---|\n| Baseline | 80.1 |\n| Ours | {} |\n"
SUMMARY = "# Abstract\n\nOur model reaches an accuracy of 87.3.\n\n# Results\n\n" + TABLE
CITING = "# Introduction\n\n{}\n\n# References\n\n[1] Abe, A. 2001. On things. Things 3, 1-4.\n"
ENTRY = """@article{KEY, title={Sleep and memory in adults}, author={Abe, Ann}, year={2016},
  journal={Sleep}, doi={10.1000/sleep}}"""
RECORD = {
    "id": "r",
    "type": "article-journal",
    "title": "Sleep and memory in adults",
    "author": [{"family": "Abe", "given": "Ann"}],
    "issued": {"date-parts": [[2012]]},
    "container-title": "Sleep",
    "DOI": "10.1000/sleep",
}


@pytest.fixture
def waiting(demur):
    return lambda: demur("review", "list", "--format", "json").json["items"]


@pytest.fixture
def decide(demur):
    def on_the_only(ran, truth):
        (held,) = (one for one in ran.json["items"] if one["outcome"] in ("review", "reject"))
        assert demur("review", "decide", held["id"], truth, "--run", ran.json["run"]).status == 0

    return on_the_only


def outcomes(ran):
    return [(one["outcome"], one["reasons"]) for one in ran.json["items"]]


def test_good_holds_for_a_number_only_against_the_same_table(check, decide):
    decide(check(SUMMARY.format(86.3)), "good")
    assert outcomes(check("\n\n" + SUMMARY.format(86.3), name="moved.md")) == [("pass", ["decided"])]
    assert outcomes(check(SUMMARY.format(81.0))) == [("review", ["suspected"])]


def test_a_statistic_that_was_called_bad_is_judged_afresh_once_its_n_is_mended(check, decide):
    text = "Participants rated one item on a 7-point scale (M = 5.19, SD = 1.20, n = {})."
    decide(check(text.format(28)), "bad")
    assert outcomes(check(text.format(28))) == [("reject", ["decided"])]
    assert "decided" not in str(outcomes(check(text.format(32))))


def test_good_for_a_mismatch_does_not_excuse_a_retraction(check, decide):
    retractions = (
        "Title,OriginalPaperDOI,RetractionNature\nSleep and memory in adults,10.1000/sleep,Retraction\n"
    )
    files = {"registry.jsonl": json.dumps(RECORD), "retracted.csv": retractions}

    def checked(key, *options):
        return check(
            ENTRY.replace("KEY", key), "--registry", "registry.jsonl", *options, name="a.bib", files=files
        )

    decide(checked("abe"), "good")
    assert outcomes(checked("renamed")) == [("pass", ["decided"])]
    (retracted,) = checked("abe", "--retractions", "retracted.csv").json["items"]
    assert "Retracted" in retracted["findings"][0]["message"]
    assert retracted["outcome"] != "pass"


@pytest.mark.parametrize("revised", [SUMMARY.format(87.3), TABLE.format(86.3)], ids=["mended", "deleted"])
def test_what_a_revision_no_longer_holds_leaves_the_queue(check, waiting, revised):
    check(SUMMARY.format(86.3))
    assert len(waiting()) == 1
    check(revised)
    assert waiting() == []


def test_a_revision_under_another_name_clears_the_draft_that_it_is_compared_with(check, waiting):
    check(SUMMARY.format(86.3), name="v1.md")
    check(SUMMARY.format(87.3), "--since", "v1.md", name="v2.md")
    assert waiting() == []


def test_an_item_waits_for_as_long_as_any_manuscript_holds_it(check, waiting):
    check(SUMMARY.format(86.3), name="first.md")
    check(SUMMARY.format(86.3), name="second.md")
    check(SUMMARY.format(87.3), name="second.md")
    assert [one["location"]["file"] for one in waiting()] == ["first.md"]


def test_another_paper_saved_over_the_last_one_clears_nothing(check, waiting):
    def prose(word):
        return " ".join(f"The {word} case {letter} was plain." for letter in "abcdefghijkl") + "\n\n"

    check(prose("first") + SUMMARY.format(86.3))
    check(prose("second"))
    assert len(waiting()) == 1


def test_a_claim_goes_on_waiting_through_a_run_without_its_sources(check, waiting):
    text = CITING.format("Recall rose by 41% in adults [1].")
    Path("sources").mkdir()
    check(text, "--sources", "sources", files={"sources/1.txt": "Recall rose by 14% in adults."})
    before = waiting()
    check(text)
    assert (len(before), waiting()) == (1, before)
