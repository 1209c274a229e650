"""Traces a manuscript's results to the files that hold them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from demur.claims.printed import Figure, after, before, figures, plain
from demur.core.evidence import Finding, ProbeResult, Weight
from demur.core.items import Kind
from demur.core.manuscript import Part, Sentence
from demur.core.subjects import FigureTrace
from demur.manuscripts.numbers.directions import METRIC, SETTING
from demur.manuscripts.numbers.figure_sets import FigureSet, pair_behind, stated_changes
from demur.manuscripts.numbers.grid import (
    LONGEST_LABEL,
    Grid,
    GridCell,
    GridRow,
    grids_of,
    label_words,
    lines_of,
    words,
)
from demur.manuscripts.numbers.movements import movements
from demur.manuscripts.numbers.own_results import could_be_result, is_own, reports
from demur.manuscripts.numbers.records import Backing, Name, RecordedValues
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Scanned

_SETTING_LABEL = re.compile(
    rf"\b(?:{SETTING}|n|size|settings?|configurations?|statistics|[GM]?FLOPs)\b|#", re.I
)
_WORKED_OUT = re.compile(
    r"""
      \b (?: gain | change | improvement | reduction | speed-?up | avg | average | total
        | diff(?:erence)? ) \W* $
    | [Δ∆] | \b (?: relative | rel\. | ratio | normali[sz]ed | rank | vs )
    """,
    re.I | re.X,
)
"""A row or column that the authors computed from the others."""
_QUOTED_ROW = re.compile(r"\bet al\b|, (?:19|20)\d\d\)|\b(?:reported|published|human|chance)\b", re.I)
_FACTOR = re.compile(r" ?(?:[×x](?!\w)|times|-?fold)")
_SPREAD = re.compile(
    r"± ?$|\d%? \($|\b(?:deviations?|s\.?d|std\w*|sem?|standard error|spread|varia\w+)\b|σ", re.I
)
_SECONDS = {"ms": 0.001, "min": 60, "mins": 60, "minutes": 60, "h": 3600, "hours": 3600}
_NUMBERED = re.compile(r"\b[A-Za-z]{3,20}[ _-]?\d{1,4}\b")
_MOST_SERIES = 400
_MOST_SHOWN = 3
_BRACKETED = re.compile(r"\(([^()]{1,60})\)")


@dataclass(frozen=True, slots=True)
class _Evidence:
    records: RecordedValues
    aliases: dict[Name, Name]
    """The results' name for a thing that the text calls otherwise, as in "Deeper net (Run 5)"."""
    measures: set[str]
    settings: FigureSet
    cells: FigureSet
    means: FigureSet
    """The means of the tables' values as they are printed."""
    series: Sequence[Sequence[Figure]]


class ResultsProbe(ManuscriptProbe):
    name = "results"
    criterion = "A reported result is in the result files, under the run that the text names."
    kind = Kind.NUMBER
    merges_repeats = False

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        if not paper.recorded:
            return
        grids, lines = paper.derive(grids_of), paper.derive(lines_of)
        evidence = _gather(paper.sentences, grids, RecordedValues(paper.recorded))
        for grid in grids:
            yield from _trace_table(grid, evidence)
        for sentence in paper.sentences:
            is_own_result = sentence.part is not Part.METHODS and is_own(sentence, lines)
            if is_own_result and (traced := list(_trace_sentence(plain(sentence.text), evidence))):
                traces = (_nearby(figure, (), evidence) for figure, found in traced if found.speaks_against)
                checked = CheckedText.whole(sentence, *(found for _, found in traced))
                yield replace(checked, traces=tuple(traces))


RESULTS = ResultsProbe()


def _gather(sentences: Sequence[Sentence], grids: Sequence[Grid], records: RecordedValues) -> _Evidence:
    rows = [row for grid in grids for row in grid.rows]
    labels = {
        label for row in rows for label in (*row.labels, *(h for cell in row.cells for h in cell.header))
    }
    methods = (sentence.text for sentence in sentences if sentence.part is Part.METHODS)
    return _Evidence(
        records,
        _aliases(sentences, {label_words(label) for label in labels}, records),
        records.measures | {word for label in labels for word in words(label) if len(word) > 3},
        FigureSet(figure for text in (*methods, *labels) for figure in figures(plain(text))),
        FigureSet(cell.figure for row in rows for cell in row.cells),
        FigureSet(mean for grid in grids for mean in grid.means()),
        [
            *([cell.figure for cell in column] for grid in grids for column in grid.columns()),
            *records.series(),
        ][:_MOST_SERIES],
    )


def _aliases(sentences: Sequence[Sentence], labels: set[Name], records: RecordedValues) -> dict[Name, Name]:
    meanings: dict[Name, set[Name]] = {}
    for sentence in sentences:
        for found in _BRACKETED.finditer(sentence.text):
            inside, lead = words(found[1]), words(sentence.text[max(0, found.start() - 100) : found.start()])
            phrases = [lead[-size:] for size in range(LONGEST_LABEL, 0, -1)]
            pairs = [*((phrase, inside) for phrase in phrases), *((inside, phrase) for phrase in phrases)]
            if pair := next(
                (pair for pair in pairs if pair[0] in labels and records.spelling_of(pair[1])), None
            ):
                meanings.setdefault(pair[0], set()).add(pair[1])
    return {label: names.pop() for label, names in meanings.items() if len(names) == 1}


def _trace_table(grid: Grid, evidence: _Evidence) -> Iterator[CheckedText]:
    traced = [(row, cells) for row in grid.rows if (cells := list(_trace_row(row, evidence)))]
    results = [finding.result for _, cells in traced for _, finding in cells]
    if _describes_setup(grid) and 3 * results.count(ProbeResult.CONFIRMS) < 2 * len(results):
        return
    if 4 * results.count(ProbeResult.CONFIRMS) >= len(results):
        for row, cells in traced:
            findings = tuple(finding for _, finding in cells)
            doubted = (cell for cell, finding in cells if finding.speaks_against)
            traces = tuple(_nearby(cell.figure, (*row.labels, *cell.header), evidence) for cell in doubted)
            yield CheckedText(row.text, row.location, findings, grid.context, traces=traces)
    else:
        absent = results.count(ProbeResult.SUSPECTS)
        message = f"{absent} of the table's {len(results)} values are not in the results"
        finding = RESULTS.finds(
            ProbeResult.SUSPECTS,
            "table-not-recorded",
            message,
            results.count(ProbeResult.SUSPECTS),
            weight=Weight.MAJOR,
        )
        yield CheckedText(grid.caption or grid.rows[0].text, grid.location, (finding,), grid.context)


def _describes_setup(grid: Grid) -> bool:
    """Tells whether it holds settings, or counts such as data sets' sizes, under no measure's name."""
    if any(METRIC.fullmatch(word) or word == "results" for word in grid.topic):
        return False
    are_counts = not any(
        cell.figure.decimals or cell.figure.percent for row in grid.rows for cell in row.cells
    )
    lists_settings = 2 * sum(any(map(_SETTING_LABEL.search, row.labels)) for row in grid.rows) > len(
        grid.rows
    )
    return are_counts or lists_settings or bool(_SETTING_LABEL.search(grid.caption))


def _trace_row(row: GridRow, evidence: _Evidence) -> Iterator[tuple[GridCell, Finding]]:
    for cell in row.cells:
        labels = (*row.labels, *cell.header)
        is_setting = any(_SETTING_LABEL.search(label) and not METRIC.search(label) for label in cell.header)
        if not is_setting and (finding := _trace_cell(cell, labels, row, evidence)):
            yield cell, finding


def _trace_cell(cell: GridCell, labels: Sequence[str], row: GridRow, evidence: _Evidence) -> Finding | None:
    figure, records = cell.figure, evidence.records
    known = _spellings(labels, evidence)
    names = list(dict.fromkeys(name for spellings in known.values() for name in spellings))
    is_spread = any(map(_SPREAD.search, labels))
    matches = [match for unit in _units(cell) for match in records.matching(figure.times(unit), is_spread)]
    if found := next((match for match in matches if all(name in match.names for name in names)), None):
        return _backed(figure, found)
    expected = records.filed_under(names)
    if misfiled := _misfiled(matches, expected, names):
        place = " / ".join(label for label in known if known[label])
        message = f"{figure} is {misfiled[0]}; but {place} has {misfiled[1]}"
        facts = figure, *(each.basis for each in misfiled)
        return RESULTS.finds(ProbeResult.SUSPECTS, "of-another-run", message, *facts, weight=Weight.MAJOR)
    if matches:
        return _backed(figure, matches[0])
    if any(map(_WORKED_OUT.search, labels)) or any(map(_QUOTED_ROW.search, row.labels)):
        return None
    instead = list(expected.values()) if len(expected) == 1 else []
    message = f"{figure} is not in the results" + "".join(f"; they have {each}" for each in instead)
    return RESULTS.finds(
        ProbeResult.SUSPECTS, "not-recorded", message, figure, *(each.basis for each in instead)
    )


def _spellings(labels: Sequence[str], evidence: _Evidence) -> dict[str, list[Name]]:
    """Gives, for each label, the names that the result files have for it."""
    spelling_of = evidence.records.spelling_of
    return {label: list(filter(None, map(spelling_of, _names_for(label, evidence)))) for label in labels}


def _nearby(figure: Figure, labels: Sequence[str], evidence: _Evidence) -> FigureTrace:
    known = _spellings(labels, evidence)
    expected = evidence.records.filed_under([name for names in known.values() for name in names])
    return FigureTrace(
        str(figure),
        tuple(map(str, evidence.records.nearest(figure, _MOST_SHOWN))),
        tuple(map(str, list(expected.values())[:_MOST_SHOWN])),
        " ".join(_how_named(label, names, evidence) for label, names in known.items() if label),
    )


def _how_named(label: str, names: Sequence[Name], evidence: _Evidence) -> str:
    spelt = " and ".join(f"“{' '.join(name)}”" for name in dict.fromkeys(names))
    if not names:
        return f"The results have no name like “{label}”."
    if label_words(label) in evidence.aliases:
        return f"The text says that “{label}” is {spelt}."
    return f"“{label}” is {spelt} in the results."


def _backed(figure: Figure, backing: Backing) -> Finding:
    return RESULTS.finds(ProbeResult.CONFIRMS, "recorded", f"{figure}: {backing}", figure, backing.basis)


def _units(cell: GridCell) -> set[float]:
    """Programs mostly record seconds, whatever unit the table shows."""
    return {1, *(_SECONDS.get(unit, 1) for label in cell.header for unit in _BRACKETED.findall(label))}


def _names_for(label: str, evidence: _Evidence) -> Iterator[Name]:
    name = label_words(label)
    yield evidence.aliases.get(name, name)
    yield from map(words, _NUMBERED.findall(label))
    yield from (words(inside) for inside in _BRACKETED.findall(label) if re.search(r"[^\W\d]{2}", inside))


def _misfiled(
    matches: Sequence[Backing], expected: dict[tuple[Name, ...], Backing], names: Sequence[Name]
) -> tuple[Backing, Backing] | None:
    """Gives a match that is filed just like the expected value, but for one of the table's names for it."""
    for match in matches:
        absent = [name for name in names if name not in match.names]
        for place in range(len(match.names) if len(absent) == 1 else 0):
            twin = expected.get((*match.names[:place], absent[0], *match.names[place + 1 :]))
            # A column headed "Loss" may well hold test_loss.
            if twin and not {*absent[0]} <= {*match.names[place]}:
                return match, twin
    return None


def _trace_sentence(text: str, evidence: _Evidence) -> Iterator[tuple[Figure, Finding]]:
    candidates = [figure for figure in figures(text) if could_be_result(text, figure, evidence.measures)]
    if not candidates:
        return
    changes = {figure: figure for figure in stated_changes(text, candidates)}
    changes |= {each: _as_percent(each) for each in candidates if _FACTOR.match(after(text, each, 8))}
    recomputed = {movement.size.figure.value for movement in movements(text) if movement.size}
    is_report = reports(text)
    for figure in candidates:
        if figure.value in recomputed or (
            evidence.settings.holds(figure) and not evidence.cells.holds(figure)
        ):
            continue
        matches = next(filter(None, _matches(text, figure, evidence.records)), [])
        pairs = (pair_behind(changes[figure], values) for values in evidence.series if figure in changes)
        if matches and figure.significant_digits > 2 and figure not in changes:
            yield figure, _backed(figure, matches[0])
        elif is_report and not (matches or evidence.means.holds(figure) or any(pairs)):
            how = ", nor is it the change between two of them" * (figure in changes)
            message = f"{figure} is not in the results{how}"
            yield figure, RESULTS.finds(ProbeResult.SUSPECTS, "not-recorded", message, figure)


def _as_percent(factor: Figure) -> Figure:
    return replace(factor, value=factor.value - 1, percent=True).times(100)


def _matches(text: str, figure: Figure, records: RecordedValues) -> Iterator[list[Backing]]:
    """A file may hold an accuracy for an error rate, seconds for minutes, and a share for points."""
    is_spread = bool(_SPREAD.search(before(text, figure, 50)))
    yield records.matching(figure, is_spread)
    if figure.percent and "error" in before(text, figure, 200) + after(text, figure, 200):
        yield records.matching(replace(figure, value=100 - figure.value), is_spread)
    if unit := _SECONDS.get("".join(words(after(text, figure, 10))[:1])):
        yield records.matching(figure.times(unit), is_spread)
    if is_spread:
        yield records.matching(figure.times(0.01), is_spread)
