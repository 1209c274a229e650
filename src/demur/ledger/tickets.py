"""The queue as it stands. Its rules are in `core/queue.py`; its history is in the entries and actions."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from typing import Any

from sqlalchemy import ColumnElement, Row, bindparam, func, literal, or_, select

from demur.core.entries import Entry
from demur.core.queue import WAITING, State, Ticket, after_run, superseded
from demur.ledger.logs import Store, storable
from demur.ledger.tables import tickets

_FIELDS = [field.name for field in fields(Ticket)]


@dataclass(frozen=True, slots=True)
class Selection:
    states: tuple[State, ...] = WAITING
    item_class: str | None = None
    kind: str | None = None
    held_by: str | None = None
    free_for: str | None = None
    """Leave out what anybody else holds."""

    def conditions(self) -> list[ColumnElement[bool]]:
        column, now = tickets.c, time.time()
        wanted = (
            (column.item_class, self.item_class),
            (column.kind, self.kind),
            (column.holder, self.held_by),
        )
        conditions = [name == storable(value) for name, value in wanted if value]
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
        """Open before skipped, then the riskiest first."""
        order = (tickets.c.state, tickets.c.priority.desc(), tickets.c.entry)
        query = select(tickets).where(*selection.conditions()).order_by(*order).limit(limit).offset(offset)
        return [_ticket(row) for row in self._rows(query)]

    def count(self, selection: Selection, up_to: int | None = None) -> int:
        """With `up_to`, its cost does not grow with the queue."""
        some = select(tickets.c.state).where(*selection.conditions()).limit(up_to).subquery()
        return int(self._rows(select(func.count()).select_from(some))[0][0])

    def waiting_since(self) -> float | None:
        oldest = (select(func.min(tickets.c.opened_at)).where(tickets.c.state == state) for state in WAITING)
        return min((found for query in oldest if (found := self._rows(query)[0][0])), default=None)

    def classes(self, up_to: int) -> list[str]:
        """It hops through the index from class to class, where DISTINCT would read every ticket."""
        first = select(func.min(tickets.c.item_class).label("name"), literal(1).label("place"))
        found = first.cte(recursive=True)
        following = select(func.min(tickets.c.item_class)).where(tickets.c.item_class > found.c.name)
        found = found.union_all(
            select(following.scalar_subquery(), found.c.place + 1).where(
                found.c.name.is_not(None), found.c.place < up_to
            )
        )
        return [row.name for row in self._rows(select(found.c.name)) if row.name is not None]

    def follow(self, entries: Sequence[Entry]) -> None:
        """Opens, moves and closes tickets for a run's new entries."""
        places = {(storable(entry.id), storable(entry.location.file)) for entry in entries}
        keys = {entry.item_key for entry in entries}
        with self.database.write():
            namesakes = self._rows(select(tickets).where(tickets.c.item_id.in_({name for name, _ in places})))
            before = {row.item_key: _ticket(row) for row in namesakes}
            rewritten = (
                row for row in namesakes if (row.item_id, row.file) in places and row.item_key not in keys
            )
            changed = [superseded(before[row.item_key]) for row in rewritten]
            opened = []
            for entry in entries:
                if ticket := after_run(before.get(entry.item_key), entry):
                    if entry.item_key in before:
                        changed.append(ticket)
                    else:
                        opened.append((ticket, entry))
            self.open(opened)
            self.update([ticket for ticket in changed if ticket != before[ticket.item_key]])

    def open(self, new: Sequence[tuple[Ticket, Entry]]) -> None:
        rows = [
            _values(ticket)
            | {"item_id": storable(entry.id), "file": storable(entry.location.file)}
            | {"kind": entry.kind.value, "item_class": storable(entry.item_class)}
            for ticket, entry in new
        ]
        if rows:
            with self.database.write() as connection:
                connection.execute(tickets.insert(), rows)

    def update(self, changed: Sequence[Ticket]) -> None:
        if changed:
            rows = [_values(ticket) | {"which": ticket.item_key} for ticket in changed]
            with self.database.write() as connection:
                connection.execute(tickets.update().where(tickets.c.item_key == bindparam("which")), rows)


def _values(ticket: Ticket) -> dict[str, Any]:
    return {name: getattr(ticket, name) for name in _FIELDS} | {"state": ticket.state.value}


def _ticket(row: Row[*tuple[Any, ...]]) -> Ticket:
    values: dict[str, Any] = {name: getattr(row, name) for name in _FIELDS} | {"state": State(row.state)}
    return Ticket(**values)
