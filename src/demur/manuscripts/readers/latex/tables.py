"""The rows and cells of a tabular."""

import re
from collections.abc import Iterator

from demur.core.location import Location
from demur.core.manuscript import Row
from demur.manuscripts.readers.draft import Cell, grid, span
from demur.manuscripts.readers.latex.stream import Stream
from demur.manuscripts.readers.latex.text import Typesetter
from demur.manuscripts.readers.latex.tokens import Token, source_of

TABULARS = {
    **dict.fromkeys(("tabular", "longtable", "tabu", "tblr", "NiceTabular", "supertabular"), 1),
    **dict.fromkeys(("tabular*", "tabularx", "tabulary", "xltabular"), 2),
}
"""With the number of arguments that lay out the columns."""

_ROW_ENDS = ("\\\\", "\\tabularnewline", "\\cr")
_RULE = re.compile(
    r"\\(?:hline|(?:top|mid|bottom)rule|addlinespace|end(?:first)?head|end(?:last)?foot|par)|\s+"
)


def read_rows(tokens: list[Token], typesetter: Typesetter) -> tuple[Row, ...]:
    rows = [([_cell(cell, typesetter) for cell in cells], at) for cells, at in _split(Stream(tokens))]
    for index, (cells, _) in enumerate(rows):
        for column, cell in enumerate(cells):
            top = index + cell.rows + 1
            if 0 <= top < index and column < len(rows[top][0]):
                rows[top][0][column] = Cell(cell.text, cell.columns, -cell.rows)
    return grid(rows, placeholders=True)


def _split(stream: Stream) -> Iterator[tuple[list[list[Token]], Location]]:
    while _skip_rules(stream):
        at = stream.pending[-1].at
        cells: list[list[Token]] = [[]]
        depth = 0
        while stream.pending:
            token = stream.pending.pop()
            depth += (token.text == "\\begin") - (token.text == "\\end")
            if token.text in _ROW_ENDS and depth <= 0:
                if stream.pending and stream.pending[-1].text == "[":
                    stream.option()
                break
            if token.text == "&" and depth <= 0:
                cells.append([])
            else:
                cells[-1].append(token)
        yield cells, at


def _skip_rules(stream: Stream) -> bool:
    while stream.pending:
        text = stream.pending[-1].text
        if text in ("\\cmidrule", "\\cline", "\\cdashline"):
            while stream.pending and stream.pending.pop().children is None:
                pass
        elif _RULE.fullmatch(text):
            stream.pending.pop()
            if text.endswith(("rule", "space")) and stream.pending and stream.pending[-1].text == "[":
                stream.option()
        else:
            return True
    return False


def _cell(tokens: list[Token], typesetter: Typesetter) -> Cell:
    """A negative count of rows spans upwards."""
    stream = Stream(tokens)
    columns = rows = 1
    if stream.take("\\multicolumn"):
        columns = span(source_of(stream.argument()))
        stream.skip(1)
        stream.push(stream.argument())
    if stream.take("\\multirow"):
        stream.option()
        count = source_of(stream.argument())
        rows = -span(count[1:]) if count.startswith("-") else span(count)
        stream.option()
        stream.argument()
        stream.option()
    return Cell(typesetter.text(stream.pending[::-1]), columns, rows)
