"""Does what the abstract, introduction and conclusion report agree with the tables and the body?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from demur.claims.printed import Figure, after, before, figures, hedged, is_pointer, plain
from demur.core.evidence import Finding, ProbeResult
from demur.core.items import Kind
from demur.core.manuscript import Part, Sentence
from demur.manuscripts.numbers.directions import FALL, METRIC, RISE, Direction
from demur.manuscripts.numbers.echoes import (
    EstimateIndex,
    EstimateMention,
    Mention,
    MentionIndex,
    estimates_in,
    mentions_in,
)
from demur.manuscripts.numbers.figure_sets import MOST_CELLS, FigureSet, pair_behind, stated_changes
from demur.manuscripts.numbers.grid import GridLine, grids_of, lines_of, pooled_share, words
from demur.manuscripts.numbers.named_rows import other_cell, other_gap
from demur.manuscripts.numbers.own_results import is_own
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Scanned, context_of, table_context

_SUMMARIES = (Part.ABSTRACT, Part.CONCLUSION)
_REACH = 300
"""The words that may name a figure lie within this many characters of it."""
_NEAR = 0.15
"""A value this close to those of a line may be meant for one of them."""
_SCOPE = re.compile(r" (?:for|on|in) (?:the )?((?:[\w-]+ ?){1,3})")
_CLAUSE_END = re.compile(r"[,;()]| (?:and|while|whereas|but|versus|vs) ")
_NOT_A_CELL = re.compile(
    r"(?:\bby|[=<>±]|\b(?:gains?|improvements?|margin|reduction|increase|difference|gap) of|\+) ?$", re.I
)
_DIFFERENCE = re.compile(r" ?(?:[×x]\b|×|-?fold|times|(?:\w+ )?points?|pp\b|CI\b|confidence|of\b)", re.I)
_WITH_UNIT = re.compile(r"[A-Za-z]{1,3}\b| (?:thousand|[mb]illion|trillion)\b")  # 14.8T
_OF_OTHERS = re.compile(r"\b(?:discussion|(?:previous|prior|earlier|other) (?:stud|work|report)\w*)\b", re.I)
_STARTS_FROM = re.compile(r"\bfrom (?:an? (?:\w+ )?(?:of )?)?$")
_POOLED_OVER_CELLS = re.compile(r"\b(?:average[ds]?|across|combined|pooled)\b", re.I)
_POOLED = re.compile(r"\b(?:average[ds]?|mean|median|overall|total|combined|pooled)\b", re.I)


@dataclass(frozen=True, slots=True)
class _Held:
    """A finding, with the table or the sentence that the figure was held against."""

    finding: Finding
    against: str


class _Sources:
    """What a summary's figures may come from. Each part is worked out when a figure first needs it."""

    def __init__(self, paper: Paper) -> None:
        self._sentences = [each for each in paper.sentences if re.search(r"\d", each.text)]
        self._tables = paper.manuscript.tables
        self._grids, self.lines = paper.derive(grids_of), paper.derive(lines_of)
        self._rows = [(table, row) for table in self._tables for row in table.rows]
        self.body_sentences = [sentence for sentence in self._sentences if not sums_up(sentence)]

    @cached_property
    def columns(self) -> list[list[Figure]]:
        columns = [[cell.figure for cell in column] for grid in self._grids for column in grid.columns()]
        return columns[:MOST_CELLS]

    @cached_property
    def cells(self) -> FigureSet:
        return FigureSet(figure for _, row in self._rows for figure in figures(plain(" | ".join(row.cells))))

    @cached_property
    def estimates(self) -> EstimateIndex:
        texts = [(each.text, each.location, each.text) for each in self.body_sentences]
        for table in self._tables:
            context = table_context(table)
            texts += ((" | ".join(row.cells), row.location, context) for row in table.rows)
        return EstimateIndex(mention for text in texts for mention in estimates_in(*text))

    @cached_property
    def _figures(self) -> list[tuple[Sentence, list[Figure]]]:
        return [(sentence, figures(plain(sentence.text))) for sentence in self._sentences]

    @cached_property
    def body(self) -> FigureSet:
        """The figures in the methods and the results."""
        return FigureSet(figure for each, found in self._figures if not sums_up(each) for figure in found)

    @cached_property
    def elsewhere(self) -> dict[Part, FigureSet]:
        """For the abstract and for the conclusion, the figures in all other parts."""
        return {
            part: FigureSet(
                figure for each, found in self._figures if each.part is not part for figure in found
            )
            for part in _SUMMARIES
        }

    @cached_property
    def mentions(self) -> MentionIndex:
        tables_unread = not self._rows and any(
            re.search(r"\bTable \d", each.text) for each in self.body_sentences
        )
        return MentionIndex(self.body_sentences, self._grids, only_stages=tables_unread)

    def pools_to(self, figure: Figure) -> bool:
        """Tells whether the groups of some row, taken together, have this percentage."""
        spans = (pooled_share(row) for grid in self._grids for row in grid.rows)
        return figure.percent and any(figure.meets(*span) for span in spans if span)

    def has_together(self, some: Sequence[Figure]) -> bool:
        """Tells whether one sentence of the body, or one row of a table, holds all these figures."""
        texts = (
            *(each.text for each in self.body_sentences),
            *(" | ".join(row.cells) for _, row in self._rows),
        )
        return any(all(map(FigureSet(figures(plain(text))).holds, some)) for text in texts)


class TableProbe(ManuscriptProbe):
    name = "table"
    criterion = "A result in the abstract, introduction or conclusion agrees with the tables and the body."
    kind = Kind.NUMBER
    merges_repeats = False

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        sources = _Sources(paper)
        for sentence in paper.sentences:
            is_summary = (
                sums_up(sentence) and re.search(r"\d", sentence.text) and is_own(sentence, sources.lines)
            )
            if is_summary and (held := list(_check_sentence(sentence, sources))):
                against = context_of(*(each.against for each in held))
                yield CheckedText.whole(sentence, *(each.finding for each in held), against=against)


TABLE = TableProbe()


def _agrees(code: str, message: str, against: str, *facts: object) -> _Held:
    return _Held(TABLE.finds(ProbeResult.CONFIRMS, code, message, *facts), against)


def _differs(code: str, message: str, against: str, *facts: object) -> _Held:
    return _Held(TABLE.finds(ProbeResult.SUSPECTS, code, message, *facts), against)


def sums_up(sentence: Sentence) -> bool:
    is_introduction = "introduction" in (sentence.location.section or "").lower()
    return sentence.part in _SUMMARIES or is_introduction


def _check_sentence(sentence: Sentence, sources: _Sources) -> Iterator[_Held]:
    text = plain(sentence.text)
    exact = [figure for figure in figures(text) if not hedged(text, figure) and not is_pointer(text, figure)]
    changes = set(stated_changes(text, exact))
    settled = set()
    for estimate in estimates_in(text, sentence.location, text):
        if held := _check_estimate(estimate, sources):
            settled |= {figure.start for figure in estimate.figures}
            yield held
    may_echo = sentence.part in _SUMMARIES and not _OF_OTHERS.search(f"{sentence.location.section} {text}")
    mentions = {mention.figure: mention for mention in mentions_in(sentence)} if may_echo else {}
    is_alone = sum(bool(figure.decimals) for figure in exact) == 1
    for figure in (figure for figure in exact if figure.start not in settled):
        around = text[max(0, figure.start - _REACH) : figure.end + _REACH]
        if figure in changes:
            held = _check_change(figure, text, sources) or _check_gap(figure, around, sources)
            if not held and any(pair_behind(figure, column) for column in sources.columns):
                continue
        else:
            held = _check_cell(figure, text, sources) if is_alone else None
            held = held or _check_value(figure, text, sentence.part, sources)
        if held := held or _check_echo(figure, mentions, around, sentence.part, sources):
            yield held
            if held.finding.code == "restated":
                mentions = {}  # Its neighbours often differ too, and would meet the wrong originals.


def _check_echo(
    figure: Figure, mentions: dict[Figure, Mention], around: str, part: Part, sources: _Sources
) -> _Held | None:
    """Finds a figure that the rest of the paper lacks, where it has another in much the same words."""
    if figure not in mentions or figure.significant_digits < 2:
        return None
    ends = mentions[figure].interval
    is_known = sources.cells.holds(figure) or sources.elsewhere[part].holds(figure)
    # A short figure occurs somewhere by chance, but hardly with both ends of its interval.
    if is_known and not (ends and not figure.decimals and not sources.has_together((figure, *ends))):
        return None
    rival = sources.mentions.rival(mentions[figure], mentions.keys())
    if not rival or (rival.in_table and _POOLED_OVER_CELLS.search(around)) or sources.pools_to(figure):
        return None
    what = f"{figure} ({ends[0]} to {ends[1]})" if ends else figure
    message = f"{what} is in neither the body nor a table; {rival.location} has {rival.figure}"
    return _differs("restated", message, rival.source, figure, rival.figure)


def _check_estimate(estimate: EstimateMention, sources: _Sources) -> _Held | None:
    if not (near := sources.estimates.nearest(estimate)):
        return None
    if estimate.agrees(near):
        return _agrees("estimate", f"{estimate} stands at {near.location}", near.source, estimate)
    message = f"{estimate} is not in the body or a table; {near.location} has {near}"
    return _differs("estimate", message, near.source, estimate, near)


def _check_change(change: Figure, text: str, sources: _Sources) -> _Held | None:
    """Checks "by up to 76% for addition", where a table has a line of that name."""
    scope = _SCOPE.match(after(text, change, 60))
    lead = before(text, change, 150)
    named = _named(scope[1], sources) if scope else []
    about = [line for line in named if len(line.figures) > 1 and _same_topic(lead, line)]
    if not about or sources.cells.holds(change):
        return None
    falls, rises = (re.search(rf"\b{word}\b", lead, re.I) for word in (FALL, RISE))
    way = None if bool(falls) == bool(rises) else Direction.DOWN if falls else Direction.UP
    for line in about:
        if pair := pair_behind(change, line.figures, way):
            message = f"{change} fits {pair[0]} to {pair[1]} under {_name(line)}"
            return _agrees("change", message, line.grid.context, change, *pair)
    if sources.body.holds(change) or _POOLED.search(lead):
        return None
    ordered = sorted((figure for figure in about[0].figures if figure.value > 0), key=lambda each: each.value)
    if not ordered:
        return None
    first, last = (ordered[0], ordered[-1]) if way is Direction.UP else (ordered[-1], ordered[0])
    widest = f"the widest is {change.like(100 * abs(last.value / first.value - 1))}, from {first} to {last}"
    message = f"no change under {_name(about[0])} is {change}; {widest}"
    return _differs("change", message, about[0].grid.context, change, about[0].label, first, last)


def _check_gap(change: Figure, text: str, sources: _Sources) -> _Held | None:
    if sources.body.holds(change) or sources.cells.holds(change) or _POOLED.search(text):
        return None
    if not (found := other_gap(change, text, _named(text, sources))):
        return None
    grid, row, first, last = found
    message = f"{change} is not the gap between {first} and {last} at {row.location}"
    return _differs("gap", message, grid.context, change, first, last)


def _check_cell(figure: Figure, text: str, sources: _Sources) -> _Held | None:
    if not figure.decimals or not is_level(figure, text) or sources.body.holds(figure):
        return None
    if not (found := other_cell(figure, text, _named(text, sources))):
        return None
    grid, row, cell = found
    place = " / ".join((*row.labels, *cell.header))
    message = f"it says {figure}, but {place} is {cell.figure} at {row.location}"
    return _differs("cell", message, grid.context, figure, place, cell.figure)


def is_level(figure: Figure, text: str) -> bool:
    """It is a value such as a cell holds, and no difference between two."""
    return not (_NOT_A_CELL.search(before(text, figure, 80)) or _DIFFERENCE.match(after(text, figure, 80)))


def _check_value(figure: Figure, text: str, part: Part, sources: _Sources) -> _Held | None:
    """Checks "94.2% accuracy", where a table has a line of that name."""
    lead, tail = before(text, figure, 80), after(text, figure, 80)
    if not (figure.decimals or figure.percent) or not is_level(figure, text):
        return None
    clause = f"{_CLAUSE_END.split(lead)[-1]} {_CLAUSE_END.split(tail)[0]}"
    candidates = [(line, cell) for line in _named(clause, sources) for cell in line.figures]
    if not figure.percent and (unit := _WITH_UNIT.match(tail)):
        # A figure with a unit can be meant only for a table that speaks of that unit.
        candidates = [pair for pair in candidates if pair[0].grid.topic.issuperset(words(unit[0]))]
    for line, cell in candidates:
        if figure.agrees(cell):
            message = f"{figure} stands under {_name(line)}"
            return (
                _agrees("value", message, line.grid.context, figure, line.label)
                if figure.significant_digits > 2
                else None
            )
    if not candidates or sources.cells.holds(figure) or _POOLED.search(clause):
        return None
    # Much is reported that no table shows: outside the abstract it takes a known measure or a named cell.
    is_new_result = not sources.body.holds(figure) and (part is Part.ABSTRACT or METRIC.search(clause))
    if not is_new_result and not _crossing(_named(f"{lead} {tail}", sources)):
        return None
    if _STARTS_FROM.search(lead) and sources.body.holds(figure):
        return None  # A table of results need not show where they started.
    line, cell = min(candidates, key=lambda pair: _distance(figure, *pair))
    if _distance(figure, line, cell) > _NEAR or not (cell.decimals or cell.percent):
        return None
    if _may_pool_groups(figure, line) and not _crossing(_named(f"{lead} {tail}", sources)):
        return None
    message = f"{figure} is in no table; the nearest under {_name(line)} is {cell}"
    return _differs("value", message, line.grid.context, figure, line.label, cell)


def _named(text: str, sources: _Sources) -> list[GridLine]:
    return [line for line in sources.lines.named_in(text) if len(line.figures) <= MOST_CELLS]


def _crossing(lines: Sequence[GridLine]) -> bool:
    cells = [id(figure) for line in lines for figure in line.figures]
    return len(set(cells)) < len(cells)


def _same_topic(lead: str, line: GridLine) -> bool:
    """The sentence and the table speak of one measure."""
    shared = {word for word in line.grid.topic & {*words(lead)} if len(word) > 4 or METRIC.fullmatch(word)}
    return len(shared - {*words(line.label)}) > 1 or any(map(METRIC.fullmatch, shared))


def _may_pool_groups(figure: Figure, line: GridLine) -> bool:
    """The value for everyone, such as a mean age, lies among those of the groups."""
    alike = [each.value for each in line.figures if each.decimals == figure.decimals]
    is_row = any(line.label in row.labels for row in line.grid.rows)
    is_of_groups = is_row or not line.grid.topic.isdisjoint(("group", "groups", "arm", "n"))
    return is_of_groups and min(alike, default=figure.value) < figure.value < max(alike, default=figure.value)


def _distance(figure: Figure, line: GridLine, cell: Figure) -> float:
    """A share may stand for a percentage, and a percentage for a share of a known measure."""
    may_be_share = abs(figure.value) <= 1 and (cell.percent or "%" in line.label or METRIC.search(line.label))
    scales = (1, 100) if figure.percent else (1, 0.01) if may_be_share else (1,)
    return min(abs(figure.value - cell.value * scale) for scale in scales) / max(abs(figure.value), 1e-300)


def _name(line: GridLine) -> str:
    return f'"{line.label}" in the table at {line.grid.location}'
