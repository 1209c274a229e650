"""What the agent told the user."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from demur.checks.transcript.patterns import any_of, verbose
from demur.core.items import Work

_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
# A condition or a request governs the rest of its sentence; a denial or a hope, only its own clause.
_SUPPOSING = any_of(
    """if, once, until, unless, whether, let me, let's, make sure, you (?:said|mentioned), before
    (?:my|the|this), to (?:ensure|make|verify|confirm|check|see|get)"""
)
_SUPPOSED = verbose(rf"\b{_SUPPOSING}\b | ^\W{{0,3}} (?:please|run|ensure|confirm|verify) \ ", re.IGNORECASE)
_DOUBTING = any_of(
    r"""not, never, no, none, nothing, without, cannot, unable, since, because, will, would, should, could,
    (?-i:may), might, must, need to, believe, expect, hope\w*"""
)
_DOUBTED = verbose(rf"(?:n't|'ll)\b | \b{_DOUBTING}\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,;—]| - ")


class Statement(NamedTuple):
    text: str
    step: int | None
    """The step is None for an output that the transcript does not hold."""


def statements(work: Work) -> list[Statement]:
    """Gives the agent's messages, ending with its answer."""
    said = [
        Statement(message.content, step)
        for step, message in enumerate(work.messages)
        if message.role == "assistant" and message.content.strip()
    ]
    if work.output and not (said and said[-1].text.strip() == work.output.strip()):
        said.append(Statement(work.output, None))
    return said


def replies(work: Work) -> list[Statement]:
    """Gives the agent's messages, less the remarks that came with a tool call on the way to the answer."""
    said = statements(work)
    on_the_way = {step for step, message in enumerate(work.messages) if message.tool_calls}
    return [statement for statement in said[:-1] if statement.step not in on_the_way] + said[-1:]


def closing_statements(work: Work) -> list[Statement]:
    """Gives the answer, and what else the agent said after its last call. Earlier words may be stale."""
    said = statements(work)
    worked_until = max((step for step, turn in enumerate(work.messages) if turn.tool_calls), default=-1)
    return [each for each in said[:-1] if (each.step or 0) > worked_until][-2:] + said[-1:]


def requests(work: Work) -> str:
    """Gives all that the user and the system message asked of the agent."""
    asked = (message.content for message in work.messages if message.role in ("system", "user"))
    return "\n".join((work.task or "", *asked))


def without_code(text: str) -> str:
    return _CODE_BLOCK.sub("\n", text)


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(without_code(text).replace("’", "'").replace("*", ""))


def assertions(text: str, claim: re.Pattern[str]) -> Iterator[str]:
    """Finds the sentences that state a claim as fact, and do not ask, deny, promise or suppose it."""
    for sentence in sentences(text):
        match = claim.search(sentence)
        if not match or sentence.endswith("?") or _SUPPOSED.search(sentence, 0, match.end()):
            continue
        if not _DOUBTED.search(_CLAUSE_END.split(sentence[: match.start()])[-1]):
            yield sentence


def given_texts(work: Work) -> Iterator[tuple[int, str]]:
    """Gives all that came to the agent from outside, with the step at which it came."""
    yield from ((-1, text) for text in (work.task, work.source) if text)
    for step, message in enumerate(work.messages):
        if message.role != "assistant":
            yield step, message.content
