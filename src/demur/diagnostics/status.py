"""`demur status`: how much escapes, what that costs in review, and how the queue stands."""

import time
from collections import defaultdict
from statistics import fmean

from demur.core.entries import Entry
from demur.core.routing import Outcome
from demur.diagnostics.status_report import BoundPoint, Status
from demur.ledger.history import History
from demur.ledger.tickets import Selection
from demur.risk.alarms import Alarms
from demur.risk.escape_record import passed_automatically
from demur.risk.escapes import Escapes
from demur.workspace import Workspace

LOAD_ITEMS = 1000


def status(workspace: Workspace) -> Status:
    ledger, routing = workspace.ledger, workspace.config.routing
    escapes = Escapes(ledger)
    record = escapes.catch_up()
    escapes.save()
    accepted = [
        entry
        for entry in History(ledger.database).newcomers(LOAD_ITEMS)
        if passed_automatically(entry) or (entry.outcome is Outcome.REVIEW and entry.was_accepted)
    ]
    waiting_since, audits = ledger.tickets.waiting_since(), record.latest.audits
    return Status(
        policy=routing.policy,
        bound=audits.bound(),
        passes=audits.total,
        max_escape=routing.max_escape,
        max_escape_holds=None if routing.max_escape is None else audits.holds(routing.max_escape),
        accepted=len(accepted),
        escalated=sum(entry.outcome is Outcome.REVIEW for entry in accepted),
        shadow_loads=_shadow_loads(accepted),
        waiting=ledger.tickets.count(Selection()),
        oldest_seconds=None if waiting_since is None else max(0.0, time.time() - waiting_since),
        alarms=Alarms(ledger).standing(),
        over_time=[
            BoundPoint(mark.at, mark.audits.total.passes, bound)
            for mark in (*record.earlier, record.latest)
            if (bound := mark.audits.bound()) is not None
        ],
    )


def _shadow_loads(accepted: list[Entry]) -> dict[str, float]:
    escalated = defaultdict(list)
    for entry in accepted:
        for name, route in entry.shadow_routes.items():
            escalated[name].append(route.outcome is Outcome.REVIEW)
    return {name: fmean(each) for name, each in escalated.items()}
