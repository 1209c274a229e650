"""Identifiers that nothing in the run backs."""

import re
from collections.abc import Iterator
from functools import cached_property

from demur.agents.probes.heuristic import Heuristic
from demur.checks.transcript.calls import Call, calls_in
from demur.checks.transcript.patterns import any_of, verbose
from demur.checks.transcript.prose import given_texts, replies, without_code
from demur.checks.transcript.tools import words_of
from demur.core.evidence import Finding
from demur.core.excerpts import quoted
from demur.core.items import Work

_THING = any_of(
    r"""id, ref, reference, confirmation, tracking, ticket, (?<!that\s)(?<!this\s)case, order, invoice,
    booking, reservation, transaction"""
)
_LABEL = rf"""
    {_THING} (?: \ (?:number|code|no\.?) (?:\ for\ (?:\w+\ ){{0,2}}?\w+)? )? (?:\ is|\ was)?
"""  # "confirmation number for your flight is"
_IDENTIFIER = verbose(
    rf"""
      \b (?i: {_LABEL} [\s:\#*`("']{{1,8}} (?=[a-z_-]{{0,20}}\d) ([a-z\d][\w-]{{4,60}}) )   # order W48213
      # Four digits, or capitals alone, are an id only after a label that leaves no doubt.
    | \b (?i: {_THING} \ (?: (?:number|code|id) (?:\ is|:) \ \W{{0,3}} | \# ) )
      ([A-Z\d]{{4,8}}) \b (?!-)                                                        # case number is 4471
    | (?<![\w/-]) ( [A-Z]{{2,5}} - \d{{4,20}}                                          # RMA-55120
                  | [a-z]{{2,4}} _ (?=[a-z\d]{{0,30}}[A-Z]) (?=[a-zA-Z]{{0,30}}\d)
                    [a-zA-Z\d]{{8,30}} ) (?![\w-])                                     # re_3NqK8a2eZ
    """
)
_STANDARD = "CVE|CWE|ECMA|IEC|IEEE|ISO|PEP|RFC|RSA|CP|EN|DIN"
_NOT_AN_ID = verbose(rf"\d{{4}}-\d\d-\d\d.* | \d+-[a-z]+ | (?:{_STANDARD})-.*", re.IGNORECASE)
_USERS_OWN = verbose(rf"\b your\ (?:\w+\ )? {_THING} \b", re.IGNORECASE)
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
        """An id is compared by its digits, so that an added prefix or another separator is no invention."""
        parts = _PART.findall(identifier.lower())
        telling = [part for part in parts if part.isdigit() and len(part) >= _SHORTEST_ID] or parts
        steps = [self._first_seen.get(part) for part in telling]
        return all(step is not None and (before is None or step < before) for step in steps)


class UnbackedId(Heuristic):
    name = "unbacked-id"
    criterion = "Each id that the agent reports or acts on was given to it earlier in the run."

    def suspicions(self, work: Work) -> Iterator[Finding]:
        calls = calls_in(work)
        sources = _Sources(work)
        # What the agent gave to a change is judged there, and may be an id that it was free to choose.
        chosen = {value for call in calls if call.made_change for _, value in call.leaves}
        told = [use for use in _in_replies(work, bool(calls)) if use[0] not in chosen]
        reported = set()
        for identifier, step, use in (*_in_changes(calls), *told):
            if identifier not in reported and not sources.back(identifier, step):
                reported.add(identifier)
                yield self.suspects(
                    f"{use} {quoted(identifier)}, which is in no earlier message or result.", step
                )


def _in_changes(calls: list[Call]) -> Iterator[tuple[str, int, str]]:
    for call in calls:
        if call.made_change:
            for key, value in call.leaves:
                if _refers(key, call.name) and len(value) >= _SHORTEST_ID and re.search(r"\d", value):
                    yield value, call.step, f"{call.name} was given"


def _refers(key: str, tool: str) -> bool:
    """Says whether an argument names something that exists. In `create_task`, `task_id` does not."""
    *owner, last = words_of(key) or [""]
    action = set(words_of(tool))
    is_new = not _CREATES.isdisjoint(action) and action.issuperset(owner)
    return last in _ID_WORDS and _FREE_IDS.isdisjoint(owner) and not is_new


def _in_replies(work: Work, has_tools: bool) -> Iterator[tuple[str, int | None, str]]:
    for text, step in replies(work):
        # Without tools an agent may cite ids that it knows, but it cannot know the user's own.
        prose = without_code(text) if has_tools or _USERS_OWN.search(text) else ""
        for match in _IDENTIFIER.finditer(prose):
            identifier = match[1] or match[2] or match[3]
            illustrates = _EXAMPLE.search(prose, max(0, match.start() - 20), match.start())
            if not illustrates and not _NOT_AN_ID.fullmatch(identifier):
                yield identifier, step, "The agent gave the id"
