"""Items, and their outcomes run by run."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Row, bindparam, func, select

from demur.codec import from_json, to_json
from demur.core.entries import Entry
from demur.core.items import Item
from demur.core.location import Location
from demur.core.routing import Outcome
from demur.ledger.logs import Store, append, storable
from demur.ledger.migrations.bodies import entry_body
from demur.ledger.tables import entries, items

MOST_NAMESAKES = 200

_IN_RUN = entries.c.run == bindparam("run")
_HELD = select(items.c.key).where(items.c.key.in_(bindparam("keys")))
_POSITIONS = select(entries.c.position).where(
    _IN_RUN, entries.c.position.between(bindparam("first"), bindparam("last"))
)
_SUMMARY = select(entries.c.outcome, func.count()).where(_IN_RUN).group_by(entries.c.outcome)


class Entries(Store):
    def add(self, new: Sequence[Entry], by_key: Mapping[str, Item]) -> list[Entry]:
        """Gives them back with their numbers."""
        rows = [_row(entry) for entry in new]
        with self.database.write() as connection:
            held = set(connection.scalars(_HELD, {"keys": list(by_key)}))
            append(
                connection,
                items,
                [{"key": key, "body": _body(item)} for key, item in by_key.items() if key not in held],
            )
            append(connection, entries, rows)
        return [
            replace(entry, number=row["number"], at=row["at"]) for entry, row in zip(new, rows, strict=True)
        ]

    def item(self, entry: Entry) -> Item:
        (row,) = self._rows(select(items.c.body).where(items.c.key == entry.item_key))
        item = from_json(Item, row.body)
        # The work is stored once, under the labels that it first came with.
        work = replace(item.work, id=entry.id, item_class=entry.item_class)
        return replace(
            item,
            work=work,
            location=entry.location,
            upstream=entry.upstream,
            case=entry.case,
            subject=entry.subject,
        )

    def numbered(self, numbers: Collection[int]) -> dict[int, Entry]:
        return {
            row.number: _entry(row)
            for row in self._rows(select(entries).where(entries.c.number.in_(numbers)))
        }

    def with_id(self, item_id: str, run: str | None = None) -> list[Entry]:
        """Gives the latest entry of each item that has had this id, newest first."""
        latest = func.max(entries.c.number)
        query = select(latest).where(entries.c.item_id == storable(item_id)).group_by(entries.c.item_key)
        if run is not None:
            query = query.where(entries.c.run == storable(run))
        numbers = [row[0] for row in self._rows(query.order_by(latest.desc()).limit(MOST_NAMESAKES))]
        found = self.numbered(numbers)
        return [found[number] for number in numbers]

    def mentioning(self, words: Sequence[str], most: int) -> list[Entry]:
        """Gives the newest entries whose stored form has all of these ASCII words, in any letter case."""
        holds = (entries.c.body.icontains(word, autoescape=True) for word in words)
        query = select(entries).where(*holds).order_by(entries.c.number.desc()).limit(most)
        return [_entry(row) for row in self._rows(query)]

    def history(self, item_key: str) -> list[Entry]:
        query = select(entries).where(entries.c.item_key == item_key).order_by(entries.c.number)
        return [_entry(row) for row in self._rows(query)]

    def after(self, number: int = 0) -> Iterator[Entry]:
        """Gives the entries in the order in which they were decided."""
        return map(_entry, self._pages(select(entries), entries.c.number, number))

    def last_number(self) -> int:
        return int(self._rows(select(func.max(entries.c.number)))[0][0] or 0)

    def of_run(self, run: str, outcome: Outcome | None = None) -> Iterator[Entry]:
        """Gives the entries in the order of the input."""
        query = select(entries).where(entries.c.run == storable(run))
        if outcome:
            query = query.where(entries.c.outcome == outcome)
        return map(_entry, self._pages(query, entries.c.position))

    def positions(self, run: str, start: int, stop: int) -> set[int]:
        return {row.position for row in self._rows(_POSITIONS, run=run, first=start, last=stop - 1)}

    def summary(self, run: str) -> Counter[Outcome]:
        return Counter({Outcome(name): count for name, count in self._rows(_SUMMARY, run=storable(run))})


def _body(item: Item) -> str:
    """Its place, its truth and what probes said of it belong to an entry, and not to the work."""
    unplaced = Item(item.work, Location(""), item.kind, item.rationale, item.model, item.upstream, item.votes)
    return to_json(replace(unplaced, context=item.context))


def _row(entry: Entry) -> dict[str, Any]:
    return {
        "run": entry.run,
        "position": entry.position,
        "item_key": entry.item_key,
        "item_id": storable(entry.id),
        "kind": entry.kind.value,
        "item_class": storable(entry.item_class),
        "case_name": entry.case and storable(entry.case),
        "outcome": entry.outcome.value,
        "body": to_json(entry),
    }


def _entry(row: Row[*tuple[Any, ...]]) -> Entry:
    return replace(from_json(Entry, entry_body(row.body)), number=row.number, at=row.at)
