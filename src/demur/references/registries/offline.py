"""Look-ups in a registry file, through its index."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import orjson
from rapidfuzz import fuzz, process

from demur.core.manuscript import Reference
from demur.references.matching.authors import people
from demur.references.matching.identifiers import cited_dois
from demur.references.matching.records import Answer, Record
from demur.references.matching.titles import NEAR, inner_keys, leading_keys, readings, title_key
from demur.references.matching.venues import claimed_venue, identify
from demur.references.registries.files import read_coverage
from demur.references.registries.indexing import ReadRecords, open_index, place_key
from demur.references.registries.storage import unpack

NAMESAKES = 25
"""The most records taken for one key. The search by author finds the right one among more."""
NEAREST = 4

Names = tuple[str, ...]


class OfflineRegistry:
    def __init__(self, path: Path, cache: Path, read: ReadRecords) -> None:
        self.name = path.name
        coverage = {(venue.casefold(), year) for venue, year in read_coverage(path)}
        self._database = open_index(path, cache, read)
        self._held: dict[Names, set[int]] = {}
        self._prefixes: defaultdict[str, set[str]] = defaultdict(set)
        self._identified: dict[str, set[int]] = {}
        for row in self._database.execute("SELECT names, years, prefixes FROM venues"):
            names, years, prefixes = map(orjson.loads, row)
            # A coverage.json speaks for its whole folder, and this file holds only what it has records of.
            self._held[tuple(names)] = {
                y for y in years for name in names if (name.casefold(), y) in coverage
            }
            for name in names:
                self._prefixes[name].update(prefixes)
        self._lists_dois = any(self._prefixes.values())
        self._held = {names: years for names, years in self._held.items() if years}

    def close(self) -> None:
        self._database.close()

    def look_up(self, reference: Reference) -> Answer:
        """Looks a reference up by identifier, by title, and by volume and page."""
        titles = readings(reference)
        keys = [("doi", doi) for doi in cited_dois(reference)]
        keys += [("title", key) for title in titles for key in leading_keys(title)[-8:]]
        if place := place_key(reference.volume, reference.pages):
            keys.append(("place", place))
        rows = [row for column, key in dict.fromkeys(keys) for row in self._rows(f"{column} = ?", key)]
        return self._answer(reference, rows)

    def search(self, reference: Reference) -> Answer:
        """Seeks what `look_up` did not settle: longer or misread titles, and the first author's like ones."""
        key = title_key(reference.title or "")
        rows = self._rows("title > ?1 AND title < ?1 || x'ff'", key) if key else []
        if not reference.structured:
            rows += [row for inner in inner_keys(reference.text) for row in self._rows("title = ?", inner)]
        return self._answer(reference, [*rows, *self._by_first_author(reference, key)])

    def _by_first_author(self, reference: Reference, key: str) -> list[int]:
        titles: dict[int, str] = {}
        for lead in (lead for name in people(reference.authors[:1]) for lead in name.keys):
            query = "SELECT rowid, title FROM records WHERE lead BETWEEN ?1 AND ?2 AND title != ''"
            # A family name cited alone stands for every initial.
            titles.update(self._database.execute(query, (lead, f"{lead}~" if lead.endswith(" ") else lead)))
        nearest = process.extract(key, titles, scorer=fuzz.ratio, limit=NEAREST, score_cutoff=NEAR)
        longer = [row for row, title in titles.items() if key and title.startswith(key)]
        return [*(row for _, _, row in nearest), *longer[:NEAREST]]

    def _rows(self, condition: str, key: str) -> list[int]:
        query = f"SELECT rowid FROM records WHERE {condition} LIMIT {NAMESAKES}"
        return [row for (row,) in self._database.execute(query, (key,))]

    def _answer(self, reference: Reference, rows: list[int]) -> Answer:
        return Answer(
            self.name, tuple(map(self._record, dict.fromkeys(rows))), holds_venue=self._holds(reference)
        )

    def _record(self, row: int) -> Record:
        record = unpack(
            self._database.execute("SELECT body FROM records WHERE rowid = ?", (row,)).fetchone()[0]
        )
        if not (self._lists_dois and record.venues in self._held):
            return record
        return replace(
            record, venue_prefixes=tuple(p for name in record.venues for p in self._prefixes[name])
        )

    def _holds(self, reference: Reference) -> bool:
        if not (venue := claimed_venue(reference.venue)):
            return False
        if venue not in self._identified:
            self._identified[venue] = {y for names in identify(venue, self._held) for y in self._held[names]}
        return reference.year in self._identified[venue]
