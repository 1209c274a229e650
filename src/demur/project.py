"""Finds the project that a folder belongs to: the nearest `demur.toml` upward, and the ledger beside it.

A hook loads this before every tool call, so it imports nothing heavy.
"""

import os
from pathlib import Path
from typing import NamedTuple

CONFIG_NAME = "demur.toml"
STATE_FOLDER = ".demur"
REPOSITORY_MARKS = (".git", ".hg", ".jj")
ROOT_USER = 0


class Project(NamedTuple):
    folder: Path
    """The folder of the config, or the one where the search began."""
    config: Path | None = None
    foreign: Path | None = None
    """The nearest config, where it belongs to another user and so does not apply."""

    @property
    def ledger(self) -> Path:
        return self.folder / STATE_FOLDER / "ledger.db"

    @property
    def cache(self) -> Path:
        return self.folder / STATE_FOLDER / "cache"


def find_project(start: Path = Path()) -> Project:
    """The search ends at a repository's root, at the home folder, or at the first config that it meets."""
    here, home = start.resolve(), Path(os.path.expanduser("~")).resolve()  # noqa: PTH111  Path.home() can raise.
    for folder in (start, *here.parents):
        config = folder / CONFIG_NAME
        if os.path.lexists(config):
            return Project(folder, config) if is_users_own(config) else Project(start, foreign=config)
        if folder.resolve() == home or is_repository_root(folder):
            break
    return Project(start)


def is_repository_root(folder: Path) -> bool:
    return any(os.path.lexists(folder / mark) for mark in REPOSITORY_MARKS)


def is_users_own(path: Path) -> bool:
    """A file of the administrator counts too, who could change the user's files anyway."""
    if not hasattr(os, "geteuid"):  # Windows gives Python no owner.
        return True
    owners = {path.lstat().st_uid, *([path.stat().st_uid] if path.exists() else [])}
    return owners <= {os.geteuid(), ROOT_USER}


def make_state_folder(folder: Path) -> None:
    """Makes the folder of a ledger or a cache. `.demur` is its owner's alone, and git ignores it."""
    if folder.name != STATE_FOLDER:
        folder.mkdir(parents=True, exist_ok=True)
        return
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    ignore = folder / ".gitignore"
    if not os.path.lexists(ignore) and os.access(folder, os.W_OK):
        ignore.write_text("# Written by demur. The ledger holds the text of all that was checked.\n*\n")
