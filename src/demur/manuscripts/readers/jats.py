"""JATS, the XML of PubMed Central and most journals."""

import re
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element

from demur import files
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Concealment, Fragment, Reference, Table
from demur.manuscripts.readers.accounting import holds_result, unread, unread_table
from demur.manuscripts.readers.captions import caption_in
from demur.manuscripts.readers.draft import Block, BlockKind, Cell, Draft, grid, span
from demur.manuscripts.readers.latex.text import plain_text
from demur.manuscripts.readers.markup import line_of, outermost, parse_xml
from demur.references.parsing import marks
from demur.references.parsing.fields import structured
from demur.references.parsing.freetext import parse_reference
from demur.references.parsing.identifiers import year_in

_APART = ("table-wrap", "fig", "list", "boxed-text", "fn", "def-list", "supplementary-material", "disp-quote")
_SILENT = (
    "object-id",
    "annotation",
    "annotation-xml",
    "graphic",
    "inline-graphic",
    "ref-list",
    "sub-article",
)
_CITATIONS = ("element-citation", "mixed-citation", "citation", "nlm-citation")
_NAMES = ("name", "string-name", "collab")
_TYPES = {"journal": "article", "book": "book", "confproc": "inproceedings", "thesis": "phdthesis"}
_AUTHOR_YEAR = re.compile(r"[^\W\d]{2}|\d{4}")


def read(path: Path) -> Draft:
    comments: list[tuple[str, int]] = []
    root = parse_xml(files.read_bytes(path), str(path), comments)
    article = next(root.iter("article"), root)
    if all(article.find(part) is None for part in ("front", "body", "back")) and root.tag != "ref-list":
        raise InputError(f"not a JATS article: its root element is <{root.tag}>", Location(str(path), 1))
    draft = _Article(str(path), article).read()
    for text, line in comments:
        draft.conceal(text, Location(draft.file, line), Concealment.COMMENT)
    if others := [other for other in outermost(root, "article") if other is not article]:
        problem = f"the file holds {len(others) + 1} articles, and only the first was read"
        at = Location(draft.file, line_of(others[0]))
        draft.unread.append(unread("further-articles", problem, "save each in a file of its own", at))
    return draft


class _Article:
    def __init__(self, file: str, article: Element) -> None:
        self._draft = Draft(file)
        self._article = article
        self._ids = {ref.get("id") for ref in article.iter("ref")}
        self._owners = {
            inner.get("id"): _id_of(ref)
            for ref in article.iter("ref")
            for inner in outermost(ref, *_CITATIONS)
        }
        self._order = [_id_of(ref) for ref in article.iter("ref")]
        self._places = {name: place for place, name in enumerate(self._order)}
        self._targets = {element.get("id") for element in article.iter()}

    def read(self) -> Draft:
        parts = ("abstract", "trans-abstract", "body", "back", "floats-group", "floats-wrap", "sub-article")
        for part in outermost(self._article, *parts):
            heading = "Abstract" if part.tag.endswith("abstract") else ""
            self._draft.blocks.append(Block(BlockKind.HEADING, heading, (self._at(part),)))
            if part.tag != "sub-article":
                self._section(part, level=1 if heading else 0)
        refs = (ref for ref in outermost(self._article, "ref", "sub-article") if ref.tag == "ref")
        for place, ref in enumerate(refs, 1):
            # Chemists list several works under one number.
            works = [child for child in ref if child.tag in _CITATIONS and child.tag == _form_of(ref)]
            self._draft.references += [
                self._reference(work, _id_of(ref) or str(place)) for work in (works if works[1:] else [ref])
            ]
        return self._draft

    def _at(self, element: Element) -> Location:
        return Location(self._draft.file, line_of(element))

    def _section(self, element: Element, level: int) -> None:
        if any(text and text.strip() for text in (element.text, *(child.tail for child in element))):
            self._loose_text(element)
        for child in element:
            if child.tag == "title" and element.tag in ("sec", "app", "ack"):
                self._draft.add(BlockKind.HEADING, self._text(child), self._at(child), level)
            elif child.tag == "p" or (child.tag == "title" and element.tag == "caption"):
                self._paragraph(child, level)
            else:
                self._block(child, level)

    def _loose_text(self, element: Element) -> None:
        """Text outside any paragraph, as in <preformat> or a formula."""
        inline = ("" if child.tag in ("p", "sec", "title") else self._inline(child) for child in element)
        tails = (child.tail or "" for child in element)
        text = (element.text or "") + "".join(map(str.__add__, inline, tails))
        if holds_result(text):
            self._draft.add(BlockKind.PARAGRAPH, text, self._at(element))

    def _block(self, element: Element, level: int) -> None:
        if element.tag in ("table-wrap", "fig", "supplementary-material"):
            label = " ".join(map(self._text, [*element.findall("label"), *element.findall("caption/*")]))
            self._draft.captions += filter(None, [caption_in(label, self._at(element))])
        if element.tag in ("table-wrap", "array"):
            self._tables(element)
        elif element.tag == "disp-formula" and holds_result(text := self._text(element)):
            self._draft.add(BlockKind.PARAGRAPH, text, self._at(element))
            return
        if element.tag not in (*_SILENT, "table", "tbody"):
            self._section(element, level + (element.tag in ("sec", "app", "ack")))

    def _paragraph(self, element: Element, level: int) -> None:
        text, first = self._text(element), line_of(element)
        lines = [Location(self._draft.file, first + line) for line in range(text.count("\n") + 1)]
        self._draft.blocks.append(Block(BlockKind.PARAGRAPH, text, lines))
        for inner in outermost(element, *_APART):
            self._block(inner, level)

    def _tables(self, wrap: Element) -> None:
        parts = [*wrap.findall("label"), *wrap.findall("caption/*")]
        caption = " ".join(map(self._text, parts))
        tables = list(outermost(wrap, "table", "tbody"))
        if not tables and wrap.find(".//graphic") is not None:
            self._draft.unread.append(unread_table(caption, self._at(wrap)))
        for table in tables:
            rows = [
                ([self._cell(cell) for cell in row], self._at(row)) for row in outermost(table, "tr", "row")
            ]
            self._draft.tables.append(Table(caption, grid(rows)))

    def _cell(self, cell: Element) -> Cell:
        return Cell(self._text(cell), span(cell.get("colspan")), span(cell.get("rowspan")))

    def _text(self, element: Element) -> str:
        return (element.text or "") + "".join(self._inline(child) + (child.tail or "") for child in element)

    def _inline(self, element: Element) -> str:
        match element.tag:
            case tag if tag in _APART or tag in _SILENT:
                return ""
            case "xref":
                return self._cross_reference(element)
            case "sup":
                return marks.raised(self._text(element))
            case "sub":
                return marks.lowered(self._text(element))
            case "alternatives":
                chosen = [*element.findall("math"), *element.findall("tex-math"), *element]
                return self._inline(chosen[0]) if chosen else ""
            case "math":
                return _mathml(element)
            case "tex-math":
                formula = (element.text or "").rpartition("\\begin{document}")[2].strip()
                return plain_text(formula if "$" in formula else f"${formula}$", self._at(element))
            case "break" | "p" | "disp-formula":
                return f" {self._text(element)} "
        return self._text(element)

    def _cross_reference(self, xref: Element) -> str:
        """A number is dropped from the sentence; a name and year stay in it."""
        text, ids = self._text(xref), xref.get("rid", "").split()
        if xref.get("ref-type") in ("table", "fig") and ids and self._targets.isdisjoint(ids):
            self._draft.dangling.append(Fragment(marks.plain(text) or ids[0], self._at(xref)))
        if xref.get("ref-type") != "bibr" and not self._ids.intersection(ids):
            return "" if xref.get("ref-type") in ("fn", "table-fn") else text
        keys = [self._owners.get(name) or name for name in ids]
        if _AUTHOR_YEAR.search(text):
            return text + marks.cite(keys)
        numbers = re.fullmatch(r"\W*(\d{1,4})\s?[-–]\s?(\d{1,4})\W*", marks.visible(text))
        if numbers and len(keys) == 1 and keys[0] in self._places:
            last = self._places[keys[0]] + max(0, int(numbers[2]) - int(numbers[1]))
            keys.append(self._order[last] if last < len(self._order) else f"[{numbers[2]}]")
        return "–".join(marks.cite([key]) for key in keys) if numbers else marks.cite(keys)

    def _reference(self, ref: Element, key: str) -> Reference:
        citation = next(outermost(ref, *_CITATIONS), ref)
        links = [
            link.get("href") or "".join(link.itertext()) for link in outermost(citation, "ext-link", "uri")
        ]
        printed = _spaced(citation)

        def field(*names: str) -> str:
            found = (inner for name in names for inner in citation.iter(name))
            return next((marks.plain(self._text(inner)) for inner in found), "")

        dois = [
            i.text or "" for i in citation.iter() if i.get("pub-id-type", i.get("ext-link-type")) == "doi"
        ]
        title, source = field("article-title", "chapter-title", "data-title", "part-title"), field("source")
        is_journal = citation.get("publication-type", citation.get("citation-type")) == "journal"
        names = _authors(citation)
        if not title and not (source and names and (citation.tag != "mixed-citation" or not is_journal)):
            guessed = parse_reference(printed + "".join(map(marks.link, links)), key, self._at(ref))
            return replace(guessed, authors=tuple(names) or guessed.authors)
        return structured(
            key,
            self._at(ref),
            title=title or ("" if is_journal else source),
            authors=names,
            et_al=citation.find(".//etal") is not None or "et al" in printed,
            year=year_in(field("year")),
            venue=(source if title or is_journal else "") or field("conf-name", "publisher-name"),
            volume=field("volume"),
            pages="-".join(filter(None, (field("fpage", "elocation-id"), field("lpage")))),
            doi="".join(dois[:1]),
            url=" ".join(links),
            remarks=printed,
            entry_type=_TYPES.get(citation.get("publication-type", "")),
        )


def _id_of(ref: Element) -> str:
    """Some publishers put the id on the citation inside."""
    return next(filter(None, (part.get("id") for part in (ref, *outermost(ref, *_CITATIONS)))), "")


def _form_of(ref: Element) -> str:
    """One work may be given in two forms, marked up and as printed."""
    return next(outermost(ref, *_CITATIONS), ref).tag


def _authors(citation: Element) -> list[str]:
    groups = [g for g in citation.iter("person-group") if g.get("person-group-type", "author") == "author"]
    loose = [child for child in citation if child.tag in _NAMES]
    people = [person for group in groups for person in outermost(group, *_NAMES)] + loose
    return [_name(person) for person in people or outermost(citation, *_NAMES)]


def _name(person: Element) -> str:
    parts = (person.findtext(part, "").strip() for part in ("surname", "given-names"))
    return marks.plain(", ".join(filter(None, parts)) or "".join(person.itertext()))


def _spaced(element: Element) -> str:
    """Fields often touch, with the punctuation left to a style sheet."""
    pieces = [element.text or ""]
    for child in element:
        touching = child.tag not in ("italic", "bold", "sub", "sup", "sc") and not child.tail
        gap = (", " if child.tag in _NAMES else " ") * touching
        pieces += [] if child.tag == "label" else [_spaced(child).strip(), child.tail or gap]
    return " ".join("".join(pieces).split())


def _mathml(element: Element) -> str:
    parts = [_mathml(child) for child in element if child.tag not in _SILENT]
    match element.tag, parts:
        case "msup", [base, power]:
            return base + marks.raised(power)
        case "msub", [base, index]:
            return base + marks.lowered(index)
        case "msubsup", [base, index, power]:
            return base + marks.raised(power) + marks.lowered(index)
        case "mfrac", [above, below]:
            return f"{above}/{below}"
        case "mfenced", _:
            return element.get("open", "(") + ",".join(parts) + element.get("close", ")")
    return marks.spaced((element.text or "").strip()) + "".join(parts)
