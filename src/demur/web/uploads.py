"""Papers that an editor sends to the desk. They are kept only while they are checked."""

import asyncio
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO

from demur.core.errors import DemurError, InputError
from demur.gate.check import check_files
from demur.gate.inputs import inputs_at, is_manuscript
from demur.gate.options import CheckOptions
from demur.manuscripts.readers import SUFFIXES
from demur.project import make_state_folder
from demur.workspace import Workspace

JOURNAL_TOPIC = "upload"
MOST_NAMED = 10
DEEPEST = 10
NO_PAPER = (
    "none of the files is a manuscript; send PDF, Word, LaTeX, Markdown, JATS, BibTeX or RIS, not zipped"
)

_UNSAFE_IN_NAME = re.compile(r'[<>:"|?*\x00-\x1f\x7f]')
_OPTIONS = CheckOptions(uploaded=True, in_processes=True)


@dataclass
class Upload:
    author: str
    id: str = field(default_factory=lambda: secrets.token_hex(8))
    files: int = 0
    run: str | None = None
    problem: str | None = None
    _passed_over: list[str] = field(default_factory=list)
    _staging: TemporaryDirectory[str] = field(default_factory=lambda: TemporaryDirectory(prefix="demur-"))

    @property
    def is_waiting(self) -> bool:
        return not (self.run or self.problem)

    def receive(self, files: Iterable[tuple[str, IO[bytes]]]) -> None:
        """Keeps the manuscripts. A config, a script or an agent's run is passed over, and never loaded."""
        try:
            for name, content in files:
                if self._keep(_relative_path(name), content):
                    self.files += 1
                else:
                    self._passed_over.append(name)
            if not self.files:
                raise InputError(NO_PAPER)
        except BaseException:
            self._staging.cleanup()
            self.problem = "it was refused"
            raise

    def _keep(self, name: PurePosixPath, content: IO[bytes]) -> bool:
        is_hidden = any(part.startswith((".", "~$")) for part in name.parts)
        if is_hidden or name.suffix.lower() not in (*SUFFIXES, ".json", ".jsonl"):
            return False
        path = Path(self._staging.name, name)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                shutil.copyfileobj(content, file)
        except FileExistsError as error:
            raise InputError(f"two of the files are called {name}; rename one") from error
        except OSError as error:
            raise InputError(f"the file {name} cannot be stored: {error.strerror}") from error
        if not is_manuscript(path):
            path.unlink()
        return path.exists()

    def check(self, workspace: Workspace) -> None:
        try:
            with self._staging as staged, _in_usual_place(Path(staged), workspace) as folder:
                # A folder's README is passed over on the command line, but here each file was chosen.
                found = inputs_at([folder]).found
                named = sorted(path for path in folder.rglob("*") if path.is_file() and path not in found)
                report = asyncio.run(check_files([folder, *named], workspace.for_next_run(), _OPTIONS))
            body = {"author": self.author, "notes": [*self._notes(), *report.notes]}
            workspace.ledger.journal.append(JOURNAL_TOPIC, report.run, body)
            self.run = report.run
        except (DemurError, OSError) as error:
            workspace.tell(f"demur: an upload could not be checked: {error}")
        finally:
            # The cause may name the server's files or its database, which only the operator should see.
            self.problem = None if self.run else "the check failed, and the server's terminal says why"

    def _notes(self) -> Iterator[str]:
        if names := self._passed_over:
            more = f" and {len(names) - MOST_NAMED} more" if len(names) > MOST_NAMED else ""
            yield f"Passed over, as no manuscript: {', '.join(names[:MOST_NAMED])}{more}."


def _relative_path(name: str) -> PurePosixPath:
    """A file of an uploaded folder keeps its place in that folder, so that LaTeX's includes are found."""
    path = PurePosixPath(_UNSAFE_IN_NAME.sub("_", name).replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or not 0 < len(path.parts) <= DEEPEST:
        raise InputError(f"“{name}” is not the name of a file inside the upload")
    return path


@contextmanager
def _in_usual_place(staged: Path, workspace: Workspace) -> Iterator[Path]:
    """A revision is told by its path, so every upload is read at the same one, unless that is taken."""
    folder = workspace.project.ledger.with_name("uploads")
    is_ours = False
    with suppress(OSError):
        make_state_folder(folder.parent)
        folder.mkdir(mode=0o700)
        is_ours = True
    if not is_ours:
        yield staged
        return
    try:
        for part in list(staged.iterdir()):
            shutil.move(part, folder)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
