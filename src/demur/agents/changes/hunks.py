"""Takes a file's change apart into hunks, each of which can be reverted alone."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

_HEADER = re.compile(
    rb"""^@@[ ]-(?P<old>\d+)(?:,(?P<old_count>\d+))?  # @@ -10,2
         [ ]\+(?P<new>\d+)(?:,(?P<new_count>\d+))?    #  +12,3 @@
    """,
    re.MULTILINE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class RevertedHunk:
    line: int
    """Where the hunk starts in the new file."""
    content: bytes
    """The new file with this hunk alone undone."""


def reverted_hunks(before: bytes, after: bytes, diff: bytes) -> Iterator[RevertedHunk]:
    old, new = io.BytesIO(before).readlines(), io.BytesIO(after).readlines()
    for header in _HEADER.finditer(diff):
        was, now = _span(header["old"], header["old_count"]), _span(header["new"], header["new_count"])
        yield RevertedHunk(now.start + 1, b"".join([*new[: now.start], *old[was], *new[now.stop :]]))


def _span(line: bytes, count: bytes | None) -> slice:
    """An empty span is written with the line before it."""
    length = int(count or 1)
    start = int(line) - (1 if length else 0)
    return slice(start, start + length)
