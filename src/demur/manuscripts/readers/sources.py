"""The plain text of a cited source."""

import re
from email.message import Message
from html.parser import HTMLParser
from importlib import import_module
from pathlib import Path

from demur import files
from demur.manuscripts.readers.draft import Draft
from demur.references.parsing import marks

_MARKUP = (".html", ".htm", ".xhtml", ".xml", ".nxml", ".jats")
_UNSEEN = frozenset({"script", "style", "noscript", "template", "svg", "nav", "ref-list"})
_BLOCKS = re.compile(
    "p|div|br|li|tr|h[1-6]|title|section|article|blockquote|pre|table|d[dt]|(?:fig)?caption|sec|abstract"
)


def from_file(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix == ".tex":
        from demur.manuscripts.readers.latex.document import read_body

        return _paragraphs(read_body(path))
    if suffix in (".pdf", ".docx"):
        return _of_document(files.read_bytes(path), suffix[1:], str(path))
    text = files.read_text(path)
    return _of_markup(text) if suffix in _MARKUP else text


def from_response(data: bytes, content_type: str) -> str:
    header = Message()
    header["content-type"] = content_type or "text/html"
    kind = header.get_content_type()
    if data.startswith(b"%PDF-") or kind == "application/pdf":
        return _of_document(data, "pdf", "the fetched PDF")
    if not kind.startswith("text/") and not kind.endswith(("xml", "json")):
        return ""
    try:
        text = data.decode(header.get_content_charset("utf-8"), errors="replace")
    except (LookupError, ValueError):
        return ""
    return _of_markup(text) if kind.endswith(("html", "xml")) else text


def _of_document(data: bytes, kind: str, name: str) -> str:
    return _paragraphs(import_module(f"{__package__}.{kind}.document").from_bytes(data, name))


def _paragraphs(draft: Draft) -> str:
    rows = (" | ".join(row.cells) for table in draft.tables for row in table.rows)
    return "\n\n".join(filter(None, map(marks.plain, [*(block.text for block in draft.blocks), *rows])))


def _of_markup(text: str) -> str:
    page = _Page()
    page.feed(text)
    page.close()
    return "\n\n".join(filter(None, (marks.plain("".join(pieces)) for pieces in page.paragraphs)))


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.paragraphs: list[list[str]] = [[]]
        self._unseen = 0

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._unseen += tag in _UNSEEN
        self._part(tag)

    def handle_endtag(self, tag: str) -> None:
        self._unseen -= tag in _UNSEEN and self._unseen > 0
        self._part(tag)

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self.paragraphs[-1].append(marks.visible(data))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """The base class asserts on a <![ that it does not know; a browser takes it for a comment."""
        return self.parse_bogus_comment(i)

    def _part(self, tag: str) -> None:
        if _BLOCKS.fullmatch(tag):
            self.paragraphs.append([])
        elif tag in ("td", "th"):
            self.paragraphs[-1].append(" ")
