"""How well manuscripts and printed references are read, and how the time grows with size.

python benchmarks/reading.py
"""

import json
import re
import shutil
import time
import unicodedata

from harness import print_table, public_data, scratch

from demur.core.location import Location
from demur.manuscripts.readers import read_manuscript
from demur.references.parsing.freetext import parse_reference

PAPERS = public_data("manuscripts")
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
    for row in json.loads((PAPERS / "expected.json").read_text(encoding="utf-8")):
        path = PAPERS / row["path"]
        references = read_manuscript(path).references
        found = {letters(text) for work in references for text in (work.title, work.url)}
        titles = f"{sum(letters(title) in found for title in row['some_titles'])}/{len(row['some_titles'])}"
        yield path.parent.name, len(references), row["references"], titles, f"{seconds(path):.2f}"


def strings():
    lines = (PAPERS / "reference-strings.jsonl").read_text(encoding="utf-8").splitlines()
    pairs = [(row, parse_reference(row["text"], "1", Location("list"))) for row in map(json.loads, lines)]
    titles = sum(letters(row["title"]) == letters(work.title) for row, work in pairs)
    years = sum(row["year"] == work.year for row, work in pairs)
    yield len(pairs), f"{titles / len(pairs):.1%}", f"{years / len(pairs):.1%}"


def growth():
    for name, body in REPEATED.items():
        with scratch() as folder:
            source = PAPERS / name
            for beside in source.parent.iterdir():
                shutil.copyfile(beside, folder / beside.name)
            text = source.read_text(encoding="utf-8")
            start, end = re.search(body, text, re.DOTALL).span(1)
            large = folder / source.name
            large.write_text(text[:start] + f"{text[start:end]}\n\n" * 10 + text[end:], encoding="utf-8")
            yield source.parent.name, f"{seconds(large) / seconds(source):.1f} times"


if __name__ == "__main__":
    print_table(["Manuscript", "References", "Expected", "Titles found", "CPU seconds"], manuscripts())
    print()
    print_table(["Strings", "Title", "Year"], strings())
    print()
    print_table(["Manuscript", "Time for ten times the text"], growth())
