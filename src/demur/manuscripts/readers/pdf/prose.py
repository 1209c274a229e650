"""Lines to headings and paragraphs."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from demur.core.location import Location
from demur.core.manuscript import Part
from demur.manuscripts.readers.captions import opens_caption
from demur.manuscripts.readers.draft import Block, BlockKind
from demur.manuscripts.readers.pdf.lines import Line
from demur.manuscripts.readers.sections import bare, is_heading, opens_references, part_of
from demur.references.parsing import marks

_NUMBERED = re.compile(r"(\d{1,2}(?:\.\d{1,2})*|[IVX]{1,4}(?=\.)|[A-H])\.? [A-Z]")
_ENDED = re.compile(rf"[.!?:][\"”’)\]]?(?:{marks.RAISED}[^{marks.ANY}]*{marks.END})?\Z")
_RUN_IN_ABSTRACT = re.compile(r"(?:Abstract|ABSTRACT)(?:\s?[.:—–-]\s?(?=\S)|\s(?=[A-Z]))")
_DIVIDED = re.compile(r"\b([^\W\d]+)-\Z")
_OPEN_RANGE = re.compile(r"\d[–-]")
_FLOATS_BETWEEN = 30
_LINES_OF_A_FLOAT = 5
_MAIN_SECTIONS = ("introduction", "discussion")
_ABSTRACT_WORDS = 450
_LAST_PAGE_OF_ABSTRACT = 6
_LONGEST_ABSTRACT = 90
"""In lines."""

Group = tuple[int | None, list[Line]]
"""A heading with its level, or a paragraph."""


class Typeface:
    """What is usual for this document's running text."""

    def __init__(self, lines: Sequence[Line]) -> None:
        sizes: Counter[float] = Counter()
        # A long list of references, in smaller type, may outweigh the text.
        ends = (place for place, line in enumerate(lines) if place > 1 and opens_references(line.text))
        for line in lines[: next(ends, max(200, 2 * len(lines) // 3))]:
            sizes[line.size] += len(line.text)
        self.size = sizes.most_common(1)[0][0]
        self.leading = usual_drop([line for line in lines if line.size == self.size])
        widths = sorted(line.right - line.left for line in lines if line.size == self.size and line.runs == 1)
        self.width = widths[2 * len(widths) // 3] if widths else 0
        tops = sorted(
            max(line.baseline for line in page) for _, page in groupby(lines, key=lambda line: line.page)
        )
        self.top = tops[len(tops) // 2]
        """Where a page's text starts."""
        hyphenated = (
            word.text for line in lines if "-" in line.text for word in line.words if "-" in word.text
        )
        self._compounds = {
            pair.lower() for word in hyphenated for pair in re.findall(r"[^\W\d]+-[^\W\d]+", word)
        }
        main = (line for line in lines if len(line.text) < 16 and bare(line.text).lower() in _MAIN_SECTIONS)
        self._section_sizes = {line.size for line in main if not line.text.isupper()}
        self._levels: dict[Line, int | None] = {}

    def is_running_text(self, line: Line) -> bool:
        is_full = line.right - line.left > 0.85 * self.width and len(line.words) > 4
        return is_full and abs(line.size - self.size) < 0.3 and not line.has_cells

    def joined(self, lines: Sequence[Line]) -> str:
        """As one text, with the words that a line's end divides made whole."""
        pieces = [line.text for line in lines[:1]]
        for line in lines[1:]:
            pieces[-1] = self.ending(pieces[-1], line.text)
            pieces.append(line.text)
        return "".join(pieces)

    def ending(self, text: str, following: str) -> str:
        """A line's text as it stands before the next one's: with a space, its hyphen, or neither."""
        head = _DIVIDED.search(text[-40:]) if text.endswith("-") else None
        if not head:
            return text if _OPEN_RANGE.search(text[-2:]) and following[:1].isdigit() else f"{text} "
        tail = re.split(r"[\W\d]", following, maxsplit=1)[0]
        return text if not tail.islower() or f"{head[1]}-{tail}".lower() in self._compounds else text[:-1]

    def heading_level(self, line: Line) -> int | None:
        if line not in self._levels:
            self._levels[line] = self._heading_level(line)
        return self._levels[line]

    def _heading_level(self, line: Line) -> int | None:
        if len(line.text) >= 60 and line.size <= self.size + 0.9:
            return None
        if (
            len(line.text) > 90
            or line.text[:1].islower()
            or line.text.endswith(",")
            or opens_caption(line.text)
        ):
            return None
        text = marks.plain(line.text)
        if (opens_references(text) or is_heading(text)) and (line.bold or not text.endswith(".")):
            return 1
        numbered = _NUMBERED.match(text)
        emphatic = (line.bold or bool(numbered and text.isupper())) and len(text) < 60
        is_larger = min(line.size, line.words[0].size) > self.size + 0.9 and "://" not in text
        stands_out = is_larger or (emphatic and line.size > self.size - 1.5)
        if not stands_out or not re.match(r"[\d. ]*[A-Z].*[A-Za-z]{3}", text):
            return None
        if numbered:
            return numbered[1].count(".") + 1
        is_like_sections = line.size in self._section_sizes and line.size > self.size + 0.4 and part_of(text)
        return 1 if is_like_sections or line.size > self.size + 2.5 else 2


def is_caption(line: Line, above: Line | None, face: Typeface) -> bool:
    """A sentence that ends with "Table 3." may put those words at the start of a line."""
    if not opens_caption(line.text):
        return False
    if above is None or line.words[0].style.bold or not above.is_sized_like(line) or above.has_cells:
        return True
    if line.page != above.page and line.baseline < face.top - _LINES_OF_A_FLOAT * line.size:
        return True
    drop = above.drop_to(line)
    goes_on = face.is_running_text(above) and not _ENDED.search(above.text)
    return not (goes_on and (drop < 1.2 * face.leading if drop else face.is_running_text(line)))


def usual_drop(lines: Sequence[Line]) -> float:
    drops = Counter(round(drop, 1) for above, below in pairwise(lines) if (drop := above.drop_to(below)))
    return drops.most_common(1)[0][0] if drops else 1.2


def prose_blocks(lines: Sequence[Line], face: Typeface, file: str) -> list[Block]:
    groups: list[Group] = []
    current: list[Line] = []
    for line in lines:
        level = face.heading_level(line)
        if current and not level and _continues(current, line, face):
            current.append(line)
        elif not level and (interrupted := _interrupted(groups, line, face)):
            current = interrupted
            current.append(line)
        else:
            groups.append((level, [line]))
            current = [] if level else groups[-1][1]
    return [
        block for level, group in _with_abstract(groups, face) for block in _blocks(level, group, face, file)
    ]


def _with_abstract(groups: list[Group], face: Typeface) -> list[Group]:
    """Type does not show how far an abstract reaches, nor always that it is one."""
    opening = [group for group in groups[:200] if group[1][0].page <= _LAST_PAGE_OF_ABSTRACT]
    names = [marks.plain(lines[0].text) for _, lines in opening]
    parts = [part_of(name) if level else None for (level, _), name in zip(opening, names, strict=True)]
    ends = (
        place
        for place, name in enumerate(names)
        if opening[place][0] and bare(name).lower() == "introduction"
    )
    end = next(ends, len(opening))
    start = parts.index(Part.ABSTRACT) if Part.ABSTRACT in parts[:end] else None
    if start is not None and Part.CONCLUSION in parts[start:end]:
        last = parts.index(Part.CONCLUSION, start)
        if sum(len(lines) for _, lines in opening[start:last]) < _LONGEST_ABSTRACT:
            inner = [(level and 3, lines) for level, lines in opening[start + 1 : last + 1]]
            return [*groups[: start + 1], *inner, *groups[last + 1 :]]
    has_text = start is not None and any(not level for level, _ in opening[start + 1 : start + 3])
    run_in = next((place for place, name in enumerate(names) if _RUN_IN_ABSTRACT.match(name)), None)
    if has_text or run_in is not None:
        return _with_end(groups, start + 1 if start is not None and has_text else run_in or 0)
    for place, (level, lines) in enumerate(opening):
        if not level and _is_abstract(lines, face, is_announced=start is not None):
            marked = [_heading("Abstract", lines[0]), groups[place], _heading("", lines[0])]
            return [*groups[:place], *marked, *groups[place + 1 :]]
    return groups


def _with_end(groups: list[Group], first: int) -> list[Group]:
    """An introduction may have no heading, but an abstract is only so long."""
    words = 0
    for place, (level, lines) in enumerate(groups[first:], first):
        if level == 1:
            break
        is_new_page = lines[0].page > groups[place - 1][1][-1].page
        if words > _ABSTRACT_WORDS or (words > 100 and is_new_page and not part_of(lines[0].text[:12])):
            return [*groups[:place], _heading("", lines[0]), *groups[place:]]
        words += sum(len(line.text.split()) for line in lines)
    return groups


def _heading(text: str, at: Line) -> Group:
    return 1, [replace(at, text=text)]


def _is_abstract(lines: list[Line], face: Typeface, *, is_announced: bool) -> bool:
    """A long paragraph of sentences on the first page, set apart from the text by its type or its width."""
    text, line = face.joined(lines), lines[len(lines) // 2]
    words = text.split()
    is_prose = (
        len(text) > 600 and sum(map(str.islower, words)) > 0.7 * len(words) and line.size > face.size - 1.6
    )
    is_apart = line.bold or abs(line.size - face.size) > 0.2 or line.right - line.left > 1.3 * face.width
    return line.page == 1 and is_prose and (is_announced or is_apart) and not re.search("[Ll]icen[cs]e", text)


def _continues(paragraph: list[Line], line: Line, face: Typeface) -> bool:
    last = paragraph[-1]
    drop = last.drop_to(line)
    if not last.is_sized_like(line) or is_caption(line, last, face) or (drop and drop > 1.3 * face.leading):
        return False
    if drop is None:
        return not (_ENDED.search(last.text) or opens_caption(paragraph[0].text))
    indented, last_is_short = line.left > last.left + 0.6 * line.size, last.right < line.right - 3 * line.size
    return not (_ENDED.search(last.text) and (indented or last_is_short))


def _interrupted(groups: list[Group], line: Line, face: Typeface) -> list[Line] | None:
    """The paragraph that a footnote, a figure or a table cut off in mid-sentence."""
    is_capital = line.text[:1].isupper()
    if len(line.text) < 20 or opens_caption(line.text) or (is_capital and not face.is_running_text(line)):
        return None
    for level, group in reversed(groups[-_FLOATS_BETWEEN:]):
        if (
            not level
            and group[-1].is_sized_like(line)
            and len(group[-1].text) > 30
            and not opens_caption(group[0].text)
        ):
            is_cut = not is_capital or (face.is_running_text(group[-1]) and group[-1].drop_to(line) is None)
            return group if is_cut and not _ENDED.search(group[-1].text) else None
    return None


def _blocks(level: int | None, lines: list[Line], face: Typeface, file: str) -> list[Block]:
    """Only a new page starts a new line of the block, since a PDF's places are pages."""
    pieces, pages = [lines[0].text], [Location(file, page=lines[0].page)]
    for line in lines[1:]:
        pieces[-1] = face.ending(pieces[-1], line.text)
        if line.page != pages[-1].page and pieces[-1].endswith(" "):
            pieces[-1] = f"{pieces[-1][:-1]}\n"
            pages.append(Location(file, page=line.page))
        pieces.append(line.text)
    text = "".join(pieces)
    if not level and (label := _RUN_IN_ABSTRACT.match(text)):
        return [
            Block(BlockKind.HEADING, "Abstract", pages, 2),
            Block(BlockKind.PARAGRAPH, text[label.end() :], pages),
        ]
    return [Block(BlockKind.HEADING if level else BlockKind.PARAGRAPH, text, pages, level or 1)]
