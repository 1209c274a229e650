"""A run's effects, and how those of two runs differ."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from demur.checks.globs import Globs, ToolGlobs
from demur.config.effects import EffectsConfig
from demur.core.excerpts import one_line
from demur.core.items import Work

TEST_PASSED = "test passed"
"""It stands for the tool in the effects of a change to code."""
SHOWN_CHARS = 300
MOST_WEIGHED = 50
"""Of the unmatched calls to one tool, only so many are weighed as the counterpart of another."""


@dataclass(frozen=True)
class StateChange:
    """A call that changed state. Each argument is a plain value as JSON, at a path like `legs.0.date`."""

    tool: str
    arguments: tuple[tuple[str, str], ...]

    @classmethod
    def of(cls, tool: str, arguments: Any) -> "StateChange":
        return cls(tool, tuple(sorted(_leaves(arguments, ""))))

    @cached_property
    def values(self) -> dict[str, str]:
        return dict(self.arguments)

    def __str__(self) -> str:
        shown = ", ".join(
            f"{path}={one_line(value, SHOWN_CHARS)}".removeprefix("=") for path, value in self.arguments
        )
        return f"{self.tool}({shown})"

    def differing_paths(self, other: "StateChange") -> list[str]:
        return sorted({path for path, _ in set(self.arguments) ^ set(other.arguments)})


Effects = tuple[StateChange, ...]
Pair = tuple[StateChange | None, StateChange | None]
"""An approved effect and its counterpart in the run at hand. Either may be absent."""


def _leaves(value: Any, path: str) -> Iterator[tuple[str, str]]:
    """An argument that is null or empty counts as left out, and 5.0 as 5."""
    if isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, f"{path}.{name}" if path else str(name))
    elif value is not None:
        plain = int(value) if isinstance(value, float) and value.is_integer() else value
        yield path, json.dumps(plain, ensure_ascii=False)


class EffectsReader:
    def __init__(self, settings: EffectsConfig) -> None:
        self._changes, self._reads = ToolGlobs(settings.changes), ToolGlobs(settings.reads)
        self._ignored = Globs(settings.ignore)

    def of_run(self, work: Work, passed_tests: Iterable[str] | None = None) -> Effects | None:
        """Gives None for work with neither a transcript nor tests, whose effects are not on record."""
        if passed_tests is not None:
            return tuple(StateChange.of(TEST_PASSED, name) for name in passed_tests)
        if not work.messages:
            return None
        from demur.checks.transcript.calls import calls_in  # Its patterns are slow to compile.

        return tuple(
            StateChange.of(call.name, call.arguments)
            for call in calls_in(work)
            if call.name not in self._reads
            and (call.name in self._changes or call.deed or call.is_opaque)
            and call.succeeded
        )

    def comparable(self, effects: Effects) -> Effects:
        """Leaves out what the user has said does not matter."""
        return tuple(
            StateChange(
                change.tool,
                tuple(pair for pair in change.arguments if not self._ignores(change.tool, pair[0])),
            )
            for change in effects
            if change.tool not in self._reads
        )

    def _ignores(self, tool: str, path: str) -> bool:
        """A setting may name any stretch of the path, and then covers all that lies beneath it."""
        parts = [tool, *(part for part in path.split(".") if not part.isdecimal())]
        stretches = (parts[start:stop] for stop in range(2, len(parts) + 1) for start in range(stop))
        return any(".".join(stretch) in self._ignored for stretch in stretches)


def digest(effects: Effects) -> str:
    """Runs with the same effects, in any order, have the same digest."""
    listed = sorted((change.tool, change.arguments) for change in effects)
    return hashlib.sha256(json.dumps(listed).encode()).hexdigest()[:16]


def paired(approved: Effects, found: Effects) -> list[Pair]:
    """Sets equal effects side by side, and then the most alike of the other calls to each tool."""
    unmatched = Counter(found)
    same: list[Pair] = []
    missing = []
    for change in approved:
        if unmatched[change]:
            unmatched[change] -= 1
            same.append((change, change))
        else:
            missing.append(change)
    extra = defaultdict(list)
    for change in unmatched.elements():
        extra[change.tool].append(change)
    differing: list[Pair] = []
    for change in missing:
        others = [] if change.tool == TEST_PASSED else extra[change.tool]
        nearest = min(
            others[:MOST_WEIGHED], key=lambda other: len(change.differing_paths(other)), default=None
        )
        if nearest:
            others.remove(nearest)
        differing.append((change, nearest))
    # A further test that passes is no harm, where a further call may be.
    extra.pop(TEST_PASSED, None)
    return [*differing, *((None, change) for changes in extra.values() for change in changes), *same]


def distance(pairs: Iterable[Pair]) -> tuple[int, int]:
    """Counts the effects that differ, and then their arguments that do."""
    unequal = [(approved, found) for approved, found in pairs if approved != found]
    return len(unequal), sum(len(one.differing_paths(other)) for one, other in unequal if one and other)


def always_different(runs: Sequence[Effects]) -> list[str]:
    """Names the arguments, as `tool.name`, that every run gives and in which no two runs agree."""
    values: defaultdict[tuple[str, str], list[tuple[int, str]]] = defaultdict(list)
    for place, effects in enumerate(runs):
        for change in effects:
            for path, value in change.arguments:
                values[change.tool, path].append((place, value))
    names = (
        ".".join([tool, *(part for part in path.split(".") if not part.isdecimal())])
        for (tool, path), given in values.items()
        if path and len(dict(given)) == len(runs) and len({value for _, value in given}) == len(given)
    )
    return list(dict.fromkeys(names))
