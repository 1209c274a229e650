"""CI services obey commands that they find in a job's output, so checked text must never look like one.

GitHub reads `::error::…` at the start of a line, and the older `##[error]…` anywhere in it. Azure Pipelines
reads `##vso[…]`.
"""

import io
import re
from typing import IO, NamedTuple

_AT_LINE_START = re.compile(r"(?:^|(?<=\r))([^\S\r\n]*+):(?=:)", re.MULTILINE)
_ANYWHERE = re.compile(r"(##(?:vso)?)\[")


class Escapes(NamedTuple):
    """How a format writes a colon and an opening bracket so that they no longer look like those."""

    colon: str
    bracket: str


PLAIN = Escapes("\\:", "\\[")
JSON = Escapes("\\u003a", "\\u005b")
MARKUP = Escapes("&#58;", "&#91;")


def without_commands(text: str, escapes: Escapes = PLAIN) -> str:
    """Takes whole lines. In JSON and in markup, a reader gets back the same text."""
    if "::" in text:
        text = _AT_LINE_START.sub(lambda found: found[1] + escapes.colon, text)
    if "##" in text:
        text = _ANYWHERE.sub(lambda found: found[1] + escapes.bracket, text)
    return text


class LogStream(io.TextIOBase):
    """Passes text on, a line at a time, without commands. Closing it leaves the other stream open."""

    def __init__(self, stream: IO[str], escapes: Escapes) -> None:
        self._stream, self._escapes = stream, escapes
        self._unfinished: list[str] = []

    def write(self, text: str) -> int:
        lines, line_end, rest = text.rpartition("\n")
        if line_end:
            self._pass_on(lines + line_end)
        self._unfinished.append(rest)
        return len(text)

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._pass_on("")

    def _pass_on(self, ending: str) -> None:
        text, self._unfinished = "".join([*self._unfinished, ending]), []
        self._stream.write(without_commands(text, self._escapes))
