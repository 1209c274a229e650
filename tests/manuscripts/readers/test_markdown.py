from pathlib import Path

import pytest
from support.documents import cells, cited, read

LIST = "\n\n## References\n\n" + "\n".join(
    f"{n}. Doe J. Study {n} of sleep. Sleep. 202{n};1:2." for n in range(1, 5)
)


@pytest.mark.parametrize(
    "text",
    [
        "Sleep helps [1, 3–4]. Naps do too [2].",
        "Sleep helps.[1][3][4] Naps do too. [2]",
        r"Sleep helps \[1\], \[3\]-\[4\]. Naps do too \[2, p. 5\].",
        "Sleep helps (1, 3, 4). Naps do too (2).",
        "Sleep helps.<sup>1,3-4</sup> Naps do too.^2^",
        "Sleep helps.¹˒³⁻⁴ Naps do too.²",
        "Sleep helps.1,3–4 Naps do too.2",
        "Sleep helps【1†L3】【3】【4】. Naps do too [^2].",
    ],
)
def test_numeric_styles(text):
    assert cited(read("a.md", text + LIST)) == [("Sleep helps.", ("1", "3", "4")), ("Naps do too.", ("2",))]


def test_intervals_and_powers_are_not_citations():
    paper = read("a.md", "It rose [1], 95% CI [2, 3], in [0, 1], over 10³ m² with χ²(1) = 4." + LIST)
    assert cited(paper) == [("It rose, 95% CI [2, 3], in [0, 1], over 10^3 m2 with χ2(1) = 4.", ("1",))]


def test_a_number_with_no_entry_is_missing():
    assert [(gap.text, gap.location.line) for gap in read("a.md", "So [1].\nAnd [9]." + LIST).missing] == [
        ("[9]", 2)
    ]


def test_pandoc_keys():
    Path("works.bib").write_text(
        "@book{a, author={Doe, J.}, title={A}}\n@book{b, title={B}}\n@book{c, title={C}}"
    )
    paper = read(
        "a.qmd", "---\nbibliography: works.bib\n---\n@a says so [see @B, p. 3; @gone] in @fig-one. Ask `@me`."
    )
    assert cited(paper) == [("Doe says so in @fig-one.", ("a", "b")), ("Ask @me.", ())]
    assert (paper.uncited, [gap.text for gap in paper.missing]) == (("c",), ["gone"])


def test_names_and_years():
    paper = read(
        "a.md",
        "Doe et al. (2020b) agree. So do others (e.g., van Roe & Poe, 2019; Doe et al., 2020a; WHO, 2021).\n"
        "It began (March 2020). One did not (Moe & Zoe, 2018).\n\n**References**\n\n"
        "Doe, J., Roe, R., & Poe, E. (2020a). First. Sleep, 1, 2.\n\n"
        "Doe, J., Roe, R., & Poe, E. (2020b). Second. Sleep, 1, 3.\n\n"
        "van Roe, R., & Poe, E. (2019). Third. Sleep, 1, 4.\n\n"
        "World Health Organization. (2021). Fourth. Geneva.",
    )
    assert [sentence.cites for sentence in paper.sentences] == [("2",), ("3", "1", "4"), (), ()]
    assert [gap.text for gap in paper.missing] == ["Moe & Zoe 2018"]


def test_links_and_footnotes_are_a_reports_references():
    paper = read(
        "a.md",
        "Sales rose. ([example.org](https://example.org/a#:~:text=rose)) They fell[^n] [later](https://example.org/a).\n"
        "See https://example.org/b. A remark.[^r]\n\n[^n]: Figures: https://example.org/n\n[^r]: Only that.",
    )
    urls = {work.key: work.url.removeprefix("https://example.org/") for work in paper.references}
    assert [[urls[key] for key in sentence.cites] for sentence in paper.sentences] == [
        [],
        ["a"],
        ["n", "a"],
        ["b"],
        [],
    ]
    assert paper.missing == ()


def test_each_section_may_number_its_own_sources():
    paper = read(
        "a.md",
        "## A\nOne [1].\n### Sources\n[1] [Page](https://example.org/a)\n"
        "## B\nTwo [1]. Three [2].\n### Sources\n[1] https://example.org/b\n[2] https://example.org/a",
    )
    assert [(work.key, work.title) for work in paper.references] == [("1", "Page"), ("1-2", None)]
    assert [sentence.cites for sentence in paper.sentences] == [("1",), ("1-2",), ("1",)]


def test_a_list_under_an_unknown_heading_with_nested_details():
    paper = read("a.md", "So [1].\n\n## Lähteet\n\n[1] https://example.org/a - A page")
    nested = read(
        "b.md", "So [2].\n\n# Sources\n1. One\n   - https://example.org/a\n1. Two\n   - https://example.org/b"
    )
    assert cited(paper) == [("So.", ("1",))]
    assert [(work.key, work.url[-1]) for work in nested.references] == [("1", "a"), ("2", "b")]


def test_statistics_are_plain_and_never_split():
    paper = read(
        "a.md",
        "# Results\n## Sleep\nAs in Fig. 2 (cf. Doe et al. 2020), *t*(28) = −2.20, *p* = .036.\n"
        r"It cost $5 vs. $6, $\chi^2_{2}=4.1\pm 0.2$, S.D. = 3, *F*~1,28~ = 5.",
    )
    assert [(s.text, s.location.line, s.location.section, s.part) for s in paper.sentences] == [
        ("As in Fig. 2 (cf. Doe et al. 2020), t(28) = -2.20, p = .036.", 3, "Sleep", "results"),
        ("It cost $5 vs. $6, χ2(2) = 4.1 ± 0.2, S.D. = 3, F(1,28) = 5.", 4, "Sleep", "results"),
    ]


@pytest.mark.parametrize("layout", ["Table 1: Scores.\n\n{}", "{}\n\nTable 1: Scores."])
def test_tables(layout):
    paper = read("a.md", layout.format("| Model | F1 |\n|---|---|\n| Ours | **91.2** |"))
    assert (paper.tables[0].caption, cells(paper.tables[0])) == (
        "Table 1: Scores.",
        [("Model", "F1"), ("Ours", "91.2")],
    )
    assert cited(paper) == [("Table 1: Scores.", ())]


def test_prose_after_a_list_is_not_an_entry():
    paper = read("a.md", "Sources:\n\n- https://example.org/a\n\nSales rose by a third in 2021.")
    assert (len(paper.references), cited(paper)) == (1, [("Sales rose by a third in 2021.", ())])
