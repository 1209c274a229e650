"""Core values as JSON and back, for the ledger and the spool."""

import hashlib
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

T = TypeVar("T")


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def to_json(value: object) -> str:
    return _adapter(type(value)).dump_json(value).decode()


def to_plain(value: object) -> Any:
    """Dictionaries, lists, text and numbers."""
    return _adapter(type(value)).dump_python(value, mode="json")


def from_json(kind: type[T], text: str | bytes) -> T:
    value: T = _adapter(kind).validate_json(text)
    return value


def content_key(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:32]
