"""The key under which the ledger holds an item. Work that was first seen in format 1 keeps its old key."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from sqlalchemy import func, select

from demur.core.entries import recognises
from demur.core.identity import item_key
from demur.core.items import Item
from demur.core.queue import WAITING
from demur.ledger.entries import Entries
from demur.ledger.logs import PAGE, Store
from demur.ledger.tables import actions, former_keys, tickets


class ItemKeys(Store):
    def of(self, items: Sequence[Item]) -> list[str]:
        keys = [item_key(item) for item in items]
        if not self._was_migrated:
            return keys
        former = self._former(keys)
        for item, key in zip(items, keys, strict=True):
            if item.context is not None and key not in former and (adopted := self._adopt(item, key)):
                former[key] = adopted
        return [former.get(key, key) for key in keys]

    @cached_property
    def _was_migrated(self) -> bool:
        return bool(self._rows(select(former_keys.c.key).limit(1)))

    def _former(self, keys: Sequence[str]) -> dict[str, str]:
        """Format 1 held the same work once for each id. The one that people acted on last is chosen."""
        column = former_keys.c
        acted = select(func.max(actions.c.number)).where(actions.c.item_key == column.former_key)
        waits = select(func.count()).where(
            tickets.c.item_key == column.former_key, tickets.c.state.in_(WAITING)
        )
        query = select(former_keys).order_by(
            func.coalesce(acted.scalar_subquery(), 0), waits.scalar_subquery(), column.former_key
        )
        pages = (
            query.where(column.key.in_(keys[start : start + PAGE])) for start in range(0, len(keys), PAGE)
        )
        return {row.key: row.former_key for page in pages for row in self._rows(page)}

    def _adopt(self, item: Item, key: str) -> str | None:
        """Format 1 did not record what a number was held against, so its file and findings must tell."""
        bare = item_key(replace(item, context=None))
        former = self._former([bare]).get(bare)
        if former is None:
            return None
        last = Entries(self.database).history(former)[-1]
        same_findings = all(
            any(recognises(seen, found, item.kind) for found in item.findings)
            for seen in last.evidence.findings
        )
        if last.location.file != item.location.file or not same_findings:
            return None
        with self.database.write() as connection:
            connection.execute(former_keys.update().where(former_keys.c.former_key == former).values(key=key))
        return former
