"""Files of items: first to records, then through the user's field names to items."""

import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, BinaryIO

from demur.agents import importers
from demur.agents.records import csv_file, json_file
from demur.agents.records.fields import Fields, Record
from demur.agents.records.items import item_from
from demur.core.errors import InputError
from demur.core.items import Item
from demur.core.location import Location
from demur.files import unreadable

STANDARD_INPUT = Path("-")

_CONVERT_FIRST = {
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "a spreadsheet; save it as CSV"),
    **dict.fromkeys((".gz", ".bz2", ".xz", ".zst"), "compressed; unpack it, or pipe it in"),
}
_OBJECT = re.compile(rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"')


def read_items(path: Path, names: Mapping[str, str] | None = None, *, truths: bool = False) -> Iterator[Item]:
    """Streams a file's items. `names` maps demur's field names to the user's."""
    fields = Fields(names or {})
    return _items(read_records(path, fields), fields, Location(_name(path)), truths)


def items_from(values: Iterable[Mapping[str, Any]], name: str, names: Mapping[str, str]) -> Iterator[Item]:
    """Items given in code. They pass through JSON, so that they meet the rules and limits of a file's."""
    return _items(_as_records(values, name), Fields(names), Location(name), truths=False)


def read_records(path: Path, fields: Fields) -> Iterator[Record]:
    if problem := _CONVERT_FIRST.get(path.suffix.lower()):
        raise InputError(problem, Location(str(path)))
    try:
        with _opened(path) as file:
            if importers.is_archive(file):
                yield from importers.archive_records(file, _name(path))
            elif _is_json(file, path.suffix.lower()):
                yield from json_file.records(file, _name(path))
            else:
                yield from csv_file.records(file, _name(path), fields)
    except OSError as error:
        raise unreadable(path, error) from error


def opens_with_an_object(file: BinaryIO) -> bool:
    """A title or a reference list may open with a bracket too, but not like this."""
    file.seek(0)
    return bool(_OBJECT.match(file.read(256)))


def _is_json(file: BinaryIO, suffix: str) -> bool:
    if suffix in (".csv", ".tsv"):
        return opens_with_an_object(file)
    return suffix in (".json", ".jsonl", ".ndjson") or json_file.starts_like_json(file)


def _items(records: Iterator[Record], fields: Fields, whole: Location, truths: bool) -> Iterator[Item]:
    lines: dict[str, int | None] = {}
    for record, location in importers.item_records(records, fields):
        item = item_from(record, location, truths=truths)
        if item.id in lines:
            raise InputError(f"the id {item.id!r} is already used on line {lines[item.id]}", location)
        lines[item.id] = location.line
        yield item
    if not lines:
        raise InputError("holds no items", whole)


def _as_records(values: Iterable[Mapping[str, Any]], name: str) -> Iterator[Record]:
    for place, value in enumerate(values, 1):
        location = Location(name, place)
        try:
            text = json.dumps(dict(value))
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"an item must hold only what JSON can: {error}", location) from error
        yield json_file.parse_json(text, location), location


def _name(path: Path) -> str:
    return "<stdin>" if path == STANDARD_INPUT else str(path)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    """A pipe is copied to a file, since its format is told by looking ahead."""
    if path == STANDARD_INPUT and sys.stdin.isatty():
        raise InputError("nothing is piped in; name a file, as in `demur check runs.jsonl`")
    with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as file:
        if path != STANDARD_INPUT and file.seekable():
            yield file
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            yield copy
