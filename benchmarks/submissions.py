"""Manuscripts as authors submit them: a Word file in some citation style, and the PDF that is saved from it.

python benchmarks/submissions.py FIRST_SEED COUNT

It needs pandoc, LibreOffice and Debian's citation-style-language-styles. The references are real, and the
prose is filler. Every work is cited and nothing is wrong, so each alarm is false.
"""

import json
import random
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import docx
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt
from harness import print_table, public_data, scratch

from demur.manuscripts.screening import ScanSettings, screen_one

LIBRARIES = ("latex-scipy/references.bib", "joss-arviz/references.bib", "joss-emcee/paper.bib")
STYLES = Path("/usr/share/citation-style-language/styles")
COMMON_STYLES = (
    *("apa", "vancouver", "american-medical-association", "ieee", "nature", "harvard-cite-them-right"),
    *("chicago-author-date", "elsevier-harvard", "elsevier-vancouver", "american-chemical-society", "cell"),
    *(
        "the-lancet",
        "springer-basic-author-date",
        "springer-vancouver",
        "plos",
        "bmj",
        "science",
        "frontiers",
    ),
)
FILLER = "soil moisture varied between the plots while the growth of seedlings followed light in most years"
TABLE = "| Plot | Height | Mass |\n|--|--|--|\n| North | 12.1 | 3.4 |\n| South | 14.0 | 4.1 |"


def pandoc(*words, given=None):
    return subprocess.run(["pandoc", *words], input=given, capture_output=True, text=True, check=True).stdout


def real_works():
    by_title = {}
    for library in LIBRARIES:
        for work in json.loads(pandoc("-f", "bibtex", "-t", "csljson", public_data("manuscripts") / library)):
            if work.get("author") and work.get("title") and work.get("issued", {}).get("date-parts"):
                by_title.setdefault(re.sub(r"\W", "", work["title"].lower())[:25], work)
    return [work | {"id": f"work{place}"} for place, work in enumerate(by_title.values())]


def english_styles():
    """Those that cite by number or by name and year, and print a list."""
    return [
        path.stem
        for path in sorted(STYLES.glob("*.csl"))
        if re.search('citation-format="(numeric|author-date)"', text := path.read_text())
        and "<bibliography" in text
        and not re.search('default-locale="(?!en)', text)
    ]


def markdown(keys, draw):
    def words():
        return " ".join(draw.choices(FILLER.split(), k=draw.randint(10, 24))).capitalize()

    def sentence():
        cited = [uncited.pop() if uncited else draw.choice(keys) for _ in range(draw.choice([0, 0, 1, 2, 3]))]
        pointer = draw.choice(["", " (Table 1)", " (Figure 2)"])
        return f"{words()} [@{'; @'.join(dict.fromkeys(cited))}]." if cited else f"{words()}{pointer}."

    uncited, blocks = list(keys), ["# Light limits the seedlings of a forest"]
    for heading in ("Introduction", "Methods", "Results", "Discussion"):
        blocks += [f"## {heading}", *(" ".join(sentence() for _ in range(6)) for _ in range(5))]
    assert not uncited
    blocks += [f"## {draw.choice(['References', 'REFERENCES', 'Literature Cited'])}", "::: {#refs}\n:::"]
    blocks += [draw.choice(["## Figure legends", ""])]
    blocks += [f"**Figure {number}.** {words()} in 2019." for number in (1, 2, 3)]
    return "\n\n".join([*blocks, "**Table 1.** Growth by plot.", TABLE])


def element(tag, **attributes):
    return OxmlElement(tag, {qn(f"w:{name}"): value for name, value in attributes.items()})


def lay_out(path, draw):
    document = docx.Document(path)
    spacing, gap = draw.choice([1, 1.5, 2, 2]), draw.choice([0, 0, 8])
    font = draw.choice(["Liberation Serif", "Liberation Sans", "Carlito"])
    hangs, is_justified, has_styles, has_line_numbers, has_head = (draw.random() < 0.5 for _ in range(5))
    for paragraph in document.paragraphs:
        form, style = paragraph.paragraph_format, paragraph.style.name
        form.line_spacing, form.space_before, form.space_after = spacing, Pt(0), Pt(gap)
        form.alignment = WD_ALIGN_PARAGRAPH.JUSTIFY if is_justified else None
        if style == "Bibliography" and hangs:
            form.left_indent, form.first_line_indent = Cm(1.2), Cm(-1.2)
        for run in paragraph.runs:
            run.font.name, run.font.size, run.bold = font, Pt(12), run.bold or style.startswith("Heading")
        paragraph.style = paragraph.style if has_styles else document.styles["Normal"]
    section = document.sections[0]
    if has_line_numbers:
        section._sectPr.append(
            element("w:lnNumType", countBy="1", restart=draw.choice(["continuous", "newPage"]))
        )
    section.header.paragraphs[0].text = "LIGHT LIMITS SEEDLINGS" if has_head else ""
    section.footer.paragraphs[0]._p.append(element("w:fldSimple", instr="PAGE"))
    document.save(path)


def write_submissions(seeds, folder):
    """Gives each Word file's number of references. Half of the files take one of the common styles."""
    works, styles, counts = real_works(), english_styles(), {}
    for seed in seeds:
        draw = random.Random(seed)
        style = draw.choice(styles if seed % 2 else COMMON_STYLES)
        cited, path = draw.sample(works, draw.randint(22, 70)), folder / f"{seed}-{style}.docx"
        (folder / "works.json").write_text(json.dumps(cited))
        options = ("--citeproc", "--csl", STYLES / f"{style}.csl", "--bibliography", folder / "works.json")
        pandoc(*options, "-o", path, given=markdown([work["id"] for work in cited], draw))
        lay_out(path, draw)
        counts[path] = len(cited)
    convert = ["soffice", "--headless", "--convert-to", "pdf", "--outdir", folder, *counts]
    subprocess.run(convert, capture_output=True, check=True)
    return counts


def main(first, count):
    tallies = {".docx": Counter(), ".pdf": Counter()}
    with scratch() as folder:
        for path, expected in write_submissions(range(first, first + count), folder).items():
            for suffix, tally in tallies.items():
                paper = screen_one(path.with_suffix(suffix), ScanSettings(0.05, [], []))
                found, unread = len(paper.manuscript.references), paper.manuscript.unread
                alarms = [one for item in paper.scan.items for one in item.findings if one.speaks_against]
                is_close = abs(found - expected) <= 0.03 * expected
                tally.update(close=is_close, exact=found == expected, alarms=len(alarms))
                tally.update(silent=not (is_close or unread), unread=len(unread))
                if alarms or unread or not is_close:
                    said = [*(one.message for one in alarms[:2]), *(part.code for part in unread)]
                    print(f"{path.stem}{suffix}: {found} of {expected}", *said, sep="; ", file=sys.stderr)
    columns = ("close", "exact", "silent", "alarms", "unread")
    print_table(
        (f"Of {count}", "Within 3%", "Exact", "Further off, unsaid", "False alarms", "Unread parts"),
        ((suffix, *(tally[column] for column in columns)) for suffix, tally in tallies.items()),
    )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
