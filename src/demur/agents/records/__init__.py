"""Files of items and logs: first to records, then through an importer or the user's field names to items."""

import json
import re
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

from demur.agents.importers import importer_for
from demur.agents.records import csv_file, json_file, text_files
from demur.agents.records.exchanges import with_whole_exchange
from demur.agents.records.fields import NEEDS_CONTENT, EmptyFileError, Fields, NoItemsError, has_content
from demur.agents.records.items import RawItem, item_from
from demur.agents.records.json_text import parse_json
from demur.agents.records.leftovers import holds_actions
from demur.agents.records.lines import exceeds_item_limit, too_long
from demur.agents.records.logs import logged_items
from demur.agents.records.messages import role_of
from demur.agents.records.options import ReadOptions
from demur.core import limits
from demur.core.errors import InputError
from demur.core.importer import Importer, Record
from demur.core.items import Item, Json
from demur.core.location import Location
from demur.core.unread import Unread
from demur.files import decode, unreadable

STANDARD_INPUT = Path("-")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson", ".traj")
LOOK_AHEAD = 50
"""This many records are read ahead, since a log may open with some that say nothing of its format."""

_PLAIN = ReadOptions()
_CONVERT_FIRST = {
    **dict.fromkeys((".xlsx", ".xls", ".ods"), "a spreadsheet; save it as CSV"),
    **dict.fromkeys((".gz", ".bz2", ".xz", ".zst"), "compressed; unpack it, or pipe it in"),
}
_OBJECT = re.compile(rb'[\s\[]*\{\s*"')
_MARKS_OF_A_LOG = frozenset({"type", "traceId", "run_type", "span_id", "role", "observations"})
_METADATA = ("metadata", "usage")

Part = Record | Unread


def read_items(
    path: Path, names: Mapping[str, str] | None = None, options: ReadOptions = _PLAIN, *, truths: bool = False
) -> Iterator[Item]:
    """Stream a file's items. `names` maps demur's field names to the user's."""
    fields = Fields(names or {})
    return _items(read_parts(path, fields), fields, options, Location(_name(path)), truths)


def items_from(
    values: Iterable[Mapping[str, Any]], name: str, names: Mapping[str, str], options: ReadOptions = _PLAIN
) -> Iterator[Item]:
    """Items given in code pass through JSON, so that they meet the rules and limits of a file's."""
    return _items(_as_records(values, name), Fields(names), options, Location(name), truths=False)


def read_parts(path: Path, fields: Fields) -> Iterator[Part]:
    if problem := _CONVERT_FIRST.get(path.suffix.lower()):
        raise InputError(problem, Location(str(path)))
    try:
        with _opened(path) as file:
            yield from _parts(file, _name(path), path.suffix.lower(), fields)
    except OSError as error:
        raise unreadable(path, error) from error


def holds_runs(head: bytes) -> bool:
    """Say whether a file that starts so is an agent's work, whatever its suffix.

    A title or a reference list may open with a bracket too, but not with an object.
    """
    return bool(_OBJECT.match(head) or text_files.is_diff(head) or text_files.saved_chat(head))


def _parts(file: BinaryIO, name: str, suffix: str, fields: Fields) -> Iterator[Part]:
    head = text_files.head_of(file)
    if head.startswith(b"PK\x03\x04"):
        from demur.agents.importers.inspect_archive import records

        return records(file, name)
    if text_files.is_diff(head) or suffix in text_files.DIFF_SUFFIXES:
        return _diff(file, name)
    if suffix not in (".csv", ".tsv") and (title := text_files.saved_chat(head)):
        raise text_files.not_read(title, Location(name))
    if suffix in (".csv", ".tsv"):
        is_json = bool(_OBJECT.match(head))
    else:
        is_json = suffix in JSON_SUFFIXES or json_file.starts_like_json(file)
    return json_file.parts(file, name) if is_json else csv_file.records(file, name, fields)


class _BareDiff(dict[str, Any]):
    """The record that stands for a diff on its own. The user's field names do not apply to it."""


def _diff(file: BinaryIO, name: str) -> Iterator[Record]:
    file.seek(0)
    location = Location(name, 1)
    if len(data := file.read(limits.ITEM_BYTES + 1)) > limits.ITEM_BYTES:
        raise too_long(Location(name))
    if (text := decode(data, location).replace("\r\n", "\n")).strip():
        if not re.search(r"^(?:@@ |diff -)", text, re.MULTILINE):
            raise InputError("holds no unified diff", Location(name))
        yield _BareDiff({"id": Path(name).name, "class": "diff", "diff": text}), location


def _items(
    parts: Iterator[Part], fields: Fields, options: ReadOptions, whole: Location, truths: bool
) -> Iterator[Item]:
    head: list[Part] = []
    importer = _importer(parts, head, fields)
    parts = chain(head, parts)
    items = logged_items(importer, parts, options) if importer else _own_items(parts, fields, options, truths)
    lines: dict[str, int | None] = {}
    twins: Counter[str] = Counter()
    for item in items:
        if item.id in lines and item.id.startswith(f"{item.location.line}-"):
            # Equal records on one line were given the same id, which is no fault of the user's.
            twins[item.id] += 1
            item = replace(item, work=replace(item.work, id=f"{item.id}~{twins[item.id] + 1}"))
        if item.id in lines:
            raise InputError(f"the id {item.id!r} is already used on line {lines[item.id]}", item.location)
        lines[item.id] = item.location.line
        yield item
    if not lines:
        raise EmptyFileError("holds no items", whole)


def _importer(parts: Iterator[Part], head: list[Part], fields: Fields) -> Importer | None:
    """The parts that are read on the way are left in `head`."""
    for part in islice(parts, LOOK_AHEAD):
        head.append(part)
        if isinstance(part, Unread):
            continue
        record = part[0]
        is_item = has_content(fields.of(record))
        if is_item and (_is_plain(record, fields) or fields.names_content_in(record)):
            return None
        if (importer := importer_for(record, could_be_an_item=is_item)) or is_item:
            return importer
    return None


def _is_plain(record: Json, fields: Fields) -> bool:
    """Nothing in a plain item suggests a tool's log, so no importer need be loaded for it."""
    others, messages = fields.others(record), record.get("messages")
    if isinstance(messages, list) and messages and not role_of(messages[0]):
        return False
    return _MARKS_OF_A_LOG.isdisjoint(others) and not any(
        isinstance(value, dict) or (isinstance(value, list) and value and isinstance(value[0], dict))
        for name, value in others.items()
        if name not in _METADATA
    )


def _own_items(parts: Iterator[Part], fields: Fields, options: ReadOptions, truths: bool) -> Iterator[Item]:
    last = None
    for part in parts:
        if isinstance(part, Unread):
            if part.code == json_file.DAMAGED_LINE:
                raise InputError(part.problem, part.location)
            yield Item.for_unread(part)
        elif isinstance(part[0], _BareDiff):
            yield item_from(RawItem(*part, is_log=True), options)
        else:
            yield item_from(_raw_item(*part, fields, first=last is None), options, truths=truths)
            last = part[1]
    if last:
        fields.check_all_were_used(Location(last.file))


def _raw_item(record: Json, location: Location, fields: Fields, *, first: bool) -> RawItem:
    if isinstance(record, json_file.Oversized):
        raise too_long(location)
    found, others = fields.of(record), fields.others(record)
    body = with_whole_exchange(record, found)
    if not has_content(body.fields):
        has = ", ".join(name[:40] for name, value in list(record.items())[:12] if value is not None)
        error = NoItemsError if first and not holds_actions(record) else InputError
        raise error(f"nothing to check here, in {has or 'an empty object'}. {NEEDS_CONTENT}", location)
    return RawItem(body.fields, location, body.is_log, body.cut_off, others=others)


def _as_records(values: Iterable[Mapping[str, Any]], name: str) -> Iterator[Record]:
    for place, value in enumerate(values, 1):
        location = Location(name, place)
        try:
            text = json.dumps(dict(value))
        except (TypeError, ValueError, RecursionError) as error:
            raise InputError(f"an item must hold only what JSON can: {error}", location) from error
        record = parse_json(text, location)
        is_large = len(text) > limits.ITEM_BYTES and exceeds_item_limit(
            json.dumps(record, ensure_ascii=False)
        )
        yield json_file.Oversized(record) if is_large else record, location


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
