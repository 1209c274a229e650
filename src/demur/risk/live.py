"""The live gate's risk model, learned policy and `max_escape`, kept in step with the ledger."""

from collections.abc import Collection, Set

from demur.config.routing import RoutingConfig
from demur.core.entries import Entry
from demur.core.policies import LEARNED, Policy
from demur.core.reasons import Reason
from demur.core.routing import Outcome, Route, up_to_policy
from demur.ledger import Ledger
from demur.ledger.history import History, in_pages
from demur.risk.bounds import AuditSample
from demur.risk.escapes import EscapeCounter, passed_automatically, stratum_of
from demur.risk.learning.escape_limit import EscapeLimitPolicy
from demur.risk.learning.model import RiskModel
from demur.risk.learning.policy import RECENT, LearnedPolicy, RerunPolicy

CREDIT = ("steering", "credit")
"""The topic and subject under which ledgers hold the learned policy's unspent budget."""
DECISIONS_RECALLED = 1000
"""A new process learns from this many of the latest, so it starts quickly on any ledger."""
UNASKED_WEIGHT = 0.5
"""A decision on an unaudited pass may have been made because the item was bad, so it counts for less."""


class ModelTrainer:
    """Trains its model on the decisions that stand, each item once."""

    def __init__(self, ledger: Ledger) -> None:
        self.model = RiskModel()
        self._ledger, self._history = ledger, History(ledger.database)
        self._actions_seen = 0
        self._trained_on: set[str] = set()

    def catch_up(self) -> bool:
        """Learns from new decisions, and says whether there were any."""
        _, last_action = self._history.last_numbers()
        if last_action == self._actions_seen:
            return False
        keys = self._history.decided_after(self._actions_seen, DECISIONS_RECALLED)
        self._actions_seen = last_action
        if not self._trained_on.isdisjoint(keys) or len(self._trained_on) > 2 * DECISIONS_RECALLED:
            # What one decision taught cannot be taken back alone.
            self.model.forget_truths()
            self._trained_on.clear()
            keys = self._history.decided_after(0, DECISIONS_RECALLED)
        self._train(keys)
        return bool(keys)

    def _train(self, keys: list[str]) -> None:
        pages = (self._ledger.actions.decisions_on(page).values() for page in in_pages(keys))
        for decision in sorted((found for page in pages for found in page), key=lambda found: found.number):
            entry = decision.entry
            if entry.kind.takes_judgement:
                unasked = passed_automatically(entry) and not entry.audit
                self.model.learn(entry.evidence, decision.truth, UNASKED_WEIGHT if unasked else 1.0)
                self._trained_on.add(entry.item_key)


class LiveLearnedPolicy:
    """The learned policy, with one budget for every run and worker on the ledger."""

    def __init__(self, config: RoutingConfig, ledger: Ledger, model: RiskModel) -> None:
        self.policy = LearnedPolicy(model, config.budget)
        self._ledger, self._history = ledger, History(ledger.database)
        self._entries_seen = 0
        self._saved_credit = 0.0
        self._earlier: dict[str, Entry] = {}
        self._routed_here: set[str] = set()

    def catch_up(self, item_keys: Collection[str], known_reversals: Set[str]) -> None:
        for entry in self._history.newcomers(RECENT, self._entries_seen):
            weighed = passed_automatically(entry) or up_to_policy(entry.evidence, self.policy)
            if weighed and entry.item_key not in self._routed_here:
                self.policy.remember(entry.evidence, known_reversals)
        self._routed_here.clear()
        self._entries_seen = self._ledger.entries.last_number()
        self._earlier = self._history.last_settled(item_keys)
        saved = self._ledger.journal.latest(*CREDIT)
        self.policy.credit = self._saved_credit = saved.body["credit"] if saved else 0.0

    def policy_for(self, item_key: str) -> Policy:
        earlier = _learned_route(self._earlier.get(item_key))
        if not earlier:
            return self.policy
        return RerunPolicy(self.policy, Reason.LEARNED in earlier.reasons, earlier.risk or 0.0)

    def spares_asked(self, item_key: str) -> list[str] | None:
        earlier = self._history.last_settled([item_key]).get(item_key)
        if earlier and (earlier.route.reasons == (Reason.DECIDED,) or _learned_route(earlier)):
            return [vote.judge for vote in earlier.evidence.spare_votes]
        return None

    def note(self, entry: Entry) -> None:
        self._routed_here.add(entry.item_key)
        self._earlier[entry.item_key] = entry

    def save(self) -> None:
        if self.policy.credit != self._saved_credit:
            self._ledger.journal.append(*CREDIT, {"credit": self.policy.credit})


def _learned_route(entry: Entry | None) -> Route | None:
    """What the learned policy made of an item, in force or in shadow, if the choice was its own."""
    route = entry and (entry.route if entry.policy == LEARNED else entry.shadow_routes.get(LEARNED))
    if not route or route.risk is None:
        return None
    escalated = route.reasons in ((Reason.LEARNED,), (Reason.MAX_ESCAPE,))
    return route if escalated or route.outcome is Outcome.PASS else None


class LiveEscapeLimit:
    """Enforces `max_escape`, on the ledger's audits and those of the batch in hand."""

    def __init__(self, limit: float, ledger: Ledger, model: RiskModel) -> None:
        self.limit, self.audits = limit, AuditSample()
        self._model, self._escapes, self._history = model, EscapeCounter(ledger), History(ledger.database)
        self._counted: set[str] = set()

    def catch_up(self, item_keys: Collection[str]) -> None:
        self.audits = self._escapes.catch_up().latest.audits.copy()
        self._counted = {entry.item_key for entry in self._history.first_passes_of(item_keys)}

    def around(self, policy: Policy) -> Policy:
        return EscapeLimitPolicy(policy, self._model, self.audits, self.limit)

    def note(self, entry: Entry) -> None:
        if passed_automatically(entry) and entry.item_key not in self._counted:
            self._counted.add(entry.item_key)
            stratum_of(entry, self.audits).add(audited=entry.audit)

    def save(self) -> None:
        self._escapes.save()
