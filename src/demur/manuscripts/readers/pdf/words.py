"""The words of one page, in the order in which the file draws them.

A call into PDFium costs more than the work that it does, so only a word's two ends are asked about,
unless its style changes between them.
"""

import math
import re
from collections.abc import Iterator
from ctypes import PYFUNCTYPE, addressof, c_double, c_int, c_uint, c_void_p, cast, create_string_buffer
from itertools import groupby, repeat
from typing import Any, NamedTuple

import pypdfium2
from pypdfium2 import raw

from demur.manuscripts.readers.symbols import from_symbol_font

UNREADABLE = "\ufffd"

_BOLD = re.compile(rb"bold|black|semibo|demi|medi(?!um)|cmbx|sfbx|[.-]B\b|[.-]Bd", re.IGNORECASE)
_WORD = re.compile(r"[^ \t\r\n\xa0\u2000-\u200b\u202f\u3000\x02]+\x02?|\x02")
"""PDFium writes a hyphen at the end of a line as U+0002."""
_ODD = re.compile(r"[\x00-\x1f\x7f-\x9f\xad\ud800-\uf8ff\ufdd0-\ufdef\ufffe\uffff]")
_COMMON_WORDS = frozenset({"the", "of", "and", "in"})
_TOUCHING = 0.1
_PALE = 240
_FAR = 1e9
"""In points: beyond any page. A file may put text at infinity."""


def _quick(function: Any, result: Any, *arguments: Any) -> Any:
    """On plain addresses, and without giving up the interpreter's lock, a call takes a third of the time."""
    return cast(function, PYFUNCTYPE(result, c_void_p, *arguments))


_object_at = _quick(raw.FPDFText_GetTextObject, c_void_p, c_int)
_box_at = _quick(raw.FPDFText_GetLooseCharBox, c_int, c_int, c_void_p)
_matrix_at = _quick(raw.FPDFText_GetMatrix, c_int, c_int, c_void_p)
_size_at = _quick(raw.FPDFText_GetFontSize, c_double, c_int)
_code_at = _quick(raw.FPDFText_GetUnicode, c_uint, c_int)
_is_generated_at = _quick(raw.FPDFText_IsGenerated, c_int, c_int)
_is_unmapped_at = _quick(raw.FPDFText_HasUnicodeMapError, c_int, c_int)
_font_of = _quick(raw.FPDFTextObj_GetFont, c_void_p)
_render_mode_of = _quick(raw.FPDFTextObj_GetTextRenderMode, c_int)


class Style(NamedTuple):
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


def read_words(text_page: pypdfium2.PdfTextPage, clipped: set[int]) -> list[Word]:
    """`clipped` has the addresses of the text objects that a clipping path cuts away."""
    return _TextPage(text_page, clipped).words()


class _TextPage:
    def __init__(self, text_page: pypdfium2.PdfTextPage, clipped: set[int]) -> None:
        self._clipped = clipped
        self._handle = text_page.raw
        self._address = cast(text_page.raw, c_void_p).value
        self._text = self._characters(text_page)
        self._styles: dict[int, Style] = {}
        self._bold: dict[int, bool] = {}
        self._box, self._matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self._box_address = addressof(self._box)
        self._colour = [c_uint() for _ in "rgba"]
        self._unmapped: list[tuple[int, int, int]] = []

    def _characters(self, text_page: pypdfium2.PdfTextPage) -> str:
        """One for each index. The page's text as a whole is quicker to get, but may leave some out."""

        def at(index: int) -> str:
            code = _code_at(self._address, index)
            return chr(code) if code < 0x110000 else UNREADABLE

        text, count = text_page.get_text_range(errors="replace"), text_page.count_chars()
        if len(text) != count:
            return "".join(map(at, range(count)))
        return re.sub("[\ufffd\ufffe]", lambda lost: at(lost.start()), text)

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
                spaced = spaced or (start > 0 and not _is_generated_at(self._address, start - 1))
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
        box, turns = self._box, style.turns
        _box_at(self._address, start, self._box_address)
        left = (box.bottom, -box.right, -box.top)[turns - 1] if turns else box.left
        if end - start > 1:
            _box_at(self._address, end - 1, self._box_address)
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
            words[-1] = words[-1]._replace(text=words[-1].text + text, right=right)
            return
        if abs(left) + abs(right) + abs(style.baseline) + style.size < _FAR:
            words.append(Word(text, left, right, style.baseline, style.size, spaced, style))

    def _style(self, owner: int, index: int) -> Style:
        handle, matrix = self._handle, self._matrix
        _matrix_at(self._address, index, addressof(matrix))
        nominal = _size_at(self._address, index)
        quarters = math.atan2(matrix.b * nominal, matrix.a * nominal) / (math.pi / 2)
        turns = (
            round(quarters) % 4
            if math.isfinite(quarters) and abs(quarters - round(quarters)) < 0.04
            else None
        )
        size = abs(nominal * (matrix.c if turns in (1, 3) else matrix.d))
        if size < 2.5 or turns is None:
            # A bitmap font has a scale of its own.
            _box_at(self._address, index, self._box_address)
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
            clipped=owner in self._clipped,
            unmapped=_is_unmapped_at(self._address, index) == 1,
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
                    UNREADABLE if _is_unmapped_at(self._address, index) == 1 else letter
                    for index, letter in enumerate(words[place].text, start)
                )
                words[place] = words[place]._replace(text="".join(letters))
