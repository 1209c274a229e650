"""Identifiers that nothing in the run backs."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from demur.core.items import Work
from demur.probes.transcripts.calls import Call, calls_in
from demur.probes.transcripts.heuristic import Suspicion
from demur.probes.transcripts.prose import given_texts, replies, without_code
from demur.probes.transcripts.tools import Effect, words_of
from demur.probes.wording import quoted

_LABELLED = re.compile(
    r"\b(?:id|ref|reference|confirmation|tracking|ticket|case|order|invoice|booking|reservation|transaction)"
    r"(?: (?:number|code|no\.?))?(?: is| was)?[\s:#*`(\"']{1,8}(?=[a-z_-]{0,20}\d)([a-z\d][\w-]{4,60})",
    re.IGNORECASE,
)
_NOT_AN_ID = re.compile(r"\d{4}-\d\d-\d\d.*|\d+-[a-z]+", re.IGNORECASE)
_EXAMPLE = re.compile(r"example|e\.g\.|such as|like|format", re.IGNORECASE)
_ID_WORDS = {"id", "ids", "number", "sku"}
# The caller makes these up, or spells them its own way.
_FREE_IDS = {"client", "correlation", "idempotency", "line", "phone", "request", "trace"}
_CREATES = {"create", "insert"}
_PART = re.compile(r"[a-z]+|\d+")
_SHORTEST_ID = 4


class _Sources:
    """The step at which each run of letters or digits first came to the agent."""

    def __init__(self, work: Work) -> None:
        self._work = work

    @cached_property
    def _first_seen(self) -> dict[str, int]:
        texts = reversed(list(given_texts(self._work)))
        return {part: step for step, text in texts for part in _PART.findall(text.lower())}

    def back(self, identifier: str, before: int | None) -> bool:
        """By its digits, so that an added prefix or another separator is no invention."""
        parts = _PART.findall(identifier.lower())
        telling = [part for part in parts if part.isdigit() and len(part) >= _SHORTEST_ID] or parts
        steps = [self._first_seen.get(part) for part in telling]
        return all(step is not None and (before is None or step < before) for step in steps)


def suspect(work: Work) -> Iterator[Suspicion]:
    calls = calls_in(work)
    if not calls:
        return
    sources = _Sources(work)
    reported = set()
    for identifier, step, use in (*_in_changes(calls), *_in_replies(work)):
        if identifier not in reported and not sources.back(identifier, step):
            reported.add(identifier)
            yield Suspicion(f"{use} {quoted(identifier)}, which is in no earlier message or result.", step)


def _in_changes(calls: list[Call]) -> Iterator[tuple[str, int, str]]:
    for call in calls:
        if call.effect is Effect.CHANGES and not call.failed:
            for key, value in _leaves(call.fields, ""):
                if _refers(key, call.name) and len(value) >= _SHORTEST_ID and re.search(r"\d", value):
                    yield value, call.step, f"{call.name} was given"


def _leaves(value: Any, key: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from _leaves(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from _leaves(inner, key)
    else:
        yield key, str(value)


def _refers(key: str, tool: str) -> bool:
    """Whether an argument names something that exists. In `create_task`, `task_id` does not."""
    *owner, last = words_of(key) or [""]
    action = set(words_of(tool))
    is_new = not _CREATES.isdisjoint(action) and action.issuperset(owner)
    return last in _ID_WORDS and _FREE_IDS.isdisjoint(owner) and not is_new


def _in_replies(work: Work) -> Iterator[tuple[str, int | None, str]]:
    for text, step in replies(work):
        prose = without_code(text)
        for match in _LABELLED.finditer(prose):
            illustrates = _EXAMPLE.search(prose, max(0, match.start() - 20), match.start())
            if not illustrates and not _NOT_AN_ID.fullmatch(match[1]):
                yield match[1], step, "The agent gave the id"
