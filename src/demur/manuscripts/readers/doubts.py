"""Signs that demur has misread a list of references. Each is one finding, and it is about demur."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from demur.core.manuscript import Fragment, Reference
from demur.core.unread import Unread
from demur.manuscripts.readers.accounting import unread
from demur.manuscripts.readers.draft import Block, BlockKind
from demur.manuscripts.readers.entries import unlabelled
from demur.manuscripts.readers.lists import describes_work
from demur.manuscripts.readers.sections import opens_references
from demur.references.parsing import marks
from demur.references.parsing.identifiers import YEAR
from demur.references.parsing.names import leading_authors

_REMEDY = "put it under the heading “References”, one entry a paragraph, or check it as a .bib file"
_FEW_SLIPS = 3
_SHARE_OF_SLIPS = 0.15
"""Authors forget an entry or two. When a larger share is lacking, the fault is the reader's."""
_ENTRY_CHARS = 700


def unrecognised_lists(blocks: Sequence[Block], entries: Sequence[Reference]) -> Iterator[Unread]:
    """`blocks` are the running text. Works that are listed among it were not taken for references."""
    problem = "this looks like a list of references, but demur could not read it as one"
    known = {entry.text for entry in entries}
    lines = (
        (unlabelled(line), block.at(number))
        for block in blocks
        if block.kind is not BlockKind.HEADING
        for number, line in enumerate(block.text.split("\n"))
    )
    runs = [
        list(run) for is_work, run in groupby(lines, key=lambda line: _is_work(line[0], known)) if is_work
    ]
    # A paper may print its own citation, and a footnote may name a work or two.
    if lists := [run for run in runs if len(run) > 2] if entries else runs[: sum(map(len, runs)) > 1]:
        yield from (unread("unread-list", problem, _REMEDY, run[0][1], run[0][0]) for run in lists)
    elif not entries:
        for heading, first in pairwise(blocks):
            is_titled = heading.kind is BlockKind.HEADING and opens_references(marks.plain(heading.text))
            if is_titled and first.kind is not BlockKind.HEADING and YEAR.search(first.text):
                yield unread("unread-list", problem, _REMEDY, first.at(0), first.text)


def _is_work(line: str, known: set[str]) -> bool:
    if len(line) > _ENTRY_CHARS or not YEAR.search(line):
        return False
    text = marks.plain(line)
    return text not in known and leading_authors(text).certain and describes_work(text)


def doubted_citations(
    missing: Sequence[Fragment], found: int, entries: Sequence[Reference]
) -> Iterator[Unread]:
    """`found` is the number of entries that the text cites."""
    if not missing or (entries and len(missing) <= max(_FEW_SLIPS, _SHARE_OF_SLIPS * (found + len(missing)))):
        return
    if entries:
        problem = (
            f"demur read {len(entries)} references, but {len(missing)} of the works that the text cites "
            "are not among them, so it has probably misread the list"
        )
    else:
        problem = "the text cites sources, but demur found no list of references"
    examples = "; ".join(citation.text for citation in missing[:5])
    yield unread("unread-list", problem, _REMEDY, (entries or missing)[0].location, examples)
