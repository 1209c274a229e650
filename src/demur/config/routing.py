from typing import Annotated, Literal

from pydantic import BeforeValidator

from demur.config.base import Section, Share
from demur.core.policies import DEFAULT_OUTGOING_LIMIT, POLICY_NAMES


def policy_name(text: object) -> str:
    for name in POLICY_NAMES:
        if name.lower() == str(text).replace(" ", "").lower():
            return name
    raise ValueError(f"no policy is called {text!r}; choose from {', '.join(POLICY_NAMES)}")


PolicyName = Annotated[str, BeforeValidator(policy_name)]


class RoutingConfig(Section):
    policy: PolicyName = "D+T2"
    known_reversals: tuple[str, ...] = ()
    audit: Share = 0.1
    outgoing_limit: Share = DEFAULT_OUTGOING_LIMIT
    """It sets how many clean reviews return a known reversal to sampling. With 0, none ever returns."""
    budget: Share | Literal["D"] = "D"
    max_escape: Share | None = None
    shadow: tuple[PolicyName, ...] = ()
    trust_recorded_votes: bool = False
    """Lets the `votes` that an item brings stand in for the configured panel."""
    seed: int | None = None
    """Fixes the audit's draws. Left out, each ledger has its own secret seed."""
