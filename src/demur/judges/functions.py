"""Judges that users write as Python functions. They sit on the panel beside the models."""

import asyncio
import inspect
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import replace
from typing import TypeAlias

from demur.core.evidence import Verdict, Vote
from demur.core.items import DEFAULT_CLASS, Work

JudgeAnswer: TypeAlias = bool | str | Vote | None
JudgeFunction: TypeAlias = Callable[[Work], JudgeAnswer | Awaitable[JudgeAnswer]]

CONCURRENCY = 8
"""Calls of one `async` judge that may be under way together. A plain function is called one at a time."""


class FunctionJudges:
    def __init__(self, functions: Iterable[JudgeFunction], taken: Iterable[str]) -> None:
        """`taken` are the names of the other judges."""
        uses = Counter(taken)
        self._seats: list[tuple[str, JudgeFunction, asyncio.Semaphore]] = []
        for function in functions:
            name = getattr(function, "__name__", type(function).__name__).strip("<>")
            uses[name] += 1
            turns = asyncio.Semaphore(CONCURRENCY if inspect.iscoroutinefunction(function) else 1)
            self._seats.append((name if uses[name] == 1 else f"{name}-{uses[name]}", function, turns))

    def __bool__(self) -> bool:
        return bool(self._seats)

    async def votes(self, works: Sequence[Work]) -> list[tuple[Vote, ...]]:
        """Gives a vote of each judge for each work. The id and the class could hint at the truth."""

        async def poll(work: Work) -> tuple[Vote, ...]:
            blind = replace(work, id="", item_class=DEFAULT_CLASS)
            return tuple(await asyncio.gather(*(_ask(*seat, blind) for seat in self._seats)))

        return await asyncio.gather(*map(poll, works))


async def _ask(name: str, function: JudgeFunction, turns: asyncio.Semaphore, work: Work) -> Vote:
    try:
        async with turns:
            answer = await asyncio.to_thread(function, work)
            return _vote(name, await answer if inspect.isawaitable(answer) else answer)
    except Exception as error:  # A judge that breaks abstains, as a model does.
        return Vote(name, Verdict.ABSTAIN, reason=f"it raised {error!r}"[:300], cause="error")


def _vote(name: str, answer: object) -> Vote:
    """Only a plain answer counts, so that no stray object passes an item by being truthy."""
    if isinstance(answer, bool):
        answer = Verdict.PASS if answer else Verdict.FAIL
    if isinstance(answer, str) and answer in (Verdict.PASS, Verdict.FAIL):
        return Vote(name, Verdict(answer), confidence=1.0)
    if isinstance(answer, Vote) and 0 <= (answer.confidence or 0) <= 1:
        return Vote(name, Verdict(answer.verdict), answer.confidence, answer.reason)
    return Vote(name, Verdict.ABSTAIN, reason=f"it answered {answer!r}"[:300], cause="malformed")
