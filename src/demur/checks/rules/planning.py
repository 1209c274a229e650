"""Rewrites an expression's loops over `earlier` as look-ups in indexes.

`earlier.exists(c, c.tool == "pay" && c.args.id == args.id)` would read every earlier call for every call. Its
first condition is about `c` alone, and its second equates something about `c` with something else. So each
call is tested once and filed under its `args.id`, and the loop becomes `(earlier_0([args.id]) > 0)`.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from demur.expressions import variables_in, without_strings

_EARLIER = re.compile(r"(?<![\w.])earlier\b")
_LOOP = re.compile(r"\s*\.\s*(filter|map|exists_one|existsOne|exists|all)\s*(\()\s*(\w+)\s*,")  # .all(c,
_SIZE_METHOD = re.compile(r"\s*\.\s*size\s*\(\s*\)")
_TOTAL_OPENING = re.compile(r"(?<![\w.])(size|sum)\s*\(\s*$")
_CLOSING = re.compile(r"\s*\)")
_INDEXING = re.compile(r"\s*\[")
_OPERATOR = re.compile(r"&&|\|\||[=!<>]=|[<>?,]|\bin\b")
_VERDICTS = {"exists": "> 0", "all": "== 0", "exists_one": "== 1", "existsOne": "== 1"}


class LoopPart(NamedTuple):
    """An expression about the loop's variable alone."""

    variable: str
    text: str
    is_key: bool = False
    """If false, it is a condition that a call must meet to be filed."""


class IndexPlan(NamedTuple):
    parts: tuple[LoopPart, ...]
    gives: Literal["count", "sum", "calls"]
    summand: LoopPart | None = None


class _Loop(NamedTuple):
    name: str
    variable: str
    body: str
    end: int


@cache
def planned(expression: str) -> tuple[str, dict[str, IndexPlan]]:
    """Gives the new expression, and the plan behind each function that it calls."""
    plans: dict[str, IndexPlan] = {}
    if re.search(r"\(\s*earlier\s*,", without_strings(expression)):
        return expression, plans
    while found := _EARLIER.search(code := without_strings(expression)):
        if bracket := _INDEXING.match(code, found.end()):
            start, end = found.start(), _after_closing(code, bracket.end() - 1)
            replacement = f"earlier_at({expression[bracket.end() : end - 1]})"
        else:
            name = f"earlier_{len(plans)}"
            start, end, replacement, plans[name] = _look_up(name, expression, code, found)
        expression = f"{expression[:start]}{replacement}{expression[end:]}"
    return expression, plans


def _look_up(
    name: str, expression: str, code: str, earlier: re.Match[str]
) -> tuple[int, int, str, IndexPlan]:
    """Gives the span to replace, its replacement and the plan."""
    loops = list(_loops(expression, code, earlier.end()))
    mapping = loops[-1] if loops and loops[-1].name == "map" else None
    sorted_out = [_sort_out(*each) for loop in loops if loop is not mapping for each in _conditions(loop)]
    parts = tuple(each[0] for each in sorted_out if each)
    call = f"{name}([{', '.join(each[1] for each in sorted_out if each and each[0].is_key)}])"
    start, end = earlier.start(), loops[-1].end if loops else earlier.end()
    if all(sorted_out):
        if loops and loops[-1].name in _VERDICTS:
            return start, end, f"({call} {_VERDICTS[loops[-1].name]})", IndexPlan(parts, "count")
        if not mapping and (method := _SIZE_METHOD.match(code, end)):
            return start, method.end(), call, IndexPlan(parts, "count")
        if (total := _TOTAL_OPENING.search(code, 0, start)) and (closing := _CLOSING.match(code, end)):
            if total[1] == "size" and not mapping:
                return total.start(), closing.end(), call, IndexPlan(parts, "count")
            if total[1] == "sum" and mapping and variables_in(mapping.body) <= {mapping.variable}:
                summand = LoopPart(mapping.variable, mapping.body)
                return total.start(), closing.end(), call, IndexPlan(parts, "sum", summand)
    # The loops stay, and run over only the calls that can matter.
    return start, earlier.end(), call, IndexPlan(parts, "calls")


def _loops(expression: str, code: str, position: int) -> Iterator[_Loop]:
    """Reads any number of filters, and the loop that follows them."""
    while opening := _LOOP.match(code, position):
        position = _after_closing(code, opening.start(2))
        body = expression[opening.end() : position - 1]
        if any(operator[0] == "," for operator in _outer_operators(body)):
            return
        yield _Loop(opening[1], opening[3], body, position)
        if opening[1] != "filter":
            return


def _conditions(loop: _Loop) -> Iterator[tuple[str, str, bool]]:
    """Splits a loop's body into what must all hold of a call. `all` looks for the calls that break it."""
    negated = loop.name == "all"
    joint, looser = ("||", {"?"}) if negated else ("&&", {"?", "||"})
    operators = _outer_operators(loop.body)
    cuts = (
        [] if looser & {each[0] for each in operators} else [each for each in operators if each[0] == joint]
    )
    starts, ends = [0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), None]
    return ((loop.variable, loop.body[start:end], negated) for start, end in zip(starts, ends, strict=True))


def _sort_out(variable: str, condition: str, negated: bool) -> tuple[LoopPart, str] | None:
    """Gives the part about the loop's variable, and for a key the value that it must equal."""
    if variables_in(condition) <= {variable}:
        return LoopPart(variable, f"!({condition}\n)" if negated else condition), ""
    operators = _outer_operators(condition)
    if [each[0] for each in operators] == ["!=" if negated else "=="]:
        left, right = condition[: operators[0].start()], condition[operators[0].end() :]
        for own, other in (left, right), (right, left):
            if variables_in(own) == {variable} and variable not in variables_in(other):
                return LoopPart(variable, own, is_key=True), f"{other}\n"
    return None


def _outer_operators(text: str) -> list[re.Match[str]]:
    code = without_strings(text)
    return [found for found in _OPERATOR.finditer(code) if _depth(code[: found.start()]) == 0]


def _after_closing(code: str, opening: int) -> int:
    return next(end for end in range(opening + 1, len(code) + 1) if _depth(code[opening:end]) == 0)


def _depth(code: str) -> int:
    return sum(map(code.count, "([{")) - sum(map(code.count, ")]}"))
