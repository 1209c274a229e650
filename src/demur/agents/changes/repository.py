"""Reads a git repository. Whatever git must write goes to a scratch folder, never to the user's."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from demur.core.errors import InputError
from demur.core.excerpts import one_line

SUBMODULE_MODE = "160000"
ABSENT_MODE = "000000"
LEFT_BY_TOOLS = (
    ".demur/",
    "__pycache__/",
    ".pytest_cache/",
    ".hypothesis/",
    "node_modules/",
    ".venv/",
    ".tox/",
)
"""Untracked folders that are no part of a change, even where nobody told git to ignore them."""

_VENV_MARK = "pyvenv.cfg"
_SETTINGS = (
    "core.splitIndex=false",
    "core.fsmonitor=false",
    "core.quotePath=false",
    "core.safecrlf=false",
    f"core.hooksPath={os.devnull}",
)


@dataclass(frozen=True, slots=True)
class Blob:
    mode: str
    id: str


@dataclass(frozen=True, slots=True)
class ChangedFile:
    path: str
    before: Blob
    after: Blob


def _git(folder: Path, *words: str, variables: Mapping[str, str] | None = None, given: bytes = b"") -> bytes:
    settings = [word for setting in _SETTINGS for word in ("-c", setting)]
    try:
        done = subprocess.run(
            ["git", *settings, *words],
            cwd=folder,
            env={**os.environ, "GIT_OPTIONAL_LOCKS": "0", **(variables or {})},
            input=given,
            capture_output=True,
            check=False,
        )
    except FileNotFoundError as error:
        raise InputError("checking a change needs git, which was not found on PATH") from error
    if done.returncode:
        raise InputError(f"git {words[0]} failed: {one_line(done.stderr.decode(errors='replace'), 300)}")
    return done.stdout


def _names(listing: bytes) -> list[str]:
    return [os.fsdecode(name) for name in listing.split(b"\0") if name]


@dataclass(frozen=True)
class Repository:
    root: Path
    objects: Path
    index: Path

    @classmethod
    def at(cls, folder: Path) -> "Repository":
        """Gives the repository that holds a folder."""
        asked = ("--show-toplevel", "--git-path", "objects", "--git-path", "index")
        answers = os.fsdecode(_git(folder, "rev-parse", *asked)).splitlines()
        return cls(*((folder / answer).resolve() for answer in answers))

    def commit(self, revision: str) -> str:
        try:
            return self._word("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except InputError as error:
            if revision == "HEAD":
                raise InputError(
                    "the repository has no commit yet, so there is nothing to compare"
                ) from error
            raise InputError(
                f"git knows no commit {revision!r}; in a shallow clone, fetch it first (fetch-depth: 0)"
            ) from error

    def fork_point(self, commit: str) -> str:
        """Gives the commit from which this work began. What the base has gained since is not its doing."""
        try:
            return self._word("merge-base", commit, "HEAD")
        except InputError:
            return commit

    @cached_property
    def branch(self) -> str:
        """The branch that is checked out, or else the start of the commit's id."""
        return self._word("branch", "--show-current") or self.commit("HEAD")[:7]

    def read(self, commit: str, path: str) -> bytes | None:
        """Gives a file as it was committed, following links inside the repository."""
        asked = os.fsencode(f"{commit}:{path}\n")
        header, _, content = _git(
            self.root, "cat-file", "--batch", "--follow-symlinks", given=asked
        ).partition(b"\n")
        return content[:-1] if header.split()[1:2] == [b"blob"] else None

    def ignored(self) -> list[str]:
        """Lists what git ignores, or what tools have left. A folder stands for all that it holds."""
        options = ("--others", "--ignored", "--directory", "--exclude-standard", *_excluding(LEFT_BY_TOOLS))
        return [name.rstrip("/") for name in _names(_git(self.root, "ls-files", "-z", *options))]

    def has_edits(self, submodule: str) -> bool:
        return bool(_git(self.root, "status", "--porcelain", "--ignore-submodules=none", "--", submodule))

    def _word(self, *words: str) -> str:
        return _git(self.root, *words).decode(errors="replace").strip()


def _excluding(patterns: Iterable[str]) -> list[str]:
    return [f"--exclude={pattern}" for pattern in patterns]


class Trees:
    """Makes, compares and checks out trees, with an index and an object store of its own."""

    def __init__(self, repository: Repository, folder: Path, base: str) -> None:
        self._repository, self._store, self._base = repository, folder / "store", base
        self._index = folder / "index"
        self._write_git_folder(self._store, [repository.objects])
        self._variables = {
            "GIT_INDEX_FILE": str(self._index),
            "GIT_OBJECT_DIRECTORY": str(self._store / "objects"),
        }
        self.nested_repositories: list[str] = []
        """Untracked folders that are repositories themselves, and so cannot be part of a tree."""

    def snapshot(self, *, staged: bool, leaving_out: Iterable[Path]) -> str:
        """Gives the tree of the index, or of the working folder with its untracked files."""
        with suppress(FileNotFoundError):
            # Git needs the index's own time to notice an edit made in the second when it was written.
            shutil.copy2(self._repository.index, self._index)
        if not staged:
            self._run("add", "--update")
            left_out = {path.resolve() for path in leaving_out}
            options = ("--others", "--exclude-standard", *_excluding(LEFT_BY_TOOLS))
            untracked = _names(self._run("ls-files", "-z", *options))
            environments = tuple(
                name.removesuffix(_VENV_MARK) for name in untracked if name.endswith(f"/{_VENV_MARK}")
            )
            untracked = [name for name in untracked if not name.startswith(environments)]
            self.nested_repositories = [name for name in untracked if name.endswith("/")]
            added = [
                name
                for name in untracked
                if not name.endswith("/") and self._repository.root / name not in left_out
            ]
            if added:
                self._run("update-index", "--add", "-z", "--stdin", given=os.fsencode("\0".join(added)))
        return self._run("write-tree").decode().strip()

    def changed_files(self, tree: str) -> list[ChangedFile]:
        fields = _names(self._compare("diff-tree", "-r", "-z", "--no-renames", self._base, tree))
        headers = (header.lstrip(":").split() for header in fields[::2])
        return [
            ChangedFile(path, Blob(old_mode, old_id), Blob(new_mode, new_id))
            for (old_mode, new_mode, old_id, new_id, _), path in zip(headers, fields[1::2], strict=True)
        ]

    def diff(self, tree: str) -> str:
        return self._compare("diff-tree", "-r", "-p", "-M", "--abbrev=12", self._base, tree).decode(
            errors="replace"
        )

    def bare_diff(self, file: ChangedFile) -> bytes:
        """Gives one file's diff without context."""
        options = ("--no-ext-diff", "--no-color", "--unified=0", "--inter-hunk-context=1")
        return self._compare("diff", *options, file.before.id, file.after.id)

    def content(self, blob: Blob) -> bytes:
        return b"" if blob.mode in (ABSENT_MODE, SUBMODULE_MODE) else self._run("cat-file", "blob", blob.id)

    def read(self, tree: str, path: str) -> bytes:
        return self._run("cat-file", "blob", f"{tree}:{path}")

    def store(self, content: bytes) -> str:
        return self._run("hash-object", "-w", "--no-filters", "--stdin", given=content).decode().strip()

    def files(self, tree: str) -> dict[str, str]:
        """Gives each path's mode."""
        entries = (entry.partition("\t") for entry in _names(self._run("ls-tree", "-r", "-z", tree)))
        return {path: header.split()[0] for header, _, path in entries}

    def files_with(self, texts: Iterable[str], tree: str, *, whole_words: bool) -> list[str]:
        """Names the text files that hold one of the texts."""
        patterns = [word for text in texts for word in ("-e", text)]
        try:
            found = _names(
                self._compare("grep", "-lzIFw" if whole_words else "-lzIF", "--no-color", *patterns, tree)
            )
        except InputError:  # Finding nothing is a failure to git.
            return []
        return [name.partition(":")[2] for name in found]

    def check_out(self, tree: str, replaced: Mapping[str, Blob], target: Path) -> None:
        """Writes a tree with some files replaced. It is a repository, for the tests that ask git."""
        self._index.unlink(missing_ok=True)
        self._run("read-tree", "--no-sparse-checkout", tree)
        if replaced:
            entries = "".join(f"{blob.mode} {blob.id}\t{path}\0" for path, blob in replaced.items())
            self._run("update-index", "-z", "--index-info", given=os.fsencode(entries))
        self._write_git_folder(target / ".git", [self._store / "objects", self._repository.objects])
        shutil.copy(self._index, target / ".git")
        self._run("checkout-index", "--all", f"--prefix={target}/")

    def _run(self, *words: str, given: bytes = b"") -> bytes:
        return _git(self._repository.root, *words, variables=self._variables, given=given)

    def _compare(self, *words: str) -> bytes:
        """Away from the working folder, whose `.gitattributes` could hide a file's diff."""
        away = {"GIT_DIR": str(self._store), "GIT_WORK_TREE": str(self._store), "GIT_INDEX_FILE": "absent"}
        return _git(self._store, *words, variables=self._variables | away)

    def _write_git_folder(self, folder: Path, borrowed: Iterable[Path]) -> None:
        """It does what `git clone --shared` would, without a process or a copy of the references."""
        (folder / "objects/info").mkdir(parents=True)
        (folder / "refs").mkdir()
        (folder / "HEAD").write_text(f"{self._base}\n")
        (folder / "objects/info/alternates").write_bytes(
            b"".join(os.fsencode(f"{one}\n") for one in borrowed)
        )
        if len(self._base) == 64:
            (folder / "config").write_text(
                "[core]\nrepositoryFormatVersion=1\n[extensions]\nobjectFormat=sha256\n"
            )
        with suppress(FileNotFoundError):
            shutil.copy(self._repository.objects.with_name("shallow"), folder)
