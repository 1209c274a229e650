"""The probes that read a whole manuscript."""

from collections.abc import Iterator, Sequence

from demur.core.manuscript import Manuscript
from demur.manuscripts.numbers.changes import CHANGE, DIRECTION, check_changes
from demur.manuscripts.numbers.derived import check_derived
from demur.manuscripts.numbers.grid import Grid, Lines
from demur.manuscripts.numbers.hidden import HIDDEN, check_hidden, hidden_sentences
from demur.manuscripts.numbers.shares import SHARE, check_shares
from demur.manuscripts.numbers.summaries import SUMMARY, check_summaries
from demur.manuscripts.numbers.totals import TOTALS, check_totals
from demur.manuscripts.numbers.tracing import TRACE, trace
from demur.manuscripts.recorded import Recorded
from demur.manuscripts.spots import Criterion, Spot, sentences_and_cells
from demur.manuscripts.statistics.means import GRIM, GRIMMER
from demur.manuscripts.statistics.p_values import P_VALUE

CITATION = Criterion("citation", "Each citation has an entry in the list of references.")

CRITERIA = {
    criterion.name: criterion.statement
    for criterion in (
        CITATION,
        P_VALUE,
        GRIM,
        GRIMMER,
        SHARE,
        CHANGE,
        DIRECTION,
        SUMMARY,
        TOTALS,
        HIDDEN,
        TRACE,
    )
}


def check_numbers(manuscript: Manuscript, recorded: Sequence[Recorded] = ()) -> Iterator[Spot]:
    hidden = list(hidden_sentences(manuscript))
    sentences = [*manuscript.sentences, *hidden]
    grids = [grid for grid in map(Grid.of, manuscript.tables) if grid.rows]
    lines = Lines(grids)
    yield from check_hidden(manuscript)
    for place in (*sentences_and_cells(manuscript), *hidden):
        yield from check_shares(place)
    yield from check_changes(sentences, lines)
    yield from check_summaries(sentences, manuscript.tables, grids, lines)
    for grid in grids:
        yield from check_totals(grid)
        yield from check_derived(grid)
    if recorded:
        yield from trace(sentences, grids, lines, recorded)
