"""Finds damage: rows changed or lost, and a queue that disagrees with its history."""

from collections.abc import Iterator
from itertools import islice

from sqlalchemy import Connection, Table, exists, func, select

from demur.core.queue import State
from demur.core.routing import Outcome
from demur.ledger.database import Database
from demur.ledger.logs import rows_of, seal_of
from demur.ledger.tables import LOGS, actions, entries, items, tickets

MOST_PROBLEMS = 20


def verify(database: Database) -> tuple[dict[str, int], list[str]]:
    """The rows in each table, and the problems found. Writers need not stop."""
    with database.snapshot() as connection:
        counts = {
            table.name: connection.scalar(select(func.count()).select_from(table)) or 0
            for table in (*LOGS, tickets)
        }
        return counts, list(islice(_problems(connection), MOST_PROBLEMS))


def _problems(connection: Connection) -> Iterator[str]:
    if connection.dialect.name == "sqlite":
        found = connection.exec_driver_sql("PRAGMA integrity_check").scalars().all()
        yield from (f"the file is damaged: {line}" for line in found if line != "ok")
    for table in LOGS:
        yield from _broken_chain(connection, table)
    for problem, table, sound in (
        ("has no item", entries, exists().where(items.c.key == entries.c.item_key)),
        ("has no entry", actions, exists().where(entries.c.number == actions.c.entry)),
        ("has no entry", tickets, exists().where(entries.c.number == tickets.c.entry)),
        ("has no ticket", actions, exists().where(tickets.c.item_key == actions.c.item_key)),
        (
            "awaits review but has no ticket",
            entries,
            (entries.c.outcome != Outcome.REVIEW.value)
            | exists().where(tickets.c.item_key == entries.c.item_key),
        ),
        (
            "is closed, though nobody closed it",
            tickets,
            tickets.c.state.not_in((State.DECIDED.value, State.DISMISSED.value))
            | exists().where(actions.c.item_key == tickets.c.item_key),
        ),
    ):
        for key in connection.scalars(select(table.c.item_key).where(~sound).limit(MOST_PROBLEMS)).all():
            yield f"{table.name}: the row for item {key} {problem}"


def _broken_chain(connection: Connection, table: Table) -> Iterator[str]:
    number, seal = 0, ""
    for row in rows_of(connection, table):
        if row["number"] != number + 1:
            yield f"{table.name}: rows are missing between {number} and {row['number']}"
        elif row["seal"] != seal_of(row, seal):
            yield f"{table.name}: row {row['number']} was changed after it was written"
        number, seal = row["number"], row["seal"]
