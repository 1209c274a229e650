"""Files of items: first to records, then through the user's field names to items."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from demur.core.errors import InputError
from demur.core.items import Item
from demur.core.location import Location
from demur.files import unreadable
from demur.readers.records import csv_file, json_file
from demur.readers.records.fields import Fields, Record
from demur.readers.records.items import item_from

STANDARD_INPUT = Path("-")


def read_items(path: Path, names: Mapping[str, str] | None = None, *, truths: bool = False) -> Iterator[Item]:
    """Streams a file's items. `names` maps demur's field names to the user's."""
    fields = Fields(names or {})
    lines: dict[str, int | None] = {}
    for record, location in read_records(path, fields):
        item = item_from(fields.of(record, location), location, truths=truths)
        if item.id in lines:
            raise InputError(f"the id {item.id!r} is already used on line {lines[item.id]}", location)
        lines[item.id] = location.line
        yield item
    if not lines:
        raise InputError("holds no items", Location(_name(path)))
    fields.check_all_were_used(Location(_name(path)))


def read_records(path: Path, fields: Fields) -> Iterator[Record]:
    try:
        with _opened(path) as file:
            suffix = path.suffix.lower()
            is_json = suffix in (".json", ".jsonl", ".ndjson") or (
                suffix not in (".csv", ".tsv") and json_file.starts_like_json(file)
            )
            if is_json:
                yield from json_file.records(file, _name(path))
            else:
                yield from csv_file.records(file, _name(path), fields)
    except OSError as error:
        raise unreadable(path, error) from error


def _name(path: Path) -> str:
    return "<stdin>" if path == STANDARD_INPUT else str(path)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    """A pipe is copied to a file, since its format is told by looking ahead."""
    if path == STANDARD_INPUT and sys.stdin.isatty():
        raise InputError("nothing is piped in; name a file, as in `demur check runs.jsonl`")
    with sys.stdin.buffer if path == STANDARD_INPUT else path.open("rb") as file:
        if path != STANDARD_INPUT and file.seekable():
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            yield copy
