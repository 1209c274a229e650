"""How much escapes, what that costs in review, and how the queue stands.

`demur status` and the desk's overview both show this model, in the words of `status_report`.
"""

import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from demur.config.routing import RoutingConfig
from demur.core.entries import Entry
from demur.core.routing import Outcome
from demur.core.runs import counted
from demur.diagnostics.shortfall import Shortfall
from demur.gate.check import recorded_run
from demur.ledger import Ledger
from demur.ledger.history import History
from demur.ledger.overview import Counts
from demur.ledger.tickets import Selection
from demur.risk.alarms import AlarmMonitor
from demur.risk.bounds import AuditSample, PassCounts
from demur.risk.clusters import Alarm
from demur.risk.escapes import EscapeCounter, audits_of_run, passed_automatically
from demur.workspace import Workspace

LOAD_ITEMS = 1000
FEWEST_ANSWERS = 5
"""With fewer answered audits, the bound mostly repeats that little is known."""
FEWEST_FOR_A_RATE = 20
"""The accepted items that it takes to give a load, and the answers that it takes to give up on a target."""
MOST_ITEMS_UNASKED = 20_000
"""A larger run is read for its exact bound only when it is named."""


@dataclass(frozen=True, slots=True)
class BoundPoint:
    """The bound on the passes made up to a moment, with their audits as answered today."""

    at: float
    auto_passed: int
    bound: float


@dataclass(frozen=True, slots=True)
class EscapeTarget:
    """How far the audit is from showing `max_escape`."""

    limit: float
    audits_needed: int | None
    """The further answers that it takes at the present rate: 0 if it holds, None if it is out of reach."""
    shortfall: Shortfall | None
    """Present where it looks out of reach, but on too few answers to say so."""

    @property
    def holds(self) -> bool:
        return self.audits_needed == 0


@dataclass(frozen=True, slots=True)
class RunBound:
    """The exact bound on the items that first passed in one run, or what keeps it from being given."""

    run: str
    passes: PassCounts
    bound: float | None = None
    obstacle: str = ""


@dataclass(frozen=True, slots=True)
class GateStatus:
    policy: str
    audit: float
    bound: float | None
    """The running bound, which is None until a pass has been audited."""
    bound_shortfall: Shortfall | None
    passes: PassCounts
    dismissed_audits: int
    over_time: Sequence[BoundPoint]
    target: EscapeTarget | None
    run: RunBound | None
    accepted: int
    escalated: int
    """`accepted` and `escalated` are counted among the latest items."""
    shadow_loads: Mapping[str, float]
    """The share of those items that each policy in shadow would have escalated."""
    waiting: int
    oldest_seconds: float | None
    alarms: Sequence[Alarm]

    @property
    def load(self) -> float | None:
        return self.escalated / self.accepted if self.accepted else None

    @property
    def load_shortfall(self) -> Shortfall | None:
        if self.accepted >= FEWEST_FOR_A_RATE:
            return None
        return Shortfall(self.accepted, FEWEST_FOR_A_RATE, "accepted items", "Check more items.")


def status(workspace: Workspace, run: str | None = None) -> GateStatus:
    """The exact bound is that of `run`, or else of the latest run if it drew an audit."""
    ledger, routing = workspace.ledger, workspace.config.routing
    escapes = EscapeCounter(ledger)
    record = escapes.catch_up()
    escapes.save()
    accepted = [
        entry
        for entry in History(ledger.database).newcomers(LOAD_ITEMS)
        if passed_automatically(entry) or (entry.outcome is Outcome.REVIEW and entry.was_accepted)
    ]
    waiting_since, audits = ledger.tickets.waiting_since(), record.latest.audits
    dismissed = min(Counts(ledger.database).dismissed_audits(), audits.total.unanswered)
    return GateStatus(
        policy=routing.policy,
        audit=routing.audit,
        bound=audits.bound(),
        bound_shortfall=_bound_shortfall(audits.total, dismissed, routing.audit),
        passes=audits.total,
        dismissed_audits=dismissed,
        over_time=[
            BoundPoint(snapshot.at, snapshot.audits.total.passes, bound)
            for snapshot in (*record.earlier, record.latest)
            if (bound := snapshot.audits.bound()) is not None
        ],
        target=_target(audits, routing),
        run=_run_bound(ledger, run) if run is not None else _latest_run_bound(ledger),
        accepted=len(accepted),
        escalated=sum(entry.outcome is Outcome.REVIEW for entry in accepted),
        shadow_loads=_shadow_loads(accepted),
        waiting=ledger.tickets.count(Selection()),
        oldest_seconds=None if waiting_since is None else max(0.0, time.time() - waiting_since),
        alarms=AlarmMonitor(ledger).standing(),
    )


def _bound_shortfall(passes: PassCounts, dismissed: int, audit: float) -> Shortfall | None:
    if passes.answered >= FEWEST_ANSWERS or 0 < passes.answered == passes.passes:
        return None
    if waiting := passes.unanswered - dismissed:
        step = f"Work the queue, which holds {counted(waiting, 'audit')}."
    elif audit:
        step = f"Check more items: {audit * 100:g}% of the passes are drawn for an audit."
    else:
        step = "Set audit above 0 under [routing], so that passes are drawn."
    return Shortfall(passes.answered, FEWEST_ANSWERS, "answered audits", step)


def _target(audits: AuditSample, routing: RoutingConfig) -> EscapeTarget | None:
    if routing.max_escape is None:
        return None
    needed, answered = audits.audits_needed(routing.max_escape, routing.audit), audits.total.answered
    too_early = needed is None and routing.audit and routing.max_escape and answered < FEWEST_FOR_A_RATE
    shortfall = Shortfall(answered, FEWEST_FOR_A_RATE, "answered audits", "Go on answering them.")
    return EscapeTarget(routing.max_escape, needed, shortfall if too_early else None)


def _latest_run_bound(ledger: Ledger) -> RunBound | None:
    record = ledger.journal.latest("run")
    if record is None:
        return None
    if ledger.entries.summary(record.subject).total() > MOST_ITEMS_UNASKED:
        return RunBound(record.subject, PassCounts(), obstacle="it is large; name it with --run to read it")
    found = _run_bound(ledger, record.subject)
    return found if found.passes.audited else None


def _run_bound(ledger: Ledger, run: str) -> RunBound:
    with ledger.database.snapshot():
        expected = recorded_run(ledger, run).body["items"]
        finished, audits = ledger.entries.summary(run).total() >= expected, audits_of_run(ledger, run)
    passes = audits.total
    obstacles = {
        "it has not finished": not finished,
        "no output or claim first passed in it": not passes.passes,
        "none of its passes was audited": not passes.audited,
        f"it has {counted(passes.unanswered, 'unanswered audit')}": passes.unanswered,
        "its passes had different chances of an audit": len({each.chance for each in audits.strata}) > 1,
    }
    obstacle = next((words for words, stands in obstacles.items() if stands), "")
    return RunBound(run, passes, None if obstacle else audits.exact_bound(), obstacle)


def _shadow_loads(accepted: list[Entry]) -> dict[str, float]:
    escalated = defaultdict(list)
    for entry in accepted:
        for name, route in entry.shadow_routes.items():
            escalated[name].append(route.outcome is Outcome.REVIEW)
    return {name: fmean(each) for name, each in escalated.items()}
