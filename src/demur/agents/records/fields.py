"""From the user's field names to demur's."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from demur.core.errors import InputError
from demur.core.items import CONTENT, FIELDS, Json, field_name
from demur.core.location import Location

NEEDS_CONTENT = (
    "An item needs one of output, claim, messages, diff or votes; "
    "to use your own name, add --field output=NAME"
)
_IGNORE = "ignore"
_ABSENT = object()


class NoItemsError(InputError):
    """The file is sound, but holds something other than items. In a folder, it is passed over."""


class EmptyFileError(NoItemsError):
    """The file holds no run at all. Among other files, it gets only a note."""


@lru_cache(maxsize=1024)
def folded(name: str) -> str:
    return "_".join(name.casefold().split())


class Fields:
    """Names match in any letter case, and a dotted one reaches into nested JSON."""

    def __init__(self, names: Mapping[str, str]) -> None:
        try:
            self._mapped = {field_name(field): name for field, name in names.items()}
        except ValueError as error:
            raise InputError(str(error)) from error
        self._ignored = {folded(name) for name in self._mapped.pop(_IGNORE, "").split(",") if name}
        self._names = {field: folded(self._mapped.get(field, field)) for field in FIELDS if field != _IGNORE}
        self._wanted = frozenset(self._names.values())
        self._unused = set(self._mapped)

    def wants(self, name: str) -> bool:
        return name in self._wanted

    def ignores(self, name: str) -> bool:
        return folded(name) in self._ignored

    def holds_content(self, name: str) -> bool:
        return any(self._names[field] == name for field in CONTENT)

    def names_content_in(self, record: Json) -> bool:
        """Say whether the user has pointed at this record's content, so that it is no tool's log."""
        return any(field in CONTENT for field in self.of(record).keys() & self._mapped.keys())

    def of(self, record: Json) -> Json:
        given = {folded(name): value for name, value in record.items()}
        found = {field: given[name] for field, name in self._names.items() if name in given}
        for field in self._mapped.keys() - found.keys():
            if (value := _nested(record, self._mapped[field])) is not _ABSENT:
                found[field] = value
        self._unused -= found.keys()
        return found

    def others(self, record: Json) -> Json:
        """Give the members of a record that are no field, and that the user has not said to ignore."""
        if self._wanted.issuperset(record):
            return {}
        # Of two names that differ only in letter case, the later one is the field.
        used = {folded(name): name for name in record if folded(name) in self._wanted}.values()
        return {name: value for name, value in record.items() if name not in used and not self.ignores(name)}

    def check_all_were_used(self, location: Location) -> None:
        """A misspelt name would otherwise drop that field from every item."""
        for field in self._unused:
            raise InputError(f"no item has {self._mapped[field]!r}, which was named for {field}", location)


def has_content(found: Json) -> bool:
    return any(found.get(field) is not None for field in CONTENT)


def _nested(value: Any, path: str) -> Any:
    for step in path.split("."):
        if isinstance(value, dict):
            value = next((inner for name, inner in value.items() if folded(name) == folded(step)), _ABSENT)
        elif (
            isinstance(value, list)
            and step.removeprefix("-").isdecimal()
            and -len(value) <= int(step) < len(value)
        ):
            value = value[int(step)]
        else:
            return _ABSENT
    return value
