"""Drawing in a terminal. Users' text is only ever text: no markup, and no control characters."""

import re
from collections.abc import Iterable, Sequence
from typing import IO

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from demur.reports.ci_logs import without_commands

WIDEST = 100
OUTCOME_STYLES = {
    "reject": "bold red",
    "review": "bold yellow",
    "unchecked": "bold cyan",
    "pass": "bold green",
}

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def one_line(text: str, most: int | None = None) -> str:
    line = printable(" ".join(text.split()))
    return line if most is None or len(line) <= most else line[: most - 1] + "…"


class _Console(Console):
    def on_broken_pipe(self) -> None:
        """Rich would exit with 1, which says that something was rejected."""
        raise BrokenPipeError


class Page:
    """Wrapped lines and tables, on standard output unless a file is given."""

    def __init__(self, file: IO[str] | None = None) -> None:
        self._console = _Console(file=file, markup=False, highlight=False, emoji=False)
        self.width = self._console.width = min(self._console.width, WIDEST)

    def blank(self) -> None:
        self._console.line()

    def heading(self, text: str, style: str = "bold") -> None:
        self.line(text, style=style)

    def line(self, text: str, indent: int = 0, style: str = "", hang: int = 0) -> None:
        """`hang` indents the lines after the first further."""
        lines = Text(one_line(text), style).wrap(self._console, max(20, self.width - indent - hang))
        for place, line in enumerate(lines):
            self._print(line, indent + (hang if place else 0))

    def block(self, text: str, indent: int = 0, style: str = "") -> None:
        """Keeps the text's own lines and their indentation."""
        for line in Text(printable(text), style).wrap(self._console, max(20, self.width - indent)):
            self._print(line, indent)

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]], text_columns: int = 1) -> None:
        """The first columns hold text; the rest, numbers."""
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for place, heading in enumerate(headings):
            table.add_column(
                Text(one_line(heading)), justify="left" if place < text_columns else "right", overflow="fold"
            )
        for row in rows:
            table.add_row(*(Text(one_line(str(cell))) for cell in row))
        for segments in self._console.render_lines(table, pad=False):
            self._print(Text.assemble(*((part.text, part.style or "") for part in segments)))

    def _print(self, line: Text, indent: int = 0) -> None:
        indented = Text(" " * indent) + line
        indented.rstrip()
        if (harmless := without_commands(indented.plain)) != indented.plain:
            indented = Text(harmless, line.style)
        self._console.print(indented, soft_wrap=True)
