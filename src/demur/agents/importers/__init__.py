"""Other tools' logs as items. A format's module has `recognises(record)` and `runs(records)`."""

from collections.abc import Iterator
from importlib import import_module
from itertools import chain, islice
from types import ModuleType
from typing import BinaryIO

from demur.agents.importers import anthropic
from demur.agents.importers.runs import as_records
from demur.agents.records.fields import Fields, Record, folded
from demur.core.errors import InputError
from demur.core.location import Location

FORMATS = {
    "inspect_log": "an Inspect log",
    "promptfoo": "promptfoo's results",
    "otel": "OpenTelemetry traces",
    "claude_code": "a Claude Code log",
    "anthropic": "a conversation",
}
LOOK_AHEAD = 50
"""Records. A log may open with some that say nothing of its format."""


def is_archive(file: BinaryIO) -> bool:
    file.seek(0)
    return file.read(4) == b"PK\x03\x04"


def archive_records(file: BinaryIO, name: str) -> Iterator[Record]:
    from demur.agents.importers.inspect_archive import records

    return records(file, name)


def item_records(records: Iterator[Record], fields: Fields) -> Iterator[Record]:
    """Under demur's field names, whether the file holds the user's own items or another tool's log."""
    head: list[Record] = []
    for record, location in islice(records, LOOK_AHEAD):
        head.append((record, location))
        if any(fields.holds_content(folded(name)) for name in record):
            break
        for name, title in FORMATS.items():
            importer = import_module(f"{__name__}.{name}")
            if importer.recognises(record):
                yield from _imported(importer, title, chain(head, records), location)
                return
    for record, location in chain(head, records):
        yield fields.of(anthropic.with_whole_exchange(record), location), location
    if head:
        fields.check_all_were_used(Location(location.file))


def _imported(importer: ModuleType, title: str, records: Iterator[Record], reached: Location) -> list[Record]:
    def followed() -> Iterator[Record]:
        nonlocal reached
        for record, location in records:
            reached = location
            yield record, location

    try:
        return as_records(list(importer.runs(followed())))
    except InputError as error:
        raise InputError(error.problem, error.location or reached) from error
    except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else "a field has an unexpected type"
        raise InputError(f"looks like {title}, but {cause}", reached) from error
