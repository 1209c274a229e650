"""A PDF's pages as words, through PDFium. What a reader of the page cannot see is set apart."""

import re
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from itertools import groupby

import pypdfium2
from pypdfium2 import raw

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Concealment
from demur.manuscripts.readers.pdf.clipping import clipped_text
from demur.manuscripts.readers.pdf.words import Style, Word, WordReader

PDFIUM_LOCK = threading.Lock()
"""PDFium is not safe to call from two threads."""
_STREAM = re.compile(rb"stream(?<!endstream)\r?\n")  # A pattern that opens with letters is quicker to find.
_CHUNK = 16_384
_SMALLEST_TYPE = 2.5
_FEWEST_WORDS_TO_HIDE = 3
_PASSAGES_DRAWN = 10
_LEAST_CONTRAST = 16
"""Of 255 shades of grey."""
_PICTURE_SHARE = 0.4


@dataclass(slots=True)
class Sheet:
    """The words of a page that run in one direction, placed as if that were level."""

    page: int
    words: list[Word]
    is_main: bool
    """Most of the page's text runs this way. The rest may be a table on its side, or a stamp."""


@dataclass(slots=True)
class Contents:
    pages: int
    sheets: list[Sheet] = field(default_factory=list)
    unseen: list[tuple[str, int, Concealment]] = field(default_factory=list)
    pictures: set[int] = field(default_factory=set)
    """The pages that have few words, and on which much is drawn."""


def read_pages(data: bytes, file: str) -> Contents:
    if b"%PDF-" not in data[:1024]:
        raise InputError("not a PDF file", Location(file))
    _refuse_bomb(data, file)
    try:
        with PDFIUM_LOCK, closing(pypdfium2.PdfDocument(data)) as document:
            if len(document) > limits.PDF_PAGES:
                raise InputError(f"more than the limit of {limits.PDF_PAGES:,} pages", Location(file))
            contents, reader = Contents(len(document)), WordReader()
            for number in range(1, len(document) + 1):
                with closing(document[number - 1]) as page:
                    _read_page(page, Location(file, page=number), number, reader, contents)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise InputError(
                "the PDF is encrypted; save a copy without a password", Location(file)
            ) from error
        raise InputError("the PDF is damaged or cut short", Location(file)) from error
    return contents


def _read_page(
    page: pypdfium2.PdfPage, at: Location, number: int, reader: WordReader, contents: Contents
) -> None:
    with closing(page.get_textpage()) as text:
        if text.count_chars() > limits.PDF_PAGE_CHARS:
            raise InputError(f"more than the limit of {limits.PDF_PAGE_CHARS:,} characters on a page", at)
        words = reader.read(text, clipped_text(page))
    directions: dict[int | None, list[Word]] = {}
    for how, passage in _passages(page, words):
        if how:
            text = " ".join(word.text for word in passage)
            contents.unseen.append((text, number, how))
        else:
            for turns, level in groupby(passage, key=lambda word: word.style.turns):
                directions.setdefault(turns, []).extend(level)
    directions.pop(None, None)  # Slanted text is a watermark, or a figure's label.
    most = max(directions.values(), key=len, default=[])
    contents.sheets += [Sheet(number, level, level is most) for level in directions.values()]
    if len(most) < 40 and _is_mostly_picture(page, has_text=bool(most)):
        contents.pictures.add(number)


def _passages(page: pypdfium2.PdfPage, words: list[Word]) -> Iterator[tuple[Concealment | None, list[Word]]]:
    """The words in their order, in runs that are either seen or unseen for one reason."""
    left, bottom, right, top = page.get_bbox()
    is_scan = 2 * sum(word.style.invisible for word in words) > len(words) and _is_mostly_picture(page, True)

    def suspicion(word: Word) -> Concealment | None:
        style = word.style
        if not style.turns and not (
            left < word.right and word.left < right and bottom - 9 < word.baseline < top
        ):
            return Concealment.OFF_PAGE
        if style.size < _SMALLEST_TYPE:
            return Concealment.TINY
        if style.clipped or (style.invisible and not is_scan):
            return Concealment.HIDDEN
        return Concealment.WHITE if style.pale else None

    drawn = 0
    for how, run in groupby(words, key=suspicion):
        passage = list(run)
        style = passage[0].style
        if how is None or style.clipped or how in (Concealment.OFF_PAGE, Concealment.TINY):
            yield how, passage
        elif len(passage) < _FEWEST_WORDS_TO_HIDE or (drawn := drawn + 1) > _PASSAGES_DRAWN:
            yield None, passage
        else:
            yield (how if _is_blank(page, passage) else None), passage


def _is_blank(page: pypdfium2.PdfPage, passage: list[Word]) -> bool:
    """White words are seen on a colour, and transparent ones may lie over the outlines of their letters."""
    style: Style = passage[0].style
    if style.turns != 0 or page.get_rotation():
        return False
    line = [word for word in passage if word.baseline == passage[0].baseline]
    left, bottom, right, top = page.get_bbox()
    margins = (
        line[0].left - left,
        style.baseline - bottom,
        right - line[-1].right,
        top - style.baseline - 0.6 * style.size,
    )
    try:
        bitmap = page.render(scale=1, crop=[max(0, margin) for margin in margins], grayscale=True)
    except ValueError:  # Nothing is left of the page.
        return False
    with closing(bitmap):
        pixels = bytes(bitmap.buffer)
        rows = [pixels[row * bitmap.stride :][: bitmap.width] for row in range(bitmap.height)]
    return min(map(min, rows)) > 255 - _LEAST_CONTRAST


def _is_mostly_picture(page: pypdfium2.PdfPage, has_text: bool) -> bool:
    """With no text, a great many curves may be letters that were turned into outlines."""
    width, height = page.get_size()
    if raw.FPDFPage_CountObjects(page) > 500:
        return not has_text
    boxes = (picture.get_bounds() for picture in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], max_depth=3))
    area: float = sum((right - left) * (top - bottom) for left, bottom, right, top in boxes)
    return bool(area > _PICTURE_SHARE * width * height)


def _refuse_bomb(data: bytes, file: str) -> None:
    """PDFium inflates a stream whole, and builds all that it draws, so both are counted first."""
    room, commands = limits.UNPACKED_BYTES, limits.PDF_TEXT_COMMANDS + len(data)
    for start in _STREAM.finditer(data):
        head = data[max(0, start.start() - 400) : start.start()].rpartition(b"obj")[2]
        for piece in (
            () if re.search(rb"/Subtype\s*/Image", head) else _inflated(memoryview(data)[start.end() :])
        ):
            room -= len(piece)
            commands -= piece.count(b"Tj") + piece.count(b"TJ")
            if room < 0:
                problem = f"unpacks to more than the limit of {limits.UNPACKED_BYTES // limits.MB} MB"
                raise InputError(problem, Location(file))
    if commands < 0:
        raise InputError("the PDF draws far more than a file of its size can hold", Location(file))


def _inflated(packed: memoryview, depth: int = 0) -> Iterator[bytes]:
    """A stream may be deflated more than once."""
    inflater, size, kept = zlib.decompressobj(), 0, []
    with suppress(zlib.error):
        for offset in range(0, len(packed), _CHUNK):
            yield (piece := inflater.decompress(packed[offset : offset + _CHUNK]))
            size += len(piece)
            if size < 4 * limits.MB:
                kept.append(piece)
            if inflater.eof:
                break
    if kept and depth < 4:
        yield from _inflated(memoryview(b"".join(kept)), depth + 1)
