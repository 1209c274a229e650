import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest

ADAM = {
    "title": "Adam: A Method for Stochastic Optimization",
    "author": "Kingma, D. and Ba, J.",
    "year": 2015,
}
RECORD = {
    "title": ADAM["title"],
    "author": [{"family": "Kingma", "given": "Diederik"}, {"literal": "Jimmy Ba"}],
    "issued": {"date-parts": [["2015"]]},
    "container-title": "ICLR",
}
LINE = json.dumps(RECORD)


def indexes():
    return {path.name: path.stat().st_mtime_ns for path in Path(".cache").glob("registry-*")}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("r.jsonl", f"\ufeff{LINE}\r\n\r\n".encode()),
        ("r.json", ("\ufeff" + json.dumps([RECORD, RECORD], indent=2)).encode()),
        ("r.jsonl.gz", gzip.compress(LINE.encode())),
        ("r.BIB", b"@misc{a, title={%s}, author={Diederik Kingma and Jimmy Ba}}" % ADAM["title"].encode()),
    ],
)
def test_every_form_of_registry_is_read(check, name, data):
    Path(name).write_bytes(data)
    assert check([ADAM], "--registry", name)[0]["status"] == "verified"


def test_the_index_is_kept_until_its_source_changes(check):
    Path("r.jsonl").write_text(LINE)
    check([ADAM], "--registry", "r.jsonl")
    built = indexes()
    check([ADAM], "--registry", "r.jsonl")
    assert len(built) == 1
    assert indexes() == built
    Path("r.jsonl").write_text(json.dumps(RECORD | {"title": "A Plainly Synthetic Title"}))
    assert check([ADAM], "--registry", "r.jsonl")[0]["status"] == "unchecked"


def test_a_damaged_index_is_built_again(check):
    Path("r.jsonl").write_text(LINE)
    check([ADAM], "--registry", "r.jsonl")
    Path(".cache", *indexes()).write_text("damaged")
    assert check([ADAM], "--registry", "r.jsonl")[0]["status"] == "verified"


@pytest.mark.parametrize(
    ("content", "error"),
    [
        ("<html><title>Making sure you're not a bot!</title></html>", "r.json:1: not valid JSON"),
        ("", "r.json: there are no records"),
        (f"{LINE}\n\n{LINE[:-5]}", "r.json:3: not valid JSON"),
        (f'{LINE}\n{{"title": "T", "author": "A and B"}}', "r.json:2: not a CSL-JSON record"),
        (f'[\n{LINE},\n{{"id": 1}}\n]', "r.json:3: this record has no title"),
        (f"[\n{LINE},\n", "r.json:3: not valid JSON"),
        ('[\n{"title": "\\ud800"}]', "r.json:2: not valid JSON"),
        (f"[{LINE}]\n[{LINE}]", "r.json:1: more follows"),
    ],
)
def test_a_failed_build_names_the_line_and_keeps_the_old_index(check, demur, content, error):
    Path("r.json").write_text(LINE)
    check([ADAM], "--registry", "r.json")
    built = indexes()
    Path("r.json").write_text(content)
    ran = demur("check", "references.bib", "--registry", "r.json")
    assert (ran.status, indexes()) == (2, built)
    assert error in ran.err


def test_a_cut_off_archive_is_refused(check, demur):
    check([ADAM])
    Path("r.jsonl.gz").write_bytes(gzip.compress(LINE.encode())[:-12])
    assert "not a whole gzip file" in demur("check", "references.bib", "--registry", "r.jsonl.gz").err


def test_coverage_counts_only_for_a_file_that_holds_the_venue(check, registry):
    absent = {"title": "A Plainly Synthetic Title", "booktitle": "ICLR", "year": 2015}
    covers = [("ICLR", 2015)]
    other = registry([("Deep learning", "LeCun, Yann", 2015, "Nature")], covers, "other.jsonl")
    holder = registry([(ADAM["title"], "Kingma, Diederik", 2015, "ICLR")], covers)
    assert check([absent], *other)[0]["status"] == "unchecked"
    assert check([absent], *other, *holder)[0]["status"] == "not_found"


def test_two_processes_may_build_at_once(check):
    check([ADAM])
    Path("r.jsonl").write_text(f"{LINE}\n" * 2_000)
    command = [sys.executable, "-m", "demur", "check", "references.bib", "--registry", "r.jsonl", "--ledger"]
    runs = [subprocess.Popen([*command, f"{number}.db"], stdout=subprocess.DEVNULL) for number in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert len(indexes()) == 1
