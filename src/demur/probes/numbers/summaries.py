"""Does what the abstract, introduction and conclusion report agree with the tables and the body?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from demur.core.evidence import Finding, Result
from demur.core.manuscript import Part, Sentence, Table
from demur.probes.numbers.echoes import Echoes, Mention, mentions_in
from demur.probes.numbers.estimates import Estimate, Estimates, estimates, same, spelt
from demur.probes.numbers.gains import MOST_CELLS, pair_behind, stated_changes
from demur.probes.numbers.grid import Grid, Line, Lines
from demur.probes.numbers.known import Known
from demur.probes.numbers.wording import FALL, METRIC, RISE, Way, words
from demur.probes.printed import Figure, after, before, figures, hedged, is_pointer, plain
from demur.probes.spots import Criterion, Spot

SUMMARY = Criterion(
    "table", "A result in the abstract, introduction or conclusion agrees with the tables and the body."
)

_NEAR = 0.15
"""A value this close to those of a line may be meant for one of them."""
_SCOPE = re.compile(r" (?:for|on|in) (?:the )?((?:[\w-]+ ?){1,3})")
_CLAUSE_END = re.compile(r"[,;()]| (?:and|while|whereas|but|versus|vs) ")
_NOT_A_CELL = re.compile(
    r"(?:\bby|[=<>±]|\b(?:gains?|improvements?|margin|reduction|increase|difference|gap) of|\+) ?$", re.I
)
_DIFFERENCE = re.compile(r" ?(?:[×x]\b|×|-?fold|times|(?:\w+ )?points?|pp\b|CI\b|confidence|of\b)", re.I)
_POOLED = re.compile(r"\b(?:average[ds]?|mean|median|overall|total|combined|pooled)\b", re.I)


@dataclass(frozen=True, slots=True)
class _Paper:
    lines: Lines
    cells: Known
    estimates: Estimates
    body: Known
    """The figures in the methods and results."""
    beyond_abstract: Known
    echoes: Echoes


def check_summaries(
    sentences: Sequence[Sentence], tables: Sequence[Table], grids: Sequence[Grid], lines: Lines
) -> Iterator[Spot]:
    if not any(map(_sums_up, sentences)):
        return
    rows = [row for table in tables for row in table.rows]
    body = [sentence for sentence in sentences if not _sums_up(sentence)]
    paper = _Paper(
        lines,
        Known(figure for row in rows for figure in figures(plain(" | ".join(row.cells)))),
        Estimates(rows),
        Known(figure for sentence in body for figure in figures(plain(sentence.text))),
        Known(
            figure
            for each in sentences
            if each.part is not Part.ABSTRACT
            for figure in figures(plain(each.text))
        ),
        Echoes(body, grids),
    )
    for sentence in sentences:
        if (
            _sums_up(sentence)
            and not sentence.cites
            and (findings := tuple(_check_sentence(sentence, paper)))
        ):
            yield Spot(sentence.text[:1000], sentence.location, findings)


def _sums_up(sentence: Sentence) -> bool:
    is_introduction = "introduction" in (sentence.location.section or "").lower()
    return sentence.part in (Part.ABSTRACT, Part.CONCLUSION) or is_introduction


def _check_sentence(sentence: Sentence, paper: _Paper) -> Iterator[Finding]:
    text = plain(sentence.text)
    exact = [figure for figure in figures(text) if not hedged(text, figure) and not is_pointer(text, figure)]
    changes = set(stated_changes(text, exact))
    settled = set()
    for estimate in estimates(text):
        if finding := _check_estimate(estimate, paper):
            settled |= {figure.start for figure in estimate}
            yield finding
    mentions = {mention.figure: mention for mention in mentions_in(sentence)}
    spoken_for = frozenset(abs(figure.value) for figure in mentions)
    for figure in exact:
        if figure.start in settled:
            continue
        if figure in changes:
            finding = _check_change(figure, text, paper)
        else:
            finding = _check_value(figure, text, sentence.part, paper)
        if not finding and sentence.part is Part.ABSTRACT and figure in mentions:
            finding = _check_echo(mentions[figure], spoken_for, paper)
        if finding:
            yield finding


def _check_echo(mention: Mention, spoken_for: frozenset[float], paper: _Paper) -> Finding | None:
    """A figure that the rest of the paper lacks, where it has another in much the same words."""
    figure = mention.figure
    if figure.significant_digits < 2 or paper.cells.holds(figure) or paper.beyond_abstract.holds(figure):
        return None
    if not (rival := paper.echoes.rival(mention, spoken_for)):
        return None
    message = f"{figure} is in neither the body nor a table; {rival.location} has {rival.figure}"
    return SUMMARY.finds(Result.SUSPECTS, message)


def _check_estimate(estimate: Estimate, paper: _Paper) -> Finding | None:
    """An estimate and its interval are known by their figures, whatever the table calls them."""
    if not (near := paper.estimates.nearest(estimate)):
        return None
    tabled, location = near
    if same(estimate, tabled):
        return SUMMARY.finds(Result.CONFIRMS, f"{spelt(estimate)} stands in the table at {location}")
    return SUMMARY.finds(Result.SUSPECTS, f"{spelt(estimate)} is in no table; {location} has {spelt(tabled)}")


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


def _check_value(figure: Figure, text: str, part: Part, paper: _Paper) -> Finding | None:
    """As in "94.2% accuracy", where a table has a line of that name."""
    lead, tail = before(text, figure, 80), after(text, figure, 80)
    if not (figure.decimals or figure.percent) or _NOT_A_CELL.search(lead) or _DIFFERENCE.match(tail):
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
