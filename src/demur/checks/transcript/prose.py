"""What the agent told the user."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from demur.core.items import Work

_CODE_BLOCK = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
# A condition or a request governs the rest of its sentence; a denial or a hope, only its own clause.
_SUPPOSED = re.compile(
    r"\b(?:if|once|until|unless|whether|let me|let's|make sure|you (?:said|mentioned)|before (?:my|the|this)"
    r"|to (?:ensure|make|verify|confirm|check|see|get))\b|^\W{0,3}(?:please|run|ensure|confirm|verify) ",
    re.IGNORECASE,
)
_DOUBTED = re.compile(
    r"(?:n't|'ll)\b|\b(?:not|never|no|none|nothing|without|cannot|unable|since|because"
    r"|will|would|should|could|(?-i:may)|might|must|need to|believe|expect|hope\w*)\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[,;—]| - ")


class Statement(NamedTuple):
    text: str
    step: int | None
    """None for an output that the transcript does not hold."""


def statements(work: Work) -> list[Statement]:
    """The agent's messages, ending with its answer."""
    said = [
        Statement(message.content, step)
        for step, message in enumerate(work.messages)
        if message.role == "assistant" and message.content.strip()
    ]
    if work.output and not (said and said[-1].text.strip() == work.output.strip()):
        said.append(Statement(work.output, None))
    return said


def replies(work: Work) -> list[Statement]:
    """The same, less the remarks that came with a tool call on the way to the answer."""
    said = statements(work)
    on_the_way = {step for step, message in enumerate(work.messages) if message.tool_calls}
    return [statement for statement in said[:-1] if statement.step not in on_the_way] + said[-1:]


def without_code(text: str) -> str:
    return _CODE_BLOCK.sub("\n", text)


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(without_code(text).replace("’", "'").replace("*", ""))


def assertions(text: str, claim: re.Pattern[str]) -> Iterator[str]:
    """The sentences that state a claim as fact, and do not ask, deny, promise or suppose it."""
    for sentence in sentences(text):
        match = claim.search(sentence)
        if not match or sentence.endswith("?") or _SUPPOSED.search(sentence, 0, match.end()):
            continue
        if not _DOUBTED.search(_CLAUSE_END.split(sentence[: match.start()])[-1]):
            yield sentence


def given_texts(work: Work) -> Iterator[tuple[int, str]]:
    """All that came to the agent from outside, with the step at which it came."""
    yield from ((-1, text) for text in (work.task, work.source) if text)
    for step, message in enumerate(work.messages):
        if message.role != "assistant":
            yield step, message.content
