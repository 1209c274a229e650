"""From a draft to a manuscript: find the lists, tie citations to entries, cut sentences."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from demur.core import limits
from demur.core.location import Location
from demur.core.manuscript import Caption, Fragment, Manuscript, Row, Sentence, Table
from demur.core.unread import Unread
from demur.manuscripts.readers.accounting import holds_result
from demur.manuscripts.readers.author_year import NamesAndYears
from demur.manuscripts.readers.captions import caption_in, opens_caption
from demur.manuscripts.readers.catalogue import Catalogue
from demur.manuscripts.readers.doubts import doubted_citations, unrecognised_lists
from demur.manuscripts.readers.draft import Block, BlockKind, Draft
from demur.manuscripts.readers.lists import ReferenceList, take_lists
from demur.manuscripts.readers.numeric import mark_numbers, numeric_style
from demur.manuscripts.readers.sections import Outline, opens_peer_review
from demur.manuscripts.readers.sentences import sentence_spans
from demur.references.parsing import marks
from demur.references.parsing.freetext import parse_reference
from demur.references.parsing.identifiers import URL, trim

_KEY = f"{marks.CITE}([^{marks.ANY}]*){marks.END}"
_RANGE = re.compile(rf"{_KEY}(?=[\])]?\s?[-–—−]{{1,2}}\s?[\[(]?{_KEY})")
_BARE_NUMBER = re.compile(r"[0-9.%-]*")
_ADDRESS = re.compile(f"{marks.ADDRESS.pattern}|({URL.pattern})")


def assemble(draft: Draft) -> Manuscript:
    return _Assembly(draft).manuscript()


def _position(blocks: Sequence[Block], start: Location) -> int:
    return sum((block.at(0).page or 0) <= (start.page or 0) for block in blocks)


class _Assembly:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        blocks = [replace(block, text=marks.normalise(block.text)) for block in draft.blocks]
        keyed = any(marks.CITATION.search(block.text) for block in blocks)
        marked_up = keyed and bool(draft.library or (draft.references and not draft.links_cite))
        given = [ReferenceList(_position(blocks, found[0].location), found) for found in draft.lists]
        self._blocks, lists = (blocks, given) if marked_up or given else take_lists(blocks)
        self._catalogue = catalogue = Catalogue(draft, lists)
        self._order = list(catalogue.entries)
        self._places = {key: place for place, key in enumerate(self._order)}
        by_number = not marked_up and (bool(catalogue.labels) if catalogue.entries else not keyed)
        texts = (block.text for block in self._blocks)
        self._style = (
            numeric_style(texts, catalogue.labels, shown=catalogue.numbers_shown) if by_number else None
        )
        self._names = NamesAndYears([] if marked_up else catalogue.printed())
        on_web = sum(not (entry.authors and entry.year) for entry in catalogue.entries.values())
        self._links_cite = draft.links_cite and not draft.library and 2 * on_web >= len(catalogue.entries)
        self._missing: dict[str, Fragment] = {}
        self._unmatched: dict[str, Fragment] = {}
        self._named: set[str] = set()
        self._in_review = False
        """Reviewers' reports that are printed after a paper cite works of their own."""
        self._marked_up = marked_up or (keyed and not catalogue.entries)
        self._damaged = {key.casefold(): entry for key, entry in draft.damaged.items()}
        self._unread: dict[Unread, None] = dict.fromkeys(draft.unread)

    def manuscript(self) -> Manuscript:
        draft, catalogue = self._draft, self._catalogue
        sentences = tuple(self._sentences())
        tables = tuple(self._table(table) for table in draft.tables if table.rows)
        for key in draft.also_cited:
            catalogue.cited.update(
                catalogue.entries if key.text == "*" else self._keys([key.text], key.location)
            )
        if any(key.text == "*" for key in draft.also_cited):
            self._unread |= dict.fromkeys(self._damaged.values())
        if not (self._marked_up or catalogue.numbers_shown) and 2 * len(self._named) > len(
            catalogue.printed()
        ):
            self._missing = {}  # It cites by name, so its numbers in brackets are something else.
        # A name with a year is a citation only in a paper that cites that way.
        if (self._named or len(self._unmatched) > 2) and 3 * len(self._named) >= len(catalogue.printed()):
            self._missing |= self._unmatched
        if not self._marked_up:
            self._check_reading()
        return Manuscript(
            file=draft.file,
            references=catalogue.printed(),
            uncited=catalogue.uncited(),
            missing=tuple(self._missing.values()),
            sentences=sentences,
            tables=tables,
            hidden=tuple(draft.hidden),
            notes=tuple(dict.fromkeys(draft.notes)),
            unread=tuple(self._unread),
            unseen=tuple(draft.unseen),
            captions=tuple(self._captions(tables)),
            dangling=tuple(dict.fromkeys(draft.dangling)),
        )

    def _check_reading(self) -> None:
        """A list that was found by its looks may have been misread, and then the authors are not blamed."""
        entries = self._catalogue.printed()
        doubts = list(unrecognised_lists(self._blocks, entries))
        found = len(self._catalogue.cited | self._named)
        doubts = doubts or list(doubted_citations(list(self._missing.values()), found, entries))
        if doubts:
            self._unread |= dict.fromkeys(doubts)
            self._missing = {}

    def _captions(self, tables: Sequence[Table]) -> Iterator[Caption]:
        """The first of each label, since a table that runs over several pages repeats its own."""
        typed = [(block.text, block.at(0)) for block in self._blocks if opens_caption(block.text.lstrip())]
        typed += [(table.caption, table.rows[0].location) for table in tables]
        seen = set()
        for caption in (*self._draft.captions, *(caption_in(*each) for each in typed)):
            if caption and (caption.kind, caption.label) not in seen:
                seen.add((caption.kind, caption.label))
                yield caption

    def _sentences(self) -> Iterator[Sentence]:
        outline = Outline()
        for position, block in enumerate(self._blocks):
            if block.kind is BlockKind.HEADING:
                heading = self._read(block.text, block.at(0))[0]
                outline.enter(heading, block.level)
                self._in_review |= bool(self._named or self._catalogue.cited) and opens_peer_review(heading)
                if not holds_result(block.text):
                    continue
            for marked, location in self._cut(block, self._catalogue.labels_for(position)):
                location = replace(location, section=outline.section)
                text, cites = self._read(marked, location)
                if any(map(str.isalnum, text)):
                    yield Sentence(text, location, outline.part, cites, position)

    def _cut(self, block: Block, labels: Mapping[str, str]) -> Iterator[tuple[str, Location]]:
        text = self._marked(block.text, labels)
        line = 0
        for start, end in sentence_spans(text):
            sentence = text[start:end]
            yield sentence, block.at(line + sentence.count("\n", 0, len(sentence) - len(sentence.lstrip())))
            line += sentence.count("\n")

    def _table(self, table: Table) -> Table:
        cites: dict[str, None] = {}

        def read(text: str, location: Location) -> str:
            if _BARE_NUMBER.fullmatch(text):
                return text
            text, keys = self._read(self._marked(marks.normalise(text), self._catalogue.labels), location)
            cites.update(dict.fromkeys(keys))
            return text

        rows = [
            Row(tuple(read(cell, row.location) for cell in row.cells), row.location) for row in table.rows
        ]
        return Table(read(table.caption, table.rows[0].location), tuple(rows), tuple(cites))

    def _marked(self, text: str, labels: Mapping[str, str]) -> str:
        return _RANGE.sub(self._fill_range, mark_numbers(text, self._style, labels) if self._style else text)

    def _fill_range(self, match: re.Match[str]) -> str:
        """[3]-[7] marks only its two ends."""
        first, last = self._places.get(match[1]), self._places.get(match[2])
        if first is None or last is None or self._draft.library:
            return match[0]
        return marks.cite(self._order[first:last]) if 0 < last - first <= limits.CITATION_RANGE else match[0]

    def _read(self, marked: str, location: Location) -> tuple[str, tuple[str, ...]]:
        """The plain text, and the keys that it cites."""
        cited = [key for keys in marks.CITATION.findall(marked) for key in keys.split(marks.NEXT) if key]
        text = marks.plain(marks.CITATION.sub(self._spell_out, marked))
        keys = self._keys(cited, location, text) + self._linked(marked, location)
        named, unmatched = self._names.cited_in(text)
        self._named.update(named)
        for citation in () if self._in_review else unmatched:
            self._unmatched.setdefault(citation, Fragment(citation, location, text))
        if not (self._named or self._catalogue.numbers_shown):
            named = self._names.cited_without_year(text)
        self._catalogue.cited.update(keys)
        return text, tuple(dict.fromkeys(keys + named))

    def _keys(self, cited: list[str], location: Location, sentence: str = "") -> list[str]:
        keys = []
        for name in cited:
            if key := self._catalogue.key_of(name):
                keys.append(key)
            elif damage := self._damaged.get(name.casefold()):
                self._unread[damage] = None
            elif not self._in_review:
                self._missing.setdefault(name, Fragment(name, location, sentence))
        return keys

    def _linked(self, marked: str, location: Location) -> list[str]:
        keys = []
        may_link = marks.LINK in marked or "://" in marked or "www." in marked.lower()
        for match in _ADDRESS.finditer(marked) if may_link else ():
            url = match[1] or trim(match[0])
            if key := self._catalogue.key_at(url):
                keys.append(key)
            elif self._links_cite and URL.match(url):
                place = str(len(self._catalogue.entries) + 1)
                keys.append(self._catalogue.add(parse_reference(url, place, location), place))
        return keys

    def _spell_out(self, match: re.Match[str]) -> str:
        """A citation that is a noun of its sentence leaves its first author's name behind."""
        key = self._catalogue.key_of(match[1].split(marks.NEXT)[0])
        if not match[0].startswith(marks.NAMED) or key is None:
            return match[0]
        authors = self._catalogue.entries[key].authors
        families = [author.split(",")[0] for author in authors[:2]]
        return f"{families[0]} et al." if len(authors) > 2 else " and ".join(families)
