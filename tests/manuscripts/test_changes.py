"""`--since` says what was fixed, what is still open and what is new."""

import json
import shutil
from pathlib import Path

import pytest
from support.outside import EXAMPLES

REVISION = EXAMPLES / "revision"
AGE = "Age mattered for recall in the second session, F(1, 40) = 2.0, p = .01."
SLEEP = "Those who slept did better than the rest, t(38) = 1.52, p = .03."
RECORD = {
    "id": "r1",
    "type": "article-journal",
    "title": "Sleep and the consolidation of spatial memory",
    "author": [{"family": "Roe", "given": "Ann"}],
    "issued": {"date-parts": [[2015]]},
    "container-title": "Journal of Sleep Research",
}
ENTRY = (
    "@article{roe, author={Roe, Ann}, title={Sleep and the consolidation of spatial memory}, "
    "journal={Journal of Sleep Research}, year={%d}}\n"
)


def texts(ran):
    return {name: [each["text"] for each in ran.json["changes"][name]] for name in ("fixed", "open", "new")}


@pytest.fixture(params=["file", "run"])
def revise(request, check):
    """Checks a new text against an old one, which is named as a file or as the run that checked it."""

    def run(old, new, *options, suffix=".md", now=None):
        Path(f"v1{suffix}").write_text(old)
        since = f"v1{suffix}"
        if request.param == "run":
            since = check(old, *options, name=since).json["run"]
            Path(f"v1{suffix}").unlink()
        return check(new, "--since", since, *(options if now is None else now), name=f"v2{suffix}")

    return run


def test_one_is_fixed_one_is_open_and_n_has_changed(revise):
    ran = revise(*((REVISION / name).read_text() for name in ("v1.md", "v2.md")))
    changes = ran.json["changes"]
    assert texts(ran) == {"fixed": ["t(38) = 2.25, p = .03"], "open": ["F(1, 40) = 2.0, p = .01"], "new": []}
    assert changes["fixed"][0]["before"]["text"] == "t(38) = 1.52, p = .03"
    assert changes["notes"] == ["The sample size has changed: N was 120, and is now 100."]
    assert {"was": "120", "now": "100"} in changes["figures"][1]["figures"]


@pytest.mark.parametrize("form", ["text", "html", "markdown"])
def test_each_report_gives_the_changes_and_gives_them_again_later(demur, form):
    shutil.copytree(REVISION, "revision")
    first = demur("check", "revision/v2.md", "--since", "revision/v1.md", "--format", form)
    shutil.rmtree("revision")
    for ran in (first, demur("report", "--format", form)):
        for words in ("1 fixed, 1 still open, 0 new", "t(38) = 1.52", "N was 120, and is now 100"):
            assert words in ran.out


def test_a_fault_that_moved_or_was_edited_and_is_still_wrong_is_open(revise):
    ran = revise(f"{AGE}\n\n{SLEEP}", f"# Results\n\n{SLEEP.replace('1.52', '1.61')}\n\n{AGE}")
    assert [len(found) for found in texts(ran).values()] == [0, 2, 0]


def test_a_deleted_fault_is_fixed_and_another_is_new(revise):
    assert texts(revise(AGE, SLEEP)) == {
        "fixed": ["F(1, 40) = 2.0, p = .01"],
        "open": [],
        "new": ["t(38) = 1.52, p = .03"],
    }


def test_a_mended_test_is_not_taken_for_its_newly_broken_neighbour(revise):
    both = "Recall rose, t(38) = {}, p = .03, and so did speed, F(1, 40) = {}, p = .01."
    found = texts(revise(both.format(1.52, 7.3), both.format(2.25, 2.1)))
    assert found == {"fixed": ["t(38) = 2.25, p = .03"], "open": [], "new": ["F(1, 40) = 2.1, p = .01"]}


def test_a_fault_that_is_mended_in_one_of_its_places_is_open(revise):
    again = "To sum up, t(38) = 1.52, p = .03."
    found = texts(revise(f"{SLEEP}\n\n{again}", f"{SLEEP.replace('1.52', '2.25')}\n\n{again}"))
    assert found == {"fixed": [], "open": ["t(38) = 1.52, p = .03"], "new": []}


def test_a_mended_fault_is_fixed_though_another_sentence_now_has_its_figures(revise):
    ran = revise(
        f"{SLEEP} We saw z = 1.1, p = .01.",
        f"{SLEEP.replace('1.52', '2.25')} To sum up, t(38) = 1.52, p = .03. "
        "It is a wholly other sentence, with z = 1.1, p = .01.",
    )
    assert texts(ran) == {
        "fixed": ["t(38) = 2.25, p = .03"],
        "open": ["z = 1.1, p = .01"],
        "new": ["t(38) = 1.52, p = .03"],
    }


def test_a_mended_reference_is_fixed(revise):
    Path("records.jsonl").write_text(json.dumps(RECORD))
    ran = revise(ENTRY % 2005, ENTRY % 2015, "--registry", "records.jsonl", suffix=".bib")
    assert [(each["id"], each["outcome"]) for each in ran.json["changes"]["fixed"]] == [("roe", "pass")]


def test_what_could_not_be_checked_again_is_not_called_fixed(check):
    files = {"records.jsonl": json.dumps(RECORD)}
    run = check(ENTRY % 2005, "--registry", "records.jsonl", name="a.bib", files=files).json["run"]
    for text in (ENTRY % 2005, (ENTRY % 2005).replace("}, year", "} year")):
        changes = check(text, "--since", run, name="a.bib").json["changes"]
        assert changes["fixed"] == []
        assert changes["open"][0]["why"][-1] == "It could not be checked this time."
    run = check(AGE).json["run"]
    ran = check(AGE, "--since", run, files={"demur.toml": '[probes]\noff = ["p-value"]'})
    assert texts(ran) == {"fixed": [], "open": ["F(1, 40) = 2.0, p = .01"], "new": []}


def test_a_waived_finding_is_neither_fixed_nor_open(check, demur):
    run = check(AGE).json
    demur("waive", run["items"][0]["id"], "--reason", "One-sided.")
    ran = check(AGE, "--since", run["run"], "--waivers", "paper.waivers.toml")
    assert texts(ran) == {"fixed": [], "open": [], "new": []}


def test_the_old_draft_puts_nothing_in_the_queue(check, demur):
    old = "The effect was large [TODO: add the number]."
    assert [item["outcome"] for item in check(old, "--ledger", "other.db", name="v1.md").json["items"]] == [
        "review"
    ]
    ran = check("It rose, z = 2.20, p = .028.", "--since", "v1.md", name="v2.md")
    assert (ran.status, len(ran.json["changes"]["fixed"])) == (0, 1)
    assert "TODO" not in demur("review", "list", "--format", "json").out


def test_each_paper_of_a_folder_is_compared_with_its_own_draft(demur):
    Path("papers").mkdir()
    Path("papers/a.md").write_text(AGE)
    Path("papers/b.md").write_text(SLEEP)
    run = demur("check", "papers", "--format", "json").json["run"]
    Path("papers/a.md").rename("papers/a-revised.md")
    ran = demur("check", "papers/a-revised.md", "--since", run, "--format", "json")
    assert texts(ran) == {"fixed": [], "open": ["F(1, 40) = 2.0, p = .01"], "new": []}


def test_renumbered_tables_and_rewritten_zeros_are_no_changed_figures(revise):
    ran = revise("Table 2 gives a mean of 0.50.", "Table 3 gives a mean of .5.")
    assert ran.json["changes"]["figures"] == []
