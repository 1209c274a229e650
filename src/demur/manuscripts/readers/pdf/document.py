"""A PDF with a text layer."""

from pathlib import Path

from demur import files
from demur.core.errors import InputError
from demur.core.location import Location
from demur.manuscripts.readers.accounting import unread
from demur.manuscripts.readers.draft import Draft, Kind
from demur.manuscripts.readers.pdf.bibliography import find_entries
from demur.manuscripts.readers.pdf.glyphs import read_pages
from demur.manuscripts.readers.pdf.lines import Line, read_lines
from demur.manuscripts.readers.pdf.prose import Typeface, prose_blocks
from demur.manuscripts.readers.sections import opens_references
from demur.references.parsing import marks

_FEWEST_LETTERS_A_PAGE = 10


def read(path: Path) -> Draft:
    return from_bytes(files.read_bytes(path), str(path))


def from_bytes(data: bytes, file: str) -> Draft:
    draft = Draft(file)
    lines = _readable_lines(data, draft)
    face = Typeface(lines)
    entries = find_entries(lines, face)
    listed = {line for entry in entries for line in entry}
    draft.blocks = prose_blocks([line for line in lines if line not in listed], face, file)
    if entries:
        # What is left under the list's heading is a figure or a footnote, not more entries.
        draft.blocks = [
            b for b in draft.blocks if not (b.kind is Kind.HEADING and opens_references(marks.plain(b.text)))
        ]
        draft.add(Kind.HEADING, "References", Location(file, page=entries[0][0].page))
    for entry in entries:
        draft.add(Kind.ITEM, "\n".join(line.text for line in entry), Location(file, page=entry[0].page))
    return draft


def _readable_lines(data: bytes, draft: Draft) -> list[Line]:
    pages = list(read_pages(data, draft.file))
    blank = [number for number, glyphs in enumerate(pages, 1) if not glyphs]
    lines = read_lines(pages)
    text = "".join(line.text for line in lines)
    letters = sum(map(str.isalpha, text))
    if text.count("\ufffd") > letters:
        raise InputError(
            "the PDF's fonts do not say what their letters are; run OCR on it", Location(draft.file)
        )
    if letters < _FEWEST_LETTERS_A_PAGE * len(pages):
        raise InputError(
            "the PDF has no text, so it may be scanned; run OCR on it first", Location(draft.file)
        )
    if blank:
        problem = f"page {', '.join(map(str, blank))} has no text, and pictures are not read"
        at = Location(draft.file, page=blank[0])
        draft.unread.append(unread("page-without-text", problem, "run OCR on the file", at))
    return lines
