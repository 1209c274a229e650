"""Applies a rule to a run, giving each call what the agent had learnt by then."""

import json
from collections.abc import Iterator
from typing import Any

from demur.checks.rules.earlier import EarlierCalls
from demur.checks.rules.scope import Breach, CallScope
from demur.checks.rules.spec import RuleSpec, tool_globs
from demur.checks.transcript.calls import Call, calls_in, system_text
from demur.checks.transcript.consent import missing_consent
from demur.core.items import Message, ToolCall, Work
from demur.expressions import variables_in

_REPORTED_ONCE = {"too-many-calls", "not-applied"}


class RunHistory:
    """The successful calls of a run, up to some point in it."""

    def __init__(self, rule: RuleSpec, work: Work) -> None:
        self.rule, self.messages = rule, work.messages
        self.system = system_text(work)
        self.calls = calls_in(work)
        self.earlier = EarlierCalls(len(self.calls))
        self.latest: dict[str, Call] = {}
        self.selected: list[Call] = []
        self._records: dict[str, Call] = {}
        succeeded = (call for call in self.calls if call.succeeded)
        self._to_come = sorted(succeeded, key=lambda call: -call.result_step)

    def breach_by(self, call: Call) -> Breach | None:
        """Calls must be given in their order."""
        if not self.rule.concerns(call.name):
            return None
        while self._to_come and self._to_come[-1].result_step < call.step:
            self._learn(self._to_come.pop())
        scope = RunScope(self, call)
        breach = scope.breach()
        if scope.selected:
            self.selected.append(call)
        return breach

    def record_for(self, call: Call) -> Call | None:
        return self._records.get(self._subject(call))

    def _learn(self, call: Call) -> None:
        self.earlier.add({"tool": call.name, "args": call.arguments, "result": call.data})
        self.latest[call.name] = call
        if call.name in tool_globs(self.rule.after or self.rule.record_from):
            self._records[self._subject(call)] = call

    def _subject(self, call: Call) -> str:
        """Gives the values of the `same` arguments. A call that creates a thing names it in its result."""
        created = call.data if self.rule.same and isinstance(call.data, dict) else {}
        return json.dumps([str(call.fields.get(name, created.get(name))) for name in self.rule.same])


class RunScope(CallScope):
    def __init__(self, history: RunHistory, call: Call) -> None:
        super().__init__(history.rule, call.name, call.arguments)
        self._history, self._call = history, call
        self._record = history.record_for(call)
        self.failed = call.failed

    def value_of(self, expression: str) -> Any:
        if "earlier" in variables_in(expression):
            return self._history.earlier.evaluate(expression, self.variables_for(expression))
        return super().value_of(expression)

    def variable(self, name: str) -> Any:
        match name:
            case "record":
                return self._record and self._record.data
            case "last":
                return {tool: call.data for tool, call in self._history.latest.items()}
            case "user":
                return self._call.prompt.content if self._call.prompt else ""
            case "system":
                return self._history.system
        return super().variable(name)

    def has_record(self) -> bool:
        return self._record is not None

    def selected_before(self) -> int:
        return len(self._history.selected)

    def missing_consent(self) -> str | None:
        return missing_consent(self._call)


def breaches_in(history: RunHistory) -> Iterator[tuple[Breach, int | None]]:
    """Gives each breach with the step at which it happened."""
    rule, reported = history.rule, set[str]()
    for call in history.calls:
        if (breach := history.breach_by(call)) and breach.code not in reported:
            yield breach, call.step
            reported |= {breach.code} & _REPORTED_ONCE
    made = sum(not call.failed for call in history.selected)
    if rule.min_calls and made < rule.min_calls:
        words = (
            f"The successful calls{rule.calls} number {made:,}, and at least {rule.min_calls:,} must be made"
        )
        yield _of_whole_run(rule, "missing-call", words), None
    yield from _too_many_steps(rule, history.messages)


def pending_breach(rule: RuleSpec, tool: str, arguments: Any, messages: tuple[Message, ...]) -> Breach | None:
    def is_pending(call: Call) -> bool:
        return call.result is None and (call.name, call.arguments) == (tool, arguments)

    last_word = max((step for step, each in enumerate(messages) if each.role == "user"), default=-1)
    if not any(call.step > last_word and is_pending(call) for call in calls_in(Work("", messages=messages))):
        messages = (*messages, Message("assistant", tool_calls=(ToolCall("", tool, arguments),)))
    history = RunHistory(rule, Work("", messages=messages))
    place = max(place for place, call in enumerate(history.calls) if is_pending(call))
    if rule.max_calls is not None:
        for call in history.calls[:place]:
            history.breach_by(call)
    over = (breach for breach, _ in _too_many_steps(rule, messages))
    return history.breach_by(history.calls[place]) or next(over, None)


def _too_many_steps(rule: RuleSpec, messages: tuple[Message, ...]) -> Iterator[tuple[Breach, int]]:
    """Some logs split one turn of the agent into several messages, which count once."""
    roles = ["", *(message.role for message in messages)]
    steps = [at for at, role in enumerate(roles[1:]) if role == "assistant" and roles[at] != "assistant"]
    if rule.max_steps is not None and len(steps) > rule.max_steps:
        words = f"The agent took {len(steps):,} steps, and the limit is {rule.max_steps:,}"
        yield _of_whole_run(rule, "too-many-steps", words), steps[rule.max_steps]


def _of_whole_run(rule: RuleSpec, code: str, words: str) -> Breach:
    return Breach(
        rule.on_breach != "review", code, f"{words}: {rule.message}" if rule.message else f"{words}."
    )
