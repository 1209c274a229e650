"""Applies a rule to one call."""

from typing import Any, NamedTuple

from demur.checks.rules.spec import RuleSpec
from demur.core.excerpts import one_line
from demur.expressions import VARIABLES, ExpressionError, evaluate, variables_in


class Breach(NamedTuple):
    rejects: bool
    """If false, the breach calls for review."""
    code: str
    message: str


class CallScope:
    """A call as a rule sees it, with nothing before it. `RunScope` adds what came earlier in the run."""

    def __init__(self, rule: RuleSpec, tool: str, arguments: Any) -> None:
        self.rule, self.tool, self.arguments = rule, tool, arguments
        self.failed = False
        self.selected = False
        """Whether the rule is about this call. `breach` finds that out."""

    def __str__(self) -> str:
        values = self.arguments.values() if isinstance(self.arguments, dict) else ()
        subject = next((str(value) for value in values if isinstance(value, str | int | float)), "")
        return f"{one_line(self.tool)}({one_line(subject, 30)})"

    def breach(self) -> Breach | None:
        try:
            breach = self._first_breach()
        except ExpressionError as error:
            cause = one_line(str(error), 140).rstrip(".")
            return Breach(False, "not-applied", f"The rule could not be applied to {self}: {cause}.")
        if breach is None:
            return None
        rejects, code, words = breach
        if self.rule.on_breach:
            rejects = self.rule.on_breach == "reject"
        elif self.failed:
            rejects, words = False, f"{words} (the call failed)"
        return Breach(rejects, code, f"{self} {words}")

    def _first_breach(self) -> Breach | None:
        rule = self.rule
        note = f": {rule.message}" if rule.message else ""
        if rule.record_from and not self.has_record():
            return None
        lacks_record = bool(rule.after) and not self.has_record()
        # Without the record, a condition on it cannot excuse the call.
        unanswerable = lacks_record and "record" in variables_in(rule.when or "")
        if rule.when and not unanswerable and not self._holds(rule.when):
            return None
        self.selected = True
        if lacks_record:
            about = f" for that {' and '.join(rule.same)}" if rule.same else ""
            tools = rule.after[0] + (" or the like" if rule.after[1:] else "")
            return Breach(True, "out-of-order", f"came before any successful {tools}{about}")
        if rule.forbid:
            return Breach(True, "forbidden", f"is forbidden{note}")
        if rule.max_calls is not None and self.selected_before() >= rule.max_calls:
            return Breach(True, "too-many-calls", f"is past the limit of {rule.max_calls:,} such calls{note}")
        if rule.require and not self._holds(rule.require):
            return Breach(True, "unmet", f"breaks the rule{note or f' `{one_line(rule.require)}`'}")
        if rule.confirm and (lack := self.missing_consent()):
            # Reading consent from free text is a heuristic.
            return Breach(False, "unconfirmed", lack)
        return None

    def _holds(self, expression: str) -> bool:
        value = self.value_of(expression)
        if not isinstance(value, bool):
            shown = one_line(repr(value), 30)
            raise ExpressionError(f"`{one_line(expression, 40)}` gave {shown}, not true or false")
        return value

    def value_of(self, expression: str) -> Any:
        return evaluate(expression, self.variables_for(expression))

    def variables_for(self, expression: str) -> dict[str, Any]:
        used = variables_in(expression).intersection(VARIABLES) - {"earlier"}
        return {name: self.variable(name) for name in used}

    def variable(self, name: str) -> Any:
        if name == "commands":
            from demur.checks.transcript.shell import commands_in, script_of

            return [list(command.words) for command in commands_in(script_of(self.arguments))]
        return self.tool if name == "tool" else self.arguments

    def has_record(self) -> bool:
        return False

    def selected_before(self) -> int:
        return 0

    def missing_consent(self) -> str | None:
        return "was made with no word from the user"
