from support.documents import cells, cited, read

REFERENCES = """<back><ref-list>
<ref id="a"><element-citation publication-type="journal"><person-group><name><surname>Doe</surname>
<given-names>J</given-names></name><etal/></person-group>
<article-title>On <italic>sleep</italic></article-title>
<source>Rest</source><year>2020</year><pub-id pub-id-type="doi">10.1000/a</pub-id></element-citation></ref>
<ref id="b"><label>2</label><mixed-citation>Roe R (2019) On naps. Rest 1: 2&ndash;3.</mixed-citation></ref>
<ref id="c"><element-citation publication-type="book"><collab>The Team</collab><source>A book</source>
<year>2018</year></element-citation></ref></ref-list></back>"""


def article(body):
    return read(
        "a.xml", f'<!DOCTYPE article SYSTEM "absent.dtd"><article><body>{body}</body>{REFERENCES}</article>'
    )


def test_marked_up_and_free_text_entries():
    first, second, book = article("").references
    assert (first.title, first.authors, first.et_al, first.doi) == (
        "On sleep",
        ("Doe, J",),
        True,
        "10.1000/a",
    )
    assert (second.title, second.year, second.pages) == ("On naps", 2019, "2-3")
    assert (book.title, book.authors) == ("A book", ("The Team",))


def test_ranges_names_and_gaps():
    def xref(key, text):
        return f'<xref ref-type="bibr" rid="{key}">{text}</xref>'

    paper = article(
        f"<p>So [{xref('a', 1)}–{xref('c', 3)}]. {xref('b', 'Roe (2019)')} agrees{xref('z', 9)}.</p>"
    )
    assert cited(paper) == [("So.", ("a", "b", "c")), ("Roe (2019) agrees.", ("b",))]
    assert [gap.text for gap in paper.missing] == ["z"]


def test_mathml_and_a_table_inside_a_paragraph():
    maths = "<mml:math><mml:msup><mml:mi>χ</mml:mi><mml:mn>2</mml:mn></mml:msup><mml:mo>=</mml:mo></mml:math>"
    paper = article(
        f"<sec><title>Results</title><p>So {maths}4.<table-wrap><label>Table 1</label>"
        "<caption><p>Scores.</p></caption>"
        '<table><tr><td rowspan="2">Ours</td><td>1</td></tr><tr><td>2</td></tr></table>'
        "</table-wrap></p></sec>"
    )
    assert [(s.text, s.part) for s in paper.sentences] == [("So χ2 = 4.", "results"), ("Scores.", "results")]
    assert (paper.tables[0].caption, cells(paper.tables[0])) == (
        "Table 1 Scores.",
        [("Ours", "1"), ("Ours", "2")],
    )
