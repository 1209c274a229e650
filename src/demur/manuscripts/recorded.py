"""The numbers in result files."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Recorded:
    """All that one file holds under one name, such as the loss at each step."""

    file: str
    names: tuple[str, ...]
    """Outermost first: folders, the file, then keys or a row's labels and column."""
    values: Sequence[float]
    lines: Sequence[int]
    """Of each value; 0 where the format gives none."""
