"""A file's lines, within the limit on one item."""

from collections.abc import Iterator
from typing import BinaryIO

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location


def numbered_lines(file: BinaryIO, name: str) -> Iterator[tuple[int, bytes]]:
    """Reading starts at the top of the file. A line past the limit is refused without being read whole."""
    file.seek(0)
    number = 0
    while chunk := file.readline(limits.ITEM_BYTES + 1):
        if len(chunk) > limits.ITEM_BYTES:
            raise too_long(Location(name, number + 1))
        # Python's csv module ends lines so on Windows, unless the file was opened with newline="".
        for line in chunk.replace(b"\r\r\n", b"\r\n").splitlines(keepends=True):
            number += 1
            yield number, line


def too_long(location: Location, limit: int = limits.ITEM_BYTES) -> InputError:
    return InputError(f"longer than the limit of {limit // limits.MB} MB", location)


def exceeds_item_limit(*texts: str) -> bool:
    # A character takes four bytes at most, so short texts need not be encoded.
    return (
        4 * sum(map(len, texts)) > limits.ITEM_BYTES
        and sum(len(text.encode(errors="replace")) for text in texts) > limits.ITEM_BYTES
    )
