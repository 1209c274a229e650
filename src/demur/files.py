"""Users' files as bytes and text, with errors that name the file."""

from pathlib import Path

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location


def read_bytes(path: Path, limit: int = limits.DOCUMENT_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1) if path.stat().st_size <= limit else None
    except OSError as error:
        raise unreadable(path, error) from error
    if data is None or len(data) > limit:
        raise InputError(f"larger than the limit of {limit // limits.MB} MB", Location(str(path)))
    return data


def read_text(path: Path, limit: int = limits.DOCUMENT_BYTES) -> str:
    """UTF-8, with or without a BOM; every line ends in a line feed."""
    return decode(read_bytes(path, limit), Location(str(path), 1)).replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes, start: Location) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = (start.line or 1) + data.count(b"\n", 0, error.start)
        raise InputError("not UTF-8 text; save the file as UTF-8", Location(start.file, line)) from error


def unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot be read: {(error.strerror or str(error)).lower()}", Location(str(path)))
