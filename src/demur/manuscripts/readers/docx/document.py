"""A Word document's paragraphs, tables and notes. A paragraph's number stands for its line."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from xml.etree.ElementTree import Element

from demur import files
from demur.core.location import Location
from demur.core.manuscript import Concealment, Reference, Row, Table
from demur.manuscripts.readers.accounting import holds_result, unread, unread_table
from demur.manuscripts.readers.docx.archive import read_parts
from demur.manuscripts.readers.docx.runs import Runs, is_on, is_shaded, value
from demur.manuscripts.readers.docx.styles import Styles
from demur.manuscripts.readers.draft import TABLE_CAPTION, Block, BlockKind, Cell, Draft, grid, span
from demur.manuscripts.readers.footnotes import works_in
from demur.manuscripts.readers.lists import looks_like_reference, take_lists
from demur.manuscripts.readers.markup import outermost
from demur.manuscripts.readers.sections import is_heading, opens_references
from demur.references.csl import MALFORMED, reference_from_csl
from demur.references.parsing import marks

_LIST_FIELD = re.compile(r"ZOTERO_BIBL|CSL_BIBLIOGRAPHY|EN\.REFLIST|^\s*BIBLIOGRAPHY")
_MANAGER = re.compile(r"zotero\.org/google-docs|paperpile\.com/|sciwheel\.com/|f1000\.com/work")
_LIST_STYLE = re.compile(r"(?:endnote ?)?bibliography|references?")


def read(path: Path) -> Draft:
    return from_bytes(files.read_bytes(path), str(path))


def from_bytes(data: bytes, file: str) -> Draft:
    return _Document(read_parts(data, file), file).read()


class _Document:
    def __init__(self, parts: dict[str, Element], file: str) -> None:
        self._body = parts["document"]
        self._styles = Styles(parts["styles"], parts["numbering"])
        self._notes = {
            (kind, note.get("id")): note for kind in ("footnote", "endnote") for note in parts[f"{kind}s"]
        }
        self._comments = {comment.get("id"): comment for comment in parts["comments"]}
        self._links = {link.get("Id"): link.get("Target", "") for link in parts["links"]}
        self._draft = Draft(file, links_cite=True)
        self._runs = Runs(self._field, self._pointer)
        self._at = Location(file, 0)
        self._embedded: dict[str, Reference] = {}
        self._remarks: list[Block] = []
        self._in_list = False

    def read(self) -> Draft:
        self._story(self._body)
        draft = self._draft
        # The printed list is what a reader sees, so it outranks what fields and notes hold.
        if take_lists(draft.blocks)[1]:
            draft.blocks = [replace(block, text=marks.CITATION.sub("", block.text)) for block in draft.blocks]
            draft.tables = [_without_citations(table) for table in draft.tables]
        else:
            draft.references = list(self._embedded.values())
        draft.blocks[:0] = self._remarks
        return draft

    def _story(self, story: Element) -> None:
        for element in outermost(story, "p", "tbl", "del", "moveFrom", "altChunk"):
            if element.tag == "p":
                self._paragraph(element)
            elif element.tag == "tbl":
                self._runs.on_colour = True
                self._table(element)
                self._runs.on_colour = False
            elif element.tag == "altChunk":
                problem, remedy = (
                    "an embedded document was not read",
                    "open the file in Word, and save it again",
                )
                self._draft.unread.append(unread("embedded-object", problem, remedy, self._next_line()))
            self._beside_text(element)

    def _beside_text(self, element: Element) -> None:
        """What is anchored in a paragraph or a table, and is no part of its text."""
        for how, runs in groupby(self._runs.unseen, key=lambda run: run[1]):
            self._draft.conceal("".join(text for text, _ in runs), self._at, how)
        self._runs.unseen.clear()
        anchored = ("txbxContent", "commentReference", "OLEObject", "drawing", "Fallback", "del", "moveFrom")
        for inner in outermost(element, *anchored):
            if (
                inner.tag == "commentReference"
                and (comment := self._comments.pop(inner.get("id"), None)) is not None
            ):
                self._draft.conceal(" ".join(map(_typed, comment.iter("p"))), self._at, Concealment.COMMENT)
            elif inner.tag == "OLEObject" and inner.get("ProgID", "").startswith(("Excel", "Word")):
                self._draft.unread.append(unread_table(self._draft.caption_above(), self._at))
            elif boxes := [inner] if inner.tag == "txbxContent" else list(outermost(inner, "txbxContent")):
                self._text_boxes(boxes if inner.tag in ("txbxContent", "drawing") else [])
            elif inner.tag == "drawing" and self._follows_table_caption(element):
                self._draft.unread.append(unread_table(self._draft.caption_above(), self._at))

    def _text_boxes(self, boxes: list[Element]) -> None:
        """Their paragraphs take no numbers, so that those of the main text keep theirs."""
        at = self._at
        for box in boxes:
            self._runs.on_colour = True
            self._story(box)
        self._at, self._runs.on_colour = at, False

    def _follows_table_caption(self, element: Element) -> bool:
        above = self._draft.blocks[-1:]
        is_next = bool(above) and (self._at.line or 0) - (above[0].at(0).line or 0) <= 1
        return element.tag == "p" and is_next and bool(self._draft.caption_above())

    def _next_line(self) -> Location:
        self._at = Location(self._at.file, (self._at.line or 0) + 1)
        return self._at

    def _paragraph(self, paragraph: Element) -> None:
        at = self._next_line()
        on_colour = self._runs.on_colour
        self._runs.on_colour |= is_shaded(paragraph, "pPr")
        text = self._runs.text(paragraph)
        self._runs.on_colour = on_colour
        shown, style = marks.plain(text), self._styles.name(paragraph)
        if not shown or (style.startswith("toc") and not holds_result(shown)):
            return
        level = self._styles.heading_level(paragraph) or _level_by_look(paragraph, shown)
        if level and len(shown) < 200:
            self._in_list = opens_references(shown)
            self._draft.add(BlockKind.HEADING, text, at, level)
            return
        codes = "".join(code.text or "" for code in paragraph.iter("instrText"))
        if not self._in_list and (_LIST_FIELD.search(codes) or _LIST_STYLE.fullmatch(style)):
            self._in_list = True
            self._draft.add(BlockKind.HEADING, "References", at)
        number = self._styles.number(paragraph)
        if style == "abstract":
            self._draft.add(BlockKind.HEADING, "Abstract", at)
        self._draft.add(
            BlockKind.ITEM if number else BlockKind.PARAGRAPH, f"{number}. {text}" if number else text, at
        )
        self._draft.offer_caption(text, at)

    def _table(self, table: Element) -> None:
        rows = []
        for row in outermost(table, "tr"):
            if row.find("trPr/del") is None:
                rows.append((list(outermost(row, "tc")), self._next_line()))
        if self._in_list and all(len(cells) <= 2 for cells, _ in rows):
            for cells, at in rows:
                self._draft.add(BlockKind.ITEM, " ".join(map(self._paragraphs, cells)), at)
        elif all(len(cells) == 1 for cells, _ in rows):
            for paragraph in outermost(table, "p"):
                self._paragraph(paragraph)
        else:
            self._draft.tables.append(Table(self._draft.caption_above(), grid(list(self._cells(rows)))))

    def _cells(self, rows: list[tuple[list[Element], Location]]) -> Iterator[tuple[list[Cell], Location]]:
        """A cell that is merged with the one above it has no text of its own."""
        above: dict[int, str] = {}
        for elements, at in rows:
            cells, column = [], 0
            for element in elements:
                if value(element, "tcPr/vMerge") not in ("", "continue"):
                    above[column] = self._paragraphs(element)
                cells.append(Cell(above.get(column, ""), span(value(element, "tcPr/gridSpan"))))
                column += cells[-1].columns
            yield cells, at

    def _paragraphs(self, element: Element) -> str:
        return " ".join(map(self._runs.text, outermost(element, "p")))

    def _field(self, code: str) -> str:
        """Zotero and Mendeley keep each cited work's record in the citation's field."""
        if link := re.match(r'\s*HYPERLINK "(https?://[^"]+)"', code):
            return _link(link[1])
        if "CSL_CITATION" not in code:
            return ""
        try:
            items = json.JSONDecoder().raw_decode(code[code.index("{") :])[0]["citationItems"]
            works = [reference_from_csl(item["itemData"], "1", self._at) for item in items]
        except (*MALFORMED, RecursionError):
            return ""
        return marks.cite(self._embed(work) for work in works)

    def _pointer(self, element: Element) -> str:
        if element.tag == "hyperlink":
            return _link(self._links.get(element.get("id"), ""))
        note = self._notes.pop((element.tag.removesuffix("Reference"), element.get("id")), None)
        if note is None:
            return ""
        runs = Runs(self._field, lambda _: "")
        text = runs.text(note).strip()
        self._runs.unseen += runs.unseen
        return self._note(text)

    def _note(self, text: str) -> str:
        cited = "".join(citation[0] for citation in marks.CITATION.finditer(text))
        if not cited or holds_result(text):
            self._remarks.append(Block(BlockKind.PARAGRAPH, text, (self._at,)))
        if cited or not looks_like_reference(text):
            return cited
        works = [work for work in works_in(text, "", self._at) if work.authors or work.url or work.doi]
        return marks.cite(map(self._embed, works)) if works else ""

    def _embed(self, work: Reference) -> str:
        return self._embedded.setdefault(work.text, replace(work, key=str(len(self._embedded) + 1))).key


def _typed(paragraph: Element) -> str:
    return "".join(text.text or "" for text in paragraph.iter("t"))


def _link(address: str) -> str:
    """Reference managers make each citation a link to themselves, which is no source."""
    return marks.link(address) if address.startswith("http") and not _MANAGER.search(address) else ""


def _level_by_look(paragraph: Element, text: str) -> int | None:
    """Many authors make a heading by making a short line bold."""
    if is_heading(text) or opens_references(text):
        return 1
    runs = [run for run in paragraph.iter("r") if run.findtext("t", "").strip()]
    bold = bool(runs) and all(is_on(run, "rPr/b") for run in runs)
    return 3 if bold and len(text) < 80 and not (text.endswith(".") or TABLE_CAPTION.match(text)) else None


def _without_citations(table: Table) -> Table:
    rows = (
        Row(tuple(marks.CITATION.sub("", cell) for cell in row.cells), row.location) for row in table.rows
    )
    return Table(marks.CITATION.sub("", table.caption), tuple(rows))
