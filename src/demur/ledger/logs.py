"""Appending to, and reading from, the tables that only grow."""

import time
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import Column, Connection, Executable, Row, RowMapping, Select, Table, select

from demur.codec import content_key
from demur.ledger.database import Database

PAGE = 500


class Store:
    """One part of the ledger."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def _rows(self, query: Select[*tuple[Any, ...]], **values: object) -> Sequence[Row[*tuple[Any, ...]]]:
        """A query that every run makes is built once, with `values` for its parameters, to spare the CPU."""
        with self.database.read() as connection:
            return connection.execute(query, values).all()

    def _pages(
        self, query: Select[*tuple[Any, ...]], order: Column[int], after: int = -1
    ) -> Iterator[Row[*tuple[Any, ...]]]:
        """Any number of rows in little memory, with no connection held between pages."""
        while page := self._rows(query.where(order > after).order_by(order).limit(PAGE)):
            yield from page
            if len(page) < PAGE:
                return
            after = page[-1]._mapping[order]


def append(connection: Connection, table: Table, rows: Sequence[dict[str, Any]]) -> None:
    """Gives each row its `number`, `at` and `seal`. The caller holds the write lock."""
    if not rows:
        return
    last, insert = _statements(table)
    number, seal = connection.execute(last).first() or (0, "")
    now = time.time()
    for row in rows:
        number += 1
        row.update(number=number, at=now)
        seal = row["seal"] = seal_of(row, seal)
    connection.execute(insert, rows)


@cache
def _statements(table: Table) -> tuple[Executable, Executable]:
    return select(table.c.number, table.c.seal).order_by(table.c.number.desc()).limit(1), table.insert()


def rows_of(connection: Connection, table: Table) -> Iterator[RowMapping]:
    """A whole table in the order of its key, a page at a time."""
    (key,) = table.primary_key
    query = select(table).order_by(key).limit(PAGE)
    page = connection.execute(query).mappings().all()
    while page:
        yield from page
        page = connection.execute(query.where(key > page[-1][key.name])).mappings().all()


def seal_of(row: Mapping[Any, Any], previous: str) -> str:
    """Empty columns are left out, so that a later format can add one without breaking old seals."""
    columns = (f"{name}={row[name]}" for name in sorted(row) if name != "seal" and row[name] is not None)
    return content_key(previous, *columns)


def storable(text: str) -> str:
    """PostgreSQL cannot hold NUL, nor either database half a surrogate pair."""
    return text.encode(errors="replace").decode().replace("\0", "\ufffd")
