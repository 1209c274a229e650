"""A folder of submissions gives one row for each paper, gravest first."""

import csv
import os
from pathlib import Path
from threading import Thread
from types import SimpleNamespace

import pytest

from demur.manuscripts import screening

PAPERS = {
    "a-clean.md": "The groups differed, t(38) = 2.25, p = .03.",
    "b-slip.md": "Age mattered, t(38) = 3.10, p = .006. So did sex, t(40) = 3.20, p = .005.",
    "c-wrong.md": "The groups differed, t(38) = 1.52, p = .03.",
    "d-broken.pdf": "This is no PDF.",
    "e-prose.md": "Nothing here can be checked.",
}
GRAVEST_FIRST = ["c-wrong.md", "b-slip.md", "d-broken.pdf", "e-prose.md", "a-clean.md"]


def folder(files):
    for name, text in files.items():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text(text)
    return "in"


def names(ran):
    return [Path(row["file"]).name for row in ran.json["documents"]]


def test_the_gravest_paper_is_first_and_a_bad_file_stops_nothing(demur):
    ran = demur("check", folder(PAPERS), "--format", "json")
    wrong, slip, broken, *_ = ran.json["documents"]
    assert (ran.status, names(ran)) == (1, GRAVEST_FIRST)
    assert (wrong["weight"], slip["weight"], slip["summary"]["reject"]) == ("major", "minor", 2)
    assert (bool(broken["problem"]), broken["summary"]["unchecked"]) == (True, 1)
    assert demur("report", "--format", "json").json["documents"] == ran.json["documents"]


@pytest.mark.parametrize("chosen", ["text", "html", "csv"])
def test_each_report_has_the_papers_in_that_order(demur, chosen):
    out = demur("check", folder(PAPERS), "--format", chosen).out
    assert sorted(GRAVEST_FIRST, key=out.index) == GRAVEST_FIRST
    if chosen == "csv":
        rows = list(csv.DictReader(out.splitlines()))
        assert [(row["checked"], row["reject"]) for row in rows[:2]] == [
            ("1 statistic", "1"),
            ("2 statistics", "2"),
        ]


@pytest.mark.parametrize("other", ["d-broken.pdf", "e-prose.md"])
def test_a_paper_that_was_not_checked_does_not_hide_behind_one_that_passed(demur, other):
    assert demur("check", folder({name: PAPERS[name] for name in ("a-clean.md", other)})).status == 3


def test_the_parts_of_a_latex_project_are_one_paper(demur):
    project = {
        "one/intro.tex": r"Groups differed, $t(38) = 1.52, p = .03$ \cite{abe}.",
        "one/main.tex": r"\documentclass{article}\begin{document}\input{intro}"
        r"\bibliography{list}\end{document}",
        "one/list.bib": "@article{abe, title={On things}, author={Abe, Ann}, year={2001}}",
    }
    ran = demur("check", folder(project), "--format", "json")
    assert (names(ran), ran.json["summary"]["reject"]) == (["main.tex"], 1)


def test_a_mistyped_name_among_several_is_still_an_error(demur):
    assert demur("check", Path(folder(PAPERS), "a-clean.md"), "in/absent.md").status == 2


SCREEN = screening.screen_one


def crash_on_the_slip(path, settings):
    return os._exit(1) if path.name == "b-slip.md" else SCREEN(path, settings)


def test_processes_give_the_same_rows_and_outlive_a_crash(demur, monkeypatch):
    alone = demur("check", folder(PAPERS), "--format", "json").json["documents"]
    monkeypatch.setattr(screening, "WORTH_PROCESSES_BYTES", 0)
    assert demur("check", "in", "--format", "json").json["documents"] == alone

    # Only a forked process sees the patch.
    monkeypatch.setattr(screening, "threading", SimpleNamespace(active_count=lambda: 1, Thread=Thread))
    monkeypatch.setattr(screening, "screen_one", crash_on_the_slip)
    rows = {Path(row["file"]).name: row for row in demur("check", "in", "--format", "json").json["documents"]}
    assert (rows["b-slip.md"]["problem"], rows["c-wrong.md"]) == ("demur's reader crashed on it", alone[0])
