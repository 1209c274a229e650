"""Builds a registry file's index once, and again when the file changes."""

import hashlib
import sqlite3
import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import orjson

from demur.core.errors import InputError
from demur.core.location import Location
from demur.files import note_reads, unreadable
from demur.references.matching.comparison import first_page
from demur.references.matching.identifiers import is_arxiv, prefix_of
from demur.references.matching.names import parse_name
from demur.references.matching.records import Record
from demur.references.matching.titles import title_key
from demur.references.registries.storage import LAYOUT, pack, unwritable

KEYS_VERSION = 2
"""Raise it when the way of making a key changes."""

ReadRecords = Callable[[Path], Iterable[Record]]

_TABLES = """
PRAGMA journal_mode = OFF;
CREATE TABLE records (title TEXT, lead TEXT, doi TEXT, place TEXT, body BLOB);
CREATE TABLE venues (names BLOB, years BLOB, prefixes BLOB);
CREATE TABLE source (stamp TEXT);
"""
_INDEXES = """
CREATE INDEX by_title ON records (title);
CREATE INDEX by_lead ON records (lead, title);
CREATE INDEX by_doi ON records (doi) WHERE doi IS NOT NULL;
CREATE INDEX by_place ON records (place) WHERE place IS NOT NULL;
"""


def place_key(volume: str | None, pages: str | None) -> str | None:
    return f"{volume} {page}" if volume and (page := first_page(pages)) else None


def open_index(path: Path, cache: Path, read: ReadRecords) -> sqlite3.Connection:
    note_reads([path])
    try:
        status = path.stat()
    except OSError as error:
        raise unreadable(path, error) from error
    stamp = f"{KEYS_VERSION} {LAYOUT} {path.name} {status.st_size} {status.st_mtime_ns}"
    index = cache / f"registry-{hashlib.sha256(bytes(path.resolve())).hexdigest()[:16]}.db"
    if _stamp_of(index) != stamp:
        # Each builder has a draft of its own, and only a finished draft takes the index's place.
        draft = index.with_suffix(f".{uuid.uuid4().hex}.draft")
        try:
            cache.mkdir(parents=True, exist_ok=True)
            _build(draft, path, read, stamp)
            draft.replace(index)
        except (OSError, sqlite3.Error) as error:
            raise unwritable(cache, error) from error
        finally:
            with suppress(OSError):
                draft.unlink()
    return _connect(index)


def _connect(index: Path) -> sqlite3.Connection:
    return sqlite3.connect(f"{index.resolve().as_uri()}?immutable=1&mode=ro", uri=True)


def _stamp_of(index: Path) -> str | None:
    with suppress(sqlite3.Error), closing(_connect(index)) as database:
        return str(database.execute("SELECT max(stamp) FROM source").fetchone()[0])
    return None


def _build(draft: Path, path: Path, read: ReadRecords, stamp: str) -> None:
    years: defaultdict[tuple[str, ...], set[int]] = defaultdict(set)
    prefixes: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)

    def rows() -> Iterator[tuple[str | bytes | None, ...]]:
        for record in read(path):
            years[record.venues].update(record.years[:1])
            if record.doi and not is_arxiv(record.doi):
                prefixes[record.venues].add(prefix_of(record.doi))
            first = parse_name(record.authors[0]) if record.authors else None
            yield (
                title_key(record.title or ""),
                first.keys[0] if first else None,
                record.doi,
                place_key(record.volume, record.pages),
                pack(record),
            )

    with closing(sqlite3.connect(draft)) as database:
        database.executescript(_TABLES)
        if not database.executemany("INSERT INTO records VALUES (?, ?, ?, ?, ?)", rows()).rowcount:
            raise InputError("there are no records in this registry", Location(str(path)))
        venues = ((names, list(years[names]), list(prefixes[names])) for names in years if names)
        database.executemany(
            "INSERT INTO venues VALUES (?, ?, ?)", ([*map(orjson.dumps, row)] for row in venues)
        )
        database.execute("INSERT INTO source VALUES (?)", (stamp,))
        database.executescript(_INDEXES)
