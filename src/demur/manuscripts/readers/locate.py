"""The files that a manuscript names. It is somebody else's document, so it may not name just any file."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from demur.core.errors import InputError
from demur.core.location import Location

_SHARED_SUFFIXES = frozenset({".tex", ".bib", ".bbl"})
_confined = ContextVar("confined", default=False)


@contextmanager
def own_folder_only(confined: bool) -> Iterator[None]:
    """While `confined`, a manuscript may name no file at all outside its own folder."""
    before = _confined.set(confined)
    try:
        yield
    finally:
        _confined.reset(before)


def locate(name: str, folders: Sequence[Path], suffix: str, location: Location) -> Path | None:
    """The file, or None if it is absent. The first folder is the manuscript's own.

    Outside that folder only LaTeX and BibTeX files are read, and only by a relative path.
    """
    if "\0" in name:
        return None
    home = os.path.realpath(folders[0])
    for folder in folders:
        for path in (folder / (name + suffix), folder / name):
            real = Path(os.path.realpath(path))
            inside = real.is_relative_to(home)
            is_shared = real.suffix in _SHARED_SUFFIXES and not Path(name).is_absolute()
            if not inside and (_confined.get() or not is_shared):
                raise InputError(f"{name} is outside the manuscript's folder; copy it there", location)
            if os.path.isfile(real):  # noqa: PTH113  Path.is_file raises on a name that is too long.
                return path
    return None
