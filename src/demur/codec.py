"""Core values as JSON and back, for the ledger and the spool."""

import hashlib
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from pydantic import TypeAdapter

T = TypeVar("T")


def _new_adapter(kind: Any) -> "TypeAdapter[Any]":
    from pydantic import TypeAdapter  # A hook reads logs, and needs only `content_key`.

    return TypeAdapter(kind)


_adapter: "Callable[[Any], TypeAdapter[Any]]" = cache(_new_adapter)


def to_json(value: object) -> str:
    return _adapter(type(value)).dump_json(value).decode()


def to_plain(value: object) -> Any:
    """Dictionaries, lists, text and numbers."""
    return _adapter(type(value)).dump_python(value, mode="json")


def from_json(kind: type[T], text: str | bytes) -> T:
    value: T = _adapter(kind).validate_json(text)
    return value


def from_plain(kind: type[T], value: object) -> T:
    checked: T = _adapter(kind).validate_python(value)
    return checked


def content_key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]
