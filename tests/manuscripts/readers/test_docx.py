import json

from support.documents import cells, cited, docx, paragraph, read, run

RAISED = '<w:vertAlign w:val="superscript"/>'
NUMBERED = '<w:numPr><w:numId w:val="7"/></w:numPr>'
WORKS = [f"Doe J. Study {name} of sleep. Sleep. 2020;1:2." for name in ("one", "two", "three")]


def field(code, shown):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{kind}"/></w:r>' for kind in ("begin", "separate", "end")
    )
    return f"{begin}<w:r><w:instrText>{code}</w:instrText></w:r>{separate}{run(shown)}{end}"


def test_tracked_changes_equations_and_translated_styles():
    chi = "<m:sSup><m:e><m:r><m:t>χ</m:t></m:r></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup></m:sSup>"
    equation = (
        f"<m:oMath>{chi}<m:d><m:e><m:r><m:t>1</m:t></m:r></m:e></m:d><m:r><m:t>=4.1</m:t></m:r></m:oMath>"
    )
    body = f"<w:del>{run('Old')}</w:del><w:ins>{run('New, ')}</w:ins>{equation}{run('.')}"
    style = '<w:style w:styleId="Titre1"><w:name w:val="heading 1"/></w:style>'
    paper = read(
        "a.docx",
        docx(paragraph("Main findings", '<w:pStyle w:val="Titre1"/>'), paragraph(body), styles=style),
    )
    assert [(s.text, s.part, s.location.line) for s in paper.sentences] == [
        ("New, χ2(1) = 4.1.", "results", 2)
    ]


def test_superscripts_cite_a_list_that_word_numbers():
    body = run("Sleep helps.") + run("1", RAISED) + run("–3", RAISED) + run(" Rest.")
    listed = [paragraph(work, NUMBERED) for work in WORKS]
    paper = read(
        "a.docx", docx(paragraph(body), paragraph("References"), *listed, paragraph("Figure 1. In 2020."))
    )
    assert cited(paper)[:2] == [("Sleep helps.", ("1", "2", "3")), ("Rest.", ())]
    assert len(paper.references) == 3


def test_a_managers_list_needs_no_heading():
    first = paragraph(field("ADDIN EN.REFLIST", f"1. {WORKS[0]}"))
    paper = read(
        "a.docx",
        docx(paragraph(run("So ") + field("ADDIN EN.CITE", "[2]")), first, paragraph(f"2. {WORKS[1]}")),
    )
    assert (cited(paper), len(paper.references)) == ([("So", ("2",))], 2)


def test_without_a_list_fields_and_footnotes_give_the_references():
    record = json.dumps({"citationItems": [{"itemData": {"id": 5, "title": "On sleep"}}]})
    body = run("So ") + field(f"ADDIN ZOTERO_ITEM CSL_CITATION {record}", "(Doe)") + run(". And so.")
    note = f'<w:footnote w:id="2">{paragraph(WORKS[0])}</w:footnote>'
    paper = read(
        "a.docx", docx(paragraph(body + '<w:r><w:footnoteReference w:id="2"/></w:r>'), footnotes=note)
    )
    assert [work.title for work in paper.references] == ["On sleep", "Study one of sleep"]
    assert cited(paper)[-2:] == [("So (Doe).", ("1",)), ("And so.", ("2",))]


def test_merged_cells():
    def row(*contents):
        return (
            "<w:tr>"
            + "".join(f"<w:tc><w:tcPr>{how}</w:tcPr>{paragraph(text)}</w:tc>" for text, how in contents)
            + "</w:tr>"
        )

    rows = (
        row(("Score", '<w:gridSpan w:val="2"/>'))
        + row(("Ours", '<w:vMerge w:val="restart"/>'), ("1", ""))
        + row((" ", "<w:vMerge/>"), ("2", ""))
        + row((" ", ""), ("3", ""))
    )
    (table,) = read(
        "a.docx", docx(paragraph("Table 1"), paragraph("Scores"), f"<w:tbl>{rows}</w:tbl>")
    ).tables
    assert (table.caption, cells(table)) == (
        "Table 1 Scores",
        [("Score",) * 2, ("Ours", "1"), ("Ours", "2"), ("", "3")],
    )
