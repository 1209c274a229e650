"""The calls into PDFium that are made for each word or drawn object. They take and give plain addresses."""

from ctypes import PYFUNCTYPE, c_double, c_int, c_uint, c_void_p, cast
from typing import Any

from pypdfium2 import raw


def _quick(function: Any, result: Any, *arguments: Any) -> Any:
    """On plain addresses, and without giving up the interpreter's lock, a call takes a third of the time."""
    return cast(function, PYFUNCTYPE(result, c_void_p, *arguments))


object_at = _quick(raw.FPDFText_GetTextObject, c_void_p, c_int)
box_at = _quick(raw.FPDFText_GetLooseCharBox, c_int, c_int, c_void_p)
matrix_at = _quick(raw.FPDFText_GetMatrix, c_int, c_int, c_void_p)
size_at = _quick(raw.FPDFText_GetFontSize, c_double, c_int)
code_at = _quick(raw.FPDFText_GetUnicode, c_uint, c_int)
colour_at = _quick(raw.FPDFText_GetFillColor, c_int, c_int, *[c_void_p] * 4)
is_generated_at = _quick(raw.FPDFText_IsGenerated, c_int, c_int)
is_unmapped_at = _quick(raw.FPDFText_HasUnicodeMapError, c_int, c_int)
font_of = _quick(raw.FPDFTextObj_GetFont, c_void_p)
render_mode_of = _quick(raw.FPDFTextObj_GetTextRenderMode, c_int)
object_on_page = _quick(raw.FPDFPage_GetObject, c_void_p, c_int)
kind_of = _quick(raw.FPDFPageObj_GetType, c_int)
