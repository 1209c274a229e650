"""From the user's field names to demur's."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from demur.core.errors import InputError
from demur.core.items import CONTENT, FIELDS, Json, field_name
from demur.core.location import Location

Record = tuple[Json, Location]

NEEDS_CONTENT = (
    "An item needs one of output, claim, messages, diff or votes; "
    "to use your own name, add --field output=NAME"
)
_ABSENT = object()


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
        self._names = {field: folded(self._mapped.get(field, field)) for field in FIELDS}
        self._unused = set(self._mapped)

    def wants(self, name: str) -> bool:
        return name in self._names.values()

    def holds_content(self, name: str) -> bool:
        return any(self._names[field] == name for field in CONTENT)

    def of(self, record: Json, location: Location) -> Json:
        given = {folded(name): value for name, value in record.items()}
        found = {field: given[name] for field, name in self._names.items() if name in given}
        for field in self._mapped.keys() - found.keys():
            if (value := _nested(record, self._mapped[field])) is not _ABSENT:
                found[field] = value
        self._unused -= found.keys()
        if all(found.get(field) is None for field in CONTENT):
            has = ", ".join(name[:40] for name, value in list(record.items())[:12] if value is not None)
            raise InputError(
                f"nothing to check here, in {has or 'an empty object'}. {NEEDS_CONTENT}", location
            )
        return found

    def check_all_were_used(self, location: Location) -> None:
        """A misspelt name would otherwise drop that field from every item."""
        for field in self._unused:
            raise InputError(f"no item has {self._mapped[field]!r}, which was named for {field}", location)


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
