"""RIS, as reference managers and publishers export it."""

import re
from collections import defaultdict
from pathlib import Path

from demur import files
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.manuscripts.readers.accounting import unread
from demur.manuscripts.readers.draft import Draft
from demur.references.parsing import marks
from demur.references.parsing.fields import is_garbled_year, structured
from demur.references.parsing.identifiers import YEAR, year_in

_TAGGED = re.compile(
    r"""
    \s{0,8} (?P<tag> [A-Za-z][A-Za-z0-9] )
    (?: \s{1,8} [-–—] (?: \s | $ )                            # TI  - A title
      | (?<= [A-Z][A-Z0-9] ) (?: \s{2} - | - (?: \s | $ ) )   # PY  -2020, PY- 2020
    ) (?P<value> .* )
    """,
    re.VERBOSE,
)
_GIVEN_ONCE = ("TI", "PY")
_Tags = dict[str, list[list[str]]]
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
    draft = Draft(str(path))
    records = _records(marks.visible(files.read_text(path)), draft)
    for tags, location in records:
        if any(len({" ".join(value).strip() for value in tags[tag]}) > 1 for tag in _GIVEN_ONCE):
            problem = "this record has two titles or years, so two records may have run together"
            remedy = 'end each with "ER  -", and start the next with "TY  -"'
            draft.unread.append(unread("damaged-entry", problem, remedy, location, _shown(tags)))
        elif any(is_garbled_year(" ".join(value)) for value in tags["PY"] or tags["Y1"]):
            problem, remedy = "this record's year cannot be read", "write it with four digits"
            draft.unread.append(unread("damaged-entry", problem, remedy, location, _shown(tags)))
        else:
            draft.references.append(_reference(tags, location, len(draft.references) + 1))
    if len(records) > 1 and records[-2][0]["ER"] and not records[-1][0]["ER"]:
        problem, (tags, location) = "the file ends in the middle of this record", records[-1]
        draft.unread.append(unread("cut-short", problem, "export it again", location, _shown(tags)))
    return draft


def _records(text: str, draft: Draft) -> list[tuple[_Tags, Location]]:
    """A line with no tag continues the one above. Between records it is an exporter's remark, or damage."""
    records: list[tuple[_Tags, Location]] = []
    value: list[str] | None = None
    for number, line in enumerate(text.split("\n"), 1):
        if tagged := _TAGGED.match(line):
            tag = tagged["tag"].upper()
            if tag == "TY" or (value is None and tag not in ("ER", "EF")):
                records.append((defaultdict(list), Location(draft.file, number)))
            value = None if tag in ("ER", "EF") else [tagged["value"]]
            if records:
                records[-1][0][tag].append(value or [])
        elif value is not None and not re.match(r"(?:TY|TI|T1|AU|A1|PY|Y1|DO|JO|JF|T2)[\s:]", line):
            value.append(line)
        elif value is not None or (YEAR.search(line) and len(line) > 60 and "://" not in line):
            problem, remedy = "this line has no RIS tag", 'write it as "TI  - the title" is written'
            draft.unread.append(unread("damaged-entry", problem, remedy, Location(draft.file, number), line))
    if text.strip() and not any(tags["TY"] for tags, _ in records):
        raise InputError('not RIS: no record starts with "TY  - "', Location(draft.file, 1))
    return records


def _shown(tags: _Tags) -> str:
    return "; ".join(" ".join(value) for tag in ("AU", "TI", "T1", "PY") for value in tags[tag])


def _reference(tags: _Tags, location: Location, place: int) -> Reference:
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
