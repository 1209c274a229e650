"""Reads every input to its end before anything is paid for, holding little of it in memory."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import IO, Self

from demur.agents.records import read_items
from demur.agents.records.fields import EmptyFileError, NoItemsError
from demur.agents.records.options import ReadOptions
from demur.codec import from_json, to_json
from demur.core.errors import InputError
from demur.core.items import Item
from demur.core.location import Location
from demur.core.names import checked_name
from demur.core.unread import Unread
from demur.gate.inputs import Inputs, inputs_at, is_manuscript
from demur.gate.options import PLAIN, CheckOptions
from demur.gate.trust import guard_manuscripts
from demur.manuscripts.waivers import Waiver
from demur.reports.document_rows import DocumentAccount
from demur.workspace import Workspace

FILES_NAMED = 5
"""A note names this many files, and counts the rest."""
_NO_RUNS = "There is no run in it."
_NO_WORK = "Passed over, as neither runs nor a manuscript."


@dataclass
class Intake:
    """Items of agents' runs wait in a temporary file. A manuscript's are few, and stay in memory."""

    total: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    """The files that were named, and those that were found in folders."""
    accounts: list[DocumentAccount] = field(default_factory=list)
    waivers: list[Waiver] = field(default_factory=list)
    is_folder: bool = False
    """The run is of a folder of manuscripts, and of nothing else."""
    _noted: defaultdict[str, dict[Path, None]] = field(default_factory=lambda: defaultdict(dict))
    _parts: list[list[Item] | int] = field(default_factory=list)
    _spool: IO[bytes] = field(default_factory=tempfile.TemporaryFile)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self._spool.close()

    def add(self, items: Iterable[Item]) -> None:
        self._parts.append(self._spooled(items))

    async def read(
        self, paths: Sequence[Path], workspace: Workspace, run: str, asked: CheckOptions = PLAIN
    ) -> None:
        inputs = inputs_at(paths)
        # Manuscripts come second, because checking one can cost look-ups and calls.
        papers = {place: path for place, path in enumerate(inputs.files) if is_manuscript(path)}
        if asked.since and not papers:
            raise InputError("--since compares manuscripts, and none was given")
        if asked.waivers and not papers:
            raise InputError("--waivers sets aside findings in manuscripts, and none was given")
        item_class = None if asked.item_class is None else checked_name(asked.item_class.strip(), "--class")
        options = replace(ReadOptions.of(workspace.config), task=asked.task, item_class=item_class)
        self._noted[_NO_WORK] = dict.fromkeys(inputs.passed_over)
        self._parts += [
            0 if place in papers else self._spooled(self._items_in(path, inputs, workspace, options))
            for place, path in enumerate(inputs.files)
        ]
        if not (self.total or papers):
            raise InputError("holds no items", Location(", ".join(map(str, paths))))
        self.files = inputs.files
        if papers:
            self.notes += [] if asked.uploaded else guard_manuscripts(workspace, papers.values())
            await self._read_manuscripts(papers, inputs, workspace, run, asked)
        for note, files in self._noted.items():
            if files:
                is_of_all = note not in (_NO_RUNS, _NO_WORK) and len(files) == len(inputs.files)
                self.notes.append(note if is_of_all else f"{_listed(list(files))}: {note}")

    def _items_in(
        self, path: Path, inputs: Inputs, workspace: Workspace, options: ReadOptions
    ) -> Iterator[Item]:
        """A file in a folder that cannot be read is left unchecked, and the others are still checked."""

        def note(text: str) -> None:
            self._noted[text][path] = None

        try:
            yield from read_items(path, workspace.config.fields, replace(options, note=note))
        except EmptyFileError:
            note(_NO_RUNS)
        except InputError as error:
            if path not in inputs.found:
                raise
            if isinstance(error, NoItemsError):
                note(_NO_WORK)
            else:
                where, remedy = error.location or Location(str(path)), "or move the file out of the folder"
                yield Item.for_unread(
                    Unread("unreadable-file", error.problem, f"mend that, {remedy}", where, str(path))
                )

    def __iter__(self) -> Iterator[Item]:
        """Gives the items in the input's order. An id that an earlier file used gains its file's name."""
        self._spool.seek(0)
        items = chain.from_iterable(
            part if isinstance(part, list) else (from_json(Item, self._spool.readline()) for _ in range(part))
            for part in self._parts
        )
        return items if len(self._parts) == 1 else _with_distinct_ids(items)

    def _spooled(self, items: Iterable[Item]) -> int:
        before = self.total
        for item in items:
            self._spool.write(to_json(item).encode() + b"\n")
            self.total += 1
        return self.total - before

    async def _read_manuscripts(
        self, papers: dict[int, Path], inputs: Inputs, workspace: Workspace, run: str, asked: CheckOptions
    ) -> None:
        from demur.gate.manuscripts import run_notes, take_in
        from demur.manuscripts.waiver_files import read_waivers

        self.waivers = [waiver for path in asked.waivers for waiver in read_waivers(path)]
        taken = await take_in(list(dict.fromkeys(papers.values())), inputs.found, workspace, run, asked)
        self.is_folder = not self.total and not inputs.found.isdisjoint(taken)
        for place, path in papers.items():
            if paper := taken.pop(path, None):
                self._parts[place] = paper.items
                self.total += len(paper.items)
                self.counts.update(paper.account.counts)
                self.accounts.append(paper.account)
        self.notes += run_notes(self.accounts, shared_only=self.is_folder)


def _listed(files: list[Path]) -> str:
    more = f" and {len(files) - FILES_NAMED} more" if len(files) > FILES_NAMED else ""
    return ", ".join(map(str, files[:FILES_NAMED])) + more


def _with_distinct_ids(items: Iterator[Item]) -> Iterator[Item]:
    used: set[str] = set()
    for item in items:
        item_id = item.id
        while item_id in used:
            item_id += f"@{Path(item.location.file).name}"
        used.add(item_id)
        yield item if item_id == item.id else replace(item, work=replace(item.work, id=item_id))
