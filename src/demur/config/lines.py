"""Where a setting stands in a config's text."""

import re
from collections import Counter
from collections.abc import Sequence

_HEADER = re.compile(r"\s*(\[\[?)\s*([\w.-]+)\s*\]")
_KEY = re.compile(r"""\s*["']?([\w.-]+)["']?\s*=""")


def line_of(setting: Sequence[str | int], text: str) -> int:
    """The line of the longest known prefix of a setting's path. tomllib keeps no positions."""
    lines: dict[tuple[str | int, ...], int] = {}
    seen: Counter[str] = Counter()
    table: tuple[str | int, ...] = ()
    for number, line in enumerate(text.split("\n"), 1):
        if header := _HEADER.match(line):
            name, *rest = header[2].split(".")
            lines.setdefault((name,), number)
            if header[1] == "[[" and not rest:
                seen[name] += 1
            table = (name, seen[name] - 1, *rest) if seen[name] else (name, *rest)
            lines.setdefault(table, number)
        elif key := _KEY.match(line):
            lines.setdefault((*table, *key[1].split(".")), number)
    prefixes = (tuple(setting[:length]) for length in range(len(setting), 0, -1))
    return next((lines[prefix] for prefix in prefixes if prefix in lines), 1)
