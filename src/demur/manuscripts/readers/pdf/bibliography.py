"""Finding the list of references: several readings are tried, and the paper's own citations choose one."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, pairwise

from demur.manuscripts.readers.entries import SOURCE
from demur.manuscripts.readers.lists import describes_work
from demur.manuscripts.readers.numeric import cited_numbers
from demur.manuscripts.readers.pdf.entries import Printed, by_labels, by_layout, label_of
from demur.manuscripts.readers.pdf.lines import Line, in_column_order
from demur.manuscripts.readers.pdf.prose import Typeface
from demur.manuscripts.readers.sections import opens_back_matter, opens_references
from demur.references.parsing import marks
from demur.references.parsing.credit import DITTO, read_credit
from demur.references.parsing.identifiers import YEAR
from demur.references.parsing.names import leading_authors

Reading = list[Printed]

_STARTS_TRIED = 20
_FEW_ENTRIES = 2
_SHORTEST_ENTRY = 30
_LONGEST_INTERRUPTION = 12
"""Paragraphs that are no entries, such as a sidebar's, after which an unnumbered list does not go on."""
_UNDATED = re.compile(r"\b(?:in press|forthcoming|n\. ?d\.|submitted|in prep|unpublished|accepted)", re.I)
_NAME = re.compile(r"[^\W\d_]{2,}")


def find_lists(lines: Sequence[Line], face: Typeface) -> list[Reading]:
    """One for each heading that has a list under it; failing that, the best run of works without one."""
    headings = [place for place, line in enumerate(lines[:-1]) if _is_list_heading(line)]
    lists: list[Reading] = []
    taken: set[Line] = set()
    for start, end in pairwise([*headings, len(lines)]):
        judge = _Evidence([*lines[:start], *lines[end:]], face)
        if best := judge.best(_under_heading(lines, start, end, taken, face)):
            lists.append(best)
            taken.update(line for entry in best for line in entry.lines)
    # A section that is about citations or sources has a heading like a list's.
    lists = [found for found in lists if _names_authors(found)] or lists
    if sum(map(len, lists)) >= 3:
        return lists
    unheaded = [
        (judge.score(best), best)
        for start, readings in _without_heading(lines, face)
        if len(best := (judge := _Evidence(lines[:start], face)).best(readings)) >= 3
        and 2 * sum(bool(leading_authors(entry.opening).names) for entry in best) > len(best)
    ]
    return [max(unheaded, key=lambda pair: pair[0])[1]] if unheaded else lists


def _is_list_heading(line: Line) -> bool:
    """Small capitals and spaced letters can leave gaps inside the word."""
    if (
        len(line.text) > 60
        or (line.text.endswith(".") and not line.bold)
        or (line.text.islower() and not line.bold)
    ):
        return False
    text = marks.plain(line.text)
    return opens_references(text) or opens_references(text.replace(" ", ""))


def _under_heading(
    lines: Sequence[Line], start: int, end: int, taken: set[Line], face: Typeface
) -> Iterator[Reading]:
    drawn = [line for line in lines[start + 1 : end] if line not in taken]
    yield from _readings(drawn, face)
    # A page-layout program may draw the heading, or a column, out of turn.
    heading = lines[start]
    pages = groupby((line for line in lines[:end] if line.page >= heading.page), key=lambda line: line.page)
    placed = [line for _, page in pages for line in in_column_order(list(page))]
    placed = [line for line in placed[placed.index(heading) + 1 :] if line not in taken]
    if placed != drawn:
        yield from _readings(placed, face)


def _readings(lines: list[Line], face: Typeface) -> Iterator[Reading]:
    labelled = [place for place, line in enumerate(lines[:8]) if label_of(line)]
    yield from (by_labels(lines[first:], face) for first in labelled[:2])
    yield from by_layout(lines, face)


def _without_heading(lines: Sequence[Line], face: Typeface) -> Iterator[tuple[int, Iterator[Reading]]]:
    """Physics journals print no heading. Their list opens with its first number, or in smaller type."""
    ones = [place for place, line in enumerate(lines) if (label := label_of(line)) and label.number == 1]
    smaller = [
        place
        for place, (above, line) in enumerate(pairwise(lines), 1)
        if line.size < min(above.size, face.size) - 0.6 and leading_authors(marks.plain(line.text)).certain
    ]
    yield from ((start, iter([by_labels(lines[start:], face)])) for start in ones[-_STARTS_TRIED:])
    yield from ((start, by_layout(lines[start:], face)) for start in smaller[-_STARTS_TRIED // 4 :])


class _Evidence:
    """What the running text cites, found without parsing: numbers in markers, and names before years."""

    def __init__(self, body: Sequence[Line], face: Typeface) -> None:
        self._body, self._face = body, face
        self._worth: dict[tuple[Line, Line], int] = {}

    def best(self, readings: Iterator[Reading]) -> Reading:
        """The earliest of equals. It is empty unless some reading has more works than other things."""
        best: Reading = []
        for reading in readings:
            if reading and not all(entry.label for entry in reading):
                reading = self._works_among(reading)
            if not _is_mostly_works(reading):
                continue
            if self.score(reading) > self.score(best) * (1.1 if best and best[0].label else 1):
                best = reading
            if self._is_borne_out(best):
                break
        return best

    def score(self, reading: Reading) -> int:
        return sum(max(0, self._worth_of(entry)) for entry in reading)

    def _is_borne_out(self, reading: Reading) -> bool:
        """Its numbers run as far as any that the text cites, so no other reading could do better."""
        labels = {entry.label for entry in reading}
        further = {str(len(reading) + step) for step in (1, 2, 3)}
        return len(reading) > 9 and None not in labels and "1" in labels and further.isdisjoint(self._numbers)

    def _worth_of(self, entry: Printed) -> int:
        key = entry.lines[0], entry.lines[-1]
        if key not in self._worth:
            self._worth[key] = self._weigh(entry)
        return self._worth[key]

    def _weigh(self, entry: Printed) -> int:
        """2 for a work that the text cites, 1 for another, 0 for what may be one, and -1 for the rest."""
        text = entry.text
        if opens_back_matter(text) and not entry.label:
            return -1
        if not _is_placed(entry):
            return 0 if entry.label or (len(text) > 50 and leading_authors(entry.opening).certain) else -1
        if self._is_cited(entry):
            return 2
        is_short_link = len(text) < 300 and bool(SOURCE.search(text, 15)) and not text[0].islower()
        is_work = (
            entry.label or DITTO.match(text) or is_short_link or read_credit(entry.opening, on_web=False)
        )
        return 1 if is_work else -1

    def _is_cited(self, entry: Printed) -> bool:
        if entry.label:
            return entry.label in self._numbers
        names = _NAME.findall(_folded(entry.opening[:60].partition(",")[0]))[:4]
        return any((name, year) in self._names for year in YEAR.findall(entry.text) for name in names)

    def _works_among(self, reading: Reading) -> Reading:
        """Sidebars interrupt a list, and licences, biographies and appendices follow it."""
        works: Reading = []
        skipped = 0
        for place, entry in enumerate(reading):
            worth = self._worth_of(entry)
            is_resumed = (skipped > 1 or entry.after_heading) and bool(works)
            if worth >= 0 and (not is_resumed or self._resumes(entry)):
                if skipped == 1 and _stands_among(reading[place - 1], works[-1:], entry):
                    works.append(reading[place - 1])
                works.append(entry)
                skipped = 0
            elif (skipped := skipped + 1 + entry.after_heading) > (_LONGEST_INTERRUPTION if works else 3):
                break
        while (
            works
            and not works[-1].label
            and self._worth_of(works[-1]) < 2
            and not _is_plainly_work(works[-1])
        ):
            works.pop()
        return works

    def _resumes(self, entry: Printed) -> bool:
        is_signed = leading_authors(entry.opening).certain and describes_work(entry.text)
        return _is_plainly_work(entry) and (self._worth_of(entry) == 2 or is_signed)

    @cached_property
    def _text(self) -> str:
        return marks.normalise(self._face.joined(self._body))

    @cached_property
    def _numbers(self) -> set[str]:
        return cited_numbers(self._text)

    @cached_property
    def _names(self) -> set[tuple[str, str]]:
        text = self._text
        return {
            (_folded(name), year[0])
            for year in YEAR.finditer(text)
            for name in _NAME.findall(text[max(0, year.start() - 50) : year.start()].rpartition(";")[2])
            if name[0].isupper()
        }


def _stands_among(entry: Printed, before: list[Printed], after: Printed) -> bool:
    """What is set just like the works on both sides of it is one too, though it has no year."""
    line = entry.lines[0]
    drops = (*(each.lines[-1].drop_to(line) for each in before), entry.lines[-1].drop_to(after.lines[0]))
    return (
        (bool(before) or _is_placed(entry))  # A remark may open the list.
        and any(abs(line.left - other.lines[0].left) < 1 for other in (*before, after))
        and line.text[0].isupper()
        and any(drop and drop < 3.5 for drop in drops)
        and len(entry.text) > _SHORTEST_ENTRY
        and not opens_back_matter(entry.text)
    )


def _is_placed(entry: Printed) -> bool:
    return bool(YEAR.search(entry.text) or SOURCE.search(entry.text) or _UNDATED.search(entry.text))


def _is_mostly_works(reading: Reading) -> bool:
    """Affiliations, footnotes and steps are numbered too, and prose under "Citations" has a year or two."""
    return 2 * sum(map(_is_placed, reading)) > len(reading)


def _names_authors(reading: Reading) -> bool:
    return len(reading) > _FEW_ENTRIES or any(
        leading_authors(entry.opening).certain or describes_work(entry.text) for entry in reading
    )


def _is_plainly_work(entry: Printed) -> bool:
    if entry.label or DITTO.match(entry.text):
        return True
    authors = leading_authors(entry.opening)
    in_prose = re.match(r" \(\d{4}\w?\),? [a-z]+ ", entry.opening[authors.end :])
    is_dated = bool(YEAR.search(entry.text) or _UNDATED.search(entry.text))
    return not in_prose and ((authors.certain and is_dated) or describes_work(entry.text))


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower() or text.lower()
