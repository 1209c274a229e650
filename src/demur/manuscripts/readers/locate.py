"""The files that a manuscript names. It is somebody else's document, so it may not name just any file."""

import os
from collections.abc import Sequence
from pathlib import Path

from demur.core.errors import InputError
from demur.core.location import Location

_SHARED_SUFFIXES = frozenset({".tex", ".bib", ".bbl"})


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
            if not inside and (Path(name).is_absolute() or real.suffix not in _SHARED_SUFFIXES):
                raise InputError(f"{name} is outside the manuscript's folder; copy it there", location)
            if os.path.isfile(real):  # noqa: PTH113  Path.is_file raises on a name that is too long.
                return path
    return None
