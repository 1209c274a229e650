from collections.abc import Iterator
from typing import BinaryIO

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.files import decode


def numbered_lines(file: BinaryIO, name: str, limit: int = limits.ITEM_BYTES) -> Iterator[tuple[int, str]]:
    """From the start of the file. A line past the limit is refused without being read whole."""
    file.seek(0)
    number = 0
    while chunk := file.readline(limit + 1):
        if len(chunk) > limit:
            raise too_long(Location(name, number + 1), limit)
        for line in chunk.splitlines(keepends=True):
            number += 1
            yield number, decode(line, Location(name, number))


def too_long(location: Location, limit: int = limits.ITEM_BYTES) -> InputError:
    return InputError(f"longer than the limit of {limit // limits.MB} MB", location)
