"""RIS, as reference managers and publishers export it."""

import re
from collections import defaultdict
from pathlib import Path

from demur import files
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.manuscripts.readers.draft import Draft
from demur.references.parsing import marks
from demur.references.parsing.fields import structured
from demur.references.parsing.identifiers import year_in

_TAGGED = re.compile(r"\s{0,8}([A-Za-z][A-Za-z0-9])\s{1,3}[-–—](?:\s(.*)|$)")
_TYPES = {
    "JOUR": "article",
    "EJOUR": "article",
    "CONF": "inproceedings",
    "CPAPER": "inproceedings",
    "BOOK": "book",
    "CHAP": "incollection",
    "THES": "phdthesis",
    "RPRT": "techreport",
}


def read(path: Path) -> Draft:
    text = files.read_text(path)
    records: list[tuple[dict[str, list[list[str]]], Location]] = []
    value: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        tagged = _TAGGED.match(line)
        if not tagged:
            value.append(line)
            continue
        if tagged[1].upper() == "TY":
            records.append((defaultdict(list), Location(str(path), number)))
        value = [tagged[2] or ""]
        if records:
            records[-1][0][tagged[1].upper()].append(value)
    if text.strip() and not records:
        raise InputError('not RIS: no record starts with "TY  - "', Location(str(path), 1))
    return Draft(
        str(path), references=[_reference(*record, place) for place, record in enumerate(records, 1)]
    )


def _reference(tags: dict[str, list[list[str]]], location: Location, place: int) -> Reference:
    def values(*names: str) -> list[str]:
        return [marks.plain(" ".join(lines)) for name in names for lines in tags[name]]

    def first(*names: str) -> str:
        return next(filter(None, values(*names)), "")

    return structured(
        first("ID") or str(place),
        location,
        title=first("TI", "T1", "CT", "BT"),
        authors=values("AU", "A1") or values("ED", "A2"),
        year=year_in(first("PY", "Y1", "DA")),
        venue=first("JF", "T2", "JO", "JA", "J2", "PB"),
        volume=first("VL"),
        pages="-".join(filter(None, (first("SP"), first("EP")))),
        doi=first("DO"),
        url=first("UR"),
        remarks=first("M3", "N1"),
        entry_type=_TYPES.get(first("TY").upper(), "misc"),
    )
