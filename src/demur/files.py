"""Users' files as bytes and text, with errors that name the file."""

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import IO, Any

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location

_BINARY = getattr(os, "O_BINARY", 0)
_read: ContextVar[set[Path] | None] = ContextVar("read", default=None)


@contextmanager
def noting_reads() -> Iterator[set[Path]]:
    """Gathers the files that are read whole meanwhile, such as those that a manuscript includes."""
    paths: set[Path] = set()
    before = _read.set(paths)
    try:
        yield paths
    finally:
        _read.reset(before)


def note_reads(paths: Iterable[Path]) -> None:
    if (noted := _read.get()) is not None:
        noted.update(paths)


def read_bytes(path: Path, limit: int = limits.DOCUMENT_BYTES) -> bytes:
    note_reads([path])
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1) if path.stat().st_size <= limit else None
    except OSError as error:
        raise unreadable(path, error) from error
    if data is None or len(data) > limit:
        raise InputError(f"larger than the limit of {limit // limits.MB} MB", Location(str(path)))
    return data


def read_text(path: Path, limit: int = limits.DOCUMENT_BYTES) -> str:
    """Reads UTF-8, with or without a BOM. Every line then ends in a line feed."""
    return decode(read_bytes(path, limit), Location(str(path), 1)).replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes, start: Location) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = (start.line or 1) + data.count(b"\n", 0, error.start)
        raise InputError("not UTF-8 text; save the file as UTF-8", Location(start.file, line)) from error


def unreadable(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot be read: {(error.strerror or str(error)).lower()}", Location(str(path)))


@contextmanager
def writing(path: Path, *, binary: bool = False, mode: int = 0o666) -> Iterator[IO[Any]]:
    """Writes a file whole or not at all, so a full disk or a kill leaves the old one as it was.

    Text is UTF-8, and its line ends are not translated. The mode is for a new file; an old one keeps its own.
    """
    how: dict[str, Any] = {"mode": "wb"} if binary else {"mode": "w", "encoding": "utf-8", "newline": ""}
    if path.exists() and not path.is_file():  # A device or a pipe, such as /dev/stdout, cannot be replaced.
        with path.open(**how) as file:
            yield file
        return
    target = path.resolve()
    draft = target.with_name(f".demur-{os.urandom(6).hex()}.tmp")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL | _BINARY, mode), **how) as file:  # noqa: PTH123
            if target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {(error.strerror or str(error)).lower()}") from error
    finally:
        draft.unlink(missing_ok=True)
