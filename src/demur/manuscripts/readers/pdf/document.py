"""A PDF with a text layer."""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from pathlib import Path

from demur import files
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.unread import Unread
from demur.manuscripts.readers.accounting import holds_result, unread, unread_table
from demur.manuscripts.readers.captions import opens_caption
from demur.manuscripts.readers.draft import BlockKind, Draft, ListEntry
from demur.manuscripts.readers.pdf.bibliography import find_lists
from demur.manuscripts.readers.pdf.lines import Line, read_lines
from demur.manuscripts.readers.pdf.pages import Contents, read_pages
from demur.manuscripts.readers.pdf.prose import Typeface, prose_blocks
from demur.manuscripts.readers.pdf.tables import find_tables
from demur.manuscripts.readers.pdf.words import UNREADABLE
from demur.manuscripts.readers.sections import opens_references
from demur.references.parsing import marks

_FEWEST_LETTERS_A_PAGE = 10


def read(path: Path) -> Draft:
    return from_bytes(files.read_bytes(path), str(path))


def from_bytes(data: bytes, file: str) -> Draft:
    draft, contents = Draft(file), read_pages(data, file)
    for text, page, how in contents.unseen:
        draft.conceal(text, Location(file, page=page), how)
    sheets = [
        lines
        for sheet, lines in zip(contents.sheets, read_lines(contents.sheets), strict=True)
        if sheet.is_main or any(opens_caption(line.text) or holds_result(line.text) for line in lines)
    ]
    lines = [line for sheet in sheets for line in sheet]
    _refuse_unreadable(lines, contents.pages, file)
    draft.unread += _unread_pages(lines, contents, file)
    face = Typeface(lines)
    tables = find_tables(sheets, face, file)
    draft.tables = tables.read
    draft.unread += [unread_table(caption.text, caption.location) for caption in tables.unread]
    lines = [line for line in lines if line not in tables.lines]
    lists = find_lists(lines, face)
    listed = {
        line for found in lists for entry in found if not holds_result(entry.text) for line in entry.lines
    }
    draft.lists = [
        [ListEntry(entry.label, entry.text, Location(file, page=entry.lines[0].page)) for entry in found]
        for found in lists
    ]
    draft.blocks = prose_blocks([line for line in lines if line not in listed], face, file)
    if lists:
        # What is left under the list's heading is a figure or a footnote, and no part of a section.
        draft.blocks = [
            block
            for block in draft.blocks
            if not (block.kind is BlockKind.HEADING and opens_references(marks.plain(block.text)))
        ]
    return draft


def _refuse_unreadable(lines: Sequence[Line], pages: int, file: str) -> None:
    text = "".join(line.text for line in lines)
    enough = max(text.count(UNREADABLE), _FEWEST_LETTERS_A_PAGE * pages)
    letters = len(list(islice(filter(str.isalpha, text), enough)))
    if text.count(UNREADABLE) > letters:
        raise InputError("the PDF's fonts do not say what their letters are; run OCR on it", Location(file))
    if letters < _FEWEST_LETTERS_A_PAGE * pages or not lines:
        raise InputError("the PDF has no text, so it may be scanned; run OCR on it first", Location(file))


def _unread_pages(lines: Sequence[Line], contents: Contents, file: str) -> Iterator[Unread]:
    """A page that is one picture may be a scan, unless it has a caption."""
    texts: dict[int, str] = {}
    for line in lines:
        texts[line.page] = texts.get(line.page, "") + line.text
    captioned = {line.page for line in lines if opens_caption(line.text)}
    # The caption of a figure that fills its page opens the next one.
    topmost = (
        max(page, key=lambda line: line.baseline) for _, page in groupby(lines, key=lambda line: line.page)
    )
    overleaf = {line.page - 1 for line in topmost if line.text.startswith("Fig") and opens_caption(line.text)}
    pictures = sorted(contents.pictures - captioned - overleaf)
    garbled = [
        page
        for page, text in texts.items()
        if text.count(UNREADABLE) > (2_000 if page in captioned else max(100, 0.3 * len(text)))
    ]
    for pages, code, problem in (
        (
            pictures,
            "page-without-text",
            "there is a picture and next to no text on page {}, and pictures are not read",
        ),
        (garbled, "unreadable-text", "the fonts on page {} do not say what their letters are"),
    ):
        if pages:
            numbers, remedy = ", ".join(map(str, pages)), "look at it yourself, or run OCR on the file"
            yield unread(
                code, problem.format(numbers), remedy, Location(file, page=pages[0]), f"page {numbers}"
            )
