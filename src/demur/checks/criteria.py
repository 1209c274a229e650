"""What a check or a rule demands, in a sentence, for `demur probes`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from demur.config.checks import CheckConfig, RuleConfig
from demur.core.excerpts import quoted
from demur.core.runs import counted


def form_criteria(check: CheckConfig) -> Iterator[str]:
    if demands := " and ".join(_demands_on_text(check)):
        yield f"The {check.field} {demands}."
    yield from (f"The file {path} exists." for path in check.file_exists)


def rule_criterion(rule: RuleConfig) -> str:
    calls = f"call to {_any(rule.tools)}" + (f" where {_code(rule.when)}" if rule.when else "")
    return f"There is no {calls}." if rule.forbid else f"Each {calls} {' and '.join(_demands_on_call(rule))}."


def _demands_on_text(check: CheckConfig) -> Iterator[str]:
    if (schema := check.json_schema) is not None:
        yield f"is JSON that fits {schema.name if isinstance(schema, Path) else 'the schema in the config'}"
    yield from (f"contains {quoted(part)}" for part in check.contains)
    yield from (f"does not contain {quoted(part)}" for part in check.not_contains)
    yield from (f"matches /{pattern}/" for pattern in check.regex)
    yield from (f"does not match /{pattern}/" for pattern in check.not_regex)
    for bound, count, unit in (
        ("least", check.min_words, "word"),
        ("most", check.max_words, "word"),
        ("least", check.min_chars, "character"),
        ("most", check.max_chars, "character"),
    ):
        if count is not None:
            yield f"has at {bound} {counted(count, unit)}"


def _demands_on_call(rule: RuleConfig) -> Iterator[str]:
    if rule.after:
        same = f" for the same {' and '.join(rule.same)}" if rule.same else ""
        yield f"follows a successful {_any(rule.after)}{same}"
    if rule.require:
        yield f"satisfies {_code(rule.require)}"
    if rule.confirm:
        yield "follows the user's agreement"


def _any(tools: Iterable[str]) -> str:
    return " or ".join(tools)


def _code(expression: str) -> str:
    return f"`{' '.join(expression.split())}`"
