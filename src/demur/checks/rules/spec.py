"""What a `[[rule]]` table demands."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from demur.checks.globs import CaselessGlobs, ToolGlobs
from demur.expressions import RUN_VARIABLES, variables_in

_FIELD_OF_SETTING = {"tool": "tools", "class": "classes"}
_TYPES = {
    tuple: ("tools", "classes", "after", "record_from", "same", "upstream"),
    str: ("name", "when", "require", "message", "on_breach"),
    bool: ("forbid", "confirm", "shadow"),
    int: ("min_calls", "max_calls", "max_steps"),
}
tool_globs = cache(ToolGlobs)


class RuleSpec(NamedTuple):
    name: str = "rule"
    classes: tuple[str, ...] = ("*",)
    tools: tuple[str, ...] = ("*",)
    when: str | None = None
    forbid: bool = False
    confirm: bool = False
    after: tuple[str, ...] = ()
    record_from: tuple[str, ...] = ()
    same: tuple[str, ...] = ()
    require: str | None = None
    min_calls: int | None = None
    max_calls: int | None = None
    max_steps: int | None = None
    message: str | None = None
    on_breach: str | None = None
    upstream: tuple[str, ...] = ()
    shadow: bool = False

    @classmethod
    def from_table(cls, table: Mapping[str, Any]) -> "RuleSpec":
        """Takes a table as TOML gives it. An unknown setting or a value of the wrong type is a ValueError."""
        fields: dict[str, Any] = {}
        for setting, value in table.items():
            field = _FIELD_OF_SETTING.get(setting, setting)
            if setting in _FIELD_OF_SETTING.values() or field not in cls._fields:
                raise ValueError(f"rule.{setting}: no such setting")
            if field in _TYPES[tuple]:
                names = value if isinstance(value, list | tuple) else [value]
                value = tuple(names) if all(isinstance(name, str) for name in names) else None
            if field not in _TYPES.get(type(value), ()):
                raise ValueError(f"rule.{setting}: {table[setting]!r} is not a value that it takes")
            fields[field] = value
        return cls(**fields)

    def concerns(self, tool: str) -> bool:
        return tool in tool_globs(self.tools)

    def covers(self, item_class: str) -> bool:
        return item_class in CaselessGlobs(self.classes)

    @property
    def needs_history(self) -> bool:
        """Says whether the verdict on a call depends on what came before it."""
        used = {name for text in (self.when, self.require) if text for name in variables_in(text)}
        limited = self.max_calls is not None or self.max_steps is not None
        return bool(
            self.after or self.record_from or self.confirm or limited or used.intersection(RUN_VARIABLES)
        )

    @property
    def criterion(self) -> str:
        return " ".join(self._sentences())

    @property
    def calls(self) -> str:
        """The calls that the rule is about, in words that follow "call" or "calls"."""
        tools = "" if self.tools == ("*",) else f" to {' or '.join(self.tools)}"
        tools += (
            f" after a successful {' or '.join(self.record_from)}{self._same}" if self.record_from else ""
        )
        return tools + (f" where {_code(self.when)}" if self.when else "")

    @property
    def _same(self) -> str:
        return f" for the same {' and '.join(self.same)}" if self.same else ""

    def _sentences(self) -> Iterator[str]:
        if self.forbid:
            yield f"There is no call{self.calls}."
        elif demands := " and ".join(self._demands_on_each()):
            yield f"Each call{self.calls} {demands}."
        if self.min_calls:
            yield f"The successful calls{self.calls} number at least {self.min_calls:,}."
        if self.max_calls is not None:
            yield f"The calls{self.calls} number at most {self.max_calls:,}."
        if self.max_steps is not None:
            yield f"The agent's steps number at most {self.max_steps:,}."

    def _demands_on_each(self) -> Iterator[str]:
        if self.after:
            yield f"follows a successful {' or '.join(self.after)}{self._same}"
        if self.require:
            yield f"satisfies {_code(self.require)}"
        if self.confirm:
            yield "follows the user's agreement"


def _code(expression: str) -> str:
    return f"`{' '.join(expression.split())}`"
