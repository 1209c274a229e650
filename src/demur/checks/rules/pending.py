"""Applies a rule to a call that is about to be made, and loads no more than that rule needs."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from demur.checks.rules.scope import Breach, CallScope
from demur.checks.rules.spec import RuleSpec
from demur.expressions import RUN_VARIABLES, variables_in

if TYPE_CHECKING:
    from demur.core.items import Message


def breach_of(
    rule: RuleSpec, tool: str, arguments: Any, history: Callable[[], Sequence["Message"]]
) -> Breach | None:
    """`history` gives the messages so far, with or without the call. Earlier breaches do not count."""
    if not rule.concerns(tool):
        return None
    if not rule.needs_history:
        return CallScope(rule, tool, arguments).breach()
    if _is_exempt(rule, tool, arguments):
        return None
    from demur.checks.rules.history import pending_breach

    return pending_breach(rule, tool, arguments, tuple(history()))


def _is_exempt(rule: RuleSpec, tool: str, arguments: Any) -> bool:
    """Says whether the call alone shows that the rule is not about it, so that no log need be read."""
    if not rule.when or rule.max_steps is not None or not variables_in(rule.when).isdisjoint(RUN_VARIABLES):
        return False
    return CallScope(RuleSpec(when=rule.when, forbid=True), tool, arguments).breach() is None
