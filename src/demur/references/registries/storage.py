"""Records as bytes, for the index and the cache."""

from dataclasses import fields
from datetime import date
from operator import attrgetter
from pathlib import Path

import orjson

from demur.core.errors import InputError
from demur.core.items import Json
from demur.core.location import Location
from demur.references.matching.records import Nature, Notice, Record

_FIELDS = [field.name for field in fields(Record)]
_values = attrgetter(*_FIELDS)

LAYOUT = " ".join(_FIELDS)
"""Part of every stored key, so that what an older layout stored is not read."""


def pack(record: Record) -> bytes:
    return orjson.dumps(_values(record))


def unpack(data: bytes) -> Record:
    stored: Json = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in zip(_FIELDS, orjson.loads(data), strict=True)
    }
    stored["notices"] = tuple(map(_notice, stored["notices"]))
    return Record(**stored)


def _notice(stored: Json) -> Notice:
    issued = date.fromisoformat(stored["issued"]) if stored["issued"] else None
    return Notice(Nature(stored["nature"]), stored["source"], issued, stored["reason"])


def unwritable(folder: Path, error: Exception) -> InputError:
    return InputError(
        f"the cache cannot be written ({error}); set DEMUR_CACHE to another folder", Location(str(folder))
    )
