"""What people did to items, and the decisions that stand."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any

from sqlalchemy import Row, bindparam, select

from demur.core.entries import Decision
from demur.core.evidence import Truth
from demur.core.queue import Act, Action, standing_decision
from demur.ledger.entries import Entries
from demur.ledger.logs import PAGE, Store, append, storable
from demur.ledger.tables import actions

_ON_ITEMS = select(actions).where(actions.c.item_key.in_(bindparam("keys"))).order_by(actions.c.number)


class Actions(Store):
    def add(self, item_key: str, action: Action) -> None:
        row = {
            "item_key": item_key,
            "entry": action.entry,
            "act": action.act.value,
            "author": action.author,
            "note": storable(action.note),
            "assignee": action.assignee,
        }
        with self.database.write() as connection:
            append(connection, actions, [row])

    def on(self, item_keys: Collection[str]) -> defaultdict[str, list[Action]]:
        found = defaultdict(list)
        for row in self._rows(_ON_ITEMS, keys=list(item_keys)):
            found[row.item_key].append(_action(row))
        return found

    def after(self, number: int = 0) -> Iterator[tuple[str, Action]]:
        """Gives each with its item's key, the oldest first."""
        return (
            (row.item_key, _action(row)) for row in self._pages(select(actions), actions.c.number, number)
        )

    def decisions_on(self, item_keys: Collection[str]) -> dict[str, Decision]:
        """For each item, the latest decision that was not undone."""
        latest = {
            key: found for key, done in self.on(item_keys).items() if (found := standing_decision(done))
        }
        if not latest:
            return {}
        decided = Entries(self.database).numbered([action.entry for action in latest.values()])
        return {
            key: Decision(
                decided[action.entry], Truth(action.act), action.author, action.note, action.number, action.at
            )
            for key, action in latest.items()
        }

    def decisions(self) -> list[Decision]:
        """Every decision that stands, oldest first."""
        query = select(actions.c.item_key).where(actions.c.act.in_((Act.GOOD, Act.BAD))).distinct()
        keys = [row.item_key for row in self._rows(query)]
        pages = (self.decisions_on(keys[start : start + PAGE]) for start in range(0, len(keys), PAGE))
        return sorted((found for page in pages for found in page.values()), key=lambda found: found.number)


def _action(row: Row[*tuple[Any, ...]]) -> Action:
    return Action(Act(row.act), row.author, row.at, row.note, row.assignee, row.entry, row.number)
