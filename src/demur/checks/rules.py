"""A `[[rule]]` table as a probe. A rule that is kept confirms nothing."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from demur.checks.base import DeclaredProbe, Globs, Observation
from demur.checks.criteria import rule_criterion
from demur.checks.transcript.calls import Call, calls_in, system_text
from demur.checks.transcript.consent import missing_consent
from demur.config.checks import RuleConfig
from demur.config.languages import compile_expression
from demur.core.evidence import Finding, Result
from demur.core.excerpts import one_line
from demur.core.items import Json, Work


class _UndecidedError(Exception):
    """An expression gave neither true nor false."""


class Rule(DeclaredProbe):
    waits = False

    def __init__(self, name: str, rule: RuleConfig) -> None:
        super().__init__(name, rule)
        self.criterion = rule_criterion(rule)
        self._rule = rule
        self._tools = Globs(rule.tools)
        self._after = Globs(rule.after)
        self._reads = rule.reads

    def examine(self, work: Work) -> Iterator[Finding]:
        if not work.messages:
            return
        system = system_text(work)
        known = _Known()
        for call, answered in _with_answers(calls_in(work)):
            for earlier in answered:
                known.add(earlier, self._subject(earlier) if earlier.name in self._after else None)
            if call.name in self._tools and (breach := self._breach(call, known, system)):
                yield self._finding(*breach, call.step)

    def _subject(self, call: Call) -> str:
        """The values of the `same` arguments. A call that creates a thing names it only in its result."""
        created = call.data if self._rule.same and isinstance(call.data, dict) else {}
        return json.dumps([str(call.fields.get(name, created.get(name))) for name in self._rule.same])

    def _breach(self, call: Call, known: "_Known", system: str) -> Observation | None:
        record = known.records.get(self._subject(call))
        variables = {
            "tool": call.name,
            "args": call.arguments,
            "record": record and record.data,
            "user": call.prompt.content if call.prompt else "",
            "system": system,
            **known.variables(self._reads),
        }
        try:
            problem = self._problem(call, record, variables)
        except _UndecidedError as error:
            return Result.SUSPECTS, f"The rule could not be applied to {call}: {error}."
        if not problem:
            return None
        result, words = problem
        if self._rule.on_breach:
            result = Result.REFUTES if self._rule.on_breach == "reject" else Result.SUSPECTS
        elif call.failed:
            result, words = Result.SUSPECTS, f"{words} (the call failed)"
        return result, f"{call} {words}"

    def _problem(self, call: Call, record: Call | None, variables: Json) -> Observation | None:
        rule = self._rule
        note = f": {rule.message}" if rule.message else ""
        lacks_record = bool(rule.after) and record is None
        # Without the record, a condition on it cannot excuse the call.
        if rule.when and not (lacks_record and _uses_record(rule.when)) and not _holds(rule.when, variables):
            return None
        if lacks_record:
            about = f" for that {' and '.join(rule.same)}" if rule.same else ""
            tools = rule.after[0] + (" or the like" if rule.after[1:] else "")
            return Result.REFUTES, f"came before any successful {tools}{about}"
        if rule.forbid:
            return Result.REFUTES, f"is forbidden{note}"
        if rule.require and not _holds(rule.require, variables):
            return Result.REFUTES, f"breaks the rule{note or f' `{one_line(rule.require)}`'}"
        if rule.confirm and (lack := missing_consent(call)):
            # Reading assent from free text is a heuristic.
            return Result.SUSPECTS, lack
        return None


class _Known:
    """What the agent had learnt from successful calls by some point of the run."""

    def __init__(self) -> None:
        self.records: dict[str, Call] = {}
        self._calls: list[Call] = []
        self._latest: dict[str, Call] = {}

    def add(self, call: Call, subject: str | None) -> None:
        self._calls.append(call)
        self._latest[call.name] = call
        if subject is not None:
            self.records[subject] = call

    def variables(self, wanted: set[str]) -> Json:
        variables: Json = {}
        if "last" in wanted:
            variables["last"] = {name: call.data for name, call in self._latest.items()}
        if "earlier" in wanted:
            variables["earlier"] = [
                {"tool": call.name, "args": call.arguments, "result": call.data} for call in self._calls
            ]
        return variables


def _with_answers(calls: list[Call]) -> Iterator[tuple[Call, list[Call]]]:
    """Each call, with the successful results that came in since the call before it."""
    pending = sorted((call for call in calls if call.succeeded), key=lambda call: -call.result_step)
    for call in calls:
        answered = []
        while pending and pending[-1].result_step < call.step:
            answered.append(pending.pop())
        yield call, answered


def _uses_record(expression: str) -> bool:
    return "record" in compile_expression(expression).variables()


def _holds(expression: str, variables: Mapping[str, Any]) -> bool:
    import cel
    from cel.stdlib import STDLIB_FUNCTIONS

    program = compile_expression(expression)
    try:
        used = {name: variables[name] for name in program.variables() if name in variables}
        value = program.execute(cel.Context(used, STDLIB_FUNCTIONS))
    except KeyError as error:
        raise _UndecidedError(f"there is no field {error}") from error
    except (ArithmeticError, IndexError, RuntimeError, TypeError, ValueError) as error:
        raise _UndecidedError(one_line(str(error), 140).rstrip(".")) from error
    if not isinstance(value, bool):
        raise _UndecidedError(
            f"`{one_line(expression, 40)}` gave {one_line(repr(value), 30)}, not true or false"
        )
    return value
