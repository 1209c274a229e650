"""Does the body give a result as its own table does?"""

import re
from collections.abc import Iterator

from demur.claims.printed import Figure, figures, hedged, plain
from demur.core.evidence import ProbeResult, Weight
from demur.core.items import Kind
from demur.core.manuscript import Part, Sentence
from demur.manuscripts.numbers.echoes import EstimateIndex, Mention, estimates_in, mentions_in
from demur.manuscripts.numbers.figure_sets import FigureSet, stated_changes
from demur.manuscripts.numbers.grid import GridLine, LineIndex, lines_of
from demur.manuscripts.numbers.named_rows import other_cell
from demur.manuscripts.numbers.own_results import is_own
from demur.manuscripts.numbers.summaries import is_level, sums_up
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Scanned, table_context

_NEAR = 0.1
"""A figure that is further from the table's than this share of it is another result."""
_SAME_WORDS = 0.7
"""The body restates the abstract if it has this share of the words around the abstract's figure."""
_LEAST_WORDS = 4
_LEAST_WIDTH = 15
"""The width of an interval is counted in units of its last digit."""
_ANOTHER_SETTING = re.compile(
    r"\b(?:without|ablat\w+|variant|if|when|only|development|dev|validation|subset|exclud\w+|adjust\w+)\b",
    re.I,
)


class RestatementProbe(ManuscriptProbe):
    name = "restatement"
    criterion = "A result that the body restates from a table has the table's figures."
    kind = Kind.NUMBER

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        rows = [
            (" | ".join(row.cells), row.location, context)
            for table in paper.manuscript.tables
            for context in [table_context(table)]
            for row in table.rows
        ]
        if not rows:
            return
        cells = FigureSet(figure for text, _, _ in rows for figure in figures(plain(text)))
        estimates = EstimateIndex(mention for row in rows for mention in estimates_in(*row))
        lines = paper.derive(lines_of)
        headlines = [
            each
            for sentence in paper.sentences
            if sentence.part is Part.ABSTRACT
            for each in _headlines(sentence, lines)
        ]
        for sentence in paper.sentences:
            is_result = sentence.part is not Part.METHODS and not sums_up(sentence)
            if is_result and re.search(r"\d\.\d", sentence.text) and is_own(sentence, lines):
                yield from _check_estimates(sentence, estimates)
                yield from _check_figures(sentence, cells, lines, headlines)


RESTATEMENT = RestatementProbe()


def _headlines(sentence: Sentence, lines: LineIndex) -> Iterator[tuple[Mention, GridLine]]:
    """Gives the figures of the abstract that a table bears out, under a label that the sentence uses."""
    named = lines.named_in(sentence.text)
    for mention in mentions_in(sentence):
        if mention.figure.decimals and len(mention.stems) >= _LEAST_WORDS:
            holding = (line for line in named if any(map(mention.figure.agrees, line.figures)))
            yield from ((mention, line) for line in list(holding)[:1])


def _check_estimates(sentence: Sentence, tabled: EstimateIndex) -> Iterator[CheckedText]:
    """Finds an estimate with its interval, of whose three figures a table has only two."""
    for estimate in estimates_in(sentence.text, sentence.location, sentence.text):
        near = tabled.nearest(estimate)
        _, lower, upper = estimate.figures
        # Many different estimates are as narrow as 1.03 (1.01 to 1.05), so those need their name too.
        is_distinct = upper.value - lower.value >= _LEAST_WIDTH * 2 * upper.half_unit
        if near and (is_distinct or estimate.stems & near.stems) and not estimate.agrees(near):
            message = f"it says {estimate}, but the table at {near.location} has {near}"
            is_slip = all(_gap(*pair) < _NEAR for pair in zip(estimate.figures, near.figures, strict=True))
            weight = Weight.MINOR if is_slip else Weight.MODERATE
            finding = RESTATEMENT.finds(
                ProbeResult.SUSPECTS, "estimate", message, estimate, near, weight=weight
            )
            yield CheckedText.whole(sentence, finding, against=near.source)


def _check_figures(
    sentence: Sentence, cells: FigureSet, lines: LineIndex, headlines: list[tuple[Mention, GridLine]]
) -> Iterator[CheckedText]:
    """Finds a figure that is in no table, where the sentence names one cell or repeats the abstract."""
    text = plain(sentence.text)
    untabled = (figure for figure in figures(text) if figure.decimals and not cells.holds(figure))
    # Without a row that it names or a headline to restate, it can be held against nothing.
    if not (headlines or lines.named_in(text)) or _ANOTHER_SETTING.search(text) or not any(untabled):
        return
    measured = [mention for mention in mentions_in(sentence) if mention.figure.decimals]
    changes = stated_changes(text, [mention.figure for mention in measured])
    for mention in measured:
        figure = mention.figure
        if cells.holds(figure) or figure in changes or hedged(text, figure) or not is_level(figure, text):
            continue
        found = other_cell(figure, text, lines.named_in(text)) if len(measured) == 1 else None
        if found and _gap(figure, found[2].figure) <= _NEAR:
            grid, row, cell = found
            place = " / ".join((*row.labels, *cell.header))
            message = f"it says {figure}, but {place} is {cell.figure} at {row.location}"
            finding = RESTATEMENT.finds(ProbeResult.SUSPECTS, "cell", message, figure, place, cell.figure)
            yield CheckedText.whole(sentence, finding, against=grid.context)
        elif twin := next((each for each in headlines if _restates(mention, each[0], measured)), None):
            theirs, grid = twin[0].figure, twin[1].grid
            message = f"it says {figure}, but the abstract and the table at {grid.location} have {theirs}"
            finding = RESTATEMENT.finds(ProbeResult.SUSPECTS, "headline", message, figure, theirs)
            yield CheckedText.whole(sentence, finding, against=grid.context)


def _restates(mention: Mention, headline: Mention, beside: list[Mention]) -> bool:
    mine, theirs = mention.figure, headline.figure
    is_alike = (mine.decimals, mine.percent) == (theirs.decimals, theirs.percent) and _gap(
        mine, theirs
    ) <= _NEAR
    if not is_alike or any(theirs.agrees(each.figure) for each in beside):
        return False
    said = {word[:5] for word in re.findall(r"[a-z]+", mention.source.lower())}
    return len(headline.stems & said) >= _SAME_WORDS * len(headline.stems)


def _gap(one: Figure, other: Figure) -> float:
    return abs(one.value - other.value) / (max(abs(one.value), abs(other.value)) or 1)
