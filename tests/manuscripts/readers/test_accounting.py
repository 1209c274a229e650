"""Whatever a reader cannot read, it says so: a wrong p-value never passes for having been skipped."""

import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.documents import docx, paragraph, pdf, read, run, text_at

WRONG = "The groups differed, t(38) = 1.52, p = .03."
RIGHT = "Sleep helped, t(28) = 2.20, p = .036."
ENTRY = "Roe, A. (2010). Stress at work. Work Studies, 2, 5-15."
OTHER = "Poe, E. (2011). Rest at home. Home Studies, 3, 1-9."
NOTEBOOK = {"cells": [{"cell_type": "markdown", "source": ["# Results\n", "\n", WRONG]}], "nbformat": 4}

MARKDOWN = {
    "after an open comment": "<!-- check this\n\n{}",
    "after a closed comment": "<!-- checked --> {}",
    "after an open fence": "```python\nx = 1\n\n{}",
    "on a fence's own line": "``` {}\n```",
    "in a fenced answer": "```markdown\n# Results\n\n{}\n```",
    "in printed output": "```r\n## {}\n```",
    "indented": "Text.\n\n    {}",
    "after a tab": "Text.\n\n\t{}",
    "between two rules": "---\n{}\n\n---",
    "in a setting": "---\nnote: {}\n---",
    "in a heading": "## {}",
    "over a rule": "{}\n---",
    "in a numbered note": "Text.[^1]\n\n[^1]: As in Roe (2010). {}",
    "in a note's second paragraph": "Text.[^1]\n\n[^1]: First.\n\n    {}",
    "in a cell with no header": "| a |\n|---|\n| 1 | {} |",
    "in an HTML cell": "<table><tr><td>a</td></tr><tr><td>{}</td></tr></table>",
    "after an open script": "<script>\n\n{}",
    "after an open tag": '<div class="a\n{}',
    "in a div's comment that is never closed": "<div>\n<!-- so\n{}",
    "after three colons": "::: {}",
    "among the references": f"# References\n\n1. {ENTRY}\n2. {{}}",
    "deep in quotations": "> " * 30 + "{}",
}
LATEX = {
    "after an open iffalse": r"\iffalse old \par {}",
    "after an open drawing": r"\begin{{tikzpicture}} \par {}",
    "after an open table": r"\begin{{tabular}}{{l}} a \par {}",
    "after an open bibliography": r"\begin{{thebibliography}}{{9}} {}",
    "after an open brace": r"\label{{sec:a \par {}",
    "in verbatim text": "\\begin{{verbatim}}\n{}\n\\end{{verbatim}}",
    "in a heading": r"\paragraph{{{}}}",
    "in thanks": r"\thanks{{{}}}",
    "in a drawing": r"\begin{{tikzpicture}}\node {{{}}};\end{{tikzpicture}}",
    "beside a missing file": r"\input{{absent}} {}",
}
WORD = {
    "in a text box": paragraph(f"<w:drawing><w:txbxContent>{paragraph(WRONG)}</w:txbxContent></w:drawing>"),
    "in a heading": paragraph(WRONG, '<w:pStyle w:val="Heading1"/>'),
    "in an embedded document": '<w:altChunk r:id="a"/>',
}
JATS = {
    "outside any paragraph": f"<sec>{WRONG}</sec>",
    "preformatted": f"<preformat>{WRONG}</preformat>",
    "in a formula": f"<disp-formula>{WRONG}</disp-formula>",
    "in a bare table": f"<array><tbody><tr><td>{WRONG}</td></tr></tbody></array>",
    "in a picture of a table": "<table-wrap><label>Table 1</label><graphic/></table-wrap>",
}


def latex(body):
    return f"\\documentclass{{article}}\\begin{{document}}\n{RIGHT}\n\n{body}\n\\end{{document}}"


FILES = {
    **{f"{name}.md": f"{layout.format(WRONG)}\n\n{RIGHT}" for name, layout in MARKDOWN.items()},
    **{f"{name}.tex": latex(layout.format(WRONG)) for name, layout in LATEX.items()},
    **{f"{name}.docx": docx(paragraph(RIGHT), body) for name, body in WORD.items()},
    **{f"{name}.xml": f"<article><body><p>{RIGHT}</p>{body}</body></article>" for name, body in JATS.items()},
    "with no document.tex": rf"\documentclass{{article}} {WRONG}",
    "in a second article.xml": f"<set><article><body/></article><article><p>{WRONG}</p></article></set>",
    "in a cell.ipynb": json.dumps(NOTEBOOK),
}


def is_accounted_for(manuscript):
    cells = (cell for table in manuscript.tables for row in table.rows for cell in row.cells)
    texts = [*(sentence.text for sentence in manuscript.sentences), *cells]
    return bool(manuscript.unread) or any("t(38) = 1.52, p = .03" in text for text in texts)


@pytest.mark.parametrize("name", FILES)
def test_a_wrong_p_is_read_or_the_gap_is_reported(name):
    assert is_accounted_for(read(name, FILES[name]))


@pytest.mark.parametrize(
    "name", ["after an open comment", "after an open fence", "indented", "between two rules"]
)
def test_the_usual_slips_of_markdown_are_read_through(check, name):
    ran = check(FILES[f"{name}.md"])
    assert sorted(item["outcome"] for item in ran.json["items"]) == ["pass", "reject"]


DAMAGE = {
    ".md": [
        "<!--",
        "```",
        "~~~",
        "    ",
        "---",
        "<div>",
        "<style>",
        "<?",
        "|a|\n|-|",
        "[^1]: ",
        "# References",
    ],
    ".tex": [
        "{",
        r"\iffalse",
        r"\begin{tabular}{l}",
        r"\begin{axis}",
        r"\label{",
        r"\input{no}",
        "$",
        r"\def\a{",
    ],
}


@pytest.mark.parametrize("suffix", DAMAGE)
def test_no_layout_or_damage_lets_a_wrong_p_exit_zero(check, suffix):
    layouts = {".md": MARKDOWN, ".tex": LATEX}[suffix]
    piece = st.sampled_from([*DAMAGE[suffix], RIGHT, "Some plain words."])

    @settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
    @given(
        st.lists(piece, max_size=3),
        st.sampled_from(["{}", *layouts.values()]),
        st.lists(piece, max_size=2),
        st.sampled_from(["\n", "\n\n", "\r\n\r\n"]),
    )
    def never_passes(before, layout, after, gap):
        body = gap.join([*before, layout.format(WRONG), *after])
        text = latex(body) if suffix == ".tex" else f"{body}\n\n{RIGHT}"
        assert check(text, name=f"paper{suffix}").status != 0

    never_passes()


@pytest.mark.parametrize("name", ["paper.docx", "paper.xml", "paper.pdf"])
def test_no_file_that_is_cut_short_exits_zero(check, name):
    whole = {
        "paper.docx": docx(paragraph(RIGHT), paragraph(WRONG)),
        "paper.xml": f"<article><body><p>{RIGHT}</p><p>{WRONG}</p></body></article>".encode(),
        "paper.pdf": pdf(text_at(72, 700, RIGHT), text_at(72, 700, WRONG)),
    }[name]
    for tenth in range(4, 11):
        assert check(whole[: len(whole) * tenth // 10 - 5], name=name).status != 0


def test_the_rest_is_checked_when_an_input_is_missing(check):
    ran = check(latex("\\input{figures/table.tex}"), name="main.tex")
    passed, gap = ran.json["items"]
    assert (passed["outcome"], gap["outcome"]) == ("pass", "unchecked")
    assert "figures/table.tex" in gap["findings"][0]["message"]
    assert ran.status != 0


def test_code_is_not_taken_for_prose():
    code = "```python\na = b[1]  # https://example.org/a\n```\n\n    x = y[2];\n\n```\nls -a\n```"
    paper = read("a.md", f"---\ntitle: A paper\ntags:\n  - one\n---\n\nText.\n\n{code}")
    assert ([s.text for s in paper.sentences], paper.references, paper.unread) == (["Text."], (), ())


def test_entries_in_a_fence_are_checked():
    paper = read("a.md", "Here:\n\n```bibtex\n@book{a, title={One}, year={2020}}\n```")
    assert [(work.title, work.location.line) for work in paper.references] == [("One", 4)]


@pytest.mark.parametrize(
    "text",
    [
        f"{RIGHT}\n\n# What I read\n\n{ENTRY}\n\n{OTHER}",
        f"{RIGHT}\n\n# References\n\nroe 2010 stress at work; poe 2011 rest at home",
        "It holds [1], and so does this [2].",
        "So say some (Roe, 2010), others (Poe et al., 2011) and Moe et al. (2012).",
    ],
)
def test_a_list_that_is_not_recognised_is_one_finding_about_the_reading(text):
    paper = read("a.md", text)
    assert ([part.code for part in paper.unread], paper.missing) == (["unread-list"], ())


def test_a_few_citations_without_an_entry_are_the_authors_and_many_are_the_readers():
    listed = f"# References\n\n1. {ENTRY}\n2. {OTHER}"
    few, many = (
        read("a.md", f"So [1, 2]. {cited}\n\n{listed}") for cited in ("So [3].", "[3] [4] [5] [6] so.")
    )
    assert ([citation.text for citation in few.missing], few.unread) == (["[3]"], ())
    assert (many.missing, [part.code for part in many.unread]) == ((), ["unread-list"])


GOOD = "@book{good, title={Whole}, year={2001}}\n"


@pytest.mark.parametrize(
    "entry",
    [
        "@book{a,\n title={One}, % checked\n year={1999}\n}",
        "@book{a,\n title={One} % 100% {sure\n ,year=1999,\n}",
        '@string{o = "O"}\n@book{a, title=o # "ne", url={http://a.org/%20}, year="1999"}',
        "\ufeff@book{a, title={One}, year={1999}}",
    ],
)
def test_bibtex_that_people_write_is_read_whole(entry):
    listed = read("a.bib", GOOD + entry)
    assert ([(w.title, w.year) for w in listed.references], listed.unread) == (
        [("Whole", 2001), ("One", 1999)],
        (),
    )


@pytest.mark.parametrize(
    "entry",
    [
        "@book{a,\n title={One}\n year={1999}}",
        "@book{a,\n title={One} stray,\n year={1999}}",
        "@book{a,\n title={One}, stray\n year={1999}}",
        "@book{a,\n title={One}},\n year={1999}}",
        "@book{a,\n title={{One},\n year={1999}}",
        "book{a,\n title={One},\n year={1999}}",
        "%@book{a,\n title={One},\n year={1999}}",
        "@book{title={One}, year={1999}}",
    ],
)
def test_a_damaged_entry_is_reported_with_its_line_and_never_verified(entry):
    listed = read("a.bib", f"{GOOD}{entry}\n{GOOD.replace('good', 'last')}")
    assert [work.key for work in listed.references] == ["good", "last"]
    assert [(part.code, part.location.line) for part in listed.unread] == [("damaged-entry", 2)]


def test_a_damaged_entry_of_a_library_counts_only_if_it_is_cited():
    Path("refs.bib").write_text(GOOD + "@book{a, title={One} year={1999}}")
    cited, not_cited = (read("a.tex", rf"So \cite{{{key}}}.\bibliography{{refs}}") for key in ("a", "good"))
    assert ([part.code for part in cited.unread], cited.missing, not_cited.unread) == (
        ["damaged-entry"],
        (),
        (),
    )


RECORD = "TY  - JOUR\nTI  - {}\nPY  - {}\nER  - \n"


@pytest.mark.parametrize(
    "second",
    [
        "\ufeff" + RECORD,
        RECORD.replace("TY  - JOUR\n", ""),
        RECORD.replace("PY  - ", "PY- "),
        "Link to the full text\n" + RECORD,
    ],
)
def test_ris_files_that_were_joined_or_retyped_are_read_whole(second):
    listed = read("a.ris", RECORD.format("One", 2001) + second.format("Two", 1999))
    assert ([(w.title, w.year) for w in listed.references], listed.unread) == (
        [("One", 2001), ("Two", 1999)],
        (),
    )


@pytest.mark.parametrize(
    "second",
    [
        RECORD.replace("ER  - \n", ""),
        RECORD.replace("PY  - ", "PY "),
        RECORD.replace("ER  - \n", "TI  - 3\nER  - "),
    ],
)
def test_a_damaged_ris_record_is_reported(second):
    assert read("a.ris", RECORD.format("One", 2001) + second.format("Two", 1999)).unread


def test_a_scanned_page_is_unread_and_a_blank_one_is_not():
    scan = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID a EI Q"
    paper = read("a.pdf", pdf(text_at(72, 700, RIGHT + WRONG * 2), "", scan))
    assert [(part.code, part.location.page) for part in paper.unread] == [("page-without-text", 3)]


def test_a_picture_under_a_tables_caption_is_counted():
    paper = read("a.docx", docx(paragraph("Table 1. Means"), f"<w:p><w:r><w:drawing/></w:r>{run('')}</w:p>"))
    assert [(part.code, part.text) for part in paper.unread] == [("unread-table", "Table 1. Means")]
