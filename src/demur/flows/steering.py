"""The live gate's policy, and what it has learnt from the ledger."""

from collections.abc import Mapping, Sequence

from demur.config.routing import RoutingConfig
from demur.core.evidence import Evidence
from demur.core.policies import FixedPolicy, Policy
from demur.core.reversals import KnownReversals
from demur.core.routing import Route, route
from demur.ledger import Ledger


class Steering:
    def __init__(self, config: RoutingConfig, ledger: Ledger) -> None:
        self._config, self._ledger = config, ledger
        self._policy: Policy = FixedPolicy(config.policy)
        self._shadows = [FixedPolicy(name) for name in config.shadow]
        self._reversals = KnownReversals()
        self._known: set[str] = set()

    @property
    def reversals_seen(self) -> int:
        return self._reversals.seen

    def catch_up(self) -> None:
        """Learns what people and other processes have added. The gate calls it under the write lock."""
        self._reversals.apply(self._ledger.reversals.after(self._reversals.seen))
        self._known = {*self._config.known_reversals, *self._reversals.causes}

    def spare_to_ask(self, evidence: Evidence, spares: Sequence[str]) -> str | None:
        return self._policy.spare_to_ask(evidence, spares, self._known)

    def route(self, evidence: Evidence) -> Route:
        return route(evidence, self._policy, self._known)

    def shadow_routes(self, evidence: Evidence) -> Mapping[str, Route]:
        return {policy.name: route(evidence, policy, self._known) for policy in self._shadows}

    def notes(self) -> list[str]:
        """What the user should know at the end of a run."""
        return []
