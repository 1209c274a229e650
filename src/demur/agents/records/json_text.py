"""JSON values from text, within the limit on nesting, with errors that name the line."""

import json
import re
from typing import Any

from demur.core import limits
from demur.core.errors import InputError
from demur.core.excerpts import one_line as shortened
from demur.core.location import Location

_SPACE = re.compile(r"\s*")
_ESCAPES = re.compile(
    r"""
      \\\\                                        # an escaped backslash, which starts no escape
    | \\u[dD][89abAB]\w\w \\u[dD][c-fC-F]\w\w     # a whole pair: \ud83d\ude00
    | (\\u[dD][89a-fA-F]\w\w)                     # half of one: \ud83d
    """,
    re.VERBOSE,
)
_TOO_DEEP = f"nested more deeply than the limit of {limits.NESTING}"


class _RepeatedKeyError(Exception):
    """An object gives one key two values, and a parser would silently keep the last."""


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            if value is not members[key] and value != members[key]:
                raise _RepeatedKeyError(key)
    return members


_DECODER = json.JSONDecoder(object_pairs_hook=_object)


def parse_json(text: str, location: Location) -> Any:
    """The text must be one value, as a line or a cell is."""
    text = without_half_characters(text)
    value, end = value_at(text, skip_space(text, 0), location, one_line=True)
    if skip_space(text, end) < len(text):
        raise InputError(f"not valid JSON: more text follows at column {end + 1}", location)
    return value


def skip_space(text: str, position: int) -> int:
    return space.end() if (space := _SPACE.match(text, position)) else position


def value_at(text: str, start: int, location: Location, *, one_line: bool = False) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(text, start)
    except json.JSONDecodeError as error:
        # What is missing at the end of a line is noticed only on the next.
        line = text.count("\n", 0, len(text[: error.pos].rstrip())) + 1
        where = location if one_line else Location(location.file, line)
        found = text[error.pos : error.pos + 20].partition("\n")[0]
        problem = error.msg.removesuffix(" at").lower() + (f" at {found!r}" if found.strip() else "")
        raise InputError(f"not valid JSON: {problem}", where) from error
    except _RepeatedKeyError as error:
        key = shortened(error.args[0], 60)
        raise InputError(f"the key {key!r} has two different values in one object", location) from error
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


def without_half_characters(text: str) -> str:
    """A log cut in the middle of an emoji leaves half a surrogate pair, which cannot be stored or sent."""
    if "\\ud" not in text and "\\uD" not in text:
        return text
    return _ESCAPES.sub(lambda escape: "\\ufffd" if escape[1] else escape[0], text)
