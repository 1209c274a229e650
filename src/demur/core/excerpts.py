"""Pieces of users' text, cut to fit a finding of one line."""

import re

_COLOUR = re.compile(r"\x1b\[[\d;]*m")


def without_colour(text: str) -> str:
    return _COLOUR.sub("", text)


def one_line(text: str, width: int = 80) -> str:
    line = " ".join(text.strip()[: width * 8].split())
    return line if len(line) <= width else line[: width - 1].rstrip() + "…"


def quoted(text: str, width: int = 60) -> str:
    return f'"{one_line(text, width)}"'
