"""Text that a clipping path cuts away.

A figure is often a whole page of another PDF, cropped to the picture. The rest of that page is still in
the file, and lies unseen across the text.
"""

from collections.abc import Iterator
from ctypes import c_float, c_void_p, cast
from itertools import repeat
from typing import Any

import pypdfium2
from pypdfium2 import raw

from demur.manuscripts.readers.pdf import calls

Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""

_MOST_OBJECTS = 5_000
"""More than this in one place is a plot's points."""
_MOST_SEGMENTS = 50
_DEEPEST = 5


def clipped_text(page: pypdfium2.PdfPage) -> set[int]:
    """The addresses of the text objects, inside embedded pages, that lie wholly outside their clip."""
    count = min(raw.FPDFPage_CountObjects(page.raw), _MOST_OBJECTS)
    objects = map(calls.object_on_page, repeat(cast(page.raw, c_void_p).value), range(count))
    forms = [
        cast(each, raw.FPDF_PAGEOBJECT) for each in objects if calls.kind_of(each) == raw.FPDF_PAGEOBJ_FORM
    ]
    return {address for form in forms for address, box in _text_in(form, 0) if box is None}


def _text_in(form: Any, depth: int) -> Iterator[tuple[int, Box | None]]:
    """Each text object with its box in the form's own surroundings, or None if it has been clipped away."""
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(form, matrix)
    placed, clips = pypdfium2.PdfMatrix.from_raw(matrix), list(_clips(form))
    for index in range(min(raw.FPDFFormObj_CountObjects(form), _MOST_OBJECTS)):
        inner = raw.FPDFFormObj_GetObject(form, index)
        kind = raw.FPDFPageObj_GetType(inner)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            edges = [c_float() for _ in range(4)]
            raw.FPDFPageObj_GetBounds(inner, *edges)
            own = (edges[0].value, edges[1].value, edges[2].value, edges[3].value)
            found = [(cast(inner, c_void_p).value or 0, _within(own, list(_clips(inner))))]
        else:
            found = (
                list(_text_in(inner, depth + 1)) if kind == raw.FPDF_PAGEOBJ_FORM and depth < _DEEPEST else []
            )
        yield from ((address, box and _within(placed.on_rect(*box), clips)) for address, box in found)


def _within(box: Box, clips: list[Box]) -> Box | None:
    meets = (
        box[0] <= clip[2] and clip[0] <= box[2] and box[1] <= clip[3] and clip[1] <= box[3] for clip in clips
    )
    return box if all(meets) else None


def _clips(drawn: Any) -> Iterator[Box]:
    """The box around each of an object's clipping paths."""
    clip = raw.FPDFPageObj_GetClipPath(drawn)
    for path in range(raw.FPDFClipPath_CountPaths(clip) if clip else 0):
        count, x, y = raw.FPDFClipPath_CountPathSegments(clip, path), c_float(), c_float()
        points = []
        for index in range(count if count <= _MOST_SEGMENTS else 0):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(clip, path, index), x, y)
            points.append((x.value, y.value))
        if points:
            across, up = zip(*points, strict=True)
            yield min(across), min(up), max(across), max(up)
