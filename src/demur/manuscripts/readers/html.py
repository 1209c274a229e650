"""HTML inside Markdown: its tables, its comments, and what its styles hide."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from demur.core.manuscript import Concealment
from demur.manuscripts.readers.draft import Cell, span

_STYLES = {
    Concealment.HIDDEN: r"display:none|visibility:hidden|opacity:0(?:\.0\d*)?(?![.\d])",
    Concealment.WHITE: r"(?<![\w-])color:(?:white|transparent|#f{3}\b|#(?:f[c-f]){3}|rgba?\((?:25\d,?){3})",
    Concealment.TINY: r"font-size:(?:0(?![.\d])|(?:[012](?:\.\d+)?|\.\d+)p[xt]|0?\.[01]\d*r?em)",
    Concealment.OFF_PAGE: r"(?:left|top|text-indent):-\d{4}",
}
_EMPTY_ELEMENTS = frozenset({"br", "hr", "img", "input", "link", "meta", "col", "wbr", "source"})
_BLOCKS = re.compile("p|div|li|h[1-6]|section|blockquote|pre|summary|(?:fig)?caption|d[dt]")

TableRows = list[tuple[list[Cell], int]]


def concealment(tag: str, attributes: list[tuple[str, str | None]]) -> Concealment | None:
    named = dict(attributes)
    if "hidden" in named or tag == "template":
        return Concealment.HIDDEN
    style = re.sub(r"\s", "", f"{named.get('style') or ''};color:{named.get('color') or ''}").lower()
    found = (how for how, pattern in _STYLES.items() if re.search(pattern, style))
    return next((how for how in found if how is not Concealment.WHITE or "background" not in style), None)


@dataclass(slots=True)
class Snippet:
    """A piece of HTML, taken apart. Each line is counted from 0."""

    paragraphs: list[tuple[str, int]] = field(default_factory=list)
    tables: list[TableRows] = field(default_factory=list)
    unseen: list[tuple[str, int, Concealment]] = field(default_factory=list)
    scripts: list[tuple[str, int]] = field(default_factory=list)


def read_html(source: str) -> Snippet:
    parser = _Parser()
    parser.feed(source)
    parser.close()
    parser.finish()
    return parser.snippet


def hides(opening_tag: str) -> tuple[str, Concealment] | None:
    """The element's name and its way of hiding, if this tag hides what follows it."""
    parser = _Parser()
    parser.feed(opening_tag)
    return parser.hiding


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.snippet = Snippet()
        self.hiding: tuple[str, Concealment] | None = None
        self._depth = 0
        self._pieces: list[str] = []
        self._line = 0
        self._cell: Cell | None = None
        self._in_script = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self.hiding:
            self._depth += tag == self.hiding[0]
        elif tag not in _EMPTY_ELEMENTS and not self._cell and (how := concealment(tag, attrs)):
            self.finish()
            self.hiding, self._depth = (tag, how), 1
        elif tag in ("table", "tr", "td", "th"):
            self._table_part(tag, dict(attrs))
        elif tag in ("script", "style") or (_BLOCKS.fullmatch(tag) and not self._cell):
            self.finish()
            self._in_script = tag in ("script", "style")
        elif tag in ("sup", "sub", "a"):
            self._write(self.get_starttag_text() or "")
        elif tag == "br" or _BLOCKS.fullmatch(tag):
            self._write(" ")

    def handle_endtag(self, tag: str) -> None:
        if self.hiding:
            self._depth -= tag == self.hiding[0]
            if not self._depth:
                self.finish()
        elif tag in ("sup", "sub", "a"):
            self._write(f"</{tag}>")
        elif tag in ("table", "tr", "td", "th", "script", "style") or (
            _BLOCKS.fullmatch(tag) and not self._cell
        ):
            self.finish()

    def handle_data(self, data: str) -> None:
        self._write(data)

    def handle_comment(self, data: str) -> None:
        self.snippet.unseen.append((data, self.getpos()[0] - 1, Concealment.COMMENT))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """The base class asserts on a <![ that it does not know; a browser takes it for a comment."""
        return self.parse_bogus_comment(i)

    def unknown_decl(self, data: str) -> None:
        self.handle_comment(data)

    def handle_decl(self, decl: str) -> None:
        self.handle_comment(decl)

    def handle_pi(self, data: str) -> None:
        self.handle_comment(data)

    def finish(self) -> None:
        """Files the text so far under what it stood in."""
        text, snippet = "".join(self._pieces), self.snippet
        if self.hiding:
            snippet.unseen.append((text, self._line, self.hiding[1]))
        elif self._cell:
            snippet.tables[-1][-1][0].append(Cell(text, self._cell.columns, self._cell.rows))
        elif text.strip():
            (snippet.scripts if self._in_script else snippet.paragraphs).append((text, self._line))
        self._pieces, self.hiding, self._cell, self._in_script = [], None, None, False

    def _write(self, text: str) -> None:
        if not self._pieces:
            self._line = self.getpos()[0] - 1
        self._pieces.append(text)

    def _table_part(self, tag: str, attributes: dict[str, str | None]) -> None:
        self.finish()
        tables = self.snippet.tables
        if tag == "table" or not tables:
            tables.append([])
        if tag == "tr" or (tag != "table" and not tables[-1]):
            tables[-1].append(([], self.getpos()[0] - 1))
        if tag in ("td", "th"):
            self._cell = Cell("", span(attributes.get("colspan")), span(attributes.get("rowspan")))
