"""How well manuscripts and printed references are read, and how the time grows with size.

python benchmarks/reading.py
"""

import json
import os
import re
import shutil
import tempfile
import time
import unicodedata
from pathlib import Path

from demur.core.location import Location
from demur.readers.manuscripts import read_manuscript
from demur.readers.manuscripts.references.freetext import parse_reference

PROJECT = Path(__file__).resolve().parents[1]
PAPERS = Path(os.environ.get("DEMUR_DATA", PROJECT.parent / "shared" / "data")) / "manuscripts"
REPEATED = {
    "report-numbered/report.md": r"\A(.*)",
    "latex-bbl-s2orc/main.tex": r"\\begin\{document\}(.*)\\end\{document\}",
    "jats-plos/journal.pone.0068090.xml": r"(<front>.*</back>)",
}


def letters(text):
    untagged = re.sub("</?italic>", "", text or "")
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", untagged).lower()))


def seconds(path):
    """The least CPU time of five readings."""
    times = []
    for _ in range(5):
        start = time.process_time()
        read_manuscript(path)
        times.append(time.process_time() - start)
    return min(times)


def manuscripts():
    print("| Manuscript | References | Expected | Titles found | CPU seconds |\n|---|---|---|---|---|")
    for row in json.loads((PAPERS / "expected.json").read_text(encoding="utf-8")):
        path = PAPERS / row["path"]
        references = read_manuscript(path).references
        found = {letters(text) for work in references for text in (work.title, work.url)}
        titles = f"{sum(letters(title) in found for title in row['some_titles'])}/{len(row['some_titles'])}"
        counts = f"{len(references)} | {row['references']}"
        print(f"| {path.parent.name} | {counts} | {titles} | {seconds(path):.2f} |")


def strings():
    lines = (PAPERS / "reference-strings.jsonl").read_text(encoding="utf-8").splitlines()
    pairs = [(row, parse_reference(row["text"], "1", Location("list"))) for row in map(json.loads, lines)]
    print("\n| Strings | Title | Year |\n|---|---|---|")
    for name, part in (("odd lines", pairs[0::2]), ("even lines", pairs[1::2]), ("all", pairs)):
        titles = sum(letters(row["title"]) == letters(work.title) for row, work in part)
        years = sum(row["year"] == work.year for row, work in part)
        print(f"| {name} | {titles / len(part):.1%} | {years / len(part):.1%} |")


def growth():
    print("\n| Manuscript | Time for ten times the text |\n|---|---|")
    for name, body in REPEATED.items():
        with tempfile.TemporaryDirectory() as folder:
            source = PAPERS / name
            for beside in source.parent.iterdir():
                shutil.copyfile(beside, Path(folder, beside.name))
            text = source.read_text(encoding="utf-8")
            start, end = re.search(body, text, re.DOTALL).span(1)
            large = Path(folder, source.name)
            large.write_text(text[:start] + f"{text[start:end]}\n\n" * 10 + text[end:], encoding="utf-8")
            print(f"| {source.parent.name} | {seconds(large) / seconds(source):.1f} times |")


if __name__ == "__main__":
    manuscripts()
    strings()
    growth()
