"""Frameworks' own forms of a message. Each module's `translated` gives chat messages, or None to decline."""

from typing import Any

from demur.agents.records.dialects import langchain, pydantic_ai, responses, vercel
from demur.agents.records.messages import role_of
from demur.core.items import Json


def translated(given: Json) -> list[Json] | None:
    for translate in (vercel.translated, langchain.translated, pydantic_ai.translated, responses.translated):
        if (turns := translate(given)) is not None:
            return turns
    return None


def is_message(given: Any) -> bool:
    if not isinstance(given, dict):
        return False
    if role_of(given):
        return any(name in given for name in ("content", "parts", "tool_calls", "function_call"))
    return translated(given) is not None


def is_conversation(given: Any) -> bool:
    """Most of the list must be messages, so that one of an unknown kind does not hide the rest."""
    return isinstance(given, list) and 2 * sum(map(is_message, given)) > len(given)
