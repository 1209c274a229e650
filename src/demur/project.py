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
ORIGIN_FILE = "origin"


class Project(NamedTuple):
    folder: Path
    """The folder of the config, or the one where the search began."""
    config: Path | None = None
    foreign: Path | None = None
    """The nearest config, where it belongs to another user and so does not apply."""

    @property
    def state(self) -> Path:
        return self.folder / STATE_FOLDER

    @property
    def ledger(self) -> Path:
        return self.state / "ledger.db"

    @property
    def cache(self) -> Path:
        """A copy of the state folder starts a new cache, since anybody may have filled the old one."""
        return self.state / "cache" / (_identity(self.state) if self.state.exists() else "")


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
    is_new = not folder.exists()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    if is_new:
        record_origin(folder)
    ignore = folder / ".gitignore"
    if not os.path.lexists(ignore) and os.access(folder, os.W_OK):
        ignore.write_text("# Written by demur. The ledger holds the text of all that was checked.\n*\n")


def record_origin(state: Path) -> None:
    """Marks a state folder as the user's own. The mark fits no copy of the folder."""
    mark = state / ORIGIN_FILE
    mark.unlink(missing_ok=True)  # A received one may be a link to another file.
    mark.write_text(_identity(state))


def was_made_here(state: Path) -> bool | None:
    """Says whether this very folder was marked. It gives None for one without a mark, as 0.1 made them."""
    mark = state / ORIGIN_FILE
    recorded = mark.read_bytes() if mark.is_file() else b""
    return recorded == _identity(state).encode() if recorded else None


def _identity(folder: Path) -> str:
    """A folder keeps its inode when it is moved, and gets another when it is copied or unpacked."""
    return str(folder.stat().st_ino)
