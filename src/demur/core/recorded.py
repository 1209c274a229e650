"""A number in a result file."""

from dataclasses import dataclass

from demur.core.location import Location


@dataclass(frozen=True, slots=True)
class Recorded:
    value: float
    location: Location
    names: tuple[str, ...]
    """What it is filed under, outermost first: folders, the file, then keys or a row's labels and column."""
