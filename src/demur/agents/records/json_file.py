"""JSON Lines, which is streamed, and JSON documents, which are read whole."""

import re
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from demur.agents.records.json_text import parse_json, skip_space, value_at, without_half_characters
from demur.agents.records.leftovers import holds_actions, is_about_the_run, unread, unread_in
from demur.agents.records.lines import exceeds_item_limit, numbered_lines, too_long
from demur.core import limits
from demur.core.errors import InputError
from demur.core.excerpts import one_line
from demur.core.importer import Record
from demur.core.items import CONTENT
from demur.core.location import Location
from demur.core.unread import Unread
from demur.files import decode

DAMAGED_LINE = "damaged-line"

_LIST_KEYS = frozenset({"items", "runs", "data", "records"})
_LIST_KEY = re.compile(rf'"(?:{"|".join(_LIST_KEYS)})"\s*:\s*\[', re.IGNORECASE)
_KEY = re.compile(r'[{,]\s*"((?:[^"\\]|\\.)*)"\s*:\s*')
_EXCERPT_BYTES = 300


class Oversized(dict[str, Any]):
    """An object past the limit on one item. As a whole log, it may still be read."""


class _Member(NamedTuple):
    key: str
    start: int
    value: Any


def starts_like_json(file: BinaryIO) -> bool:
    return _first_byte(file) in (b"{", b"[")


def parts(file: BinaryIO, name: str) -> Iterator[Record | Unread]:
    """Give each object in the file, and an `Unread` for each line or list that is not read."""
    return _lines(file, name) if _has_a_value_a_line(file) else _document(file, name)


def records(file: BinaryIO, name: str) -> Iterator[Record]:
    """Give each object in the file, or refuse it."""
    for part in parts(file, name):
        if isinstance(part, Unread):
            raise InputError(part.problem, part.location)
        yield part


def _first_byte(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read(65536).removeprefix(b"\xef\xbb\xbf").lstrip()[:1]


def _has_a_value_a_line(file: BinaryIO) -> bool:
    """A document's first line is not a whole object or list, or is all that there is."""
    file.seek(0)
    lines = (
        line
        for chunk in iter(lambda: file.readline(limits.ITEM_BYTES), b"")
        if (line := chunk.strip(b"\xef\xbb\xbf \t\r\n"))
    )
    first, second = next(lines, b""), next(lines, b"")
    if first.startswith(b"[{"):
        return first.endswith(b"}]") and second.startswith(b"[")
    return first.startswith(b"{") and first.endswith(b"}") and second[:1] not in (b"", b",", b"}", b"]")


def _record(value: Any, location: Location) -> Record:
    if isinstance(value, list) and value and all(isinstance(inner, dict) for inner in value):
        return {"messages": value}, location  # In a file of conversations, each is a bare list.
    if not isinstance(value, dict):
        raise InputError("an item must be a JSON object, in { }", location)
    return value, location


def _lines(file: BinaryIO, name: str) -> Iterator[Record | Unread]:
    for number, line in numbered_lines(file, name):
        location = Location(name, number)
        try:
            if (text := decode(line, location)).strip():
                yield _record(parse_json(text, location), location)
        except InputError as error:
            start = line[:_EXCERPT_BYTES].decode(errors="replace").strip()
            if line.endswith((b"\n", b"\r")):
                yield Unread(DAMAGED_LINE, error.problem, "mend or remove the line", location, start)
            else:
                problem = f"the file ends in half a line ({error.problem})"
                yield Unread("half-line", problem, "check it again once it is complete", location, start)


def _document(file: BinaryIO, name: str) -> Iterator[Record | Unread]:
    if file.seek(0, 2) > limits.DOCUMENT_BYTES:
        raise too_long(Location(name), limits.DOCUMENT_BYTES)
    file.seek(0)
    top = Location(name, 1)
    text = without_half_characters(decode(file.read(), top))
    start = skip_space(text, 0)
    lists, others = _wrapped_lists(text, start, top)
    if not lists:
        yield from _values(text, start, name, whole=True)
    for start in lists:
        yield from _values(text, start, name, whole=False)
    yield from unread_in([(others, top)], remedy="move it into the items that it belongs to")
    for key, value in others.items():
        if is_about_the_run(key) and _nests_items(value) and not holds_actions(value):
            problem = f"{one_line(key, 60)!r} holds a list of items that was not checked"
            yield unread("unknown-key", problem, "move that list to the top of the file", top, value)


def _nests_items(value: Any) -> bool:
    inner = [one for key, one in value.items() if is_about_the_run(key)] if isinstance(value, dict) else []
    return any(not _keys_of_first(one).isdisjoint(CONTENT) or _nests_items(one) for one in inner)


def _values(text: str, position: int, name: str, *, whole: bool) -> Iterator[Record]:
    """Give an array's elements, or objects one after another, each with the line where it starts."""
    in_array = text.startswith("[", position)
    position, line, counted = skip_space(text, position + in_array), 1, 0
    while position < len(text) and not (in_array and text[position] == "]"):
        line, counted = line + text.count("\n", counted, position), position
        value, end = value_at(text, position, Location(name, line))
        record, location = _record(value, Location(name, line))
        yield Oversized(record) if exceeds_item_limit(text[position:end]) else record, location
        position = skip_space(text, end)
        position = skip_space(text, position + text.startswith(",", position))
    if in_array and whole and text[position:].strip() != "]":
        last = Location(name, line + text.count("\n", counted, position))
        raise InputError("not valid JSON: the array is not closed, or more text follows it", last)


def _wrapped_lists(text: str, position: int, location: Location) -> tuple[list[int], dict[str, Any]]:
    """In a document such as {"version": 2, "runs": [...]}, find where each list of items starts.

    The other members come second.
    """
    if not text.startswith("{", position) or not _LIST_KEY.search(text):
        return [], {}
    members = []
    while key := _KEY.match(text, position):
        value, end = value_at(text, key.end(), location)
        members.append(_Member(key[1].strip().lower(), key.end(), value))
        position = skip_space(text, end)
    named = [member for member in members if member.key in _LIST_KEYS and isinstance(member.value, list)]
    if not named or text[position:].strip() != "}" or any(member.key in CONTENT for member in members):
        return [], {}
    usual = {key for member in named for key in _keys_of_first(member.value)}
    starts = [member.start for member in members if member in named or _holds_items(member.value, usual)]
    return starts, {member.key: member.value for member in members if member.start not in starts}


def _keys_of_first(value: Any) -> set[str]:
    has_rows = isinstance(value, list) and value and isinstance(value[0], dict)
    return {key.strip().lower() for key in value[0]} if has_rows else set()


def _holds_items(value: Any, usual: set[str]) -> bool:
    """A list under any other name holds items if its rows have content, or most of the others' fields."""
    keys = _keys_of_first(value)
    return not keys.isdisjoint(CONTENT) or 2 * len(keys & usual) > len(usual)
