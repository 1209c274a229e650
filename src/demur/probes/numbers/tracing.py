"""Traces a manuscript's results to the files that hold them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from demur.core.evidence import Finding, Result
from demur.core.manuscript import Part, Sentence
from demur.core.recorded import Recorded
from demur.probes.numbers.gains import pair_behind, stated_changes
from demur.probes.numbers.grid import LONGEST_LABEL, Cell, Grid, GridRow
from demur.probes.numbers.known import Known
from demur.probes.numbers.movements import movements
from demur.probes.numbers.records import Backing, Name, Records
from demur.probes.numbers.wording import METRIC, MOVEMENT, SETTING, label_words, words
from demur.probes.printed import Figure, after, before, figures, hedged, is_pointer, plain
from demur.probes.spots import Criterion, Spot

TRACE = Criterion("results", "A reported result is in the result files, under the run that the text names.")

_SETTING_BEFORE = re.compile(
    rf"\b(?:{SETTING}(?: (?!{METRIC.pattern})\w+)?(?: of| is| was| to| from)?|h[oe]ld out|reserved?) \(?$",
    re.I,
)
_EQUATED = re.compile(r"(\S*) ?[=<>] ?$")
_SETTING_AFTER = re.compile(
    rf"[ -](?:{SETTING}|of (?:the|all|our)(?!.*correctly)|[MGT]B"
    r"|(?:\w+ )?(?:image|sample|example|participant|patient)s)\b",
    re.I,
)
_EFFECT_SIZE = re.compile(r"\(?(?:d|g|OR|HR|RR|R\^?2|M|SD)")
_SETTING_LABEL = re.compile(rf"\b(?:{SETTING}|n|size|settings?|configurations?|statistics)\b|#", re.I)
_VERSION_OF = re.compile(r"(?<!^)\b[A-Z]\w+ $")
_REPORTS = re.compile(
    rf"\b(?:{MOVEMENT}|achiev\w+|reach\w*|obtain\w*|attain\w*|scor\w+|yield\w*|outperform\w*|required|took"
    r"|gets?|averag\w+|converge[sd]|correctly|correlation|effect|odds|fit)\b",
    re.I,
)
_WORKED_OUT = re.compile(
    r"\b(?:gain|change|improvement|reduction|speed-?up|avg|average|total|diff(?:erence)?)\W*$|[Δ∆]", re.I
)
"""A row or column that the authors computed from the others."""
_SECONDS = {"ms": 0.001, "min": 60, "mins": 60, "minutes": 60, "h": 3600, "hours": 3600}
_NUMBERED = re.compile(r"\b[A-Za-z]{3,20}[ _-]?\d{1,4}\b")
_MOST_SERIES = 400
_BRACKETED = re.compile(r"\(([^()]{1,60})\)")


@dataclass(frozen=True, slots=True)
class _Evidence:
    records: Records
    aliases: dict[Name, Name]
    """The results' name for a thing that the text calls otherwise, as in "Deeper net (Run 5)"."""
    settings: Known
    cells: Known
    means: Known
    """Of the tables' values as they are printed."""
    series: Sequence[Sequence[Figure]]


def trace(
    sentences: Sequence[Sentence], grids: Sequence[Grid], recorded: Sequence[Recorded]
) -> Iterator[Spot]:
    records = Records(recorded)
    rows = [row for grid in grids for row in grid.rows]
    labels = {
        label for row in rows for label in (*row.labels, *(h for cell in row.cells for h in cell.header))
    }
    methods = (sentence.text for sentence in sentences if sentence.part is Part.METHODS)
    evidence = _Evidence(
        records,
        _aliases(sentences, {label_words(label) for label in labels}, records),
        Known(figure for text in (*methods, *labels) for figure in figures(plain(text))),
        Known(cell.figure for row in rows for cell in row.cells),
        Known(mean for grid in grids for mean in grid.means()),
        [
            *([cell.figure for cell in column] for grid in grids for column in grid.columns()),
            *records.series(),
        ],
    )
    for grid in grids:
        yield from _trace_table(grid, evidence)
    for sentence in sentences:
        is_own_result = sentence.part is not Part.METHODS and not sentence.cites
        if is_own_result and (findings := tuple(_trace_sentence(plain(sentence.text), evidence))):
            yield Spot(sentence.text[:1000], sentence.location, findings)


def _aliases(sentences: Sequence[Sentence], labels: set[Name], records: Records) -> dict[Name, Name]:
    meanings: dict[Name, set[Name]] = {}
    for sentence in sentences:
        for found in _BRACKETED.finditer(sentence.text):
            inside, lead = words(found[1]), words(sentence.text[max(0, found.start() - 100) : found.start()])
            phrases = [lead[-size:] for size in range(LONGEST_LABEL, 0, -1)]
            pairs = [*((phrase, inside) for phrase in phrases), *((inside, phrase) for phrase in phrases)]
            if pair := next((pair for pair in pairs if pair[0] in labels and records.knows(pair[1])), None):
                meanings.setdefault(pair[0], set()).add(pair[1])
    return {label: names.pop() for label, names in meanings.items() if len(names) == 1}


def _trace_table(grid: Grid, evidence: _Evidence) -> Iterator[Spot]:
    traced = [(row, findings) for row in grid.rows if (findings := tuple(_trace_row(row, evidence)))]
    results = [finding.result for _, findings in traced for finding in findings]
    if 4 * results.count(Result.CONFIRMS) >= len(results):
        yield from (Spot(row.text, row.location, findings) for row, findings in traced)
    elif METRIC.search(grid.caption) or not _SETTING_LABEL.search(grid.caption):
        message = (
            f"{results.count(Result.SUSPECTS)} of the table's {len(results)} values are not in the results"
        )
        yield Spot(grid.caption or grid.rows[0].text, grid.location, (TRACE.finds(Result.SUSPECTS, message),))


def _trace_row(row: GridRow, evidence: _Evidence) -> Iterator[Finding]:
    for cell in row.cells:
        labels = (*row.labels, *cell.header)
        is_setting = any(_SETTING_LABEL.search(label) and not METRIC.search(label) for label in cell.header)
        if not is_setting and (finding := _trace_cell(cell, labels, row, evidence)):
            yield finding


def _trace_cell(cell: Cell, labels: Sequence[str], row: GridRow, evidence: _Evidence) -> Finding | None:
    figure, records = cell.figure, evidence.records
    spellings = (name for label in labels for name in _names_for(label, evidence))
    names = [name for name in dict.fromkeys(spellings) if records.knows(name)]
    matches = [match for unit in _units(cell) for match in records.matching(figure.times(unit))]
    if found := next((match for match in matches if all(name in match.names for name in names)), None):
        return TRACE.finds(Result.CONFIRMS, f"{figure}: {found}")
    expected = records.filed_under(names)
    if misfiled := _misfiled(matches, expected, names):
        place = " / ".join(filter(None, labels))
        return TRACE.finds(Result.SUSPECTS, f"{figure} is {misfiled[0]}; but {place} has {misfiled[1]}")
    if matches:
        return TRACE.finds(Result.CONFIRMS, f"{figure}: {matches[0]}")
    if any(map(_WORKED_OUT.search, labels)):
        return None
    instead = f"; they have {next(iter(expected.values()))}" if len(expected) == 1 else ""
    return TRACE.finds(Result.SUSPECTS, f"{figure} is not in the results{instead}")


def _units(cell: Cell) -> set[float]:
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
    """A match that is filed just like the expected value, but for one of the table's names for it."""
    for match in matches:
        absent = [name for name in names if name not in match.names]
        for place in range(len(match.names) if len(absent) == 1 else 0):
            twin = expected.get((*match.names[:place], absent[0], *match.names[place + 1 :]))
            # A column headed "Loss" may well hold test_loss.
            if twin and not {*absent[0]} <= {*match.names[place]}:
                return match, twin
    return None


def _trace_sentence(text: str, evidence: _Evidence) -> Iterator[Finding]:
    candidates = [figure for figure in figures(text) if _could_be_result(text, figure)]
    if not candidates:
        return
    changes = set(stated_changes(text, candidates))
    recomputed = {movement.size.figure.value for movement in movements(text) if movement.size}
    reports = bool(METRIC.search(text) or _REPORTS.search(text))
    for figure in candidates:
        if figure.value in recomputed:
            continue
        matches = evidence.records.matching(figure) or _as_error(text, figure, evidence.records)
        pairs = (
            pair_behind(figure, values) for values in evidence.series[:_MOST_SERIES] if figure in changes
        )
        if evidence.settings.holds(figure) and not evidence.cells.holds(figure):
            continue
        if matches and figure.significant_digits > 2 and figure not in changes:
            yield TRACE.finds(Result.CONFIRMS, f"{figure}: {matches[0]}")
        elif reports and not (matches or evidence.means.holds(figure) or any(pairs)):
            how = ", nor is it the change between two of them" * (figure in changes)
            yield TRACE.finds(Result.SUSPECTS, f"{figure} is not in the results{how}")


def _as_error(text: str, figure: Figure, records: Records) -> list[Backing]:
    """An error rate may be recorded as an accuracy."""
    if not figure.percent or "error" not in text:
        return []
    return records.matching(replace(figure, value=100 - figure.value))


def _could_be_result(text: str, figure: Figure) -> bool:
    lead = before(text, figure, 40)
    if hedged(text, figure) or is_pointer(text, figure) or figure.could_be_year:
        return False
    if _SETTING_BEFORE.search(lead) or _SETTING_AFTER.match(after(text, figure, 40)):
        return False
    if (equated := _EQUATED.search(lead)) and not (
        METRIC.search(equated[1]) or _EFFECT_SIZE.fullmatch(equated[1])
    ):
        return False
    if figure.percent:
        return True
    if figure.decimals:
        return not (figure.significant_digits < 3 and _VERSION_OF.search(lead))
    return abs(figure.value) > 100 and bool(figure.value % 100)
