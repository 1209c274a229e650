"""Finds the config that binds an agent. The agent can edit files, so a committed version comes first.

The agent can also commit. So the first call of a turn notes the commit, which then holds until the turn ends.
"""

import os
import re
import subprocess
import time
import tomllib
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from demur.hook.protocols import HookError, HookEvent
from demur.project import CONFIG_NAME, STATE_FOLDER, find_project, make_state_folder

FORGOTTEN_AFTER_SECONDS = 24 * 3600
"""A turn that is interrupted has no stop, and leaves its note behind."""


class TurnStart(NamedTuple):
    commit: str
    on_disk: str
    """A checksum of the config as it then lay on disk, by which the user's own edits are told apart."""


class BindingConfig(NamedTuple):
    path: Path | None
    text: str = ""
    root: Path | None = None
    """The repository, if there is one with a commit."""
    commit: str | None = None
    is_committed: bool = False
    edited: Path | None = None
    """The config on disk that differs from the committed one, or would take its place."""
    edited_before_turn: bool = False

    def tables(self) -> dict[str, Any]:
        try:
            return tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            raise HookError(f"{self.path}: not valid TOML: {error}") from error


def binding_config(event: HookEvent, named: Path | None, *, begins_turn: bool = False) -> BindingConfig:
    """The project in which the session began comes first, since the agent can leave it with `cd`."""
    found = BindingConfig(None)
    for folder in dict.fromkeys(filter(None, (event.project_folder, event.folder))):
        found = _config_for(folder.resolve(), named, event.session, begins_turn)
        if found.path:
            break
    return found


def end_turn(config: BindingConfig, session: str) -> None:
    if config.root:
        own = _note(config.root, session)
        with suppress(OSError):
            own.unlink(missing_ok=True)
            for note in own.parent.iterdir():
                if note.stat().st_mtime < time.time() - FORGOTTEN_AFTER_SECONDS:
                    note.unlink()


def edited_files(config: BindingConfig, paths: Sequence[Path]) -> list[Path]:
    """Gives those of the files that the commit has, and that are no longer as it has them."""
    if not (paths and config.root and config.commit):
        return []
    inside = [path for path in paths if path.is_relative_to(config.root)]
    _, versions = _from_git(config.root, config.commit, inside)
    return [path for path, text in versions.items() if text != _on_disk(path)]


def _config_for(folder: Path, named: Path | None, session: str, begins_turn: bool) -> BindingConfig:
    named = named and (folder / named).parent.resolve() / named.name
    upward = [start := named.parent if named else folder, *start.parents]
    root = next((each for each in upward if os.path.lexists(each / ".git")), None)
    commit, turn = None, None
    committed: dict[Path, str] = {}
    if root:
        places = [named] if named else [each / CONFIG_NAME for each in upward if each.is_relative_to(root)]
        turn = _turn_start(root, session)
        commit, committed = _from_git(root, turn.commit if turn else "HEAD", places)
        if turn and not commit:
            commit, committed = _from_git(root, "HEAD", places)
    nearest = named or _nearest(folder)
    on_disk = _on_disk(nearest) if nearest else None
    checksum = str(zlib.crc32(f"{nearest}\n{on_disk}".encode(errors="replace")))
    if root and commit and begins_turn and not turn and (committed or nearest):
        _note_turn_start(root, session, TurnStart(commit, checksum))
    for path, text in committed.items():
        is_same = (nearest, on_disk) == (path, text)
        edited = None if is_same else nearest if nearest and _on_disk(path) == text else path
        return BindingConfig(path, text, root, commit, True, edited, bool(turn and turn.on_disk == checksum))
    if nearest and on_disk is None:
        raise HookError(f"{nearest} cannot be read")
    return BindingConfig(nearest, on_disk or "", root if commit else None, commit)


def _nearest(folder: Path) -> Path | None:
    project = find_project(folder)
    if project.foreign and project.foreign.lstat().st_uid == folder.stat().st_uid:
        raise HookError(f"{project.foreign} belongs to another user; if you trust it, name it with --config")
    return project.config


def _from_git(root: Path, revision: str, paths: Sequence[Path]) -> tuple[str | None, dict[Path, str]]:
    """Gives the commit's id and those of the files that it has, in their order, from one process."""
    names = [f"{revision}:{path.relative_to(root).as_posix()}" for path in paths]
    asked = "".join(f"{name}\n" for name in (f"{revision}^{{commit}}", *names))
    command = ["git", "cat-file", "--batch", "--follow-symlinks"]
    try:
        done = subprocess.run(command, cwd=root, input=os.fsencode(asked), capture_output=True, check=False)
    except FileNotFoundError:
        return None, {}
    found: list[tuple[str, str, bytes]] = []
    rest = done.stdout
    while rest:
        header, _, rest = rest.partition(b"\n")
        words = header.decode(errors="replace").split()  # "ID blob SIZE", "symlink SIZE" or "NAME missing"
        size = int(words[-1]) if words[-1].isdecimal() else -1
        found.append((words[0], words[-2], rest[: max(size, 0)]))
        rest = rest[size + 1 :]
    if not found or found[0][1] != "commit":
        return None, {}
    files = zip(paths, found[1:], strict=False)
    return found[0][0], {path: _as_text(content) for path, (_, kind, content) in files if kind == "blob"}


def _on_disk(path: Path) -> str | None:
    try:
        return _as_text(path.read_bytes())
    except OSError:
        return None


def _as_text(content: bytes) -> str:
    """Git may change line ends when it checks a file out."""
    return content.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")


def _note(root: Path, session: str) -> Path:
    return root / STATE_FOLDER / "turns" / re.sub(r"[^A-Za-z0-9-]", "_", session)[:100]


def _turn_start(root: Path, session: str) -> TurnStart | None:
    found = re.fullmatch(r"([0-9a-f]{40,64}) (\d+)", _on_disk(_note(root, session)) or "")
    return TurnStart(found[1], found[2]) if found else None


def _note_turn_start(root: Path, session: str, start: TurnStart) -> None:
    note = _note(root, session)
    with suppress(OSError):  # In a folder that cannot be written to, nothing can be committed either.
        make_state_folder(note.parent.parent)
        note.parent.mkdir(exist_ok=True)
        note.write_text(" ".join(start))
