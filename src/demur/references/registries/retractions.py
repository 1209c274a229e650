"""The Retraction Watch CSV. It is read in one pass, keeping only the rows that were asked for."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from datetime import date, datetime
from itertools import islice
from pathlib import Path

from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.files import note_reads, unreadable
from demur.references.matching.authors import grade_authors
from demur.references.matching.identifiers import clean_doi, is_arxiv
from demur.references.matching.records import Nature, Notice, Record
from demur.references.matching.rows import Standing
from demur.references.matching.text import squash
from demur.references.matching.titles import title_key
from demur.references.registries.lookups import ReferenceLookup

SOURCE = "Retraction Watch"

_DOI, _NATURE = "originalpaperdoi", "retractionnature"
_HEADER_WITHIN = 20


def add_retractions(path: Path, lookups: Sequence[ReferenceLookup]) -> None:
    """A paper is known by its DOI; without one, by its title together with its authors."""
    note_reads([path])
    titles = [title_key(lookup.reference.title or "") for lookup in lookups]
    papers = _read(path, {doi for lookup in lookups for doi in lookup.dois}, set(filter(None, titles)))
    for lookup, title in zip(lookups, titles, strict=True):
        found = [paper for doi in lookup.dois for paper in papers.get(doi, ())]
        if all(map(is_arxiv, lookup.dois)):
            found += [paper for paper in papers.get(title, ()) if _same_authors(lookup.reference, paper)]
        lookup.notices += [notice for paper in found for notice in paper.notices]
        lookup.searched_for_notices.append(path.name)


def _same_authors(reference: Reference, paper: Record) -> bool:
    grade = grade_authors(reference, paper, other_version=False)
    return grade is not None and grade[0] <= Standing.HARMLESS


def _read(path: Path, dois: Set[str], titles: Set[str]) -> dict[str, list[Record]]:
    """Gives the papers with notices, by DOI and by title key."""
    found = defaultdict(list)
    place = None
    for place, row in _rows(path):
        doi, title = clean_doi(row[_DOI]) or "", row.get("title", "")
        nature = _nature(row[_NATURE], place)
        for key in ({doi} & dois) | ({title_key(title)} & titles):
            reason = "; ".join(filter(None, (part.strip(" +") for part in row.get("reason", "").split(";"))))
            notice = Notice(nature, SOURCE, _date(row.get("retractiondate", "")), reason)
            authors = tuple(row.get("author", "").split(";"))
            found[key].append(Record(SOURCE, doi, (title,), authors, doi=doi, notices=(notice,)))
    if place is None:
        raise InputError("there are no rows below the header", Location(str(path)))
    return dict(found)


def _rows(path: Path) -> Iterator[tuple[Location, dict[str, str]]]:
    try:
        # The published file has stray bytes in its notes, which are not read.
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            above, columns, separator = _header(file, path)
            reader = csv.reader(file, delimiter=separator, skipinitialspace=True, strict=True)
            place = Location(str(path), above + 1)
            for cells in reader:
                if any(map(str.strip, cells)):
                    if len(cells) <= max(columns.index(_DOI), columns.index(_NATURE)):
                        raise InputError("this row has fewer columns than the header", place)
                    yield place, dict(zip(columns, cells, strict=False))
                place = Location(str(path), above + reader.line_num + 1)
    except csv.Error as error:
        raise InputError(f"not valid CSV: {error}", place) from error
    except OSError as error:
        raise unreadable(path, error) from error


def _header(lines: Iterable[str], path: Path) -> tuple[int, list[str], str]:
    for number, line in enumerate(islice(lines, _HEADER_WITHIN), 1):
        separator = max(",;\t|", key=line.count)
        columns = [squash(cell) for cell in line.split(separator)]
        if _DOI in columns and _NATURE in columns:
            return number, columns, separator
    problem = "not a Retraction Watch file in UTF-8: no header has OriginalPaperDOI and RetractionNature"
    raise InputError(problem, Location(str(path), 1))


def _nature(written: str, place: Location) -> Nature:
    try:
        return Nature(" ".join(written.lower().split()) or Nature.RETRACTION)
    except ValueError as error:
        raise InputError(
            f"RetractionNature is {written!r}; expected one of: {', '.join(Nature)}", place
        ) from error


def _date(written: str) -> date | None:
    """Reads a date with the month first, as published, or as a spreadsheet writes it unambiguously."""
    for layout in ("%m/%d/%Y", "%Y-%m-%d", "%d.%m.%Y"):
        with suppress(ValueError):
            return datetime.strptime(written.strip().replace("T", " ").partition(" ")[0], layout).date()  # noqa: DTZ007
    return None
