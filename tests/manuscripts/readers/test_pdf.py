from support.documents import cited, column, pdf, read, text_at


def furnished(number, content):
    return text_at(72, 760, "A running head") + content + text_at(300, 40, f"Page {number} of 2")


def test_two_columns_with_hanging_entries_across_a_page_break():
    left = ["Results", "Sleep helps (Doe, 2020) with consoli-", "dation, t(28) = 2.20,"]
    right = ["p = .036. Roe and Poe (2019) agree.", "References", "Doe, J. (2020). On sleep and vulnera-"]
    right += ["  bilities. Rest, 1, 2-3.", "Roe, R., & Poe, E. (2019). On naps in"]
    last = ["  the day. Rest, 2, 4-5.", "Zoe, Z. (2018). On rest. Rest, 3, 6."]
    paper = read(
        "a.pdf", pdf(furnished(1, column(72, left) + column(320, right)), furnished(2, column(72, last)))
    )
    assert cited(paper) == [
        ("Sleep helps (Doe, 2020) with consolidation, t(28) = 2.20, p = .036.", ("1",)),
        ("Roe and Poe (2019) agree.", ("2",)),
    ]
    assert [(work.title, work.location.page) for work in paper.references] == [
        ("On sleep and vulnerabilities", 1),
        ("On naps in the day", 1),
        ("On rest", 2),
    ]


def test_line_numbers_and_numbered_text_after_the_list():
    lines = [
        "Sleep helps [1,2].",
        "References",
        "1. Doe J. On sleep. Rest. 2020;",
        "  1:2-3.",
        "2. Roe R. On",
    ]
    lines += ["  naps. Rest. 2019;2:4.", "Appendix", "1. Go to bed.", "2. Get up."]
    paper = read("a.pdf", pdf(column(72, lines) + column(40, [str(number) for number in range(1, 10)])))
    assert [(work.key, work.title) for work in paper.references] == [("1", "On sleep"), ("2", "On naps")]
    assert cited(paper)[0] == ("Sleep helps.", ("1", "2"))


def test_superscripts_and_a_list_with_no_heading():
    listed = [f"[{number}] J. Doe, Phys. Rev. B {number}, 11 (2020)." for number in (1, 2, 3)]
    paper = read(
        "a.pdf", pdf(text_at(72, 700, "It melts.") + text_at(109, 704, "1-3", 6) + column(72, listed, 600))
    )
    assert cited(paper) == [("It melts.", ("1", "2", "3"))]


def test_prose_under_a_lists_heading_and_entries_that_end_in_a_number():
    prose = ["Citations", "we follow the rules of 2013, which", "  many journals have used since 2015."]
    listed = ["References", "Doe J., 2013, ApJ, 1, 1", "Roe R., 2015, MNRAS, 17, 198"]
    after = text_at(72, 400, "APPENDIX I. NOTATION") + text_at(72, 388, "Poe, E. drew these in 2016.")
    paper = read("a.pdf", pdf(column(72, prose), column(72, listed) + after))
    assert [(work.year, work.pages) for work in paper.references] == [(2013, "1"), (2015, "198")]


def test_text_at_infinity_is_left_out():
    far = text_at(72, "9" * 400 + ".0", "1")
    assert cited(read("a.pdf", pdf(text_at(72, 700, "This much is on the page.") + far))) == [
        ("This much is on the page.", ())
    ]


def test_names_and_years_in_smaller_type_are_a_list_without_a_heading():
    prose = column(
        72, ["It melts (Doe, 2020), as the theory of such solids had long led everyone to expect."] * 4
    )
    listed = [f"{name}, J., Phys. Rev. B 3, 11 (2020)." for name in ("Doe", "Poe", "Roe")]
    small = "".join(text_at(72, 600 - 10 * row, line, 8) for row, line in enumerate(listed))
    assert [work.authors for work in read("a.pdf", pdf(prose + small)).references] == [
        ("Doe, J.",),
        ("Poe, J.",),
        ("Roe, J.",),
    ]


def test_a_mark_in_the_margin_does_not_merge_hanging_entries():
    listed = [
        "References",
        "Doe, J. (2020). On sleep.",
        "  Rest, 1, 2-3.",
        "Roe, R. (2019). On naps.",
        "  Rest, 2, 4.",
    ]
    paper = read("a.pdf", pdf(column(72, listed) + text_at(30, 640, "*")))
    assert [work.title for work in paper.references] == ["On sleep", "On naps"]


def test_a_caption_under_a_picture_is_not_more_of_the_last_pages_sentence():
    prose = ["The trial went on for a year in all of the clinics that took part in it, and"] * 9
    caption = text_at(72, 400, "Figure 1. The hours of sleep in each of the two groups over the whole year.")
    paper = read("a.pdf", pdf(column(72, prose), caption, column(72, prose[:5], 698)))
    assert [each.label for each in paper.captions] == ["1"]


def test_a_flush_list_is_cut_where_a_line_ends_early_or_a_credit_begins():
    text = ["Sleep helps (Doe 2020; Kay 2017; Roe 2019; Sleep Research Office 2018)."]
    listed = [
        "Doe, J., 2020. On sleep and what it does for those who have too little. Rest.",
        "ACM, New York, pp. 1-9.",
        "Kay, K., 2017. On naps and what they do for those who take them. Rest 2, 4.",
        "Roe, R., 2019. On rest and what it does for all who come by it. Rest 3, 6-12.",
        "Sleep Research Office, 2018. The state of sleep in the whole country today.",
    ]
    paper = read("a.pdf", pdf(column(72, text) + column(72, ["References", *listed], 660)))
    assert [(work.text[:3], work.year) for work in paper.references] == [
        ("Doe", 2020),
        ("Kay", 2017),
        ("Roe", 2019),
        ("Sle", 2018),
    ]
    assert paper.missing == ()


def test_authors_that_fill_a_whole_page_stay_in_their_entry():
    names = [f"  Doe{letter}, J., Roe, R., Poe, E., Zoe, Z.," for letter in "abcdefghijkl"]
    first = ["It melts [1,2].", "References", "[1] Kay, K., Lee, L., May, M.,", *names[:2]]
    last = ["  Noe, N. (2020). On ice. Cold, 1, 2.", "[2] Roe, R. (2019). On snow. Cold, 2, 4."]
    paper = read("a.pdf", pdf(column(72, first), column(72, names[2:]), column(72, last)))
    assert [len(work.authors) for work in paper.references] == [52, 1]
    assert cited(paper) == [("It melts.", ("1", "2"))]
