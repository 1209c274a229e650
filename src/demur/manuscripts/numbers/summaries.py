"""Does what the abstract, introduction and conclusion report agree with the tables and the body?"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from demur.claims.printed import Figure, after, before, figures, hedged, is_pointer, plain
from demur.core.evidence import Finding, Result
from demur.core.manuscript import Part, Sentence, Table
from demur.manuscripts.numbers.echoes import Echoes, Mention, mentions_in
from demur.manuscripts.numbers.estimates import Estimate, Estimates, estimates, same, spelt
from demur.manuscripts.numbers.gains import MOST_CELLS, pair_behind, stated_changes
from demur.manuscripts.numbers.grid import Grid, Line, Lines
from demur.manuscripts.numbers.known import Known
from demur.manuscripts.numbers.named_rows import other_cell, other_gap
from demur.manuscripts.numbers.own_results import is_own
from demur.manuscripts.numbers.wording import FALL, METRIC, RISE, Way, words
from demur.manuscripts.spots import Criterion, Spot

SUMMARY = Criterion(
    "table", "A result in the abstract, introduction or conclusion agrees with the tables and the body."
)

_SUMMARIES = (Part.ABSTRACT, Part.CONCLUSION)
_REACH = 300
"""In characters, to each side of a figure."""
_NEAR = 0.15
"""A value this close to those of a line may be meant for one of them."""
_SCOPE = re.compile(r" (?:for|on|in) (?:the )?((?:[\w-]+ ?){1,3})")
_CLAUSE_END = re.compile(r"[,;()]| (?:and|while|whereas|but|versus|vs) ")
_NOT_A_CELL = re.compile(
    r"(?:\bby|[=<>±]|\b(?:gains?|improvements?|margin|reduction|increase|difference|gap) of|\+) ?$", re.I
)
_DIFFERENCE = re.compile(r" ?(?:[×x]\b|×|-?fold|times|(?:\w+ )?points?|pp\b|CI\b|confidence|of\b)", re.I)
_OF_OTHERS = re.compile(r"\b(?:discussion|(?:previous|prior|earlier|other) (?:stud|work|report)\w*)\b", re.I)
_POOLED_OVER_CELLS = re.compile(r"\b(?:average[ds]?|across|combined|pooled)\b", re.I)
_POOLED = re.compile(r"\b(?:average[ds]?|mean|median|overall|total|combined|pooled)\b", re.I)


@dataclass(frozen=True, slots=True)
class _Paper:
    lines: Lines
    columns: Sequence[Sequence[Figure]]
    cells: Known
    estimates: Estimates
    body: Known
    """The figures in the methods and results."""
    elsewhere: dict[Part, Known]
    """For the abstract and for the conclusion, the figures in all other parts."""
    echoes: Echoes


def check_summaries(
    sentences: Sequence[Sentence], tables: Sequence[Table], grids: Sequence[Grid], lines: Lines
) -> Iterator[Spot]:
    if not any(map(_sums_up, sentences)):
        return
    rows = [row for table in tables for row in table.rows]
    body = [sentence for sentence in sentences if not _sums_up(sentence)]
    tables_unread = not rows and any(re.search(r"\bTable \d", sentence.text) for sentence in body)
    paper = _Paper(
        lines,
        [[cell.figure for cell in column] for grid in grids for column in grid.columns()][:MOST_CELLS],
        Known(figure for row in rows for figure in figures(plain(" | ".join(row.cells)))),
        Estimates(
            [
                *((each.text, each.location) for each in body),
                *((" | ".join(row.cells), row.location) for row in rows),
            ]
        ),
        _known(body),
        {part: _known(each for each in sentences if each.part is not part) for part in _SUMMARIES},
        Echoes(() if tables_unread else body, grids),
    )
    for sentence in sentences:
        is_summary = _sums_up(sentence) and is_own(sentence, lines)
        if is_summary and (findings := tuple(_check_sentence(sentence, paper))):
            yield Spot(sentence.text[:1000], sentence.location, findings)


def _known(sentences: Iterable[Sentence]) -> Known:
    return Known(figure for sentence in sentences for figure in figures(plain(sentence.text)))


def _sums_up(sentence: Sentence) -> bool:
    is_introduction = "introduction" in (sentence.location.section or "").lower()
    return sentence.part in _SUMMARIES or is_introduction


def _check_sentence(sentence: Sentence, paper: _Paper) -> Iterator[Finding]:
    text = plain(sentence.text)
    exact = [figure for figure in figures(text) if not hedged(text, figure) and not is_pointer(text, figure)]
    changes = set(stated_changes(text, exact))
    settled = set()
    for estimate in estimates(text):
        if finding := _check_estimate(estimate, paper):
            settled |= {figure.start for figure in estimate}
            yield finding
    may_echo = sentence.part in _SUMMARIES and not _OF_OTHERS.search(f"{sentence.location.section} {text}")
    mentions = {mention.figure: mention for mention in mentions_in(sentence)} if may_echo else {}
    is_alone = sum(bool(figure.decimals) for figure in exact) == 1
    for figure in (figure for figure in exact if figure.start not in settled):
        around = text[max(0, figure.start - _REACH) : figure.end + _REACH]
        if figure in changes:
            finding = _check_change(figure, text, paper) or _check_gap(figure, around, paper)
            if not finding and any(pair_behind(figure, column) for column in paper.columns):
                continue
        else:
            finding = _check_cell(figure, text, paper) if is_alone else None
            finding = finding or _check_value(figure, text, sentence.part, paper)
        if finding := finding or _check_echo(figure, mentions, around, sentence.part, paper):
            yield finding


def _check_echo(
    figure: Figure, mentions: dict[Figure, Mention], around: str, part: Part, paper: _Paper
) -> Finding | None:
    """A figure that the rest of the paper lacks, where it has another in much the same words."""
    if figure not in mentions or figure.significant_digits < 2:
        return None
    if paper.cells.holds(figure) or paper.elsewhere[part].holds(figure):
        return None
    rival = paper.echoes.rival(mentions[figure], mentions.keys())
    if not rival or (rival.in_table and _POOLED_OVER_CELLS.search(around)):
        return None
    message = f"{figure} is in neither the body nor a table; {rival.location} has {rival.figure}"
    return SUMMARY.finds(Result.SUSPECTS, message)


def _check_estimate(estimate: Estimate, paper: _Paper) -> Finding | None:
    """An estimate and its interval are known by their figures, whatever the table calls them."""
    if not (near := paper.estimates.nearest(estimate)):
        return None
    tabled, location = near
    if same(estimate, tabled):
        return SUMMARY.finds(Result.CONFIRMS, f"{spelt(estimate)} stands at {location}")
    return SUMMARY.finds(
        Result.SUSPECTS, f"{spelt(estimate)} is not in the body or a table; {location} has {spelt(tabled)}"
    )


def _check_change(change: Figure, text: str, paper: _Paper) -> Finding | None:
    """As in "by up to 76% for addition", where a table has a line of that name."""
    scope = _SCOPE.match(after(text, change, 60))
    lead = before(text, change, 150)
    named = _named(scope[1], paper) if scope else []
    about = [line for line in named if len(line.figures) > 1 and _same_topic(lead, line)]
    if not about or paper.cells.holds(change):
        return None
    falls, rises = (re.search(rf"\b{word}\b", lead, re.I) for word in (FALL, RISE))
    way = None if bool(falls) == bool(rises) else Way.DOWN if falls else Way.UP
    for line in about:
        if pair := pair_behind(change, line.figures, way):
            return SUMMARY.finds(Result.CONFIRMS, f"{change} fits {pair[0]} to {pair[1]} under {_name(line)}")
    if paper.body.holds(change) or _POOLED.search(lead):
        return None
    ordered = sorted((figure for figure in about[0].figures if figure.value > 0), key=lambda each: each.value)
    if not ordered:
        return None
    first, last = (ordered[0], ordered[-1]) if way is Way.UP else (ordered[-1], ordered[0])
    widest = f"the widest is {change.like(100 * abs(last.value / first.value - 1))}, from {first} to {last}"
    return SUMMARY.finds(Result.SUSPECTS, f"no change under {_name(about[0])} is {change}; {widest}")


def _check_gap(change: Figure, text: str, paper: _Paper) -> Finding | None:
    if paper.body.holds(change) or paper.cells.holds(change) or _POOLED.search(text):
        return None
    if not (found := other_gap(change, text, _named(text, paper))):
        return None
    row, first, last = found
    return SUMMARY.finds(
        Result.SUSPECTS, f"{change} is not the gap between {first} and {last} at {row.location}"
    )


def _check_cell(figure: Figure, text: str, paper: _Paper) -> Finding | None:
    if not figure.decimals or not _is_level(figure, text) or paper.body.holds(figure):
        return None
    if not (found := other_cell(figure, text, _named(text, paper))):
        return None
    row, cell = found
    place = " / ".join((*row.labels, *cell.header))
    return SUMMARY.finds(Result.SUSPECTS, f"it says {figure}, but {place} is {cell.figure} at {row.location}")


def _is_level(figure: Figure, text: str) -> bool:
    """It is a value such as a cell holds, and no difference between two."""
    return not (_NOT_A_CELL.search(before(text, figure, 80)) or _DIFFERENCE.match(after(text, figure, 80)))


def _check_value(figure: Figure, text: str, part: Part, paper: _Paper) -> Finding | None:
    """As in "94.2% accuracy", where a table has a line of that name."""
    lead, tail = before(text, figure, 80), after(text, figure, 80)
    if not (figure.decimals or figure.percent) or not _is_level(figure, text):
        return None
    clause = f"{_CLAUSE_END.split(lead)[-1]} {_CLAUSE_END.split(tail)[0]}"
    candidates = [(line, cell) for line in _named(clause, paper) for cell in line.figures]
    for line, cell in candidates:
        if figure.agrees(cell):
            message = f"{figure} stands under {_name(line)}"
            return SUMMARY.finds(Result.CONFIRMS, message) if figure.significant_digits > 2 else None
    if not candidates or paper.cells.holds(figure) or _POOLED.search(clause):
        return None
    # Much is reported that no table shows: outside the abstract it takes a known measure or a named cell.
    is_new_result = not paper.body.holds(figure) and (part is Part.ABSTRACT or METRIC.search(clause))
    if not is_new_result and not _crossing(_named(f"{lead} {tail}", paper)):
        return None
    line, cell = min(candidates, key=lambda pair: _distance(figure, pair[1]))
    if _distance(figure, cell) > _NEAR or not (cell.decimals or cell.percent):
        return None
    return SUMMARY.finds(
        Result.SUSPECTS, f"{figure} is in no table; the nearest under {_name(line)} is {cell}"
    )


def _named(text: str, paper: _Paper) -> list[Line]:
    return [line for line in paper.lines.named_in(text) if len(line.figures) <= MOST_CELLS]


def _crossing(lines: Sequence[Line]) -> bool:
    cells = [id(figure) for line in lines for figure in line.figures]
    return len(set(cells)) < len(cells)


def _same_topic(lead: str, line: Line) -> bool:
    """The sentence and the table speak of one measure."""
    shared = {word for word in line.grid.topic & {*words(lead)} if len(word) > 4 or METRIC.fullmatch(word)}
    return len(shared - {*words(line.label)}) > 1 or any(map(METRIC.fullmatch, shared))


def _distance(figure: Figure, cell: Figure) -> float:
    scales = (1, 100) if figure.percent else (1, 0.01) if abs(figure.value) <= 1 else (1,)
    return min(abs(figure.value - cell.value * scale) for scale in scales) / max(abs(figure.value), 1e-300)


def _name(line: Line) -> str:
    return f'"{line.label}" in the table at {line.grid.location}'
