"""Applies the config's rules to the one call that an agent is about to make."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from demur.checks.rules.pending import breach_of
from demur.checks.rules.spec import RuleSpec
from demur.hook.committed import BindingConfig, binding_config
from demur.hook.protocols import HookAnswer, HookError, HookEvent, HookOptions

if TYPE_CHECKING:
    from demur.core.items import Message


def check_call(event: HookEvent, options: HookOptions) -> HookAnswer:
    config = binding_config(event, options.config, begins_turn=True)
    tables = config.tables()
    item_class = options.item_class or tables.get("hook", {}).get("class") or event.agent.item_class

    @cache
    def history() -> Sequence["Message"]:
        from demur.hook.turns import read_session

        return read_session(event, item_class).work.messages

    doubts, failure = [], None
    # Rules that need the log come last, since reading it is slow and a refusal makes it needless.
    rules = [
        rule for rule in rules_in(config, tables) if rule.covers(item_class) and rule.concerns(event.tool)
    ]
    for rule in sorted(rules, key=lambda rule: rule.needs_history):
        try:
            breach = breach_of(rule, event.tool, event.arguments, history)
        except Exception as error:  # One rule that cannot be applied must not silence the others.
            failure = failure or error
            continue
        if breach and breach.rejects:
            return HookAnswer(objection=_in_words(rule, breach.message))
        if breach:
            doubts.append(_in_words(rule, breach.message))
    if failure and not doubts:
        raise failure
    return HookAnswer(question=" ".join(doubts))


def rules_in(config: BindingConfig, tables: dict[str, Any]) -> Iterator[RuleSpec]:
    """Gives the rules that are in force, under the names that the whole gate gives them."""
    given = [tables.get("probes", {}).get(setting, ()) for setting in ("off", "shadow")]
    silenced = {name for names in given for name in ([names] if isinstance(names, str) else names)}
    declared, unnamed = tables.get("rule", []), 0
    if not isinstance(declared, list) or "rules" in tables:
        raise HookError(f"{config.path}: each rule is a table headed [[rule]]")
    for table in declared:
        try:
            rule = RuleSpec.from_table(table)
        except ValueError as error:
            raise HookError(f"{config.path}: {error}") from error
        if "name" not in table:
            unnamed += 1
            rule = rule._replace(name="rule" if unnamed == 1 else f"rule-{unnamed}")
        if not rule.shadow and rule.name not in silenced:
            yield rule


def _in_words(rule: RuleSpec, message: str) -> str:
    return f"demur, {rule.name}: {message.rstrip('.')}."
