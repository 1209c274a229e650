"""Plain text: prose with a reference list, or a list alone."""

import re
from itertools import groupby
from pathlib import Path

from demur import files
from demur.core.location import Location
from demur.manuscripts.readers.draft import Block, BlockKind, Draft
from demur.manuscripts.readers.entries import entries_of
from demur.manuscripts.readers.lists import looks_like_reference
from demur.manuscripts.readers.sections import is_heading, opens_references
from demur.references.parsing import marks
from demur.references.parsing.identifiers import DOI, LABEL, URL
from demur.references.parsing.names import leading_authors

_SAMPLE = 200


def read(path: Path) -> Draft:
    draft = Draft(str(path), links_cite=True)
    lines = enumerate(marks.visible(files.read_text(path)).split("\n"), 1)
    for kind, group in groupby(lines, key=lambda line: _kind(line[1])):
        numbers, texts = zip(*group, strict=True)
        if kind:
            draft.blocks.append(Block(kind, "\n".join(texts), [Location(draft.file, n) for n in numbers]))
    if _is_bare_list(draft.blocks):
        draft.blocks.insert(0, Block(BlockKind.HEADING, "References", (Location(draft.file, 1),)))
    return draft


def _kind(line: str) -> BlockKind | None:
    if not line.strip():
        return None
    return BlockKind.HEADING if is_heading(line) or opens_references(line.strip()) else BlockKind.PARAGRAPH


def _is_bare_list(blocks: list[Block]) -> bool:
    if any(block.kind is BlockKind.HEADING for block in blocks):
        return False
    entries = [entry for entry in entries_of(blocks[:_SAMPLE]) if looks_like_reference(entry.text)]
    listed = sum(len(entry.text) for entry in entries if entry.label or _opens_like_reference(entry.text))
    return 2 * listed > sum(len(LABEL.sub("", block.text, 1)) for block in blocks[:_SAMPLE])


def _opens_like_reference(text: str) -> bool:
    text = re.sub(r"^doi:\s?", "", text.strip(), flags=re.IGNORECASE)
    authors = leading_authors(text)
    cited_in_prose = re.match(r" \(\d{4}\w?\) [a-z]", text[authors.end :])
    return bool((authors.names and not cited_in_prose) or URL.match(text) or DOI.match(text))
