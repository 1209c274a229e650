"""Registry files: CSL-JSON as one array or a record a line, gzipped or not; and their coverage."""

import codecs
import gzip
import json
import re
import zlib
from collections.abc import Iterator
from functools import partial
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import orjson

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.files import decode, read_text, unreadable
from demur.references.matching.identifiers import cited_dois
from demur.references.matching.records import Record
from demur.references.matching.venues import is_preprint_server
from demur.references.registries.csl import MALFORMED, record_from_csl

_BETWEEN_RECORDS = re.compile(r"[\s,]*")


def read_csl(path: Path) -> Iterator[Record]:
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            is_array = file.read(4096).removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"[")
            file.seek(0)
            for line, fields in (_array if is_array else _lines)(file, str(path)):
                yield _record(path, line, fields)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(f"not a whole gzip file: {error}", Location(str(path))) from error
    except OSError as error:
        raise unreadable(path, error) from error


def record_from_entry(source: str, entry: Reference) -> Record:
    """A BibTeX entry, as the manuscript readers give it."""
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
    """The venue-years that a `coverage.json` beside the registry says it holds whole."""
    path = registry.with_name("coverage.json")
    if not path.exists():
        return set()
    try:
        return {(entry["venue"].strip(), int(entry["year"])) for entry in orjson.loads(read_text(path))}
    except orjson.JSONDecodeError as error:
        raise _not_json(error, Location(str(path), error.lineno)) from error
    except MALFORMED as error:
        raise InputError('expected a list of {"venue": …, "year": …}', Location(str(path))) from error


def _lines(file: BufferedIOBase, name: str) -> Iterator[tuple[int, Any]]:
    for number, line in enumerate(iter(partial(file.readline, limits.ITEM_BYTES + 1), b""), 1):
        if len(line) > limits.ITEM_BYTES:
            size = limits.ITEM_BYTES // limits.MB
            raise InputError(f"a line is longer than the limit of {size} MB", Location(name, number))
        try:
            if record := line.removeprefix(codecs.BOM_UTF8).strip():
                yield number, orjson.loads(record)
        except orjson.JSONDecodeError as error:
            raise _not_json(error, Location(name, number)) from error


def _array(file: BufferedIOBase, name: str) -> Iterator[tuple[int, Any]]:
    """Decodes one record at a time, so that each has its line."""
    data = file.read(limits.DOCUMENT_BYTES + 1)
    if len(data) > limits.DOCUMENT_BYTES:
        size = limits.DOCUMENT_BYTES // limits.MB
        raise InputError(f"an array may be {size} MB at most; write one record a line", Location(name))
    text, decoder = decode(data, Location(name, 1)), json.JSONDecoder()
    start, end, line = 0, text.index("[") + 1, 1
    while (gap := _BETWEEN_RECORDS.match(text, end)) and not text.startswith("]", gap.end()):
        line, start = line + text.count("\n", start, gap.end()), gap.end()
        try:
            end = decoder.raw_decode(text, start)[1]
            fields = orjson.loads(text[start:end])  # As strict as for a record a line.
        except orjson.JSONDecodeError as error:
            raise _not_json(error, Location(name, line)) from error
        except json.JSONDecodeError as error:
            raise _not_json(error, Location(name, error.lineno)) from error
        except RecursionError as error:
            raise InputError("nested too deeply", Location(name, line)) from error
        yield line, fields
    if text[end:].strip(", \t\r\n") != "]":
        raise InputError("more follows the array of records", Location(name, text.count("\n", 0, end) + 1))


def _record(path: Path, line: int, fields: Any) -> Record:
    try:
        record = record_from_csl(path.name, fields)
    except MALFORMED as error:
        problem = "not a CSL-JSON record: it must be an object, with text for a title and a list of authors"
        raise InputError(problem, Location(str(path), line)) from error
    if not (record.titles or record.doi or record.authors):
        raise InputError("this record has no title, author or DOI", Location(str(path), line))
    return record


def _not_json(error: json.JSONDecodeError, place: Location) -> InputError:
    return InputError(f"not valid JSON: {error.msg}", place)
