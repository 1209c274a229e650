"""Records as bytes, for the index and the cache."""

from dataclasses import fields
from datetime import date
from pathlib import Path

import orjson

from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.matching.records import Nature, Notice, Record

LAYOUT = " ".join(field.name for field in fields(Record))
"""Part of every stored key, so that what an older layout stored is not read."""


def pack(record: Record) -> bytes:
    return orjson.dumps([getattr(record, name) for name in Record.__slots__])


def unpack(data: bytes) -> Record:
    stored = dict(zip(Record.__slots__, orjson.loads(data), strict=True))
    stored["notices"] = [
        Notice(
            Nature(one["nature"]),
            one["source"],
            one["issued"] and date.fromisoformat(one["issued"]),
            one["reason"],
        )
        for one in stored["notices"]
    ]
    return Record(
        **{name: tuple(value) if isinstance(value, list) else value for name, value in stored.items()}
    )


def unwritable(folder: Path, error: Exception) -> InputError:
    return InputError(
        f"the cache cannot be written ({error}); set DEMUR_CACHE to another folder", Location(str(folder))
    )
