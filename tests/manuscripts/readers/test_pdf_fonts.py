"""Fonts that do not say which letters their glyphs are."""

from support.documents import cited, pdf, read, text_at


def with_bitmap_font(*pages):
    """The font /B names its glyphs only by their codes, as TeX's bitmap fonts do."""
    codes = range(16, 127)
    font = (
        "/B << /Type /Font /Subtype /Type3 /FontBBox [0 0 500 700] /FontMatrix [.001 0 0 .001 0 0] "
        f"/FirstChar 16 /LastChar 126 /Widths [{'500 ' * len(codes)}] "
        f"/Encoding << /Differences [16 {' '.join(f'/a{code}' for code in codes)}] >> "
        f"/CharProcs << {' '.join(f'/a{code} 99 0 R' for code in codes)} >> >>"
    )
    glyph = b"500 0 0 0 400 700 d1 0 0 400 700 re f"
    drawn = b"99 0 obj\n<< /Length %d >>\nstream\n%b\nendstream\nendobj\ntrailer" % (len(glyph), glyph)
    return pdf(*pages).replace(b"/F 3 0 R", b"/F 3 0 R " + font.encode()).replace(b"trailer", drawn)


def test_codes_that_spell_words_on_one_page_are_letters_on_the_next():
    pages = text_at(72, 700, "The end of the day and the \x1crst e\x1bect."), text_at(72, 700, "Sleep helps.")
    paper = read("a.pdf", with_bitmap_font(*(page.replace("/F", "/B") for page in pages)))
    assert cited(paper) == [("The end of the day and the first effect.", ()), ("Sleep helps.", ())]


def test_line_numbers_are_left_out_though_their_digits_have_no_names():
    line = "The trial went on for a year in all of the clinics."
    page = "".join(
        text_at(50, 700 - 12 * row, str(row)).replace("/F", "/B") + text_at(72, 700 - 12 * row, line)
        for row in range(1, 7)
    )
    assert cited(read("a.pdf", with_bitmap_font(page))) == [(line, ())] * 6
