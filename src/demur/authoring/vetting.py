"""Decides which of a model's drafts are worth showing. A draft is kept or dropped, and never repaired."""

import re
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from pydantic import ValidationError

from demur.authoring.tools import ToolDefinition
from demur.checks.globs import ToolGlobs
from demur.checks.rules.probe import Rule
from demur.config.checks import RuleConfig
from demur.core.excerpts import one_line, quoted
from demur.core.items import Json
from demur.expressions import variables_in, without_strings

_SETTINGS = ("tool", "when", "forbid", "confirm", "after", "record_from", "same", "require", "max_calls")
_ARGUMENT = re.compile(r"(?<![\w.])args\.(\w+)\b(?!\s*\()")  # args.amount, but not args.size()
_FEWEST_WORDS = 3


class RuleDraft(NamedTuple):
    sentence: str
    table: Json
    """The settings, as they stand in TOML."""
    rule: Rule


class DroppedDraft(NamedTuple):
    name: str
    reason: str


class Vetter:
    def __init__(
        self,
        sources: Sequence[str],
        tools: Sequence[ToolDefinition],
        taken: Collection[str],
        classes: Sequence[str],
    ) -> None:
        """A draft must cite one of the `sources`, and gets a name that is not `taken`."""
        self._sources = [_words(source) for source in sources]
        self._tools, self._classes = tools, list(classes)
        self._taken = set(taken)
        self._demands: set[str] = set()

    def vet(self, proposed: Any) -> RuleDraft | DroppedDraft:
        name = _slug(proposed.get("name") if isinstance(proposed, dict) else None)
        try:
            return self._draft(name, proposed)
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join([*map(str, first["loc"][:1]), first["msg"].removeprefix("Value error, ")])
            return DroppedDraft(name, f"it is no valid rule ({one_line(cause, 160)})")
        except ValueError as error:
            return DroppedDraft(name, str(error))

    def _draft(self, name: str, proposed: Any) -> RuleDraft:
        if not isinstance(proposed, dict):
            raise ValueError("it is not a JSON object")
        sentence = self._cited(proposed.get("sentence"))
        given = {key: proposed[key] for key in _SETTINGS if _is_set(proposed.get(key))}
        settings = {
            key: " ".join(value.split()) if isinstance(value, str) else value for key, value in given.items()
        }
        if not settings.get("tool"):
            raise ValueError("it names no tool")
        free = next(
            each for n in range(len(self._taken) + 1) if (each := _numbered(name, n)) not in self._taken
        )
        scope = {"class": self._classes} if self._classes else {}
        table = {"name": free, **scope, **settings, "message": sentence, "shadow": True}
        config = RuleConfig.model_validate(table)
        self._check_meaning(config)
        rule = Rule(free, config)
        if rule.criterion in self._demands:
            raise ValueError("it repeats an earlier draft")
        self._demands.add(rule.criterion)
        self._taken.add(free)
        # As validated, so that what is printed is what was tried.
        checked = config.model_dump(by_alias=True)
        return RuleDraft(sentence, {key: checked[key] for key in table}, rule)

    def _cited(self, sentence: Any) -> str:
        words = _words(sentence) if isinstance(sentence, str) else ""
        is_enough = len(words.split()) >= _FEWEST_WORDS or words in self._sources
        if not (words.strip() and is_enough):
            raise ValueError("it cites no sentence")
        if not any(words in source for source in self._sources):
            raise ValueError(f"the sentence that it cites is not in the text: {quoted(sentence)}")
        return " ".join("".join(char if char.isprintable() else " " for char in sentence).split())

    def _check_meaning(self, rule: RuleConfig) -> None:
        for glob in (*rule.tools, *rule.after, *rule.record_from):
            if not any(tool.name in ToolGlobs([glob]) for tool in self._tools):
                raise ValueError(f"there is no tool called {quoted(glob)}")
        if rule.forbid and (rule.confirm or rule.after or rule.require):
            raise ValueError("it forbids the call outright, and also says when it is allowed")
        if rule.after and set(rule.after) <= set(rule.tools):
            raise ValueError("the call would have to follow itself")
        expressions = list(filter(None, (rule.when, rule.require)))
        for expression in expressions:
            if not variables_in(expression) or not expression.isprintable():
                raise ValueError(f"{quoted(expression)} does not depend on the call")
        listed = [tool.arguments for tool in self._tools if tool.name in ToolGlobs(rule.tools)]
        used = {name for text in expressions for name in _ARGUMENT.findall(without_strings(text))}
        for name in sorted(used.union(rule.same)):
            if not name.isprintable() or not any(names is None or name in names for names in listed):
                raise ValueError(f"its tool takes no argument called {quoted(name)}")


def _is_set(value: Any) -> bool:
    """A limit of 0 calls is a setting, though it equals False."""
    return not (value is None or value is False or value in ("", []))


def _words(text: str) -> str:
    """Quotations match whatever their markup, punctuation and letter case."""
    words = re.findall(r"[^\W_]+", text.casefold())
    return f" {' '.join(words)} "


def _slug(name: Any) -> str:
    words = re.findall("[a-z0-9]{1,20}", name.lower()) if isinstance(name, str) else []
    return "-".join(words[:5]) or "draft"


def _numbered(name: str, earlier: int) -> str:
    return f"{name}-{earlier + 1}" if earlier else name
