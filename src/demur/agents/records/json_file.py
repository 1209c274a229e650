"""JSON Lines, which is streamed, and JSON documents, which are read whole."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO

from demur.agents.records.fields import Record
from demur.agents.records.lines import numbered_lines, too_long
from demur.core import limits
from demur.core.errors import InputError
from demur.core.items import CONTENT
from demur.core.location import Location
from demur.files import decode

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"\s*")
_LIST_KEYS = frozenset({"items", "runs", "data", "records"})
_KEY = re.compile(r'[{,]\s*"([^"\\]*)"\s*:\s*')
_ESCAPES = re.compile(r"\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(\\u[dD][89a-fA-F]\w\w)")
_TOO_DEEP = f"nested more deeply than the limit of {limits.NESTING}"


def starts_like_json(file: BinaryIO) -> bool:
    return _first_byte(file) in (b"{", b"[")


def records(file: BinaryIO, name: str) -> Iterator[Record]:
    values = _line_values(file, name) if _has_a_value_a_line(file) else _document_values(file, name)
    for value, location in values:
        if not isinstance(value, dict):
            raise InputError("an item must be a JSON object, in { }", location)
        yield value, location


def parse_json(text: str, location: Location) -> Any:
    """One value, such as a line or a cell."""
    text = _without_half_characters(text)
    value, end = _value_at(text, _skip(text, 0), location, one_line=True)
    if _skip(text, end) < len(text):
        raise InputError(f"not valid JSON: more text follows at column {end + 1}", location)
    return value


def _first_byte(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read(65536).removeprefix(b"\xef\xbb\xbf").lstrip()[:1]


def _has_a_value_a_line(file: BinaryIO) -> bool:
    """A document's first line is not a whole object, or is all that there is."""
    first_byte = _first_byte(file)
    file.seek(0)
    lines = (
        line
        for chunk in iter(lambda: file.readline(limits.ITEM_BYTES), b"")
        if (line := chunk.strip(b"\xef\xbb\xbf \t\r\n"))
    )
    first, second = next(lines, b""), next(lines, b"")
    return (
        first_byte == b"{"
        and first.endswith(b"}")
        and bool(second)
        and not second.startswith((b",", b"}", b"]"))
    )


def _line_values(file: BinaryIO, name: str) -> Iterator[tuple[Any, Location]]:
    for number, line in numbered_lines(file, name):
        if line.strip():
            location = Location(name, number)
            yield parse_json(line, location), location


def _document_values(file: BinaryIO, name: str) -> Iterator[tuple[Any, Location]]:
    """An array's elements, or objects one after another, each with the line where it starts."""
    if file.seek(0, 2) > limits.DOCUMENT_BYTES:
        raise too_long(Location(name), limits.DOCUMENT_BYTES)
    file.seek(0)
    text = _without_half_characters(decode(file.read(), Location(name, 1)))
    position, line, counted = _skip(text, 0), 1, 0
    wrapper = _wrapped_list(text, position, Location(name, 1))
    position = wrapper or position
    in_array = text.startswith("[", position)
    position = _skip(text, position + in_array)
    while position < len(text) and not (in_array and text[position] == "]"):
        line, counted = line + text.count("\n", counted, position), position
        value, position = _value_at(text, position, Location(name, line))
        yield value, Location(name, line)
        position = _skip(text, position)
        position = _skip(text, position + text.startswith(",", position))
    if in_array and not wrapper and text[position:].strip() != "]":
        end = Location(name, line + text.count("\n", counted, position))
        raise InputError("not valid JSON: the array is not closed, or more text follows it", end)


def _wrapped_list(text: str, position: int, location: Location) -> int | None:
    """Where the list starts in a document such as {"version": 2, "runs": [...]}."""
    if not text.startswith("{", position) or not any(f'"{key}"' in text for key in _LIST_KEYS):
        return None
    starts = {}
    while key := _KEY.match(text, position):
        starts[key[1].lower()] = key.end()
        position = _skip(text, _value_at(text, key.end(), location)[1])
    if text[position:].strip() != "}" or not starts.keys().isdisjoint(CONTENT):
        return None
    return next((start for key, start in starts.items() if key in _LIST_KEYS and text[start] == "["), None)


def _skip(text: str, position: int) -> int:
    return space.end() if (space := _SPACE.match(text, position)) else position


def _value_at(text: str, start: int, location: Location, *, one_line: bool = False) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        # What is missing at the end of a line is noticed only on the next.
        line = text.count("\n", 0, len(text[: error.pos].rstrip())) + 1
        where = location if one_line else Location(location.file, line)
        found = text[error.pos : error.pos + 20].partition("\n")[0]
        problem = error.msg.removesuffix(" at").lower() + (f" at {found!r}" if found.strip() else "")
        raise InputError(f"not valid JSON: {problem}", where) from error
    except RecursionError as error:
        raise InputError(_TOO_DEEP, location) from error
    except ValueError as error:
        raise InputError("not valid JSON: a number is too long", location) from error
    if text.count("{", start, end) + text.count("[", start, end) > limits.NESTING:
        _check_depth(value, location)
    return value, end


def _check_depth(value: Any, location: Location) -> None:
    level = [value]
    for _ in range(limits.NESTING + 1):
        containers = [inner for inner in level if isinstance(inner, dict | list)]
        if not containers:
            return
        level = [
            child for inner in containers for child in (inner.values() if isinstance(inner, dict) else inner)
        ]
    raise InputError(_TOO_DEEP, location)


def _without_half_characters(text: str) -> str:
    """A log cut in the middle of an emoji leaves half a surrogate pair, which cannot be stored or sent."""
    if "\\ud" not in text and "\\uD" not in text:
        return text
    return _ESCAPES.sub(lambda escape: "\\ufffd" if escape[1] else escape[0], text)
