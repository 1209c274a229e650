"""Finding reference lists among ordinary blocks, and cutting them into entries."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from demur.core.location import Location
from demur.readers.manuscripts import marks
from demur.readers.manuscripts.draft import Block, Kind
from demur.readers.manuscripts.references.credit import read_credit
from demur.readers.manuscripts.references.identifiers import LABEL, URL, YEAR
from demur.readers.manuscripts.references.names import leading_authors
from demur.readers.manuscripts.sections import opens_references

_BULLET = re.compile(r"\s{0,20}[-*•]\s+")
_CAPTION = re.compile(r"\s*(?:Supplementa\w+ )?(?:Fig(?:ure|\.)|Table|Box|Appendix)\s+[A-Z]?\d*\b")
_SOURCE = re.compile(rf"{URL.pattern}|{marks.LINK}|\b10\.\d{{4,9}}/")
_FINISHED = re.compile(rf"(?:[.)\]\d{marks.END}]|://\S+)\Z")
_LONGEST_ENTRY = 4_000


@dataclass(frozen=True, slots=True)
class Entry:
    label: str | None
    text: str
    location: Location


@dataclass(frozen=True, slots=True)
class ReferenceList:
    position: int
    """How many blocks of running text stand before it."""
    entries: list[Entry]


def take_lists(blocks: Sequence[Block]) -> tuple[list[Block], list[ReferenceList]]:
    """The running text, and the lists that were among it."""
    body: list[Block] = []
    lists = []
    for heading, section in _sections(list(_with_labels_as_headings(blocks))):
        start, end = _extent(
            section, headed=heading is not None and opens_references(marks.plain(heading.text))
        )
        if heading and (start or not end):
            body.append(heading)
        body += section[:start]
        if end:
            lists.append(ReferenceList(len(body), entries_of(section[start:end])))
        body += section[end:]
    return body, lists


def looks_like_reference(text: str) -> bool:
    if len(text) > _LONGEST_ENTRY or _CAPTION.match(text):
        return False
    return bool(_SOURCE.search(text) or YEAR.search(text) or leading_authors(_unlabelled(text)).certain)


def entries_of(blocks: Sequence[Block]) -> list[Entry]:
    lines = [
        (block, number, line)
        for block in blocks
        for number, line in enumerate(block.text.split("\n"))
        if line.strip()
    ]
    numbered = bool(lines and LABEL.match(lines[0][2]))
    groups: list[tuple[str | None, list[str], Location]] = []
    for block, number, line in lines:
        label = _label(line, groups[-1][0] if groups else None, opens_block=not number) if numbered else None
        if label or not groups or _opens_entry(block, number, line, groups[-1][1], numbered):
            groups.append(
                (label, [_unlabelled(line) if label else _BULLET.sub("", line, 1)], block.at(number))
            )
        else:
            groups[-1][1].append(line)
    return [Entry(label, "\n".join(text), location) for label, text, location in groups]


def _label(line: str, previous: str | None, *, opens_block: bool) -> str | None:
    """A wrapped line may begin with a number too, so inside a block a bare one must be the next."""
    match = LABEL.match(line)
    if not match:
        return None
    label = match[match.lastindex or 0]
    follows = previous is not None and previous.isdecimal() and label == str(int(previous) + 1)
    return label if follows or match[1] or (opens_block and not YEAR.fullmatch(label)) else None


def _opens_entry(block: Block, number: int, line: str, current: list[str], numbered: bool) -> bool:
    if not number:
        return block.kind is Kind.ITEM or not (numbered or (URL.match(line) and not URL.search(current[-1])))
    if numbered or block.kind is Kind.ITEM:
        return False
    if _BULLET.match(line) or (_SOURCE.search(current[-1]) and _SOURCE.search(line)):
        return True
    if line[0].isspace() != current[0][:1].isspace() or not _FINISHED.search(current[-1].rstrip()[-300:]):
        return False
    complete = any(YEAR.search(earlier) or _SOURCE.search(earlier) for earlier in current[:10])
    authors = leading_authors(line.strip())
    return complete and (authors.certain or line.startswith(("—", "--")) or _stands_alone(line))


def _stands_alone(line: str) -> bool:
    return (
        line[0].isupper()
        and not line.startswith("In ")
        and ". " in line
        and bool(YEAR.search(line) and leading_authors(line).names)
    )


def _unlabelled(text: str) -> str:
    match = LABEL.match(text) or _BULLET.match(text)
    return text[match.end() :] if match else text.lstrip()


def _sections(blocks: Sequence[Block]) -> Iterator[tuple[Block | None, list[Block]]]:
    """Subheadings inside a reference list, such as "Books", do not end it."""
    heading: Block | None = None
    section: list[Block] = []
    for index, block in enumerate(blocks):
        if block.kind is not Kind.HEADING:
            section.append(block)
        elif not (heading and block.level > heading.level and _groups_entries(heading, blocks, index)):
            yield heading, section
            heading, section = block, []
    yield heading, section


def _groups_entries(heading: Block, blocks: Sequence[Block], index: int) -> bool:
    following = blocks[index + 1 : index + 2]
    return opens_references(marks.plain(heading.text)) and any(
        block.kind is Kind.ITEM and looks_like_reference(block.text) for block in following
    )


def _with_labels_as_headings(blocks: Sequence[Block]) -> Iterator[Block]:
    """A list's title is often an ordinary line, with the first entry right under it."""
    for block in blocks:
        first, _, rest = block.text.partition("\n")
        if block.kind is Kind.PARAGRAPH and len(first) < 80 and opens_references(marks.plain(first)):
            yield Block(Kind.HEADING, first, block.lines[:1], level=6)
            if rest.strip():
                yield Block(block.kind, rest, block.lines[1:] or block.lines)
        else:
            yield block


def _extent(section: Sequence[Block], *, headed: bool) -> tuple[int, int]:
    """Where the list starts and ends among a section's blocks; (0, 0) if it has none."""
    if not headed:
        return _unheaded_extent(section)
    start = end = 0
    for index, block in enumerate(section):
        if _CAPTION.match(block.text) or (end and index - end > 3):
            break
        if _is_entry(block) or (end == index > 0 and block.kind is section[index - 1].kind is Kind.ITEM):
            start, end = start if end else index, index + 1
    return start, end


def _is_entry(block: Block) -> bool:
    """Prose may follow a list with no heading between, and prose has years and links too."""
    text = block.text[:_LONGEST_ENTRY].strip()
    if LABEL.match(text) or _BULLET.match(text):
        return True
    if not looks_like_reference(text):
        return False
    openings = (marks.plain(_unlabelled(line)[:600]) for line in [text, *text.split("\n")[1:3]])
    is_short_link = len(marks.plain(text)) < 300 and bool(_SOURCE.search(text))
    if block.kind is Kind.ITEM or is_short_link or _SOURCE.match(text):
        return True
    return any(read_credit(line, on_web=False) for line in openings)


def _unheaded_extent(section: Sequence[Block]) -> tuple[int, int]:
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


def _names_source(text: str) -> bool:
    return len(text) < 600 and bool(
        _SOURCE.search(text) or (YEAR.search(text) and leading_authors(text).certain)
    )
