"""The queue as it stands. Its rules are in `core/queue.py`; its history is in the entries and actions."""

import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import chain, islice
from typing import Any

from sqlalchemy import Column, ColumnElement, Row, bindparam, func, literal, or_, select

from demur.core.entries import Entry
from demur.core.queue import COUNTED_AHEAD, WAITING, State, Ticket, after_run, interleaved, superseded
from demur.ledger.entries import Entries
from demur.ledger.logs import PAGE, Store, storable
from demur.ledger.tables import entries as entry_rows
from demur.ledger.tables import tickets

_FIELDS = [field.name for field in fields(Ticket)]
_RELATED = select(tickets).where(
    or_(tickets.c.item_key.in_(bindparam("keys")), tickets.c.lineage.in_(bindparam("lineages")))
)


@dataclass(frozen=True, slots=True)
class Selection:
    states: tuple[State, ...] = WAITING
    item_class: str | None = None
    kind: str | None = None
    held_by: str | None = None
    free_for: str | None = None
    """Leave out what anybody else holds."""
    audit: bool | None = None
    opened_after: float | None = None
    document: str | None = None
    """The manuscript, or the file of runs."""
    run: str | None = None
    """The latest run that needed a person for the item."""
    part_of_run: tuple[str, int, int] | None = None
    """A run, and the first and last of some positions in it. Other runs may hold the same items."""

    def conditions(self) -> list[ColumnElement[bool]]:
        column, now = tickets.c, time.time()
        wanted = (
            (column.item_class, self.item_class),
            (column.kind, self.kind),
            (column.holder, self.held_by),
            (column.document, self.document),
            (column.run, self.run),
        )
        conditions = [name == storable(value) for name, value in wanted if value]
        if self.part_of_run:
            run, first, last = self.part_of_run
            within = entry_rows.c.run == storable(run), entry_rows.c.position.between(first, last)
            conditions.append(column.item_key.in_(select(entry_rows.c.item_key).where(*within)))
        if self.opened_after is not None:
            conditions.append(column.opened_at > self.opened_after)
        if self.audit is not None:
            conditions.append(column.audit == self.audit)
        if self.held_by:
            conditions.append(column.held_until > now)
        if self.free_for:
            conditions.append(or_(column.held_until <= now, column.holder == self.free_for))
        return [column.state.in_(self.states), *conditions]


class Tickets(Store):
    def of(self, item_keys: Collection[str]) -> dict[str, Ticket]:
        return {
            row.item_key: _ticket(row)
            for row in self._rows(select(tickets).where(tickets.c.item_key.in_(item_keys)))
        }

    def page(self, selection: Selection, limit: int | None = None, offset: int = 0) -> list[Ticket]:
        """Open before skipped, and in each the riskiest first, with the audits spread among them.

        Tickets that no longer wait come in the order in which they were closed, the latest first.
        """
        stop = None if limit is None else offset + limit
        parts = (
            self._in_order(replace(selection, states=(state,)), stop) for state in sorted(selection.states)
        )
        with self.database.snapshot():
            return list(islice(chain.from_iterable(parts), offset, stop))

    def _in_order(self, selection: Selection, most: int | None) -> Iterator[Ticket]:
        if selection.states[0] not in WAITING:
            closed = select(tickets).where(*selection.conditions()).order_by(tickets.c.changed_at.desc())
            return map(_ticket, self._rows(closed.order_by(tickets.c.entry).limit(most)))
        parts = replace(selection, audit=True), replace(selection, audit=False)
        query = select(tickets).order_by(tickets.c.priority.desc(), tickets.c.entry).limit(most)
        audits, others = (self._rows(query.where(*part.conditions())) for part in parts)
        up_to = None if most is None else most + COUNTED_AHEAD
        audit_count, other_count = (self.count(part, up_to) if audits and others else 0 for part in parts)
        return interleaved(map(_ticket, audits), map(_ticket, others), audit_count, other_count)

    def newest(self, selection: Selection, limit: int) -> list[Ticket]:
        order = tickets.c.opened_at.desc(), tickets.c.entry.desc()
        query = select(tickets).where(*selection.conditions()).order_by(*order).limit(limit)
        return [_ticket(row) for row in self._rows(query)]

    def count(self, selection: Selection, up_to: int | None = None) -> int:
        """With `up_to`, its cost does not grow with the queue."""
        some = select(tickets.c.state).where(*selection.conditions()).limit(up_to).subquery()
        return int(self._rows(select(func.count()).select_from(some))[0][0])

    def waiting_since(self) -> float | None:
        oldest = (select(func.min(tickets.c.opened_at)).where(tickets.c.state == state) for state in WAITING)
        return min((found for query in oldest if (found := self._rows(query)[0][0])), default=None)

    def classes(self, up_to: int) -> list[str]:
        return self._values_of(tickets.c.item_class, up_to)

    def documents(self, up_to: int) -> list[str]:
        return self._values_of(tickets.c.document, up_to)

    def runs(self, up_to: int) -> list[str]:
        """Gives the latest first, since a run's id starts with its time."""
        return self._values_of(tickets.c.run, up_to, descending=True)

    def _values_of(self, column: Column[str], up_to: int, *, descending: bool = False) -> list[str]:
        """It hops through the index from value to value, where DISTINCT would read every ticket."""
        nearest = func.max(column) if descending else func.min(column)
        found = select(nearest.label("name"), literal(1).label("place")).cte(recursive=True)
        following = select(nearest).where(column < found.c.name if descending else column > found.c.name)
        found = found.union_all(
            select(following.scalar_subquery(), found.c.place + 1).where(
                found.c.name.is_not(None), found.c.place < up_to
            )
        )
        return [row.name for row in self._rows(select(found.c.name)) if row.name is not None]

    def follow(self, entries: Sequence[Entry]) -> None:
        """Opens, moves and closes tickets for a run's new entries."""
        keys = {entry.item_key for entry in entries}
        # A manuscript is one lineage of many items, and is followed as a whole.
        revised = {entry.lineage for entry in entries if entry.lineage and not entry.document}
        with self.database.write():
            before = {
                row.item_key: _ticket(row)
                for row in self._rows(_RELATED, keys=list(keys), lineages=list(revised))
            }
            closed = [ticket.entry for ticket in before.values() if ticket.state is State.DISMISSED]
            dismissed = Entries(self.database).numbered(closed) if closed else {}
            after = {key: ticket if key in keys else superseded(ticket) for key, ticket in before.items()}
            for entry in entries:
                held = after.get(entry.item_key)
                if ticket := after_run(held, entry, dismissed.get(held.entry) if held else None):
                    after[entry.item_key] = ticket
            numbered = {entry.number: entry for entry in entries}
            moved = [
                (ticket, numbered[ticket.entry]) for ticket in after.values() if ticket.entry in numbered
            ]
            self.open([pair for pair in moved if pair[0].item_key not in before])
            self._write([_placed(*pair) for pair in moved if pair[0].item_key in before])
            self.update(
                [new for key, new in after.items() if new.entry not in numbered and new != before[key]]
            )

    def waiting_in(self, lineages: Collection[str]) -> list[Entry]:
        query = select(tickets.c.entry).where(tickets.c.lineage.in_(lineages), tickets.c.state.in_(WAITING))
        numbers, store = [row.entry for row in self._rows(query)], Entries(self.database)
        pages = (store.numbered(numbers[start : start + PAGE]) for start in range(0, len(numbers), PAGE))
        return [entry for page in pages for entry in page.values()]

    def withdraw(self, item_key: str, elsewhere: Entry | None) -> None:
        """The item has gone from its manuscript. It goes on waiting only if it stands `elsewhere` too."""
        ticket = self.of([item_key])[item_key]
        if elsewhere:
            self._write([_placed(replace(ticket, entry=elsewhere.number), elsewhere)])
        else:
            self.update([superseded(ticket)])

    def open(self, new: Sequence[tuple[Ticket, Entry]]) -> None:
        if new:
            with self.database.write() as connection:
                connection.execute(tickets.insert(), [_placed(*pair) for pair in new])

    def update(self, changed: Sequence[Ticket]) -> None:
        self._write([_values(ticket) for ticket in changed])

    def _write(self, rows: Sequence[dict[str, Any]]) -> None:
        if rows:
            statement = tickets.update().where(tickets.c.item_key == bindparam("which"))
            with self.database.write() as connection:
                connection.execute(statement, [row | {"which": row["item_key"]} for row in rows])


def _values(ticket: Ticket) -> dict[str, Any]:
    return {name: getattr(ticket, name) for name in _FIELDS} | {
        "state": ticket.state.value,
        "changed_at": time.time(),
    }


def _placed(ticket: Ticket, entry: Entry) -> dict[str, Any]:
    """Adds the columns by which the queue is filtered."""
    return _values(ticket) | {
        "item_id": storable(entry.id),
        "file": storable(entry.location.file),
        "document": storable(entry.document or entry.location.file),
        "kind": entry.kind.value,
        "item_class": storable(entry.item_class),
        "run": entry.run,
        "lineage": entry.lineage,
    }


def _ticket(row: Row[*tuple[Any, ...]]) -> Ticket:
    values: dict[str, Any] = {name: getattr(row, name) for name in _FIELDS} | {"state": State(row.state)}
    return Ticket(**values)
