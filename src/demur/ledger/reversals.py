"""The changes to the known reversals."""

from sqlalchemy import bindparam, select

from demur.core.reversals import Reversal, ReversalChange, ReversalLog
from demur.ledger.logs import Store, append, storable
from demur.ledger.tables import reversals

_AFTER = select(reversals).where(reversals.c.number > bindparam("after")).order_by(reversals.c.number)


class Reversals(Store):
    def add(self, reversal: Reversal) -> None:
        row = {
            "item_class": storable(reversal.item_class),
            "change": reversal.change.value,
            "author": reversal.author,
            "note": storable(reversal.note),
            "item_key": reversal.item_key,
        }
        with self.database.write() as connection:
            append(connection, reversals, [row])

    def after(self, number: int = 0) -> list[Reversal]:
        with self.database.read() as connection:
            rows = connection.execute(_AFTER, {"after": number}).all()
        return [
            Reversal(
                row.item_class,
                ReversalChange(row.change),
                row.author,
                row.note,
                row.item_key,
                row.number,
                row.at,
            )
            for row in rows
        ]

    def log(self, as_of: int | None = None) -> ReversalLog:
        return ReversalLog().apply(
            change for change in self.after() if as_of is None or change.number <= as_of
        )
