"""Counts and turns that every process on the ledger shares."""

import time

from sqlalchemy import Connection, select

from demur.ledger.logs import Store
from demur.ledger.tables import meters


class SharedMeter(Store):
    def add(self, name: str, amount: float, limit: float | None = None) -> bool:
        with self.database.write() as connection:
            total = _value(connection, name) + amount
            if limit is not None and total > limit:
                return False
            _set(connection, name, total)
        return True

    def book(self, name: str, interval: float) -> float:
        with self.database.write() as connection:
            turn = max(_value(connection, name), time.time())
            _set(connection, name, turn + interval)
        return max(0.0, turn - time.time())


def _value(connection: Connection, name: str) -> float:
    return connection.scalar(select(meters.c.value).where(meters.c.name == name)) or 0.0


def _set(connection: Connection, name: str, value: float) -> None:
    if not connection.execute(meters.update().where(meters.c.name == name).values(value=value)).rowcount:
        connection.execute(meters.insert().values(name=name, value=value))
