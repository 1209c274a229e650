"""Keeps the sampling plan in step with the ledger's log of wrong passes and clean reviews."""

from demur.config.routing import RoutingConfig
from demur.core.reversals import ReversalChange
from demur.ledger import Ledger
from demur.risk.sampling import SamplingPlan, clearance_number

SAVED_AS = ("risk", "clean-runs")
SAVE_EVERY = 100
"""The changes between two saved plans, which is the most that a new process has to read."""


class ReversalTracker:
    """Follows the known reversals. A saved plan is only a short cut, and the log alone gives the same."""

    def __init__(self, ledger: Ledger, routing: RoutingConfig) -> None:
        self._ledger, self._routing = ledger, routing
        saved = ledger.journal.latest(*SAVED_AS)
        self.seen: int = saved.body["seen"] if saved else 0
        self.plan = plan_for(routing, saved.body["clean_runs"] if saved else {})
        self._unsaved = 0

    def catch_up(self) -> SamplingPlan:
        changes = self._ledger.reversals.after(self.seen)
        if any(reversal.change is ReversalChange.WITHDRAW for reversal in changes):
            # A run cannot be counted backwards, so a decision that was taken back calls for the whole log.
            log = self._ledger.reversals.log()
            self.plan, self.seen, self._unsaved = (
                plan_for(self._routing, log.clean_runs()),
                log.seen,
                SAVE_EVERY,
            )
            return self.plan
        steps = {
            ReversalChange.ADD: self.plan.wrong_pass,
            ReversalChange.CLEAN: self.plan.clean_review,
            ReversalChange.RETIRE: self.plan.retire,
        }
        for reversal in changes:
            steps[reversal.change](reversal.item_class)
            self.seen = reversal.number
        self._unsaved += len(changes)
        return self.plan

    def save(self) -> None:
        if self._unsaved >= SAVE_EVERY:
            self._ledger.journal.append(*SAVED_AS, {"seen": self.seen, "clean_runs": self.plan.clean_runs})
            self._unsaved = 0


def has_wrong_pass(ledger: Ledger, item_class: str) -> bool:
    """Whether one stands against the class, so that its clean reviews count. No setting bears on that."""
    tracker = ReversalTracker(ledger, RoutingConfig())
    found = tracker.catch_up().clean_run(item_class) is not None
    tracker.save()
    return found


def plan_for(routing: RoutingConfig, clean_runs: dict[str, int]) -> SamplingPlan:
    clearance = clearance_number(routing.audit, routing.outgoing_limit)
    return SamplingPlan(routing.known_reversals, clearance, clean_runs)
