import json
from pathlib import Path

import pytest
from support.documents import read

from demur.manuscripts.readers import is_csl

CSL = {
    "id": "erdos",
    "type": "article-journal",
    "title": "On random graphs",
    "author": [{"family": "Erdős", "given": "Paul"}, {"family": "Rényi", "given": "Alfréd"}],
    "issued": {"date-parts": [[1959]]},
    "container-title": "Publicationes Mathematicae",
    "page": "290-297",
}
BIB = r"""% Saved by a reference manager
@string{pm = "Publicationes Mathematicae"}
@Article{erdos, Title = {On {random} graphs}, author = {Paul Erd{\H o}s and R\'{e}nyi, Alfr\'ed},
  journal = pm, year = 1959, pages = {290--297}}
"""
RIS = """Exported records

TY  - JOUR
ID  - erdos
AU  - Erdős, Paul
AU  - Rényi, Alfréd
TI  - On random
  graphs
JO  - Publicationes Mathematicae
PY  - 1959/01/01
SP  - 290
EP  - 297
ER  -
"""
ENTRIES = [
    "Cohen, J. (1994). The earth is round. American Psychologist, 49, 997–1003.",
    "Kuhn, T. S. (1962). The structure of scientific revolutions. Chicago: University Press.",
    "World Health Organization. (2022). Global tuberculosis report. Geneva: WHO.",
]
WRAPPED = [entry.replace("The ", "The\n").replace("Global ", "Global\n") for entry in ENTRIES]


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.bib", BIB),
        ("a.RIS", RIS),
        ("dashes.ris", RIS.replace("  - ", "  – ")),
        ("a.json", json.dumps([CSL], indent=1)),
        ("a.jsonl", json.dumps(CSL)),
    ],
)
def test_each_format_gives_the_same_work(name, content, saved):
    (work,) = read(name, saved(content)).references
    assert (work.key, work.title, work.year, work.pages) == ("erdos", "On random graphs", 1959, "290-297")
    assert work.authors == ("Erdős, Paul", "Rényi, Alfréd")
    assert (work.venue, work.entry_type, work.structured) == ("Publicationes Mathematicae", "article", True)


def test_a_repeated_key_and_a_malformed_entry_are_reported():
    listed = read(
        "a.bib", "@book{a, title={One}}\n@book{a, title={Two}}\n@book{b, title={Open\n@book{c, title={C}}"
    )
    assert [work.title for work in listed.references] == ["One", "Two", "C"]
    assert [note.split(": ")[0] for note in listed.notes] == ["a.bib:2"]
    assert [(part.code, part.location.line) for part in listed.unread] == [("damaged-entry", 3)]


def test_bibtex_identifiers_and_inherited_fields():
    paper, _ = read(
        "a.bib",
        r"""@inproceedings{a, title={50\% & more}, title={Again}, author={{The Team} and others},
            eprint={1706.03762},
            doi={https://doi.org/10.1000/a\_b}}
        @proceedings{p, title={Proceedings}, year=2017}""",
    ).references
    assert (paper.title, paper.authors, paper.et_al) == ("50% & more", ("The Team",), True)
    assert (paper.doi, paper.arxiv) == ("10.1000/a_b", "1706.03762")


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(ENTRIES),
        "\n\n".join(WRAPPED),
        "\n".join(WRAPPED),
        "\n".join(entry.replace("\n", "\n    ") for entry in WRAPPED),
        "\n".join(f"[{number}] {entry}" for number, entry in enumerate(WRAPPED, 1)),
        "REFERENCES\n\n" + "\n".join(f"{number}. {entry}" for number, entry in enumerate(WRAPPED, 1)),
        "My reading\n\n" + "\n".join(f"- {entry}" for entry in ENTRIES),
    ],
)
def test_a_plain_list_however_it_is_laid_out(text):
    assert [work.year for work in read("list.txt", text).references] == [1994, 1962, 2022]


def test_prose_with_a_list():
    paper = read(
        "a.txt", "Results\nTests mislead (Cohen, 1994). Poe (1999) agrees.\n\nReferences\n" + ENTRIES[0]
    )
    assert [(sentence.cites, sentence.part) for sentence in paper.sentences] == [
        (("1",), "results"),
        ((), "results"),
    ]
    assert [gap.text for gap in paper.missing] == ["Poe 1999"]


def test_prose_alone_has_no_references():
    assert (
        read("a.txt", "In 2019 we ran a study. It had 40 people.\n\nSmith (2020) saw the same.").references
        == ()
    )


def test_a_run_is_not_taken_for_a_publication():
    assert is_csl(CSL)
    assert not any(
        map(is_csl, [{"id": "r1", "title": "A", "type": "x", "output": "B"}, {"title": "A"}, [CSL]])
    )


@pytest.mark.parametrize(
    ("second", "doubted"), [("year = 2003", True), ("Year = {2003}", True), ("year = {2014}", False)]
)
def test_a_field_that_is_repeated_with_another_value_is_not_verified(demur, second, doubted):
    Path("a.bib").write_text(f"@article{{a, title = {{Tides}}, year = 2014, {second}}}")
    assert ("two different values for year" in demur("check", "a.bib", "--format", "json").out) == doubted


@pytest.mark.parametrize(
    ("year", "doubted"),
    [
        ("yr", True),
        ("{2O14}", True),
        ("20014", True),
        ("known", False),
        ("{in press}", False),
        ("{tba}", False),
    ],
)
def test_a_year_that_cannot_be_read_is_not_dropped_in_silence(year, doubted):
    paper = read("a.bib", f'@string{{known = "2014"}}\n@article{{a, title = {{Tides}}, year = {year}}}')
    assert (len(paper.references), [part.code for part in paper.unread]) == (
        (0, ["damaged-entry"]) if doubted else (1, [])
    )


def test_a_garbled_year_in_ris_is_unread():
    paper = read("a.ris", "TY  - JOUR\nTI  - Tides\nPY  - 2O14\nER  - \n")
    assert (paper.references, [part.code for part in paper.unread]) == ((), ["damaged-entry"])
