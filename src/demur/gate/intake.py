"""Reads every input to its end before anything is paid for, holding little of it in memory."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import IO, Self

from demur.agents.records import STANDARD_INPUT, opens_with_an_object, read_items, read_records
from demur.agents.records.fields import Fields
from demur.codec import from_json, to_json
from demur.core import limits
from demur.core.errors import InputError
from demur.core.items import Item
from demur.core.runs import full_stop
from demur.manuscripts import readers as manuscripts
from demur.workspace import Workspace


@dataclass
class Intake:
    """Items of agents' runs wait in a temporary file. A manuscript's are few, and stay in memory."""

    total: int = 0
    counts: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    _parts: list[list[Item] | int] = field(default_factory=list)
    _spool: IO[bytes] = field(default_factory=tempfile.TemporaryFile)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self._spool.close()

    def add(self, items: Iterable[Item]) -> None:
        self._parts.append(self._spooled(items))

    async def read(
        self, paths: Sequence[Path], workspace: Workspace, run: str, since: str | None, judge: str | None
    ) -> None:
        # Manuscripts come second, because checking one can cost look-ups and calls.
        papers = {place: path for place, path in enumerate(paths) if is_manuscript(path)}
        if since and not papers:
            raise InputError("--since compares manuscripts, and none was given")
        self._parts += [
            0 if place in papers else self._spooled(read_items(path, workspace.config.fields))
            for place, path in enumerate(paths)
        ]
        if papers:
            await self._read_manuscripts(papers, workspace, run, since, judge)

    def __iter__(self) -> Iterator[Item]:
        """In the order of the input. An id that an earlier file has used gains its own file's name."""
        self._spool.seek(0)
        items = chain.from_iterable(
            part if isinstance(part, list) else (from_json(Item, self._spool.readline()) for _ in range(part))
            for part in self._parts
        )
        return items if len(self._parts) == 1 else _with_distinct_ids(items)

    def _spooled(self, items: Iterable[Item]) -> int:
        before = self.total
        for item in items:
            line = to_json(item).encode()
            if len(line) > 2 * limits.ITEM_BYTES:  # Its last message is there twice, as the output too.
                raise InputError(f"an item is limited to {limits.ITEM_BYTES // limits.MB} MB", item.location)
            self._spool.write(line + b"\n")
            self.total += 1
        return self.total - before

    async def _read_manuscripts(
        self, papers: dict[int, Path], workspace: Workspace, run: str, since: str | None, judge: str | None
    ) -> None:
        from demur.crossmodel.cross_check import cross_check
        from demur.manuscripts.items import manuscript_items

        read = {place: await manuscript_items(path, workspace, run, since) for place, path in papers.items()}
        noted = defaultdict(list)
        for place, paper in read.items():
            items, notes = await cross_check(paper.items, workspace, judge)
            self._parts[place] = items
            self.total += len(items)
            self.counts.update(paper.counts)
            for note in (*paper.notes, *notes):
                noted[full_stop(note)].append(str(papers[place]))
        self.notes += [
            note if len(files) >= len(papers) else f"{', '.join(files)}: {note}"
            for note, files in noted.items()
        ]


def is_manuscript(path: Path) -> bool:
    """By its suffix, unless it holds JSON: then only CSL records are a reference list."""
    suffix = path.suffix.lower()
    if path == STANDARD_INPUT or not path.is_file():
        return suffix in manuscripts.SUFFIXES
    if suffix in (".json", ".jsonl"):
        return any(manuscripts.is_csl(record) for record, _ in islice(read_records(path, Fields({})), 1))
    with path.open("rb") as file:
        return suffix in manuscripts.SUFFIXES and not opens_with_an_object(file)


def _with_distinct_ids(items: Iterator[Item]) -> Iterator[Item]:
    used: set[str] = set()
    for item in items:
        item_id = item.id
        while item_id in used:
            item_id += f"@{Path(item.location.file).name}"
        used.add(item_id)
        yield item if item_id == item.id else replace(item, work=replace(item.work, id=item_id))
