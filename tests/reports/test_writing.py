"""A report loses nothing that the user has, and checked text in it stays text."""

import errno
import json
import os
import re
import stat
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from support.gate import configure, item, start, table, write_items

from demur.reports.formats import ReportFormat

PAPER = {
    "main.tex": r"\begin{document}\input{methods}\input{empty}\bibliography{references}\end{document}",
    "methods.tex": r"It rose \cite{doe}.",
    "empty.tex": "% Nothing to check.",
    "references.bib": "@article{doe, title={On sleep}, author={Doe, J.}, year=2020}",
}


def kept(files):
    return {name: Path(name).read_text() for name in files} == files


def write(files):
    for name, text in files.items():
        Path(name).write_text(text)


def test_no_file_of_a_manuscript_is_overwritten_by_its_run_or_a_later_one(demur):
    write(PAPER)
    Path("link.html").symlink_to("references.bib")
    outputs = [*PAPER, "link.html"]

    refused = [demur("check", "main.tex", "-o", name) for name in outputs]
    demur("check", write_items(item("a", "ppp")))
    refused += [demur("report", "-o", name) for name in [*outputs, "runs.jsonl"]]

    assert {(ran.status, "would overwrite the input" in ran.err) for ran in refused} == {(2, True)}
    assert kept(PAPER)


def test_the_files_of_the_config_and_of_the_ledger_are_not_overwritten(demur):
    files = {"answer.json": "{}", "test.py": "def ok(work):\n    return True\n"}
    write(files)
    configure(table("[[check]]", schema="answer.json", python="test.py:ok"))
    for name in [*files, "demur.toml"]:
        assert "overwrite the input" in demur("check", write_items(item("a")), "-o", name).err
    Path(".demur").mkdir()
    assert "overwrite the ledger" in demur("check", "runs.jsonl", "-o", ".demur/ledger.db-wal").err
    assert kept(files)


def test_a_file_that_is_piped_in_is_not_overwritten(demur, monkeypatch):
    with Path(write_items(item("a"))).open() as piped:
        monkeypatch.setattr("sys.stdin", piped)
        assert "overwrite the input" in demur("check", "-", "-o", "runs.jsonl").err


def test_a_full_disk_leaves_the_last_report_as_it_was(demur, monkeypatch):
    write({"report.json": "the last one"})
    Path("report.json").chmod(0o640)

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        ran = demur("check", write_items(item("a", "ppp")), "--format", "json", "-o", "report.json")
    assert (ran.status, "cannot write report.json: no space left" in ran.err) == (2, True)
    assert kept({"report.json": "the last one"})
    assert not list(Path().glob("*.tmp"))

    assert demur("report", "--format", "json", "-o", "report.json").status == 0
    assert json.loads(Path("report.json").read_text())["summary"]["pass"] == 1
    assert stat.S_IMODE(Path("report.json").stat().st_mode) == 0o640


def test_a_device_is_written_to_and_not_replaced(demur):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert demur("check", write_items(item("a", "ppp")), "--format", "csv", "-o", "pipe").status == 0
    assert os.read(reader, 8) == b"id,kind,"
    os.close(reader)


COMMANDS = "::error::first\n  ::add-mask::x\r::stop-commands::y and ##[error]z " + "::warning::again " * 12


def commands_in(printed):
    return [line for line in re.split("[\r\n]", printed) if line.lstrip().startswith("::") or "##[" in line]


def test_checked_text_never_becomes_a_command_to_a_ci_runner(demur):
    vote = {"judge": "::error::judge", "verdict": "fail", "confidence": 1, "reason": COMMANDS}
    demur("check", write_items(item("::error::a", output=COMMANDS, task=COMMANDS, votes=[vote])))

    reports = {chosen: demur("report", "--format", chosen).out for chosen in ReportFormat}
    others = [demur("explain", "::error::a"), demur("explain", "a\n::error::b"), demur("check", "::error::c")]

    printed = [*reports.values(), *(ran.out + ran.err for ran in others)]
    assert [line for text in printed for line in commands_in(text)] == []
    assert json.loads(reports["json"])["items"][0]["votes"][0]["reason"] == COMMANDS
    assert "##[error]z" in "".join(ElementTree.fromstring(reports["junit"]).itertext())


def test_a_redirected_report_is_utf_8_whatever_the_code_page():
    path = write_items(item("a", "fff", output="验证 “é”"))
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    process = start("check", path, "--format", "html", env=environment, text=False, stderr=subprocess.DEVNULL)
    assert "验证 “é”" in process.communicate()[0].decode()


def test_registries_retractions_and_approvals_are_not_overwritten(demur):
    files = {
        "works.jsonl": '{"title": "Tides"}\n',
        "retracted.csv": "OriginalPaperDOI,RetractionNature\n10.1000/1,Retraction\n",
        "approved.jsonl": '{"case": "c", "id": "a", "approved_by": "me", "effects": []}\n',
    }
    write(files | {"a.bib": "@book{a, title = {Tides}}"})
    demur("check", "a.bib", "--registry", "works.jsonl", "--retractions", "retracted.csv")
    refused = [demur("report", "-o", name) for name in ("works.jsonl", "retracted.csv")]
    refused += [
        demur("check", write_items(item("a")), "--approvals", "approved.jsonl", "-o", "approved.jsonl")
    ]
    assert all("overwrite the input" in ran.err for ran in refused)
    assert kept(files)
