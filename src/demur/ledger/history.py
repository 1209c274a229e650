"""Entries and decisions as the policies read them: each item once, however often it was checked."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Select, exists, func, select

from demur.core.entries import Entry
from demur.core.items import Kind
from demur.core.queue import Act
from demur.core.routing import Outcome
from demur.ledger.entries import Entries
from demur.ledger.logs import PAGE, Store, storable
from demur.ledger.tables import actions, entries

_JUDGED_KINDS = [kind for kind in Kind if kind.takes_judgement]
_SETTLED = (Outcome.PASS, Outcome.REVIEW, Outcome.REJECT)
_LAST_NUMBERS = select(*(select(func.max(log.c.number)).scalar_subquery() for log in (entries, actions)))


class History(Store):
    def first_passes(self, after: int) -> Iterator[list[Entry]]:
        """Each output's or claim's first pass, in pages, oldest first."""
        query = (
            select(entries.c.number).where(*_first((Outcome.PASS,))).order_by(entries.c.number).limit(PAGE)
        )
        while page := self._entries(query.where(entries.c.number > after)):
            yield page
            after = page[-1].number

    def first_passes_in(self, run: str) -> Iterator[list[Entry]]:
        """Gives the first passes that one run made, in pages."""
        place, after = entries.c.position, -1
        query = select(entries.c.number).where(entries.c.run == storable(run), *_first((Outcome.PASS,)))
        while page := self._entries(query.where(place > after).order_by(place).limit(PAGE)):
            yield page
            after = max(entry.position for entry in page)

    def first_passes_of(self, item_keys: Collection[str]) -> list[Entry]:
        return self._entries(_for_each(func.min(entries.c.number), item_keys, (Outcome.PASS,)))

    def newcomers(self, most: int, after: int = 0) -> list[Entry]:
        """The latest outputs and claims to be settled for the first time, oldest first."""
        query = select(entries.c.number).where(entries.c.number > after, *_first(_SETTLED))
        return self._entries(query.order_by(entries.c.number.desc()).limit(most))

    def last_settled(self, item_keys: Collection[str]) -> dict[str, Entry]:
        latest = self._entries(_for_each(func.max(entries.c.number), item_keys, _SETTLED))
        return {entry.item_key: entry for entry in latest}

    def last_numbers(self) -> tuple[int, int]:
        """The numbers of the latest entry and the latest action."""
        ((entry, action),) = self._rows(_LAST_NUMBERS)
        return entry or 0, action or 0

    def decided_after(self, action: int, most: int | None = None) -> list[str]:
        """The keys of the items in the latest decisions and undos."""
        acts = (Act.GOOD, Act.BAD, Act.UNDO)
        query = select(actions.c.item_key).where(actions.c.number > action, actions.c.act.in_(acts))
        rows = self._rows(query.order_by(actions.c.number.desc()).limit(most))
        return list(dict.fromkeys(row.item_key for row in rows))

    def _entries(self, numbers: Select[Any]) -> list[Entry]:
        wanted = sorted(row[0] for row in self._rows(numbers))
        found = Entries(self.database).numbered(wanted) if wanted else {}
        return [found[number] for number in wanted]


def in_pages(keys: Sequence[str]) -> Iterator[Sequence[str]]:
    return (keys[start : start + PAGE] for start in range(0, len(keys), PAGE))


def _first(outcomes: tuple[Outcome, ...]) -> list[ColumnElement[bool]]:
    before = entries.alias()
    earlier = exists().where(
        before.c.item_key == entries.c.item_key,
        before.c.number < entries.c.number,
        before.c.outcome.in_(outcomes),
    )
    return [entries.c.kind.in_(_JUDGED_KINDS), entries.c.outcome.in_(outcomes), ~earlier]


def _for_each(
    which: ColumnElement[int], item_keys: Collection[str], outcomes: tuple[Outcome, ...]
) -> Select[Any]:
    query = select(which).where(entries.c.item_key.in_(item_keys), entries.c.outcome.in_(outcomes))
    return query.group_by(entries.c.item_key)
