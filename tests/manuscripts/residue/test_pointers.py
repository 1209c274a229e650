"""References to tables and figures, and the entries of the list."""

import pytest
from support.scans import codes_in, scanned, table

from demur.core.location import Location
from demur.core.manuscript import Caption, Manuscript, Sentence
from demur.manuscripts.probes import scan_paper
from demur.manuscripts.scanning import Paper

TABLES = "".join(f"Table {number}. Scores\n\n{table('A | B', 'x | y')}\n" for number in (1, 2))
ROE = "Roe A, Poe B. A trial of rest in long fevers. Lancet. 2011;377:100-108."


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (TABLES + "See Tables 1 and 2.", []),
        (TABLES + "See Table 3.", ["no-such-table"]),
        (TABLES + "It rose [Table 4].", ["no-such-table"]),
        (TABLES + "See Tables 1 and 5. Table 5 shows it too.", ["no-such-table"]),
        ("See Fig. 4b.", ["no-such-figure"]),
        ("See Figure 1 and Figure 2, which come in files of their own.", []),
        (TABLES + "See Supplementary Table 7, Table S9 and Appendix Table 8.", []),
        (TABLES + "See Table 7 of Roe (2011) and Poe (2012, Table 9).", []),
        (TABLES + "It is the standard (Roe, 2011, p. 46, Table 12).", []),
        (TABLES + "A caption opens as “Table 7” does.", []),
        (TABLES + "Visits rose until 2020 (Table 7).", ["no-such-table"]),
        (TABLES + "In Table 2, 14 patients are shown.", []),
        (TABLES + "See Table 7.2.", []),
        ("See @fig-none.", ["no-such-label"]),
    ],
)
def test_a_table_or_figure_that_does_not_exist_is_flagged(text, codes):
    assert codes_in(text) == codes


@pytest.mark.parametrize(
    ("text", "flagged"), [("See Table 1, then Table 2.", 0), ("See Table 2, then Table 1.", 1)]
)
def test_a_pdf_may_hold_its_last_caption_as_a_picture(text, flagged):
    page = Location("a.pdf", page=1)
    paper = Manuscript(
        "a.pdf", sentences=(Sentence(text, page),), captions=(Caption("table", "1", "", page),)
    )
    assert len(scan_paper(Paper(paper)).items) == flagged


@pytest.mark.parametrize(
    ("text", "flagged"),
    [("See Tables 1–3, then Table 4.", 0), ("See Table 1, then Table 3, then Table 4.", 1)],
)
def test_a_last_caption_is_not_assumed_while_another_table_goes_unmentioned(text, flagged):
    page = Location("a.pdf", page=1)
    captions = tuple(Caption("table", label, "", page) for label in "123")
    paper = Manuscript("a.pdf", sentences=(Sentence(text, page),), captions=captions)
    assert len(scan_paper(Paper(paper)).items) == flagged


def test_a_caption_that_may_only_have_been_missed_is_a_note():
    scan = scanned(TABLES.replace("Table 2", "Table 3") + "See Table 2.")
    assert (scan.items, [*map(str, scan.remarks)]) == (
        [],
        ["No caption was found for Table 2, to which the text points"],
    )


@pytest.mark.parametrize(
    ("second", "codes"),
    [
        (ROE, ["duplicate"]),
        ("Roe A, et al. A Trial of Rest in Long Fevers. The Lancet. 2011;377:100-8.", ["duplicate"]),
        (ROE.replace("2011;377", "2014;383"), []),
        (ROE.replace("Roe A, Poe B", "Moe C"), []),
        (ROE.replace("Poe B", "Moe C"), []),
        (ROE.replace("fevers", "fevers: part II").replace("100-108", "109-115"), []),
    ],
)
def test_a_work_that_is_listed_twice_is_flagged(second, codes):
    assert codes_in(f"Rest helps [1, 2].\n\n# References\n\n1. {ROE}\n2. {second}") == codes


@pytest.mark.parametrize(
    ("text", "codes"), [("x[4]", []), ("fit$coef[4]", []), ("rate[4,1]", []), ("the trial[4]", ["no-entry"])]
)
def test_an_index_in_code_is_no_citation(text, codes):
    assert codes_in(f"Rest helps [1]. We took {text} as given.\n\n# References\n\n1. {ROE}") == codes


@pytest.mark.parametrize(
    ("citation", "entry", "codes"),
    [
        ("Zoe (2009) agrees.", "Moe, A., & Zoe, C. (2009). On naps. Rest, 2, 4-5.", []),
        ("So it is (Zelaya, 2002).", "M. d. L. Zelaya. On naps. Rest, 2:4-5, 2002.", []),
        ("Moe (2009) prints [1] and [2] and [7].", "Moe, A. (2009). On naps. Rest, 2, 4-5.", []),
        ("So says Zoe (2009).", "Moe, A., & Zoe, C. (2009). On naps. Rest, 2, 4-5.", ["no-entry"]),
        ("So say Moe et al. (2009).", "Moe, A., Poe, B., & Zoe, C. On naps. Rest, 2, 4-5.", []),
        (
            "So it is (The Night Watch Project et al. 2019).",
            "The Night Watch Project et al. (Apr. 2019). “Naps.”",
            [],
        ),
    ],
)
def test_a_citation_or_entry_that_may_have_been_cut_short_blames_no_author(citation, entry, codes):
    listed = f"- Doe, J. (2020). On sleep. Rest, 1, 2-3.\n- {entry}"
    assert codes_in(f"Rest helps (Doe, 2020).\n\n{citation}\n\n# References\n\n{listed}", "citation") == codes


def test_an_entry_that_only_a_table_cites_is_not_called_uncited():
    entries = "".join(f"{number}. {ROE.replace('2011', f'201{number}')}\n" for number in (1, 2, 3))
    scan = scanned(f"Rest helps [1].\n\n{table('Study | N', 'Roe [2] | 40')}\n# References\n\n{entries}")
    assert (scan.items, [*map(str, scan.remarks)]) == (
        [],
        ["No citation was found for these entries of the list: 3"],
    )
