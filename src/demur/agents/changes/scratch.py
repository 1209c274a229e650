"""Lays out a scratch copy of a tree, with the untracked things that its tests need."""

import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from demur.agents.changes.repository import Blob, Repository, Trees
from demur.agents.changes.roles import matches

GENERATED = ("_version.py", "version.py")
"""Build tools write these, and a package cannot be imported without them."""
WRITTEN_BY_TESTS = (".cache", ".vite", ".vite-temp", ".vitest", ".tmp")


class ScratchCopies:
    def __init__(
        self,
        repository: Repository,
        trees: Trees,
        folder: Path,
        link: Iterable[str],
        submodules: Iterable[str],
    ) -> None:
        self._root, self._trees, self._folder = repository.root, trees, folder
        self._submodules = list(submodules)
        ignored = repository.ignored()
        self._generated = [path for path in ignored if matches(path, GENERATED)]
        self._packages = [path for path in ignored if matches(path, ["node_modules"])]
        named = (path for pattern in link for path in self._root.glob(pattern.strip("/")))
        self._linked = [path.relative_to(self._root) for path in named]
        given = {*self._generated, *self._packages, *(path.as_posix() for path in self._linked)}
        self.left_out = [path for path in ignored if path not in given]
        """What git ignores and the copies lack."""

    @contextmanager
    def of(self, tree: str, replaced: Mapping[str, Blob]) -> Iterator[Path]:
        """Gives a fresh copy, so that no run sees what another left."""
        with TemporaryDirectory(dir=self._folder, ignore_cleanup_errors=True) as parent:
            copy = Path(parent, self._root.name or "root")
            self._trees.check_out(tree, replaced, copy)
            for path in self._submodules:
                if (self._root / path).is_dir():
                    without_git = shutil.ignore_patterns(".git")
                    shutil.copytree(self._root / path, copy / path, True, without_git, dirs_exist_ok=True)
            for path in self._generated:
                if _has_room(copy / path):
                    shutil.copy(self._root / path, copy / path)
            for linked in self._linked:
                if not os.path.lexists(copy / linked):
                    (copy / linked).parent.mkdir(parents=True, exist_ok=True)
                    (copy / linked).symlink_to(self._root / linked)
            for path in self._packages:
                if _has_room(copy / path):
                    self._link_packages(self._root / path, copy / path, copy)
            yield copy

    def _link_packages(self, original: Path, target: Path, copy: Path) -> None:
        """Links each package of a `node_modules`. The project's own workspaces lead into the copy."""
        target.mkdir()
        for package in original.iterdir():
            if package.name.startswith("@") and not package.is_symlink():
                self._link_packages(package, target / package.name, copy)
            elif package.name not in WRITTEN_BY_TESTS:
                real = package.resolve() if package.is_symlink() else package
                if (
                    real.is_relative_to(self._root)
                    and "node_modules" not in real.relative_to(self._root).parts
                ):
                    real = copy / real.relative_to(self._root)
                (target / package.name).symlink_to(real)


def _has_room(path: Path) -> bool:
    return path.parent.is_dir() and not os.path.lexists(path)
