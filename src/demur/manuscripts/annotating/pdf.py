"""Adds highlights with comments to a PDF, as annotations that any viewer shows and can remove."""

import ctypes
import io
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import NamedTuple

import pypdfium2
from pypdfium2 import raw

from demur.core.errors import InputError
from demur.core.runs import counted
from demur.manuscripts.annotating.comments import AUTHOR, AnnotatedCopy, MarginComment
from demur.manuscripts.annotating.locating import SearchableText, Span
from demur.manuscripts.readers.pdf.pages import PDFIUM_LOCK

_RED, _YELLOW = (255, 160, 150), (255, 225, 90)
_NOTE_SIZE, _LEAST_HEIGHT = 20, 6
"""In points. Text that was made too small to see still gets a highlight that can be seen."""
_WIDEST_GAP = 3
"""In heights of the line. Beyond it lies the next column or cell."""


class _Box(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def joined(self, other: "_Box") -> "_Box":
        return _Box(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))

    def is_continued_by(self, other: "_Box") -> bool:
        reach = _WIDEST_GAP * (self.top - self.bottom)
        is_level = self.bottom < (other.bottom + other.top) / 2 < self.top
        return is_level and self.left - reach < other.left < self.right + reach


class _MarkedPage:
    def __init__(self, page: pypdfium2.PdfPage) -> None:
        self._page, self._text, self._notes = page, page.get_textpage(), 0
        # One character for each of PDFium's, so that a place in the text is also the number of a box.
        codes = (raw.FPDFText_GetUnicode(self._text, index) for index in range(self._text.count_chars()))
        self._characters = "".join(chr(min(code, sys.maxunicode)) for code in codes)
        self._searchable = SearchableText(self._characters)

    def highlight(self, comment: MarginComment) -> bool:
        span = self._searchable.find(comment.text, comment.context, owner=(comment.text, comment.lines))
        if not (lines := list(self._lines(span)) if span else []):
            return False
        self._add(raw.FPDF_ANNOT_HIGHLIGHT, lines, comment, comment.body(is_placed=True))
        return True

    def pin_note(self, comment: MarginComment) -> None:
        left, _, _, top = self._page.get_bbox()
        self._notes += 1
        bottom = top - self._notes * (_NOTE_SIZE + 4)
        box = _Box(left + 4, bottom, left + 4 + _NOTE_SIZE, bottom + _NOTE_SIZE)
        self._add(raw.FPDF_ANNOT_TEXT, [box], comment, comment.body(is_placed=False))

    def _lines(self, span: Span) -> Iterator[_Box]:
        page, line = _Box(*self._page.get_bbox()), None
        for index in range(*span):
            if self._characters[index].isspace():
                continue
            box = _Box(*self._text.get_charbox(index, loose=True))
            if not (page.left <= box.left < page.right and page.bottom <= box.bottom < page.top):
                continue
            box = box._replace(top=max(box.top, box.bottom + _LEAST_HEIGHT))
            if line and not line.is_continued_by(box):
                yield line
                line = None
            line = line.joined(box) if line else box
        if line:
            yield line

    def _add(self, kind: int, boxes: Sequence[_Box], comment: MarginComment, body: str) -> None:
        annotation = raw.FPDFPage_CreateAnnot(self._page, kind)
        whole = boxes[0]
        for box in boxes:
            whole = whole.joined(box)
            if kind == raw.FPDF_ANNOT_HIGHLIGHT:
                left, bottom, right, top = box
                corners = raw.FS_QUADPOINTSF(left, top, right, top, left, bottom, right, bottom)
                raw.FPDFAnnot_AppendAttachmentPoints(annotation, corners)
        raw.FPDFAnnot_SetRect(annotation, raw.FS_RECTF(whole.left, whole.top, whole.right, whole.bottom))
        colour = _RED if comment.is_rejection else _YELLOW
        raw.FPDFAnnot_SetColor(annotation, raw.FPDFANNOT_COLORTYPE_Color, *colour, 255)
        raw.FPDFAnnot_SetFlags(annotation, raw.FPDF_ANNOT_FLAG_PRINT)
        for key, value in ((b"T", AUTHOR), (b"Contents", body)):
            wide = ctypes.create_string_buffer(f"{value}\0".encode("utf-16-le", errors="replace"))
            raw.FPDFAnnot_SetStringValue(annotation, key, ctypes.cast(wide, raw.FPDF_WIDESTRING))
        raw.FPDFPage_CloseAnnot(annotation)


def annotate_pdf(data: bytes, comments: Sequence[MarginComment]) -> AnnotatedCopy:
    saved = io.BytesIO()
    try:
        with PDFIUM_LOCK, closing(pypdfium2.PdfDocument(data)) as document:
            pinned = _mark(document, comments)
            document.save(saved)
    except pypdfium2.PdfiumError as error:
        raise InputError(f"the PDF could not be rewritten: {error}") from error
    aside = f", {pinned} of them in a page's corner because the words were not found" if pinned else ""
    return AnnotatedCopy(saved.getvalue(), counted(len(comments), "comment") + aside)


def _mark(document: pypdfium2.PdfDocument, comments: Sequence[MarginComment]) -> int:
    """Gives the number of comments whose words were not found."""
    by_page, pinned = defaultdict(list), 0
    for comment in comments:
        by_page[min(comment.location.page or 1, len(document)) - 1].append(comment)
    for index, on_page in by_page.items():
        # A sentence is placed where it starts, so its statistic may stand on the next page.
        pages = [document[each] for each in range(index, min(index + 2, len(document)))]
        marked = [_MarkedPage(page) for page in pages]
        for comment in on_page:
            if not any(page.highlight(comment) for page in marked):
                marked[0].pin_note(comment)
                pinned += 1
        for page in pages:
            page.close()
    return pinned
