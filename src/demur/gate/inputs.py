"""The files that the paths on a command line stand for, and which of them are manuscripts."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from demur.agents.records import JSON_SUFFIXES, LOOK_AHEAD, STANDARD_INPUT, holds_runs, read_parts
from demur.agents.records.fields import Fields
from demur.agents.records.leftovers import holds_actions
from demur.agents.records.text_files import DIFF_SUFFIXES, head_of
from demur.core.errors import InputError
from demur.core.items import Json
from demur.core.unread import Unread
from demur.files import unreadable
from demur.manuscripts import readers as manuscripts

_RUN_SUFFIXES = frozenset({*JSON_SUFFIXES, *DIFF_SUFFIXES, ".eval", ".csv", ".tsv"})
_COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
_OTHERS_FOLDERS = frozenset({"node_modules", "__pycache__", "venv", "site-packages"})
_ABOUT_THE_FOLDER = frozenset(
    {"readme", "license", "licence", "changelog", "notice", "claude", "agents", "gemini"}
)
_KINDS_OF_PUBLICATION = (
    *(
        "article",
        "book",
        "chapter",
        "paper-conference",
        "report",
        "thesis",
        "webpage",
        "manuscript",
        "dataset",
    ),
    *("software", "patent", "entry", "post", "review", "standard", "document", "leg", "bill", "speech"),
    *("journal", "proceedings", "periodical", "pamphlet", "interview", "personal_communication", "map"),
)
"""How the types of CSL and of Crossref begin."""


@dataclass
class Inputs:
    files: list[Path] = field(default_factory=list)
    found: set[Path] = field(default_factory=set)
    """The files that were found in a folder, and not named."""
    passed_over: list[Path] = field(default_factory=list)


def inputs_at(paths: Sequence[Path]) -> Inputs:
    """A folder stands for the logs and manuscripts in it, at any depth, in the order of their names."""
    inputs, named = Inputs(), set(paths)
    for path in paths:
        if not path.is_dir():
            inputs.files.append(path)
            continue
        for file in _files_under(path):
            if not _may_hold_work(file):
                inputs.passed_over.append(file)
            elif file not in named and file not in inputs.found:
                inputs.files.append(file)
                inputs.found.add(file)
    return inputs


def is_manuscript(path: Path) -> bool:
    """The suffix decides, unless the content is an agent's work. JSON is one only as a reference list."""
    suffix = path.suffix.lower()
    if path == STANDARD_INPUT or not path.is_file():
        return suffix in manuscripts.SUFFIXES
    if suffix in (".json", ".jsonl"):
        return _lists_references(path)
    return suffix == ".ipynb" or (suffix in manuscripts.SUFFIXES and not holds_runs(_head(path)))


def _files_under(folder: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise unreadable(Path(error.filename), error)

    for parent, folders, names in os.walk(folder, onerror=refuse):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in _OTHERS_FOLDERS)
        # A name that starts with ~$ is Word's lock on an open file.
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith((".", "~$")))
        yield from (Path(parent, name) for name in folders if Path(parent, name).is_symlink())


def _may_hold_work(file: Path) -> bool:
    suffix = file.suffix.lower()
    if not file.is_file():
        return False
    if suffix in _RUN_SUFFIXES or (suffix in _COMPRESSED and Path(file.stem).suffix.lower() in _RUN_SUFFIXES):
        return True
    if suffix in manuscripts.SUFFIXES and file.stem.lower() not in _ABOUT_THE_FOLDER:
        return True
    return holds_runs(_head(file))


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return head_of(file)
    except OSError as error:
        raise unreadable(path, error) from error


def _lists_references(path: Path) -> bool:
    """A log may open with a type and a title too, and its text must never go to a registry."""
    try:
        records = (part[0] for part in read_parts(path, Fields({})) if not isinstance(part, Unread))
        first = next(records, None)
        if first is None or not _is_publication(first):
            return False
        return not any(map(holds_actions, (first, *islice(records, LOOK_AHEAD))))
    except InputError:
        return False  # Reading it as items reports the fault.


def _is_publication(record: Json) -> bool:
    if not manuscripts.is_csl(record):
        return False
    has_more = manuscripts.is_csl({name: value for name, value in record.items() if name != "type"})
    return has_more or str(record.get("type")).lower().startswith(_KINDS_OF_PUBLICATION)
