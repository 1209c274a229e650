"""The characters on each page, in the order in which the file draws them."""

import io
import logging
import re
import zlib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from pdfminer.pdfdevice import PDFTextDevice
from pdfminer.pdfdocument import PDFEncryptionError
from pdfminer.pdffont import PDFFont, PDFUnicodeNotDefined
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage
from pdfminer.pdftypes import PDFStream, stream_value
from pdfminer.utils import Matrix

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location

logging.getLogger("pdfminer").addHandler(logging.NullHandler())

_BOLD = re.compile(r"bold|black|semibo|demi|medi(?!um)|cmbx|sfbx|[.-]B\b", re.IGNORECASE)
_STREAM = re.compile(rb"(?<!end)stream\r?\n")
_PATH_LINE = re.compile(rb"^[-\d. ]++(?:m|l|c|v|y|re)\r?\n", re.MULTILINE)
_CHUNK = 16_384
_FAR = 1e9
"""In points: beyond any page. A file may put text at infinity."""


class Glyph(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool


def read_pages(data: bytes, file: str) -> Iterator[list[Glyph]]:
    if b"%PDF-" not in data[:1024]:
        raise InputError("not a PDF file", Location(file))
    _refuse_bomb(data, file)
    fonts = PDFResourceManager()
    sheet = _Sheet(fonts, limits.PDF_DRAWING_BYTES + limits.PDF_DRAWING_PER_BYTE * len(data), file)
    try:
        pages = [
            page
            for page, _ in zip(PDFPage.get_pages(io.BytesIO(data)), range(limits.PDF_PAGES + 1), strict=False)
        ]
        if len(pages) > limits.PDF_PAGES:
            raise InputError(f"more than the limit of {limits.PDF_PAGES:,} pages", Location(file))
        if not pages:
            raise InputError("the PDF is damaged: it has no pages", Location(file))
        for page in pages:
            sheet.glyphs = []
            _Interpreter(fonts, sheet).process_page(page)
            yield sheet.glyphs
    except InputError:
        raise
    except PDFEncryptionError as error:
        raise InputError("the PDF is encrypted; save a copy without a password", Location(file)) from error
    except Exception as error:  # pdfminer meets a damaged file with any exception at all.
        raise InputError("the PDF is damaged or cut short", Location(file)) from error


def _refuse_bomb(data: bytes, file: str) -> None:
    """pdfminer inflates a stream whole, so their sizes are counted first. Pictures are never inflated."""
    room = limits.UNPACKED_BYTES
    for start in _STREAM.finditer(data):
        if not re.search(
            rb"/Subtype\s*/Image", data[max(0, start.start() - 400) : start.start()].rpartition(b"obj")[2]
        ):
            room -= _inflated_size(memoryview(data)[start.end() :], room, depth=0)
        if room < 0:
            raise InputError(
                f"unpacks to more than the limit of {limits.UNPACKED_BYTES // limits.MB} MB", Location(file)
            )


def _inflated_size(packed: memoryview, room: int, depth: int) -> int:
    """A stream may be deflated more than once."""
    inflater, size, kept = zlib.decompressobj(), 0, []
    try:
        for offset in range(0, len(packed), _CHUNK):
            piece = inflater.decompress(packed[offset : offset + _CHUNK])
            size += len(piece)
            if size < 4 * limits.MB:
                kept.append(piece)
            if inflater.eof or size > room:
                break
    except zlib.error:
        return size
    return size + (_inflated_size(memoryview(b"".join(kept)), room, depth + 1) if kept and depth < 4 else 0)


class _Sheet(PDFTextDevice):
    def __init__(self, fonts: PDFResourceManager, allowance: int, file: str) -> None:
        super().__init__(fonts)
        self.glyphs: list[Glyph] = []
        self._allowance = allowance
        self._file = file
        self._bold: dict[PDFFont, bool] = {}

    def spend(self, amount: int) -> None:
        self._allowance -= amount
        if self._allowance < 0:
            raise InputError("the PDF draws far more than a file of its size can hold", Location(self._file))

    def render_char(
        self, matrix: Matrix, font: PDFFont, fontsize: float, scaling: float, rise: float, cid: int, *_: Any
    ) -> float:
        """Text that is not level, such as a watermark or a stamp in the margin, is left out."""
        advance: float = font.char_width(cid) * fontsize * scaling
        across, tilt, _slant, up, x, y = matrix
        left, right, baseline, size = x, x + advance * across, y + rise * up, abs(fontsize * up)
        is_placed = abs(left) + abs(right) + abs(baseline) + size < _FAR
        if is_placed and across * fontsize > 0 and abs(tilt) < 0.05 * abs(across):
            try:
                text = font.to_unichr(cid)
            except PDFUnicodeNotDefined:
                text = "\ufffd"
            if font not in self._bold:
                self._bold[font] = bool(_BOLD.search(str(font.fontname)))
            self.glyphs.append(Glyph(text, left, right, baseline, size, self._bold[font]))
        return advance


class _Interpreter(PDFPageInterpreter):
    device: _Sheet

    def execute(self, streams: Sequence[object]) -> None:
        """Lines and curves hold no text, and a plot may have millions."""
        content = _PATH_LINE.sub(b"", b"\n".join(stream_value(stream).get_data() for stream in streams))
        self.device.spend(len(content) + 500)
        if b"BT" in content or b"Do" in content:
            stream = PDFStream({}, content)
            stream.set_objid(-len(self.parent_stream_ids) - 1, 0)
            super().execute([stream])
