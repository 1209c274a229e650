from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.documents import column, docx, paragraph, pdf, read, text_at

from demur.core import limits
from demur.core.errors import InputError
from demur.references.parsing import marks

PAGE = text_at(72, 700, "Some text that is long enough to be read.")
LOCK = f"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{'ab' * 32}> /U <{'cd' * 32}> >> /ID [<00> <00>]"
LAUGHS = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
DOUBLING = "".join(
    rf"\def\{b}{{\{a}\{a}}}" for a, b in zip("efghijlmnopqswxy", "fghijlmnopqswxyz", strict=True)
)

REFUSED = {
    "scanned.pdf": (pdf("0 0 612 792 re f"), "may be scanned"),
    "locked.pdf": (pdf(PAGE, trailer=LOCK), "encrypted"),
    "cut.pdf": (pdf(PAGE)[:120], "damaged"),
    "page.pdf": ("<html>Sign in</html>", "not a PDF"),
    "long.pdf": (pdf(*[""] * (limits.PDF_PAGES + 1)), "2,000 pages"),
    "busy.pdf": (pdf(PAGE * 200_000), "draws far more"),
    "wide.md": ("|a" * 600 + "|\n" + "|-" * 600 + "|\n" + "|1" * 600 + "|", "wide.md:1: .* 500 columns"),
    "cut.ipynb": ('{"cells": [', "not valid JSON"),
    "paper.typ": ("= Results", "does not read Typst; compile it"),
    "loop.tex": (r"\input{loop}", "includes itself"),
    "nobib.tex": (r"\cite{a}\bibliography{absent}", "absent.bib was not found"),
    "endless.tex": (r"\def\x{\x}\x", "expand without end"),
    "growing.tex": (r"\def\x#1{\x{#1#1}}\x{a}", "expand without end"),
    "doubling.tex": (rf"\def\e{{{'ha' * 500}}}{DOUBLING}\z", "expand without end"),
    "deep.tex": ("{" * 5000, "nested more than"),
    "open.tex": (r"\begin{verbatim}", "is missing"),
    "wide.tex": (r"\begin{tabular}{l}\multicolumn{999999999}{c}{x}\end{tabular}", "columns"),
    "nobib.md": ("---\nbibliography: absent.bib\n---\n[@a]", "absent.bib was not found"),
    "latin.md": ("One.\nCafé".encode("latin-1"), "latin.md:2: not UTF-8"),
    "laughs.xml": (f'<!DOCTYPE a [<!ENTITY e0 "ha">{LAUGHS}]><article>&e9;</article>', "XML entity"),
    "external.xml": ('<!DOCTYPE a [<!ENTITY e SYSTEM "other.txt">]><article>&e;</article>', "XML entity"),
    "deep.xml": ("<a>" * 5000, "nested more than"),
    "cut.xml": ("<article>\n<body>", "cut.xml:2: not well-formed"),
    "other.xml": ("<testsuite/>", "not a JATS article"),
    "bomb.docx": (docx(" " * 20 * limits.MB), "would unpack to 20 MB"),
    "cut.docx": (docx(paragraph("Text."))[:60], "damaged"),
    "locked.docx": (b"\xd0\xcf\x11\xe0", "encrypted"),
    "prose.ris": ("Just prose.", "not RIS"),
    "cut.jsonl": ('{"title": "A"}\n{"title"', "cut.jsonl:2: not valid JSON"),
    "paper.odt": ("", "does not read OpenDocument"),
    "paper.xyz": ("", "not a manuscript format"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_gets_a_clear_message(name):
    content, message = REFUSED[name]
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_a_pdf_is_measured_before_it_is_inflated(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", limits.MB)
    with pytest.raises(InputError, match="unpacks to more than"):
        read("a.pdf", pdf(" " * 2 * limits.MB))


@pytest.mark.parametrize("name", ["{folder}/private.tex", "../private.txt", "link"])
def test_an_include_cannot_reach_other_files(name, tmp_path):
    for private in ("private.tex", "private.txt"):
        Path(private).write_text("Private.")
    Path("paper").mkdir()
    Path("paper/link.tex").symlink_to(tmp_path / "private.txt")
    with pytest.raises(InputError, match="outside the manuscript's folder"):
        read("paper/a.tex", rf"\input{{{name.format(folder=tmp_path)}}}")


def test_includes_that_multiply_are_stopped():
    for level in range(20):
        Path(f"f{level}.tex").write_text(rf"\input{{f{level + 1}}}" * 4)
    Path("f20.tex").write_text("x")
    with pytest.raises(InputError, match="expand without end"):
        read("a.tex", r"\input{f0}")


PIECES = [
    *'{}[]()$\\%&^_#@~"*|<>\n .,;:-–²٣“\0',
    *(
        marks.CITE,
        marks.END,
        "\n\n",
        "9" * 5000,
        "[1-",
        "[^1]: ",
        "# References\n",
        "1. ",
        "https://",
        "10.1000/",
    ),
    *(
        "Doe, J. ",
        "(2020). ",
        "et al.",
        "A title. ",
        "@book{a,",
        "title={",
        "TY  - JOUR\n",
        '{"issued":',
        "|-|\n",
    ),
    *(
        r"\begin{tabular}{l}",
        r"\end{table}",
        r"\begin{thebibliography}",
        r"\bibitem",
        r"\multirow{-2}",
        r"\\",
    ),
    *(r"\input", r"\def", r"\let", r"\x", r"\cite", r"\section", r"\caption", r"\iffalse", r"\end{document}"),
]


@pytest.mark.parametrize("suffix", [".md", ".tex", ".txt", ".bib", ".ris", ".json"])
def test_no_text_raises_anything_but_an_input_error(suffix):
    @given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
    def check(text):
        with suppress(InputError):
            manuscript = read(f"a{suffix}", text)
            keys = [work.key for work in manuscript.references]
            assert len(keys) == len(set(keys))
            assert all(
                set(s.cites) <= set(keys) and s.text == marks.visible(s.text) for s in manuscript.sentences
            )

    check()


@pytest.mark.parametrize(
    ("name", "whole"),
    [
        ("a.pdf", pdf(column(72, ["So it is [1].", "References", "1. Doe J. On sleep. 2020."]))),
        ("a.docx", docx(paragraph("So it is."))),
        ("a.xml", b'<?xml version="1.0" encoding="utf-8"?><article><body><p>So.</p></body></article>'),
    ],
    ids=["pdf", "docx", "xml"],
)
def test_no_damage_raises_anything_but_an_input_error(name, whole):
    @given(st.dictionaries(st.integers(0, len(whole) - 1), st.integers(0, 255), min_size=1, max_size=4))
    def check(damage):
        with suppress(InputError):
            assert read(name, bytes(damage.get(at, byte) for at, byte in enumerate(whole))).file == name

    check()
