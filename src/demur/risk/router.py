"""Routes the live gate's items by its policy, and by what the ledger has taught it."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from demur.config.routing import RoutingConfig
from demur.core.entries import Entry
from demur.core.evidence import Evidence
from demur.core.items import Kind
from demur.core.policies import LEARNED, FixedPolicy, Policy
from demur.core.routing import Route, route, up_to_policy
from demur.ledger import Ledger
from demur.risk.escapes import not_yet_in_words
from demur.risk.reversals import ReversalTracker

if TYPE_CHECKING:
    from demur.risk.live import LiveEscapeLimit, LiveLearnedPolicy, ModelTrainer


class Router:
    """Holds the policy in force and those in shadow.

    For each batch, under the write lock, call `catch_up`, then `route` and `note` each item, then `save`.
    Only `save` writes, so a caller that leaves it out can route items without a trace.
    """

    def __init__(self, config: RoutingConfig, ledger: Ledger) -> None:
        self._config, self._ledger = config, ledger
        self._shadows = [name for name in dict.fromkeys(config.shadow) if name != config.policy]
        self._reversals = ReversalTracker(ledger, config)
        self._known = self._reversals.plan
        self._trainer: ModelTrainer | None = None
        self._learned: LiveLearnedPolicy | None = None
        self._escape_limit: LiveEscapeLimit | None = None
        learns = LEARNED in (config.policy, *config.shadow)
        if learns or config.max_escape is not None:
            from demur.risk import live as learning

            self._trainer = learning.ModelTrainer(ledger)
            if learns:
                self._learned = learning.LiveLearnedPolicy(config, ledger, self._trainer.model)
            if config.max_escape is not None:
                self._escape_limit = learning.LiveEscapeLimit(config.max_escape, ledger, self._trainer.model)
            self.catch_up()

    @property
    def reversals_seen(self) -> int:
        return self._reversals.seen

    @property
    def deepens(self) -> bool:
        """Says whether spare judges may be asked. A policy in shadow may not spend."""
        return self._config.policy == LEARNED

    def catch_up(self, item_keys: Collection[str] = ()) -> None:
        """Learns what people and other processes have added, and what became of these items before."""
        with self._ledger.database.snapshot():
            self._known = self._reversals.catch_up()
            # The spare judges' habits come first, since the decisions are read in their light.
            if self._learned:
                self._learned.catch_up(item_keys, self._known)
            if self._trainer and self._trainer.catch_up() and self._learned:
                self._learned.policy.rank_again(self._known)
            if self._escape_limit:
                self._escape_limit.catch_up(item_keys)

    def spares_asked(self, item_key: str) -> list[str] | None:
        """The spare judges that were asked about this item before; None if it is new to the policy."""
        return self._learned.spares_asked(item_key) if self._learned else None

    def spare_to_ask(self, evidence: Evidence, spares: Sequence[str]) -> str | None:
        if not self._learned or not up_to_policy(evidence, self._learned.policy):
            return None
        return self._learned.policy.spare_to_ask(evidence, spares, self._known)

    def route(self, evidence: Evidence, kind: Kind, item_key: str) -> Route:
        policy = self._policy(self._config.policy, kind, item_key)
        if self._escape_limit and kind.takes_judgement:
            policy = self._escape_limit.around(policy)
        return route(evidence, policy, self._known)

    def shadow_routes(self, evidence: Evidence, kind: Kind, item_key: str) -> dict[str, Route]:
        return {
            name: route(evidence, self._policy(name, kind, item_key), self._known) for name in self._shadows
        }

    def note(self, entry: Entry) -> None:
        for part in self._parts:
            part.note(entry)

    def save(self) -> None:
        self._reversals.save()
        for part in self._parts:
            part.save()

    def notes(self) -> list[str]:
        """Gives what the user should know at the end of a run."""
        enforced = self._escape_limit
        if enforced and not enforced.audits.holds(enforced.limit):
            return [not_yet_in_words(enforced.limit, enforced.audits.total)]
        return []

    @property
    def _parts(self) -> "list[LiveLearnedPolicy | LiveEscapeLimit]":
        return [part for part in (self._learned, self._escape_limit) if part]

    def _policy(self, name: str, kind: Kind, item_key: str) -> Policy:
        if name != LEARNED:
            return FixedPolicy(name)
        # What is looked up or recomputed has no votes to weigh, and stays out of the budget.
        return (
            self._learned.policy_for(item_key) if self._learned and kind.takes_judgement else FixedPolicy("D")
        )
