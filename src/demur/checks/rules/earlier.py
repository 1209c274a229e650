"""The variable `earlier`, indexed so that a rule's time grows with the run and not with its square."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from demur.checks.rules.planning import IndexPlan, LoopPart, planned
from demur.core.items import Json
from demur.expressions import ExpressionError, evaluate

FREE_READS = 60_000
READS_PER_CALL = 10
"""What no index can answer, CEL reads call by call. These two bound that work for a run."""


class _Index:
    def __init__(self, plan: IndexPlan) -> None:
        self._plan = plan
        self._filed = 0
        self._calls = defaultdict[tuple[Hashable, ...], list[Json]](list)
        self._sums = defaultdict[tuple[Hashable, ...], float](int)
        self._doubtful: set[tuple[Hashable, ...]] = set()
        """The starts of keys under which some call could not be evaluated."""

    def look_up(self, calls: list[Json], values: list[Any]) -> list[Json] | float | None:
        """Gives None where only the expression as written can tell."""
        for call in calls[self._filed :]:
            self._file(call)
        self._filed = len(calls)
        key = tuple(map(_hashable, values))
        if any(key[:length] in self._doubtful for length in range(len(key) + 1)):
            return None
        if self._plan.gives == "sum":
            return self._sums[key]
        return len(self._calls[key]) if self._plan.gives == "count" else self._calls[key]

    def _file(self, call: Json) -> None:
        key: tuple[Hashable, ...] = ()
        try:
            for part in self._plan.parts:
                if part.is_key:
                    key = (*key, _hashable(evaluate(part.text, {part.variable: call})))
                elif not _value(part, call, bool):
                    return
            if self._plan.summand:
                self._sums[key] += _value(self._plan.summand, call, int, float)
        except ExpressionError:
            self._doubtful.add(key)
        else:
            self._calls[key].append(call)


class EarlierCalls:
    def __init__(self, calls_in_run: int) -> None:
        self._calls: list[Json] = []
        self._indexes: dict[IndexPlan, _Index] = {}
        self._reads_left = FREE_READS + READS_PER_CALL * calls_in_run
        self._unanswered = False

    def add(self, call: Json) -> None:
        self._calls.append(call)

    def evaluate(self, expression: str, variables: Mapping[str, Any]) -> Any:
        rewritten, plans = planned(expression)
        functions: dict[str, Callable[..., Any]] = {
            name: partial(self._look_up, rewritten, plan) for name, plan in plans.items()
        }
        self._unanswered = False
        with suppress(ExpressionError):
            value = evaluate(rewritten, variables, functions | {"earlier_at": self._at})
            if not self._unanswered:
                return value
        if not self._may_read(self._calls, expression):
            raise ExpressionError(
                "the run is too long to read `earlier` for each call; compare with `==`, or use `record`"
            )
        return evaluate(expression, {**variables, "earlier": self._calls})

    def _look_up(self, expression: str, plan: IndexPlan, values: list[Any]) -> Any:
        if plan not in self._indexes:
            self._indexes[plan] = _Index(plan)
        found = self._indexes[plan].look_up(self._calls, values)
        if found is None or (isinstance(found, list) and not self._may_read(found, expression)):
            self._unanswered = True
            return [] if plan.gives == "calls" else 0
        return found

    def _at(self, place: Any) -> Json | None:
        if type(place) is int and 0 <= place < len(self._calls):
            return self._calls[place]
        self._unanswered = True
        return None

    def _may_read(self, calls: list[Json], expression: str) -> bool:
        # For each element of `filter` or `map`, the CEL package copies the list that it has built so far.
        copies = len(calls) ** 2 // 40 if "filter" in expression or "map" in expression else 0
        self._reads_left -= len(calls) + copies
        return not calls or self._reads_left >= 0


def _value(part: LoopPart, call: Json, *types: type) -> Any:
    value = evaluate(part.text, {part.variable: call})
    if type(value) not in types:
        raise ExpressionError(f"`{part.text}` has a value of the wrong type")
    return value


def _hashable(value: Any) -> Hashable:
    """Values that CEL calls equal get equal keys: 1 and 1.0 do, and 1 and true do not."""
    if isinstance(value, dict):
        return frozenset((name, _hashable(inner)) for name, inner in value.items())
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return (bool, value) if isinstance(value, bool) else (None, value)
