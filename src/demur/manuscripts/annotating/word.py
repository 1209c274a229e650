"""Adds comments to a Word file. Its text, its tracked changes and others' comments stay as they are."""

import io
import zipfile
from collections.abc import Iterator, Sequence
from copy import deepcopy
from itertools import pairwise
from typing import Any

import docx
from docx.oxml.ns import qn
from docx.oxml.parser import OxmlElement

from demur.core import limits
from demur.core.errors import InputError
from demur.core.runs import counted
from demur.manuscripts.annotating.comments import AUTHOR, AnnotatedCopy, MarginComment
from demur.manuscripts.annotating.locating import SearchableText, Span

_RUN, _TEXT, _PROPERTIES, _EQUATION = qn("w:r"), qn("w:t"), qn("w:rPr"), qn("m:oMath")
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_NOT_SHOWN = (qn("w:del"), qn("w:moveFrom"), _FALLBACK)
_BREAKS = frozenset(map(qn, ("w:tab", "w:br", "w:cr")))
_NOT_IN_XML = str.maketrans("\ufffe\uffff", "\ufffd\ufffd")


def annotate_word(data: bytes, comments: Sequence[MarginComment]) -> AnnotatedCopy:
    document = _opened(data)
    body = _Body(document.element.body)
    spans = [body.find(comment) for comment in comments]
    starts, ends = body.cut_at({edge for span in spans if span for edge in span})
    for comment, span in zip(comments, spans, strict=True):
        text = comment.body(is_placed=span is not None).translate(_NOT_IN_XML)
        number = document.comments.add_comment(text, author=AUTHOR, initials=AUTHOR).comment_id
        if span:
            first, last = _anchor(starts[span[0]], before=True), _anchor(ends[span[1]], before=False)
        else:
            first = last = body.paragraph_of(comment).add_r()
        first.insert_comment_range_start_above(number)
        last.insert_comment_range_end_and_reference_below(number)
    saved = io.BytesIO()
    document.save(saved)
    loose = spans.count(None)
    aside = f", {loose} of them at a paragraph's end because the words were not found" if loose else ""
    return AnnotatedCopy(saved.getvalue(), counted(len(comments), "comment") + aside)


def _opened(data: bytes) -> Any:
    """The reader unpacked only the text, and the library unpacks every part."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        if size <= limits.UNPACKED_BYTES:
            return docx.Document(io.BytesIO(data))
    except Exception as error:  # The library lets the errors of zip, XML and its own look-ups through.
        raise InputError("it cannot take comments; open it in Word, and save it as a plain .docx") from error
    raise InputError(f"it would unpack to {size // limits.MB} MB, which is over the limit")


class _Body:
    """The document's text as one string, with the run or the equation that holds each stretch of it."""

    def __init__(self, body: Any) -> None:
        self._paragraphs = list(body.iter(qn("w:p"))) or [body.add_p()]
        self._paragraph_starts: list[int] = []
        self._pieces: list[tuple[int, Any]] = []
        texts, length = [], 0
        for paragraph in self._paragraphs:
            self._paragraph_starts.append(length)
            for piece in _pieces_of(paragraph):
                self._pieces.append((length, piece))
                texts.append(_text_of(piece))
                length += len(texts[-1])
            texts.append("\n")
            length += 1
        self._text = SearchableText("".join(texts))

    def find(self, comment: MarginComment) -> Span | None:
        near = self._paragraph_starts[self._number(comment)]
        return self._text.find(comment.text, comment.context, near=near, owner=(comment.text, comment.lines))

    def paragraph_of(self, comment: MarginComment) -> Any:
        return self._paragraphs[self._number(comment)]

    def _number(self, comment: MarginComment) -> int:
        return min(comment.location.line or 1, len(self._paragraphs)) - 1

    def cut_at(self, edges: set[int]) -> tuple[dict[int, Any], dict[int, Any]]:
        """A comment covers whole runs. Gives the piece that starts, and the one that ends, at each edge."""
        starts, ends = {}, {}
        for start, piece in self._pieces:
            end = start + len(_text_of(piece))
            cuts = [start, *(place for place in range(start + 1, end) if place in edges), end]
            for left, right in pairwise(cuts):
                starts[left] = ends[right] = piece
                if right < end and piece.tag == _RUN:
                    piece = _split(piece, right - left)
        return starts, ends


def _pieces_of(paragraph: Any) -> Iterator[Any]:
    for piece in paragraph.iter(_RUN, _EQUATION):
        # A text box's paragraphs lie inside another's, and have their own turn.
        holder = next(piece.iterancestors(qn("w:p"), _EQUATION))
        if holder is paragraph and next(piece.iterancestors(*_NOT_SHOWN), None) is None and _text_of(piece):
            yield piece


def _text_of(piece: Any) -> str:
    if piece.tag == _EQUATION:
        return "".join(part.text or "" for part in piece.iter(qn("m:t")))
    return "".join(map(_child_text, piece))


def _child_text(child: Any) -> str:
    return (child.text or "") if child.tag == _TEXT else " " * (child.tag in _BREAKS)


def _split(run: Any, length: int) -> Any:
    """Leaves `length` characters in the run, and gives a new one of the same style with the rest."""
    rest = OxmlElement("w:r")
    for child in list(run):
        text = _child_text(child)
        if child.tag == _PROPERTIES:
            rest.append(deepcopy(child))
        elif length <= 0:
            rest.append(child)
        elif length < len(text):
            tail = deepcopy(child)
            for part, words in ((child, text[:length]), (tail, text[length:])):
                part.text = words
                part.set(qn("xml:space"), "preserve")
            rest.append(tail)
        length -= len(text)
    run.addnext(rest)
    return rest


def _anchor(piece: Any, *, before: bool) -> Any:
    """An equation is no run, so an empty run beside it stands for it."""
    if piece.tag == _RUN:
        return piece
    equation, run = next(piece.iterancestors(qn("m:oMathPara")), piece), OxmlElement("w:r")
    (equation.addprevious if before else equation.addnext)(run)
    return run
