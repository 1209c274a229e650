"""The words of one page, in the order in which the file draws them.

A call into PDFium costs more than the work that it does, so only a word's two ends are asked about,
unless its style changes between them.
"""

import math
import re
from collections.abc import Iterator
from ctypes import CFUNCTYPE, addressof, c_int, c_uint, c_void_p, cast, create_string_buffer
from itertools import groupby, repeat
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from demur.manuscripts.readers.symbols import from_symbol_font

UNREADABLE = "\ufffd"

_BOLD = re.compile(rb"bold|black|semibo|demi|medi(?!um)|cmbx|sfbx|[.-]B\b|[.-]Bd", re.IGNORECASE)
_WORD = re.compile(r"[^ \t\r\n\xa0\u2000-\u200b\u202f\u3000\x02]+\x02?|\x02")
"""PDFium writes a hyphen at the end of a line as U+0002."""
_ODD = re.compile(r"[\x00-\x1f\x7f-\x9f\xad\ud800-\uf8ff\ufdd0-\ufdef\ufffe\uffff]")
_COMMON_WORDS = frozenset({"the", "of", "and", "in"})
_PALE = 240
_FAR = 1e9
"""In points: beyond any page. A file may put text at infinity."""

# These take and give plain addresses, which is several times quicker than PDFium's typed pointers.
_code_at = cast(raw.FPDFText_GetUnicode, CFUNCTYPE(c_uint, c_void_p, c_int))
_object_at = cast(raw.FPDFText_GetTextObject, CFUNCTYPE(c_void_p, c_void_p, c_int))
_box_at = cast(raw.FPDFText_GetLooseCharBox, CFUNCTYPE(c_int, c_void_p, c_int, c_void_p))
_font_of = cast(raw.FPDFTextObj_GetFont, CFUNCTYPE(c_void_p, c_void_p))
_render_mode_of = cast(raw.FPDFTextObj_GetTextRenderMode, CFUNCTYPE(c_int, c_void_p))


class Style(NamedTuple):
    """Of one text object: a string that the file draws with one command."""

    size: float
    baseline: float
    turns: int | None
    """Quarter turns from level, anticlockwise. None for slanted text."""
    bold: bool
    pale: bool
    invisible: bool
    unmapped: bool
    """Its font does not say which letter its first glyph is."""


class Word(NamedTuple):
    """A word, or as much of one as has one style. Its place is as if its text ran level."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    spaced: bool
    """The file has a space before it."""
    style: Style


def read_words(text_page: pypdfium2.PdfTextPage) -> list[Word]:
    return _TextPage(text_page).words()


class _TextPage:
    def __init__(self, text_page: pypdfium2.PdfTextPage) -> None:
        self._handle = text_page.raw
        self._address = cast(text_page.raw, c_void_p).value
        codes = map(_code_at, repeat(self._address), range(text_page.count_chars()))
        self._text = "".join([chr(code) if code < 0x110000 else UNREADABLE for code in codes])
        self._styles: dict[int, Style] = {}
        self._bold: dict[int, bool] = {}
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._colour = [c_uint() for _ in "rgba"]
        self._unmapped: list[tuple[int, int, int]] = []

    def words(self) -> list[Word]:
        words: list[Word] = []
        address, previous = self._address, None
        for match in _WORD.finditer(self._text):
            start, end = match.span()
            last = _object_at(address, end - 1)
            if last is not None and last == previous:
                self._add(words, start, end, last, spaced=True)
            else:
                # Between two objects PDFium guesses at spaces, and the gap is the better guide.
                spaced = start > 0 and self._text[start - 1] != " "
                spaced = spaced or (start > 0 and not raw.FPDFText_IsGenerated(self._handle, start - 1))
                for first, after, owner in self._parts(start, end, last):
                    self._add(words, first, after, owner, spaced and first == start)
            previous = last
        self._mark_unmapped(words)
        return words

    def _parts(self, start: int, end: int, last: int | None) -> Iterator[tuple[int, int, int]]:
        if last is not None and (end - start == 1 or _object_at(self._address, start) == last):
            yield start, end, last
            return
        for owner, run in groupby(map(_object_at, repeat(self._address), range(start, end))):
            count = len(list(run))
            if owner is not None:
                yield start, start + count, owner
            start += count

    def _add(self, words: list[Word], start: int, end: int, owner: int, spaced: bool) -> None:
        style = self._styles.get(owner) or self._style(owner, start)
        left, right = self._extent(start, style.turns)
        if end - start > 1:
            right = self._extent(end - 1, style.turns)[1]
            if right - left > 1.2 * style.size * (end - start):  # Letter spacing can part a table's cells.
                for index in range(start, end):
                    self._add(words, index, index + 1, owner, spaced and index == start)
                return
        text = self._text[start:end]
        if not (text.isascii() and text.isprintable()) and _ODD.search(text):
            text = self._mended(text, end)
        if style.unmapped:
            self._unmapped.append((len(words), start, end))
        if abs(left) + abs(right) + abs(style.baseline) + style.size < _FAR:
            words.append(Word(text, left, right, style.baseline, style.size, spaced, style))

    def _extent(self, index: int, turns: int | None) -> tuple[float, float]:
        box = self._box
        _box_at(self._address, index, addressof(box))
        if not turns:
            return box.left, box.right
        return ((box.bottom, box.top), (-box.right, -box.left), (-box.top, -box.bottom))[turns - 1]

    def _style(self, owner: int, index: int) -> Style:
        handle, matrix = self._handle, self._matrix
        raw.FPDFText_GetMatrix(handle, index, matrix)
        nominal = raw.FPDFText_GetFontSize(handle, index)
        quarters = math.atan2(matrix.b * nominal, matrix.a * nominal) / (math.pi / 2)
        turns = (
            round(quarters) % 4
            if math.isfinite(quarters) and abs(quarters - round(quarters)) < 0.04
            else None
        )
        size = abs(nominal * (matrix.c if turns in (1, 3) else matrix.d))
        if size < 2.5 or turns is None:
            # A bitmap font has a scale of its own.
            _box_at(self._address, index, addressof(self._box))
            size = max(size, 0.8 * abs(self._box.top - self._box.bottom))
        raw.FPDFText_GetFillColor(handle, index, *self._colour)
        red, green, blue, opacity = self._colour
        mode = _render_mode_of(owner)
        is_outlined = mode in (raw.FPDF_TEXTRENDERMODE_STROKE, raw.FPDF_TEXTRENDERMODE_FILL_STROKE)
        style = self._styles[owner] = Style(
            round(size, 1),
            round((matrix.f, -matrix.e, -matrix.f, matrix.e)[turns or 0], 1),
            turns,
            bold=self._is_bold(_font_of(owner), index) or is_outlined,
            pale=min(red.value, green.value, blue.value) >= _PALE and not is_outlined,
            invisible=mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE or (opacity.value < 8 and not is_outlined),
            unmapped=raw.FPDFText_HasUnicodeMapError(handle, index) == 1,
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

    def _mark_unmapped(self, words: list[Word]) -> None:
        """For a glyph with no name PDFium gives its code, which is its letter only in some old fonts."""
        if sum(self._text[start:end] in _COMMON_WORDS for _, start, end in self._unmapped) >= 3:
            return
        for place, start, end in self._unmapped:
            if place < len(words) and len(words[place].text) == end - start:
                letters = (
                    UNREADABLE if raw.FPDFText_HasUnicodeMapError(self._handle, index) == 1 else letter
                    for index, letter in enumerate(words[place].text, start)
                )
                words[place] = words[place]._replace(text="".join(letters))
