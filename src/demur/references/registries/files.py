"""Registry files: CSL-JSON as one array or a record a line, gzipped or not; and their coverage."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import orjson

from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.files import read_text, unreadable
from demur.references.csl import MALFORMED, NOT_CSL, csl_objects, not_json, record_from_csl
from demur.references.matching.identifiers import cited_dois
from demur.references.matching.records import Record
from demur.references.matching.venues import is_preprint_server


def read_csl(path: Path) -> Iterator[Record]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            for place, fields in csl_objects(file, str(path)):
                yield _record(path.name, place, fields)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"not a whole gzip file: {error}", Location(str(path))) from error
    except OSError as error:
        raise unreadable(path, error) from error


def record_from_entry(source: str, entry: Reference) -> Record:
    """Makes a record of a BibTeX entry, as the manuscript readers give it."""
    doi = next(iter(cited_dois(entry)), None)
    return Record(
        source=source,
        id=entry.key,
        titles=(entry.title,) if entry.title else (),
        authors=entry.authors,
        et_al=entry.et_al,
        years=(entry.year,) if entry.year else (),
        venues=(entry.venue,) if entry.venue else (),
        volume=entry.volume,
        pages=entry.pages,
        doi=doi,
        url=entry.url,
        preprint=is_preprint_server(entry.venue or doi),
    )


def read_coverage(registry: Path) -> set[tuple[str, int]]:
    """Reads the venue-years that a `coverage.json` beside the registry says it holds whole."""
    path = registry.with_name("coverage.json")
    if not path.exists():
        return set()
    try:
        return {(entry["venue"].strip(), int(entry["year"])) for entry in orjson.loads(read_text(path))}
    except orjson.JSONDecodeError as error:
        raise not_json(error, Location(str(path), error.lineno)) from error
    except MALFORMED as error:
        raise InputError('expected a list of {"venue": …, "year": …}', Location(str(path))) from error


def _record(source: str, place: Location, fields: Any) -> Record:
    try:
        record = record_from_csl(source, fields)
    except MALFORMED as error:
        raise InputError(NOT_CSL, place) from error
    if not (record.titles or record.doi or record.authors):
        raise InputError("this record has no title, author or DOI", place)
    return record
