"""Lists of references in PDFs: what interrupts them, what looks like them, and how they are cut."""

import pytest
from support.documents import column, pdf, read, text_at

PROSE = ["The trial went on for a year in all of the clinics that took part in it, and then it ended."] * 6
NAMES = ("Doe", "Moe", "Poe", "Roe")


def hanging(name):
    return [f"{name}, J. (2020). On sleep and on the rest that follows it in the", "  young. Rest, 1, 2-3."]


def openings(*pages):
    return [work.text.split()[0].strip(",") for work in read("a.pdf", pdf(*pages)).references]


def test_a_figure_may_stand_inside_the_list():
    first = column(72, [*PROSE, "References", *hanging("Doe")])
    ticks = "".join(text_at(120, 740 - 9 * row, f"{row}0 mm", 6) for row in range(12))
    caption = text_at(72, 600, "Figure 1: Sleep in each group.")
    rest = column(72, [line for name in NAMES[1:] for line in hanging(name)], 572)
    assert openings(first, ticks + caption + rest) == list(NAMES)


def test_a_short_list_keeps_its_own_type_before_an_appendix():
    listed = [f"{name} J., 2013, Journal of Rest, 1, {page}" for page, name in enumerate(NAMES, 1)]
    small = "".join(text_at(72, 600 - 10 * row, line, 8) for row, line in enumerate(listed))
    appendix = text_at(72, 520, "Appendix", 14) + column(72, PROSE * 2, 500)
    assert openings(column(72, [*PROSE, "References"]) + small + appendix) == list(NAMES)


def test_affiliations_are_no_list():
    places = [f"{number} {name} Institute, Leiden" for number, name in enumerate(NAMES, 1)]
    cites = ["Sleep helps [1], as it did in 2019 [2]."]
    assert (
        openings(column(72, [*places[:3], "4 Roe Institute, PO Box 2011, Leiden"]), column(72, cites)) == []
    )


def test_a_section_about_citations_adds_no_entry():
    about = column(72, ["Citations", "5 See https://example.org/style"])
    listed = column(72, ["References", *(line for name in NAMES for line in hanging(name))])
    assert openings(about, column(72, PROSE), listed) == list(NAMES)


def test_an_entry_with_no_year_counts_among_its_like():
    undated = [
        "Noe, Ada. A guide to a night of good sleep for the reader of the daily",
        "  press. Evening Post.",
    ]
    listed = ["References", *hanging("Doe"), *undated, *hanging("Poe"), *hanging("Roe")]
    assert openings(column(72, listed)) == ["Doe", "Noe", "Poe", "Roe"]


def test_a_wrapped_line_at_the_top_of_a_page_opens_no_entry():
    cut = ["Poe, J. (2020). On sleep and on the rest that follows it in the young."]
    rest = ["  N. Engl. J. Rest 3, 24-28. https://doi.org/10.1000/rest.2020", *hanging("Roe")]
    pages = column(72, ["References", *hanging("Doe"), *hanging("Moe"), *cut]), column(72, rest)
    assert openings(*pages) == list(NAMES)


def test_a_body_opens_an_entry_at_the_top_of_a_page():
    def spaced(entries):
        return "".join(column(72, lines, 680 - 34 * row) for row, lines in enumerate(entries))

    entries = [[hanging(name)[0], "young. Rest 2020; 1: 2-3"] for name in NAMES[:3]]
    body = [
        "National Health Service. The cost of sleepless nights in England.",
        "2012. https://example.org/a",
    ]
    pages = text_at(72, 700, "References") + spaced(entries), spaced([body, entries[0]])
    assert openings(*pages) == [*NAMES[:3], "National", "Doe"]


@pytest.mark.parametrize("label", ["dB78", "Bäc07", "How", "JOP+"])
def test_labels_made_of_initials(label):
    labels = ["Doe20", label, "Roe20"]
    listed = [
        line
        for each in labels
        for line in (f"[{each}] J. Doe. On sleep. Rest, 2020.", "    [Online] https://example.org")
    ]
    assert [work.key for work in read("a.pdf", pdf(column(72, ["References", *listed]))).references] == labels


def test_a_title_that_opens_with_a_digit_follows_a_bare_number():
    listed = [
        "1 Doe J. On sleep. Rest. 2020;1:2.",
        "2 21st century sleep. Rest. 2002;3:4.",
        "3 Roe R. Naps. 2019.",
    ]
    page = text_at(72, 720, "References") + "".join(
        text_at(72, 700 - 12 * row - 14 * (row > 0), line) for row, line in enumerate(listed)
    )
    assert openings(page) == ["Doe", "21st", "Roe"]


def test_names_in_small_capitals_are_of_the_lists_size():
    page = text_at(72, 720, "References")
    for number in range(1, 13):
        y, names = 730 - 32 * number, "OOLITTLE AND HIGGINBOTHAM," if number == 6 else "OE,"
        page += text_at(72, y, f"[{number}] J. D") + text_at(104 + 6 * (number > 9), y, names, 7.5)
        page += text_at(88, y - 12, "On sleep, Rest, 1 (2020), pp. 2-3.")
    assert [work.key for work in read("a.pdf", pdf(page)).references] == [str(n) for n in range(1, 13)]


def test_one_dash_stands_for_the_authors_above():
    listed = ["References", *hanging("Doe"), "— (2021). On naps. Rest, 2, 4-5.", *hanging("Roe")]
    works = read("a.pdf", pdf(column(72, listed))).references
    assert [(work.authors, work.year) for work in works][1] == (("Doe, J.",), 2021)


def test_last_lines_at_one_height_are_no_running_head():
    def page(name, imprint):
        lines = [f"{name} J. On sleep and on the rest that follows it. Rest.", f"  {imprint}"]
        return "".join(column(72, [line], 600 - 24 * row) for row, line in enumerate(lines))

    first = column(72, [*PROSE, "References"]) + page("Doe", "2018;33:15-23.")
    works = read("a.pdf", pdf(first, page("Roe", "2011;7:41-49."))).references
    assert [work.year for work in works] == [2018, 2011]


def test_a_list_is_not_the_cells_of_a_table_that_is_named_above_it():
    listed = "".join(
        text_at(72, 660 - 12 * row, f"[{row}]") + text_at(100, 660 - 12 * row, f"{name} J. Rest. 2020;1:2.")
        for row, name in enumerate(NAMES, 1)
    )
    page = column(72, PROSE, 780) + text_at(72, 690, "Table 1.") + text_at(72, 666, "References", 14) + listed
    assert openings(page) == list(NAMES)
