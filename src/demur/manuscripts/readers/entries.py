"""Cutting a reference list into entries."""

import re
from collections.abc import Sequence

from demur.core.location import Location
from demur.manuscripts.readers.draft import Block, BlockKind, ListEntry
from demur.references.parsing import marks
from demur.references.parsing.identifiers import LABEL, URL, YEAR
from demur.references.parsing.names import leading_authors
from demur.references.parsing.order import FURTHER_FIELD

BULLET = re.compile(r"\s{0,20}[-*•]\s+")
SOURCE = re.compile(rf"{URL.pattern}|{marks.LINK}|\b10\.\d{{4,9}}/")
_FINISHED = re.compile(rf"(?:[.)\]\d{marks.END}]|://\S+)\Z")
_JOURNAL_AND_PAGES = re.compile(r"(?:[A-Z][a-z]*\.?,? ){1,6}\d{1,3}(?:\(\d+\))?[,:] ?\d+[-–]\d+\.?")
"""The end of a wrapped entry, though "J. Biol. Chem." opens like a name."""


def entries_of(blocks: Sequence[Block]) -> list[ListEntry]:
    lines = [
        (block, number, line)
        for block in blocks
        for number, line in enumerate(block.text.split("\n"))
        if line.strip()
    ]
    numbered = bool(lines and LABEL.match(lines[0][2]))
    groups: list[tuple[str | None, list[str], Location]] = []
    for block, number, line in lines:
        previous = groups[-1][0] if groups else None
        if previous and previous.isdecimal() and not number:
            # The next number is a label even where the space after it is missing: "17M. Doe".
            line = re.sub(rf"\A({int(previous) + 1})(?=[^\W\d_a-z])", r"\1. ", line)
        label = _label(line, previous, opens_block=not number) if numbered else None
        if label or not groups or _opens_entry(block, number, line, groups[-1][1], numbered):
            groups.append((label, [unlabelled(line) if label else BULLET.sub("", line, 1)], block.at(number)))
        else:
            groups[-1][1].append(line)
    return [ListEntry(label, "\n".join(text), location) for label, text, location in groups]


def _label(line: str, previous: str | None, *, opens_block: bool) -> str | None:
    """A wrapped line may begin with a number too, so inside a block a bare one must be the next."""
    match = LABEL.match(line)
    if not match:
        return None
    label = match[match.lastindex or 0]
    follows = previous is not None and previous.isdecimal() and label == str(int(previous) + 1)
    return label if follows or match[1] or (opens_block and not YEAR.fullmatch(label)) else None


def _opens_entry(block: Block, number: int, line: str, current: list[str], numbered: bool) -> bool:
    if (field := FURTHER_FIELD.match(line)) and not any(
        earlier.startswith(field[0]) for earlier in current[:10]
    ):
        return False
    if not number:
        return block.kind is BlockKind.ITEM or not (
            numbered or (URL.match(line) and not URL.search(current[-1]))
        )
    if numbered or block.kind is BlockKind.ITEM:
        return False
    if BULLET.match(line) or (SOURCE.search(current[-1]) and SOURCE.search(line)):
        return True
    if line[0].isspace() != current[0][:1].isspace() or not _FINISHED.search(current[-1].rstrip()[-300:]):
        return False
    complete = any(YEAR.search(earlier) or SOURCE.search(earlier) for earlier in current[:10])
    if _JOURNAL_AND_PAGES.fullmatch(line.strip()):
        return False
    authors = leading_authors(line.strip())
    return complete and (authors.certain or line.startswith(("—", "--")) or _stands_alone(line))


def _stands_alone(line: str) -> bool:
    return (
        line[0].isupper()
        and not line.startswith("In ")
        and ". " in line
        and bool(YEAR.search(line) and leading_authors(line).names)
    )


def unlabelled(text: str) -> str:
    match = LABEL.match(text) or BULLET.match(text)
    return text[match.end() :] if match else text.lstrip()
