"""`--annotate` writes copies to send back."""

import ctypes
import io
import json
from pathlib import Path

import docx
import pypdfium2
import pytest
from docx.oxml.ns import qn
from pypdfium2 import raw
from support.documents import column, pdf

FAULT = "t(38) = 1.52, p = .03"
TITLE = "Sleep and the consolidation of spatial memory"
RECORD = {
    "id": "r1",
    "type": "article-journal",
    "title": TITLE,
    "author": [{"family": "Müller", "given": "Ann"}, {"family": "Poe", "given": "Bo"}],
    "issued": {"date-parts": [[2015]]},
    "container-title": "Journal of Sleep Research",
    "DOI": "10.1111/jsr.1",
}
OTHER = RECORD | {
    "id": "r2",
    "title": "Grain prices in medieval Flanders and their causes",
    "author": [{"family": "Zed", "given": "Cy"}],
    "DOI": "10.1111/jsr.2",
}
AUTHORS = r"M{\"u}ller, Ann and Poe, Bo"
BIB = (
    '\ufeff% year = {2005}\r\n@string{jsr = "Journal of Sleep Research"}\r\n\r\n'
    "@Article{ roe ,\r\n\tAUTHOR = {<author>},  % checked {\r\n"
    '  note = {year = {2005}, {as} "seen"},\r\n'
    f"  title={{{TITLE}}}, journal = jsr,\r\n  <year>,\r\n  doi = {{<doi>}}\r\n}}\r\nno end of line"
)


def bib(author=AUTHORS, year="Year = 2015", doi="10.1111/jsr.1"):
    return BIB.replace("<author>", author).replace("<year>", year).replace("<doi>", doi).encode()


@pytest.fixture
def annotate(check):
    def run(name, content, *options):
        files = {"records.jsonl": f"{json.dumps(RECORD)}\n{json.dumps(OTHER)}"}
        ran = check(
            content, "--annotate", "out", "--registry", "records.jsonl", *options, name=name, files=files
        )
        assert ran.status != 2, ran.err
        assert Path(name).read_bytes() == content
        return Path("out", Path(name).name).read_bytes()

    return run


def highlights(data):
    """Gives each annotation's page, the words under it and its comment."""
    found, document = [], pypdfium2.PdfDocument(data)
    for number, page in enumerate(document, 1):
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            annotation, quad, words = raw.FPDFPage_GetAnnot(page, index), raw.FS_QUADPOINTSF(), []
            for line in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
                raw.FPDFAnnot_GetAttachmentPoints(annotation, line, quad)
                box = quad.x3 + 1, quad.y3 + 2, quad.x2 - 1, quad.y2 - 2
                words.append(page.get_textpage().get_text_bounded(*box).strip())
            buffer = (ctypes.c_ushort * 2000)()
            size = raw.FPDFAnnot_GetStringValue(annotation, b"Contents", buffer, 4000)
            found.append((number, " ".join(words), bytes(buffer)[: size - 2].decode("utf-16-le")))
            raw.FPDFPage_CloseAnnot(annotation)
    return found


def test_a_pdf_has_a_highlight_at_each_place_of_a_fault(annotate, tmp_path):
    first = [
        "It rose, z = 2.20, p = .028, and the groups differed, t(38) =",
        "1.52, p = .03, as we had hoped.",
    ]
    second = [f"In sum, the two groups differed in their recall, {FAULT}."]
    marked = highlights(annotate(str(tmp_path / "in/paper.pdf"), pdf(column(72, first), column(72, second))))
    assert [(page, words) for page, words, _ in marked] == [(1, FAULT), (2, FAULT)]
    assert all(
        body.startswith("Please correct (major).") and str(tmp_path) not in body for *_, body in marked
    )


def test_a_waived_finding_gets_no_comment(annotate, demur):
    paper = pdf(column(72, [f"The two groups differed in their recall, {FAULT}."]))
    annotate("paper.pdf", paper)
    demur("waive", next(iter(demur("report", "--format", "json").items)), "--reason", "Agreed.")
    assert annotate("paper.pdf", paper, "--waivers", "paper.waivers.toml") == paper


def commented(document):
    """Gives, by the comment's id, the words that it covers."""
    covered, inside = {}, set()
    for element in document.element.body.iter():
        if element.tag == qn("w:commentRangeStart"):
            inside.add(int(element.get(qn("w:id"))))
        elif element.tag == qn("w:commentRangeEnd"):
            inside.remove(int(element.get(qn("w:id"))))
        elif element.tag == qn("w:t"):
            covered |= {number: covered.get(number, "") + element.text for number in inside}
    return covered


def test_a_word_file_keeps_its_text_styles_and_comments(annotate):
    document, saved = docx.Document(), io.BytesIO()
    paragraph = document.add_paragraph("The groups differed, ")
    paragraph.add_run("t").italic = True
    paragraph.add_run("(38) = 1.52, p = .03, and age mattered, F(1, 40) = 2.0, p = .01, too.").bold = True
    document.add_comment(paragraph.runs[0], "Theirs", author="A reviewer")
    document.add_table(1, 1).cell(0, 0).text = "Speed rose, z = 1.10, p = .02."
    document.save(saved)
    copy = docx.Document(io.BytesIO(annotate("paper.docx", saved.getvalue())))
    covered = commented(copy)
    assert {(each.author, covered[each.comment_id]) for each in copy.comments} == {
        ("A reviewer", "The groups differed, "),
        *(("demur", text) for text in (FAULT, "F(1, 40) = 2.0, p = .01", "z = 1.10, p = .02")),
    }
    assert copy.paragraphs[0].text == paragraph.text
    assert "".join(run.text for run in copy.paragraphs[0].runs if run.bold) == paragraph.runs[-1].text


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ({"year": "Year = 2005"}, {}),
        ({"year": 'year = "2005"'}, {"year": 'year = "2015"'}),
        ({"year": "date = {2005-03-01}"}, {"year": "date = {2015-03-01}"}),
        ({"author": "Doe, Jo and\r\n   Moe, Al"}, {}),
        ({"doi": "10.1111/jsr.2"}, {}),
    ],
)
def test_a_wrong_field_is_mended_and_no_other_byte_changes(annotate, demur, wrong, right):
    assert annotate("refs.bib", bib(**wrong)) == bib(**right)
    assert demur("check", "out/refs.bib", "--registry", "records.jsonl").status == 0


@pytest.mark.parametrize(
    "content",
    [
        bib(year="year = 2016"),
        bib(author=f"{AUTHORS} and Doe, Jo"),
        bib(author="Doe, Jo", year="year = 2005", doi=""),
        bib(author="Doe, Jo", year="year = 2005"),
        bib(author="Doe, Jo", year="year = 2005").replace(
            TITLE.encode(), b"A wholly different study of bees"
        ),
    ],
    ids=["harmless", "doubtful", "perhaps another work", "two works joined", "the DOI of another work"],
)
def test_what_is_not_certain_is_not_mended(annotate, content):
    assert annotate("refs.bib", content) == content


def test_the_bib_file_of_a_manuscript_is_mended(check):
    files = {"refs.bib": bib(year="Year = 2005"), "records.jsonl": json.dumps(RECORD)}
    paper = "---\nbibliography: refs.bib\n---\n\nSleep helps [@roe]."
    ran = check(paper, "--annotate", "out", "--registry", "records.jsonl", files=files)
    assert Path("out/refs.bib").read_bytes() == bib()
    assert "1 field mended: roe (year)" in ran.err
    assert "For paper.md, send the report" in ran.err
    assert check(paper, "--annotate", ".", "--registry", "records.jsonl").status == 2
    files["refs.bib"] = bib(year="Year = 2005")
    assert Path("refs.bib").read_bytes() == files["refs.bib"]


def test_no_input_and_no_edited_copy_is_written_over(annotate, demur):
    annotate("refs.bib", bib(year="Year = 2005"))
    Path("link").symlink_to(".")
    for folder in (".", "link", "refs.bib"):
        assert demur("check", "refs.bib", "--annotate", folder).status == 2
    assert Path("refs.bib").read_bytes() == bib(year="Year = 2005")
    Path("out/refs.bib").write_text("% edited since")
    ran = demur("check", "refs.bib", "--annotate", "out")
    assert (ran.status, Path("out/refs.bib").read_text()) == (2, "% edited since")
    assert "is not as demur wrote it" in ran.err


def test_files_of_one_name_keep_their_folders_and_a_bad_file_stops_nothing(demur):
    for name, content in {"a/refs.bib": bib(), "b/refs.bib": bib(doi=""), "c.pdf": b"no PDF"}.items():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_bytes(content)
    assert demur("check", "in", "--annotate", "in/out").status == 2
    assert demur("check", "in", "--annotate", "out").status == 3
    assert sorted(map(str, Path("out").rglob("*.*"))) == ["out/a/refs.bib", "out/b/refs.bib"]


def test_the_html_report_places_and_quotes_each_finding_gravest_first(demur):
    Path("records.jsonl").write_text(json.dumps(RECORD))
    Path("refs.bib").write_bytes(bib(year="Year = 2005"))
    Path("paper.md").write_text(
        "---\nbibliography: refs.bib\n---\n\n# Background\n\nSleep helps [@roe].\n\n# Results\n\n"
        f"It rose, z = 2.20, p = .026. The <groups differed, {FAULT}, as hoped."
    )
    page = demur("check", "paper.md", "--registry", "records.jsonl", "--format", "html").out
    assert f"The &lt;groups differed, <mark>{FAULT}</mark>, as hoped." in page
    assert "Results · paper.md:11" in page
    assert "Cited in Background · paper.md:7: <q>Sleep helps" in page
    assert '<a href="https://doi.org/10.1111/jsr.1">' in page
    assert page.index(FAULT) < page.index("z = 2.20")
