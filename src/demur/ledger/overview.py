"""Counts over the whole ledger, made by the database without reading any item."""

from collections import Counter

from sqlalchemy import Column, ColumnElement, func, select

from demur.core.items import Kind
from demur.core.queue import WAITING, State
from demur.core.routing import Outcome
from demur.ledger.logs import Store
from demur.ledger.tables import entries, tickets


class Counts(Store):
    """Periods are `seconds` long, and numbered from 0 at `start`."""

    def first_at(self) -> float | None:
        first = self._rows(select(entries.c.at).order_by(entries.c.number).limit(1))
        return first[0].at if first else None

    def outcomes(self, start: float, seconds: int) -> Counter[tuple[int, Outcome]]:
        period = _period(entries.c.at, start, seconds)
        query = select(period, entries.c.outcome, func.count()).where(entries.c.at >= start)
        rows = self._rows(query.group_by(period, entries.c.outcome))
        return Counter({(int(number), Outcome(outcome)): count for number, outcome, count in rows})

    def queued(self, start: float, seconds: int) -> Counter[int]:
        period = _period(tickets.c.opened_at, start, seconds)
        query = select(period, func.count()).where(
            tickets.c.opened_at >= start, tickets.c.state != State.UNQUEUED
        )
        return Counter({int(number): count for number, count in self._rows(query.group_by(period))})

    def dismissed_audits(self) -> int:
        query = select(func.count()).where(tickets.c.state == State.DISMISSED, tickets.c.audit)
        return int(self._rows(query)[0][0])

    def judged_tickets(self) -> Counter[tuple[bool, State]]:
        """The tickets of outputs and claims, by whether they are audits and by their state."""
        judged = tickets.c.kind.in_([kind for kind in Kind if kind.takes_judgement])
        groups = tickets.c.audit, tickets.c.state
        rows = self._rows(select(*groups, func.count()).where(judged).group_by(*groups))
        return Counter({(bool(audit), State(state)): count for audit, state, count in rows})

    def waiting_by_class(self) -> Counter[str]:
        return self._waiting_by(tickets.c.item_class)

    def held_by_reviewer(self, now: float) -> Counter[str]:
        return self._waiting_by(tickets.c.holder, tickets.c.held_until > now)

    def _waiting_by(self, column: Column[str], *conditions: ColumnElement[bool]) -> Counter[str]:
        query = select(column, func.count()).where(tickets.c.state.in_(WAITING), *conditions)
        return Counter(dict(map(tuple, self._rows(query.group_by(column)))))


def _period(at: Column[float], start: float, seconds: int) -> ColumnElement[float]:
    return func.floor((at - start) / seconds).label("period")
