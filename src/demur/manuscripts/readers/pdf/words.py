"""The words of one page, in the order in which the file draws them.

A call into PDFium costs more than the work that it does, so only a word's two ends are asked about,
unless its style changes between them.
"""

import math
import re
from collections.abc import Iterator
from ctypes import addressof, c_uint, c_void_p, cast, create_string_buffer
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, repeat

import pypdfium2
from pypdfium2 import raw

from demur.manuscripts.readers.pdf import calls
from demur.manuscripts.readers.symbols import from_symbol_font

UNREADABLE = "\ufffd"

_BOLD = re.compile(rb"bold|black|semibo|demi|medi(?!um)|cmbx|sfbx|[.-]B\b|[.-]Bd", re.IGNORECASE)
_WORD = re.compile(r"[^ \t\r\n\xa0\u2000-\u200b\u202f\u3000\x02]+\x02?|\x02")
"""PDFium writes a hyphen at the end of a line as U+0002."""
_ODD = re.compile(r"[\x00-\x1f\x7f-\x9f\xad\ud800-\uf8ff\ufdd0-\ufdef\ufffe\uffff]")
_COMMON_WORDS = frozenset({"the", "of", "and", "in"})
_TEX_TEXT_SIGNS = dict(
    zip(
        b"\x10\x11\x15\x16\x1b\x1c\x1d\x1e\x1f",
        ("“", "”", "–", "—", "ff", "fi", "fl", "ffi", "ffl"),
        strict=True,
    )
)
"""Where TeX's bitmap fonts keep their quotation marks, dashes and ligatures."""
_TOUCHING = 0.1
_PALE = 240
_OUTLINED = (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
_FAR = 1e9
"""In points: beyond any page. A file may put text at infinity."""


@dataclass(slots=True)
class Style:
    """Of one text object: a string that the file draws with one command."""

    size: float
    baseline: float
    turns: int | None
    """Quarter turns from level, anticlockwise. None for slanted text."""
    bold: bool
    pale: bool
    invisible: bool
    clipped: bool
    unmapped: bool
    """Its font does not say which letter its first glyph is."""


@dataclass(slots=True)
class Word:
    """A word, or as much of one as has one style. Its place is as if its text ran level."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    spaced: bool
    """The file has a space before it."""
    style: Style


@dataclass(slots=True)
class WordReader:
    """Reads the pages of one file."""

    _codes_are_letters: bool = False
    """For a glyph with no name PDFium gives its code, which is its letter only in some old fonts."""

    def read(self, text_page: pypdfium2.PdfTextPage, clipped: set[int]) -> list[Word]:
        """`clipped` has the addresses of the text objects that a clipping path cuts away."""
        page = _TextPage(text_page, clipped)
        words = page.words()
        self._codes_are_letters = self._codes_are_letters or page.codes_spell_words()
        (page.spell_unmapped if self._codes_are_letters else page.mark_unmapped)(words)
        return words


def _turns(across: float, up: float) -> int | None:
    if across > 0 and not up:
        return 0
    quarters = math.atan2(up, across) / (math.pi / 2)
    return round(quarters) % 4 if math.isfinite(quarters) and abs(quarters - round(quarters)) < 0.04 else None


@lru_cache(maxsize=256)
def _to_tenths(points: float) -> float:
    """Rounding to a decimal is slow, and a page has few sizes and baselines."""
    return round(points, 1)


class _TextPage:
    def __init__(self, text_page: pypdfium2.PdfTextPage, clipped: set[int]) -> None:
        self._clipped = clipped
        self._handle = text_page.raw
        self._address = cast(text_page.raw, c_void_p).value
        self._text = self._characters(text_page)
        self._styles: dict[int, Style] = {}
        self._bold: dict[int, bool] = {}
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._box_address, self._matrix_address = addressof(self._box), addressof(self._matrix)
        self._colour = [c_uint() for _ in "rgba"]
        self._colour_addresses = tuple(map(addressof, self._colour))
        self._unmapped: list[tuple[int, int, int]] = []

    def _characters(self, text_page: pypdfium2.PdfTextPage) -> str:
        """One for each index. The page's text as a whole is quicker to get, but may leave some out."""

        def at(index: int) -> str:
            code = calls.code_at(self._address, index)
            return chr(code) if code < 0x110000 else UNREADABLE

        text, count = text_page.get_text_range(errors="replace"), text_page.count_chars()
        if len(text) != count:
            codes = map(calls.code_at, repeat(self._address), range(count))
            return "".join([chr(code) if code < 0x110000 else UNREADABLE for code in codes])
        return re.sub("[\ufffd\ufffe]", lambda lost: at(lost.start()), text)

    def words(self) -> list[Word]:
        words: list[Word] = []
        address, previous = self._address, None
        for match in _WORD.finditer(self._text):
            start, end = match.span()
            last = calls.object_at(address, end - 1)
            if last is not None and last == previous:
                self._add(words, start, end, last, spaced=True)
            else:
                # Between two objects PDFium guesses at spaces, and the gap is the better guide.
                spaced = start > 0 and self._text[start - 1] != " "
                spaced = spaced or (start > 0 and not calls.is_generated_at(self._address, start - 1))
                if last is not None and (end - start == 1 or calls.object_at(address, start) == last):
                    self._add(words, start, end, last, spaced)
                else:
                    for first, after, owner in self._parts(start, end):
                        self._add(words, first, after, owner, spaced and first == start)
            previous = last
        return words

    def _parts(self, start: int, end: int) -> Iterator[tuple[int, int, int]]:
        for owner, run in groupby(map(calls.object_at, repeat(self._address), range(start, end))):
            count = len(list(run))
            if owner is not None:
                yield start, start + count, owner
            start += count

    def _add(self, words: list[Word], start: int, end: int, owner: int, spaced: bool) -> None:
        style = self._styles.get(owner) or self._style(owner, start)
        box, turns = self._box, style.turns
        calls.box_at(self._address, start, self._box_address)
        left = (box.bottom, -box.right, -box.top)[turns - 1] if turns else box.left
        if end - start > 1:
            calls.box_at(self._address, end - 1, self._box_address)
        right = (box.top, -box.left, -box.bottom)[turns - 1] if turns else box.right
        # Letter spacing alone can part a table's cells.
        if end - start > 1 and right - left > 1.2 * style.size * (end - start):
            for index in range(start, end):
                self._add(words, index, index + 1, owner, spaced and index == start)
            return
        text = self._text[start:end]
        if not (text.isascii() and text.isprintable()) and _ODD.search(text):
            text = self._mended(text, end)
        if style.unmapped:
            self._unmapped.append((len(words), start, end))
        elif (
            words
            and not spaced
            and words[-1].style == style
            and abs(left - words[-1].right) < _TOUCHING * style.size
        ):
            # A browser may draw each letter by itself.
            words[-1].text += text
            words[-1].right = right
            return
        if abs(left) + abs(right) + abs(style.baseline) + style.size < _FAR:
            words.append(Word(text, left, right, style.baseline, style.size, spaced, style))

    def _style(self, owner: int, index: int) -> Style:
        matrix = self._matrix
        calls.matrix_at(self._address, index, self._matrix_address)
        nominal = calls.size_at(self._address, index)
        turns = _turns(matrix.a * nominal, matrix.b * nominal)
        size = abs(nominal * (matrix.c if turns in (1, 3) else matrix.d))
        if size < 2.5 or turns is None:
            # A bitmap font has a scale of its own.
            calls.box_at(self._address, index, self._box_address)
            size = max(size, 0.8 * abs(self._box.top - self._box.bottom))
        calls.colour_at(self._address, index, *self._colour_addresses)
        red, green, blue, opacity = self._colour
        mode = calls.render_mode_of(owner)
        is_outlined = mode in _OUTLINED
        style = self._styles[owner] = Style(
            _to_tenths(size),
            _to_tenths((-matrix.e, -matrix.f, matrix.e)[turns - 1] if turns else matrix.f),
            turns,
            bold=self._is_bold(calls.font_of(owner), index) or is_outlined,
            pale=red.value >= _PALE and green.value >= _PALE and blue.value >= _PALE and not is_outlined,
            invisible=mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (opacity.value < 8 and not is_outlined),
            clipped=owner in self._clipped,
            unmapped=calls.is_unmapped_at(self._address, index) == 1,
        )
        return style

    def _is_bold(self, font: int, index: int) -> bool:
        if font not in self._bold:
            name = create_string_buffer(200)
            raw.FPDFText_GetFontInfo(self._handle, index, name, len(name), None)
            self._bold[font] = bool(_BOLD.search(name.value))
        return self._bold[font]

    def _mended(self, text: str, end: int) -> str:
        if text[-1] == "\xad" or (text[-1] == "\x02" and raw.FPDFText_IsHyphen(self._handle, end - 1)):
            text = text[:-1].removesuffix("-") + "-"
        text = text.replace("\xad", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return _ODD.sub(
            lambda odd: from_symbol_font(odd[0]) if "\uf020" < odd[0] < "\uf100" else UNREADABLE, text
        )

    def codes_spell_words(self) -> bool:
        return sum(self._text[start:end] in _COMMON_WORDS for _, start, end in self._unmapped) >= 3

    def spell_unmapped(self, words: list[Word]) -> None:
        """A sign that stands alone may be of a mathematics font, whose codes differ."""
        for place, start, end in self._unmapped:
            if place < len(words) and UNREADABLE in words[place].text and end - start > 2:
                words[place].text = self._mended(self._text[start:end].translate(_TEX_TEXT_SIGNS), end)

    def mark_unmapped(self, words: list[Word]) -> None:
        for place, start, end in self._unmapped:
            if place < len(words) and len(words[place].text) == end - start:
                letters = (
                    UNREADABLE if calls.is_unmapped_at(self._address, index) == 1 else letter
                    for index, letter in enumerate(words[place].text, start)
                )
                words[place].text = "".join(letters)
