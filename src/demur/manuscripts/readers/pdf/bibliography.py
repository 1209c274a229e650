"""The reference list's entries, told apart by their numbers, their hanging indent or the space between."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from demur.manuscripts.readers.entries import SOURCE, unlabelled
from demur.manuscripts.readers.lists import looks_like_reference
from demur.manuscripts.readers.pdf.lines import Line
from demur.manuscripts.readers.pdf.prose import CAPTION, Typeface, usual_drop
from demur.manuscripts.readers.sections import opens_references
from demur.references.parsing import marks
from demur.references.parsing.credit import read_credit
from demur.references.parsing.identifiers import LABEL, YEAR
from demur.references.parsing.names import leading_authors

Entries = list[list[Line]]

_LONGEST_ENTRY = 60
_LONGEST_INTERRUPTION = 600
_STARTS_TRIED = 20
_FINISHED = re.compile(r"(?:[.)\]]|://\S+|\b10\.\d+/\S+[^-/])\Z")


def find_entries(lines: Sequence[Line], face: Typeface) -> Entries:
    """Of every list that has a heading; failing that, of a run of works without one."""
    entries: Entries = []
    taken: set[Line] = set()
    headings = [
        i
        for i, line in enumerate(lines[:-1])
        if opens_references(marks.plain(line.text)) and face.heading_level(line)
    ]
    for start, end in pairwise([*headings, len(lines)]):
        rest = [line for line in lines[start + 1 : end] if line not in taken]
        first = next(
            (i for i, line in enumerate(rest[:4]) if _number(line) == 1 or (not i and _number(line))), None
        )
        found = _unnumbered(rest, face) if first is None else _numbered(rest[first:], face)
        is_entry = _opens_as_work if first is None else looks_like_reference
        if 2 * sum(is_entry(_text(entry)) for entry in found) > len(found):
            entries += found
            taken.update(line for entry in found for line in entry)
    return entries or _unheaded(lines, face)


def _text(entry: list[Line]) -> str:
    return marks.normalise(" ".join(line.text for line in entry))


def _opens_as_work(text: str) -> bool:
    """A section called "Sources" may be prose, which has years too."""
    return bool(
        LABEL.match(text) or SOURCE.search(text) or read_credit(marks.plain(text)[:600], on_web=False)
    )


def _number(line: Line) -> int | None:
    label = LABEL.match(line.text)
    digits = label[label.lastindex or 0] if label else ""
    return int(digits) if digits.isdecimal() else None


def _unheaded(lines: Sequence[Line], face: Typeface) -> Entries:
    """Physics journals print no heading. Their list opens with its first number, or in smaller type."""
    ones = [index for index, line in enumerate(lines) if _number(line) == 1]
    smaller = [
        index
        for index, (above, line) in enumerate(pairwise(lines), 1)
        if line.size < min(above.size, face.size) - 0.6 and leading_authors(marks.plain(line.text)).certain
    ]
    numbered = (_numbered(lines[start:], face) for start in reversed(ones[-_STARTS_TRIED:]))
    unnumbered = (_unnumbered(lines[start:], face) for start in smaller[-_STARTS_TRIED:])
    return next(filter(_lists_works, chain(numbered, unnumbered)), [])


def _lists_works(entries: Entries) -> bool:
    texts = [unlabelled(_text(entry)) for entry in entries]
    works = sum(bool(YEAR.search(text) and leading_authors(text).names) for text in texts)
    return len(entries) >= 3 and 2 * works > len(entries)


def _numbered(lines: Sequence[Line], face: Typeface) -> Entries:
    """Each entry has the next number, in the same form, so a list goes on past a figure or a section."""
    first = lines[0]
    form = _form(first)
    widest = 1.6 * usual_drop(lines[:50])
    entries, expected, is_open, idle = [[first]], (_number(first) or 0) + 1, True, 0
    for line in lines[1:]:
        number = _number(line)
        last = entries[-1][-1]
        if (
            number
            and line.is_sized_like(first)
            and _form(line) == form
            and 0 <= number - expected <= (form[0] == "[")
        ):
            entries.append([line])
            expected, is_open, idle = number + 1, True, 0
        elif is_open and line.is_sized_like(first) and _runs_on(entries[-1], line, widest, face):
            entries[-1].append(line)
        else:
            is_open = is_open and not (_FINISHED.search(last.text) or face.heading_level(line))
            idle += 1
            if idle > _LONGEST_INTERRUPTION:
                break
    return entries


def _form(line: Line) -> str:
    label = LABEL.match(line.text)
    return re.sub(r"\d+", "0", label[0].strip()) if label else ""


def _runs_on(entry: list[Line], line: Line, widest: float, face: Typeface) -> bool:
    drop = entry[-1].drop_to(line)
    if len(entry) > _LONGEST_ENTRY or CAPTION.match(line.text) or face.heading_level(line):
        return False
    if drop is None:
        return not (_FINISHED.search(entry[-1].text) and YEAR.search(_text(entry))) or bool(
            re.match("doi|http|URL", line.text)
        )
    return drop <= widest


def _unnumbered(lines: Sequence[Line], face: Typeface) -> Entries:
    listed = _until_next_section(lines, face)
    columns = _columns(listed)
    usual = min(
        (drop for above, below in pairwise(listed) if (drop := above.drop_to(below)) and drop > 0.9),
        default=1.2,
    )
    hangs = any(
        0.4 * a.size < b.left - a.left < 5 * a.size for column in columns for a, b in pairwise(column)
    )
    spaced = any((above.drop_to(below) or 0) > 1.2 * usual for above, below in pairwise(listed))
    entries: Entries = []
    for column in columns:
        margin = _margin(column)
        has_indent = any(line.left > margin + 0.4 * line.size for line in column)
        for above, line in zip([None, *column], column, strict=False):
            if hangs and has_indent:
                opens = line.left < margin + 0.4 * line.size
            elif spaced and above:
                opens = (above.drop_to(line) or 0) > 1.2 * usual
            else:
                opens = bool(entries) and _reads_as_new(entries[-1], line)
            if opens or not entries:
                entries.append([])
            entries[-1].append(line)
    return [entry for entry in entries if looks_like_reference(_text(entry))]


def _margin(column: list[Line]) -> float:
    """Where both the margin and the indent recur, a lone line further out is a stray mark."""
    recurring = [left for left, count in Counter(round(line.left) for line in column).items() if count > 1]
    if recurring and max(recurring) - min(recurring) > 0.4 * column[0].size:
        return min(recurring)
    return min(line.left for line in column)


def _reads_as_new(entry: list[Line], line: Line) -> bool:
    if line.text.startswith("In ") or not YEAR.search(_text(entry[:_LONGEST_ENTRY])):
        return False
    authors, last = leading_authors(marks.plain(line.text)), entry[-1].text
    # Astronomers end an entry at its page number.
    return bool(authors.names and _FINISHED.search(last)) or (authors.certain and last[-1:].isdigit())


def _until_next_section(lines: Sequence[Line], face: Typeface) -> list[Line]:
    """Lines in another size are footnotes or figures, and a caption runs to the next wide gap."""
    listed: list[Line] = []
    in_caption = False
    for above, line in pairwise([*lines[:1], *lines]):
        if face.heading_level(line) and (line.size > lines[0].size + 0.5 or (above.drop_to(line) or 9) > 1.6):
            break
        in_caption = bool(CAPTION.match(line.text)) or (in_caption and (above.drop_to(line) or 9) < 1.5)
        if line.is_sized_like(lines[0]) and not in_caption:
            listed.append(line)
    return listed


def _columns(lines: Sequence[Line]) -> Entries:
    columns: Entries = []
    for line in lines:
        if not columns or columns[-1][-1].drop_to(line) is None:
            columns.append([])
        columns[-1].append(line)
    return columns
