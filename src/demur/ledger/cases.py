"""The runs of each case, and what people decided about them."""

from collections.abc import Collection

from sqlalchemy import bindparam, select

from demur.core.entries import Decision, Entry
from demur.core.queue import Act
from demur.ledger.actions import Actions
from demur.ledger.entries import Entries
from demur.ledger.logs import PAGE, Store, storable
from demur.ledger.tables import actions, entries

_LATEST = (
    select(entries.c.number)
    .where(entries.c.case_name == bindparam("case"))
    .order_by(entries.c.number.desc())
    .limit(bindparam("most"))
)


class Cases(Store):
    def decisions(self, cases: Collection[str] | None = None) -> list[tuple[str, Decision]]:
        """Gives the decisions that stand on runs of these cases, or of any, each with its case."""
        wanted = (
            entries.c.case_name.is_not(None)
            if cases is None
            else entries.c.case_name.in_(list(map(storable, cases)))
        )
        acted_on = select(actions.c.number).where(actions.c.item_key == entries.c.item_key).exists()
        rows = self._rows(select(entries.c.case_name, entries.c.item_key).where(wanted, acted_on).distinct())
        keys, store = [row.item_key for row in rows], Actions(self.database)
        standing: dict[str, Decision] = {}
        for start in range(0, len(keys), PAGE):
            standing |= store.decisions_on(keys[start : start + PAGE])
        found = [(row.case_name, standing[row.item_key]) for row in rows if row.item_key in standing]
        return sorted(found, key=lambda pair: pair[1].number)

    def latest(self, case: str, most: int) -> list[Entry]:
        numbers = [row.number for row in self._rows(_LATEST, case=storable(case), most=most)]
        return list(Entries(self.database).numbered(numbers).values()) if numbers else []

    def once_approved(self) -> list[tuple[str, Entry]]:
        """Gives each run that was ever called good, with its case, whether or not that decision stands."""
        query = select(entries.c.case_name, actions.c.entry).where(
            entries.c.item_key == actions.c.item_key,
            entries.c.case_name.is_not(None),
            actions.c.act == Act.GOOD,
        )
        store = Entries(self.database)
        return [(case, store.numbered([number])[number]) for case, number in self._rows(query.distinct())]
