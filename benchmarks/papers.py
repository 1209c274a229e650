"""Published papers: how their lists and tables are read, what is flagged, and what a folder of PDFs costs.

python benchmarks/papers.py lists|tables|alarms|cost [developed|held-out]

A third of the papers, the first by the SHA-256 of their names, was held out while the readers were written.
"""

import json
import re
import shutil
import sys
import unicodedata
from difflib import SequenceMatcher

from harness import DEMUR, measure, print_table, public_data, scratch

from demur.manuscripts.readers import read_manuscript

PAPERS = public_data("papers")
HELD_OUT = (
    *("b-rs3rs2838995", "med-ssm", "pair-diagnosis", "med-plosmed", "med-neurology"),
    *("b-fimmu2022915", "b-2025sw004559", "b-elife59907", "ml-r1"),
)
FLOOR = """
import pathlib, sys, pypdfium2
for path in sorted(pathlib.Path(sys.argv[1]).glob("*.pdf")):
    for page in pypdfium2.PdfDocument(path):
        text = page.get_textpage()
        characters, boxes = text.get_text_range(), [text.get_charbox(i) for i in range(text.count_chars())]
"""


def letters(text):
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).lower()))


def lists(papers):
    rows = []
    for paper in papers:
        manuscript = read_manuscript(PAPERS / paper["path"])
        count, expected = len(manuscript.references), paper["references"]
        close = abs(count - expected) <= 0.03 * expected
        unread = ", ".join(part.code for part in manuscript.unread)
        rows.append((paper["name"], count, expected, close, len(manuscript.tables), unread))
    print_table(["Paper", "References", "Expected", "Within 3%", "Tables", "Unread"], rows)
    print(f"\n{sum(row[3] for row in rows)} of {len(rows)} within 3%")


def numbers_in(cell):
    """Empty for a cell of words."""
    return tuple(re.findall(r"\d+(?:\.\d+)?", cell)) if re.match(r"\W{0,3}\d", cell) else ()


def cells_right(true_rows, read_rows):
    """Rows are paired in order by their labels. A cell must then have its numbers in the same column."""
    used = [
        column
        for column in range(max(map(len, true_rows)))
        if any(row[column:][:1] != ("",) for row in true_rows)
    ]
    true_rows = [[row[column] for column in used if column < len(row)] for row in true_rows]
    labels = ([letters(row[0])[:12] for row in rows] for rows in (true_rows, read_rows))
    right = 0
    for kind, start, end, first, last in SequenceMatcher(None, *labels, autojunk=False).get_opcodes():
        if kind == "equal" or end - start == last - first:
            for true, read in zip(true_rows[start:end], read_rows[first:last], strict=True):
                pairs = zip(true[1:], read[1:], strict=False)
                right += sum(bool(numbers_in(a)) and numbers_in(a) == numbers_in(b) for a, b in pairs)
    return right, sum(bool(numbers_in(cell)) for row in true_rows for cell in row[1:])


def tables_by_label(path):
    tables = {}
    for table in read_manuscript(path).tables:
        label = re.match(r"\D*(\d*)", table.caption)[1]
        tables.setdefault(label, []).extend(row.cells for row in table.rows)
    return tables


def tables(papers):
    rows = []
    for paper in (paper for paper in papers if paper.get("jats")):
        read = tables_by_label(PAPERS / paper["path"])
        for label, true_rows in tables_by_label(PAPERS / paper["jats"]).items():
            rows.append((paper["name"], label, *cells_right(true_rows, read.get(label, []))))
    print_table(["Paper", "Table", "Right", "Numeric cells"], rows)
    right, total = (sum(row[column] for row in rows) for column in (2, 3))
    print(f"\n{right} of {total} ({right / total:.1%})")


def alarms(papers):
    """With no registry. An alarm that the labels do not list may still be true, so each is printed."""
    others = kept = labelled = 0
    for paper in papers:
        with scratch() as folder:
            command = [DEMUR, "check", PAPERS / paper["path"], "--format", "json", "--exit-zero"]
            items = json.loads(measure(command, folder).printed)["items"]
        raised = [item for item in items if item["outcome"] in ("reject", "review")]
        true = set(map(letters, paper["true_alarms"]))
        labelled += len(true)
        kept += sum(any(words in letters(item["text"]) for item in raised) for words in true)
        for item in raised:
            is_listed = any(words in letters(item["text"]) for words in true)
            others += not is_listed
            said = [
                f"{f['probe']}: {f['message']}"
                for f in item["findings"]
                if f["result"] in ("refutes", "suspects")
            ]
            print(
                paper["name"],
                "listed" if is_listed else "other",
                item["outcome"],
                item["text"][:300],
                *said,
                sep=" | ",
            )
    print(f"\n{kept} of {labelled} true alarms kept; {others} others in {len(papers)} papers")


def cost(papers):
    """Three rounds, each with a new ledger. One before them compiles the libraries, as pip would have."""
    with scratch() as folder:
        (folder / "in").mkdir()
        pdfs = [paper for paper in papers if paper["format"] == "pdf"]
        for paper in pdfs:
            shutil.copyfile(PAPERS / paper["path"], folder / "in" / f"{paper['name']}.pdf")
        compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / "compiled")}
        commands = (
            [sys.executable, "-c", FLOOR, folder / "in"],
            [DEMUR, "check", folder / "in", "--format", "json", "--exit-zero"],
        )
        rounds = []
        for _ in range(4):
            with scratch() as empty:
                rounds.append([measure(command, empty, compiled).cpu for command in commands])
    rows = [
        (len(pdfs), f"{floor:.1f}", f"{whole:.1f}", f"{whole / floor:.2f}") for floor, whole in rounds[1:]
    ]
    print_table(["PDFs", "pypdfium2, CPU seconds", "demur check, CPU seconds", "Ratio"], rows)


def main(measurement, share="all"):
    papers = json.loads((PAPERS / "expected.json").read_text(encoding="utf-8"))
    wanted = {"all": (True, False), "developed": (False,), "held-out": (True,)}[share]
    chosen = [paper for paper in papers if paper["path"].startswith(HELD_OUT) in wanted]
    {"lists": lists, "tables": tables, "alarms": alarms, "cost": cost}[measurement](chosen)


if __name__ == "__main__":
    if sys.argv[1:]:
        main(*sys.argv[1:])
    else:
        print(__doc__)
