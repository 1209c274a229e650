"""Spells out the test results that a table spreads over columns, such as t, df and p."""

import re
from collections.abc import Iterator

from demur.claims.printed import plain
from demur.core.manuscript import Sentence, Table

_HEADERS = {
    "test": re.compile(
        r"(?P<name>[tFzZ]|χ\^?2|[Cc]hi-squared?)(?:[ -](?:value|statistic))?(?P<df> ?\([\d, ]+\))?"
    ),
    "df": re.compile(r"d\.?f\.?", re.I),
    "p": re.compile(r"p(?:[ -]value)?", re.I),
}


def results_in_columns(table: Table) -> Iterator[Sentence]:
    """Only where the header has each column once, so that nothing is paired wrongly."""
    header = [plain(cell) for row in table.rows[:1] for cell in row.cells]
    found = {
        role: [(place, named) for place, cell in enumerate(header) if (named := pattern.fullmatch(cell))]
        for role, pattern in _HEADERS.items()
    }
    if len(found["test"]) != 1 or len(found["p"]) != 1 or len(found["df"]) > 1:
        return
    ((_, test),) = found["test"]
    for row in table.rows[1:]:
        if len(row.cells) != len(header):
            continue
        cells = {
            role: plain(row.cells[at]).strip("*()") for role, places in found.items() for at, _ in places
        }
        df = f"({cells['df']})" if "df" in cells else test["df"] or ""
        p = cells["p"] if cells["p"].startswith(tuple("<>≤≥")) else f"= {cells['p']}"
        if df or test["name"] in "zZ":
            yield Sentence(f"{test['name']}{df} = {cells['test']}, p {p}", row.location, paragraph=-1)
