"""Lines to headings and paragraphs."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from demur.core.location import Location
from demur.manuscripts.readers.draft import Block, Kind
from demur.manuscripts.readers.pdf.lines import Line
from demur.manuscripts.readers.sections import is_heading, opens_references
from demur.references.parsing import marks

CAPTION = re.compile(r"(?:Fig(?:ure|\.)?|Table|Box|FIG\.|TABLE)\s?[A-Z]?[\dIVX]+\s?[.:|]")

_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*|[IVX]{1,4}(?=\.)|[A-H])\.? [A-Z]")
_ENDED = re.compile(rf"[.!?:][\"”’)\]]?(?:{marks.RAISED}[^{marks.ANY}]*{marks.END})?\Z")
_RUN_IN_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT)\s?[.:—–-]\s?(?=\S)")
_FLOATS_BETWEEN = 30


class Typeface:
    """What is usual for this document's running text."""

    def __init__(self, lines: Sequence[Line]) -> None:
        sizes: Counter[float] = Counter()
        for line in lines[: max(200, 2 * len(lines) // 3)]:
            sizes[line.size] += len(line.text)
        self.size = sizes.most_common(1)[0][0]
        self.leading = usual_drop([line for line in lines if line.size == self.size])
        self.compounds = {
            word.lower() for line in lines for word in re.findall(r"\b[^\W\d]+-[^\W\d]+", line.text)
        }

    def heading_level(self, line: Line) -> int | None:
        if len(line.text) > 90 or line.text[:1].islower() or CAPTION.match(line.text):
            return None
        text = marks.plain(line.text)
        if (opens_references(text) or is_heading(text)) and (line.bold or not text.endswith(".")):
            return 1
        numbered = _NUMBERED.match(text)
        emphatic = (line.bold or bool(numbered and text.isupper())) and len(text) < 60
        stands_out = line.size > self.size + 0.9 or (emphatic and line.size > self.size - 1.5)
        if not stands_out or not re.match(r"[\d. ]*[A-Z].*[A-Za-z]{3}", text):
            return None
        if numbered:
            return numbered[1].count(".") + 1
        return 1 if line.size > self.size + 2.5 else 2


def usual_drop(lines: Sequence[Line]) -> float:
    drops = Counter(round(drop, 1) for above, below in pairwise(lines) if (drop := above.drop_to(below)))
    return drops.most_common(1)[0][0] if drops else 1.2


def prose_blocks(lines: Sequence[Line], face: Typeface, file: str) -> list[Block]:
    groups: list[tuple[int | None, list[Line]]] = []
    current: list[Line] = []
    for line in lines:
        level = face.heading_level(line)
        if current and not level and _continues(current, line, face):
            current.append(line)
        elif not level and (interrupted := _interrupted(groups, line)):
            current = interrupted
            current.append(line)
        else:
            groups.append((level, [line]))
            current = [] if level else groups[-1][1]
    return [block for level, group in groups for block in _blocks(level, group, face, file)]


def _continues(paragraph: list[Line], line: Line, face: Typeface) -> bool:
    last = paragraph[-1]
    drop = last.drop_to(line)
    if not last.is_sized_like(line) or CAPTION.match(line.text) or (drop and drop > 1.3 * face.leading):
        return False
    if drop is None:
        return not (_ENDED.search(last.text) or CAPTION.match(paragraph[0].text))
    indented, last_is_short = line.left > last.left + 0.6 * line.size, last.right < line.right - 3 * line.size
    return not (_ENDED.search(last.text) and (indented or last_is_short))


def _interrupted(groups: list[tuple[int | None, list[Line]]], line: Line) -> list[Line] | None:
    """The paragraph that a footnote, a figure or a table cut off in mid-sentence."""
    if line.text[:1].isupper() or len(line.text) < 20:
        return None
    for level, group in reversed(groups[-_FLOATS_BETWEEN:]):
        if (
            not level
            and group[-1].is_sized_like(line)
            and len(group[-1].text) > 30
            and not CAPTION.match(group[0].text)
        ):
            return None if _ENDED.search(group[-1].text) else group
    return None


def _blocks(level: int | None, lines: list[Line], face: Typeface, file: str) -> list[Block]:
    """Only a new page starts a new line of the block, since a PDF's places are pages."""
    pieces, pages = [lines[0].text], [Location(file, page=lines[0].page)]
    for above, line in pairwise(lines):
        head, tail = re.search(r"\b([^\W\d]+)-\Z", above.text[-40:]), re.match(r"[^\W\d]*", line.text)
        if head and tail:
            is_compound = not tail[0].islower() or f"{head[1]}-{tail[0]}".lower() in face.compounds
            pieces[-1] = pieces[-1] if is_compound else pieces[-1][:-1]
        elif line.page != pages[-1].page:
            pieces.append("\n")
            pages.append(Location(file, page=line.page))
        else:
            pieces.append(" ")
        pieces.append(line.text)
    text = "".join(pieces)
    if not level and (label := _RUN_IN_ABSTRACT.match(text)):
        return [Block(Kind.HEADING, "Abstract", pages, 2), Block(Kind.PARAGRAPH, text[label.end() :], pages)]
    return [Block(Kind.HEADING if level else Kind.PARAGRAPH, text, pages, level or 1)]
