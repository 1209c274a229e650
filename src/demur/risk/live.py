"""The live gate's risk model, learned policy and `max_escape`, kept in step with the ledger."""

from collections.abc import Collection, Set

from demur.config.routing import RoutingConfig
from demur.core.entries import Entry
from demur.core.policies import LEARNED, MAX_ESCAPE, Policy
from demur.core.routing import Outcome, Route, up_to_policy
from demur.ledger import Ledger
from demur.ledger.history import History, in_pages
from demur.risk.bounds import Audits
from demur.risk.escape_record import passed_automatically
from demur.risk.escapes import Escapes
from demur.risk.learning.guard import Guarded
from demur.risk.learning.policy import RECENT, Again, LearnedPolicy
from demur.risk.learning.risk import RiskModel

CREDIT = ("steering", "credit")
DECISIONS_RECALLED = 1000
"""A new process learns from this many of the latest, so it starts quickly on any ledger."""
UNASKED_WEIGHT = 0.5
"""A decision on an unaudited pass may have been made because the item was bad, so it counts for less."""


class Lessons:
    """Teaches its model the decisions that stand, each item once."""

    def __init__(self, ledger: Ledger) -> None:
        self.model = RiskModel()
        self._ledger, self._history = ledger, History(ledger.database)
        self._actions_seen = 0
        self._taught: set[str] = set()

    def catch_up(self) -> bool:
        """Whether anybody has decided anything since."""
        keys = self._history.decided_after(self._actions_seen, DECISIONS_RECALLED)
        self._actions_seen = self._history.last_action()
        if not self._taught.isdisjoint(keys) or len(self._taught) > 2 * DECISIONS_RECALLED:
            # What one decision taught cannot be taken back alone.
            self.model.forget_truths()
            self._taught.clear()
            keys = self._history.decided_after(0, DECISIONS_RECALLED)
        self._teach(keys)
        return bool(keys)

    def _teach(self, keys: list[str]) -> None:
        pages = (self._ledger.actions.decisions_on(page).values() for page in in_pages(keys))
        for decision in sorted((found for page in pages for found in page), key=lambda found: found.number):
            entry = decision.entry
            if entry.kind.takes_judgement:
                unasked = passed_automatically(entry) and not entry.audit
                self.model.learn(entry.evidence, decision.truth, UNASKED_WEIGHT if unasked else 1.0)
                self._taught.add(entry.item_key)


class LiveLearned:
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
        return Again(self.policy, LEARNED in earlier.reasons, earlier.risk or 0.0) if earlier else self.policy

    def spares_asked(self, item_key: str) -> list[str] | None:
        earlier = self._history.last_settled([item_key]).get(item_key)
        if earlier and (earlier.route.reasons == ("decided",) or _learned_route(earlier)):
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
    return route if route.outcome is Outcome.PASS or route.reasons in ((LEARNED,), (MAX_ESCAPE,)) else None


class LiveGuard:
    """`max_escape`, on the ledger's audits and those of the batch in hand."""

    def __init__(self, limit: float, ledger: Ledger, model: RiskModel) -> None:
        self.limit, self.audits = limit, Audits()
        self._model, self._escapes, self._history = model, Escapes(ledger), History(ledger.database)
        self._counted: set[str] = set()

    def catch_up(self, item_keys: Collection[str]) -> None:
        self.audits = self._escapes.catch_up().latest.audits.copy()
        self._counted = {entry.item_key for entry in self._history.first_passes_of(item_keys)}

    def around(self, policy: Policy) -> Policy:
        return Guarded(policy, self._model, self.audits, self.limit)

    def note(self, entry: Entry) -> None:
        if passed_automatically(entry) and entry.item_key not in self._counted:
            self._counted.add(entry.item_key)
            self.audits.at(entry.audit_chance).add(audited=entry.audit)

    def save(self) -> None:
        self._escapes.save()
