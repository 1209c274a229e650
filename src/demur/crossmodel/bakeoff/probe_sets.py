"""Reads a bakeoff's labelled references: JSON Lines, under a first line that gives the set's version."""

import hashlib
from collections import Counter
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from demur.core.errors import InputError
from demur.core.location import Location
from demur.crossmodel.bakeoff.scores import LabelledReference, ProbeSet, ReferenceLabel
from demur.crossmodel.grounding import BlindReference
from demur.crossmodel.models import DATA
from demur.files import read_bytes, read_text

OWN_SET = DATA / "probe-set.jsonl"
LEAST_OF_EACH = 10


class _Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True, defer_build=True)


class _Header(_Line):
    version: str = Field(min_length=1)


class _Entry(_Line):
    id: str = Field(min_length=1)
    label: Annotated[ReferenceLabel, BeforeValidator(lambda typed: str(typed).strip().lower())]
    reference: str = Field(min_length=1)
    title: str = Field(min_length=1)
    doi: str | None = None


L = TypeVar("L", bound=_Line)


def read_probe_set(path: Path) -> ProbeSet:
    numbered = enumerate(read_text(path).split("\n"), 1)
    lines = [(line, Location(str(path), number)) for number, line in numbered if line.strip()]
    if not lines:
        raise InputError("the probe set is empty", Location(str(path)))
    header = _parsed(_Header, *lines[0])
    works: dict[str, LabelledReference] = {}
    for line, location in lines[1:]:
        entry = _parsed(_Entry, line, location)
        if entry.id in works:
            raise InputError(f"the id {entry.id!r} is used twice", location)
        works[entry.id] = LabelledReference(
            entry.id, entry.label, BlindReference(entry.reference, entry.title, entry.doi)
        )
    counts = Counter(work.label for work in works.values())
    if scarce := next((label for label in ReferenceLabel if counts[label] < LEAST_OF_EACH), None):
        problem = f"a probe set needs at least {LEAST_OF_EACH} {scarce} works, and this has {counts[scarce]}"
        raise InputError(problem, Location(str(path)))
    return ProbeSet(header.version, hashlib.sha256(read_bytes(path)).hexdigest(), tuple(works.values()))


def _parsed(kind: type[L], line: str, location: Location) -> L:
    try:
        return kind.model_validate_json(line)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(": ".join([*map(str, first["loc"]), first["msg"]]), location) from error
