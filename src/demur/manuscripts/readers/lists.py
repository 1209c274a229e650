"""Finding reference lists among ordinary blocks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.manuscripts.readers.accounting import holds_result
from demur.manuscripts.readers.draft import Block, BlockKind, ListEntry
from demur.manuscripts.readers.entries import BULLET, SOURCE, entries_of, unlabelled
from demur.manuscripts.readers.sections import opens_references
from demur.references.parsing import marks
from demur.references.parsing.credit import DITTO, read_credit
from demur.references.parsing.freetext import parse_reference
from demur.references.parsing.identifiers import LABEL, YEAR
from demur.references.parsing.names import leading_authors
from demur.references.parsing.order import FURTHER_FIELD

_CAPTION = re.compile(r"\s*(?:Supplementa\w+ )?(?:Fig(?:ure|\.)|Table|Box|Appendix)\s+[A-Z]?\d*\b")
_LONGEST_ENTRY = 4_000
_SAMPLE = 10


@dataclass(frozen=True, slots=True)
class ReferenceList:
    position: int
    """How many blocks of running text stand before it."""
    entries: list[ListEntry]

    def references(self) -> Iterator[tuple[str | None, Reference]]:
        """Each with its label, and as yet no key."""
        above: tuple[str, ...] = ()
        for entry in self.entries:
            reference = parse_reference(entry.text, "", entry.location)
            if DITTO.match(reference.text):
                reference = replace(reference, authors=above, et_al=True)
            above = reference.authors
            yield entry.label, reference


def take_lists(blocks: Sequence[Block]) -> tuple[list[Block], list[ReferenceList]]:
    """The running text, and the lists that were among it."""
    sections = list(_sections(list(_with_labels_as_headings(blocks))))
    extents = [
        _headed_extent(section)
        if heading and opens_references(marks.plain(heading.text))
        else _closing_extent(section)
        for heading, section in sections
    ]
    if not any(end for _, end in extents):
        extents = [_reading_list_extent(section) for _, section in sections]
    body: list[Block] = []
    lists = []
    for (heading, section), (start, end) in zip(sections, extents, strict=True):
        if heading and (start or not end):
            body.append(heading)
        body += section[:start]
        if end:
            lists.append(ReferenceList(len(body), entries_of(section[start:end])))
            body += [block for block in section[start:end] if holds_result(block.text)]
        body += section[end:]
    return body, lists


def looks_like_reference(text: str) -> bool:
    if len(text) > _LONGEST_ENTRY or _CAPTION.match(text):
        return False
    return bool(SOURCE.search(text) or YEAR.search(text) or leading_authors(unlabelled(text)).certain)


def _sections(blocks: Sequence[Block]) -> Iterator[tuple[Block | None, list[Block]]]:
    """Subheadings inside a reference list, such as "Books", do not end it."""
    heading: Block | None = None
    section: list[Block] = []
    for index, block in enumerate(blocks):
        if block.kind is not BlockKind.HEADING:
            section.append(block)
        elif not (heading and block.level > heading.level and _groups_entries(heading, blocks, index)):
            yield heading, section
            heading, section = block, []
    yield heading, section


def _groups_entries(heading: Block, blocks: Sequence[Block], index: int) -> bool:
    following = blocks[index + 1 : index + 2]
    return opens_references(marks.plain(heading.text)) and any(
        block.kind is BlockKind.ITEM and looks_like_reference(block.text) for block in following
    )


def _with_labels_as_headings(blocks: Sequence[Block]) -> Iterator[Block]:
    """A list's title is often an ordinary line, with the first entry right under it."""
    for block in blocks:
        first, _, rest = block.text.partition("\n")
        if block.kind is BlockKind.PARAGRAPH and len(first) < 80 and opens_references(marks.plain(first)):
            yield Block(BlockKind.HEADING, first, block.lines[:1], level=6)
            if rest.strip():
                yield Block(block.kind, rest, block.lines[1:] or block.lines)
        else:
            yield block


def _headed_extent(section: Sequence[Block]) -> tuple[int, int]:
    """Where the list starts and ends among a section's blocks; (0, 0) if it has none."""
    start = end = 0
    for index, block in enumerate(section):
        if _CAPTION.match(block.text) or (end and index - end > 3):
            break
        field = FURTHER_FIELD.match(block.text)
        if field and field["authors"] and not end:
            start, end = max(0, index - 1), index + 1  # The title stands above.
        elif _is_entry(block) or (
            end == index > 0 and (field or block.kind is section[index - 1].kind is BlockKind.ITEM)
        ):
            start, end = start if end else index, index + 1
    return start, end


def _is_entry(block: Block) -> bool:
    """Prose may follow a list with no heading between, and prose has years and links too."""
    text = block.text[:_LONGEST_ENTRY].strip()
    if LABEL.match(text) or BULLET.match(text):
        return True
    if not looks_like_reference(text):
        return False
    openings = (marks.plain(unlabelled(line)[:600]) for line in [text, *text.split("\n")[1:3]])
    is_short_link = len(marks.plain(text)) < 300 and bool(SOURCE.search(text))
    if block.kind is BlockKind.ITEM or is_short_link or SOURCE.match(text):
        return True
    return any(read_credit(line, on_web=False) for line in openings)


def _closing_extent(section: Sequence[Block]) -> tuple[int, int]:
    """With no heading that we know, a list is a closing run of labelled entries that name their sources."""
    start = len(section)
    while start and LABEL.match(section[start - 1].text):
        start -= 1
    if start < len(section):
        entries = entries_of(section[start:])
        sourced = sum(_names_source(entry.text) for entry in entries)
        bracketed = section[start].text.lstrip().startswith(("[", "【"))
        if sourced >= max(0.8 * len(entries), 1 if bracketed else 3):
            return start, len(section)
    return 0, 0


def _reading_list_extent(section: Sequence[Block]) -> tuple[int, int]:
    """A chatbot's answer has no heading over its works, and remarks before and after them."""
    listed = [
        index
        for index, block in enumerate(section)
        if block.kind is BlockKind.ITEM or LABEL.match(block.text) or FURTHER_FIELD.match(block.text)
    ]
    if not listed:
        return 0, 0
    start, end = listed[0], listed[-1] + 1
    sample = entries_of(section[start:end])[:_SAMPLE]
    return (
        (start, end)
        if sum(describes_work(entry.text) for entry in sample) >= max(2, 0.6 * len(sample))
        else (0, 0)
    )


def describes_work(text: str) -> bool:
    """Unlike "He et al. (2016) found that ...", which only cites one."""
    work = parse_reference(text, "", Location(""))
    is_placed = work.venue or work.url or '"' in work.text or "“" in work.text
    is_titled = work.title and not work.title[0].islower()
    return bool(work.authors and work.year and is_titled and is_placed)


def _names_source(text: str) -> bool:
    return len(text) < 600 and bool(
        SOURCE.search(text) or (YEAR.search(text) and leading_authors(text).certain)
    )
