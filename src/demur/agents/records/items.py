"""One record, under demur's field names, as an item."""

import math
import re
from enum import StrEnum
from typing import Any, TypeVar

from demur.agents.records.fields import NEEDS_CONTENT
from demur.agents.records.json_file import parse_json
from demur.agents.records.messages import as_text, messages_from
from demur.codec import content_key
from demur.core.errors import InputError
from demur.core.evidence import Truth, Verdict, Vote
from demur.core.items import DEFAULT_CLASS, Item, Json, Kind, Work
from demur.core.location import Location
from demur.core.names import checked_name

Word = TypeVar("Word", bound=StrEnum)


def item_from(record: Json, location: Location, *, truths: bool = False) -> Item:
    try:
        return _item(record, location, truths)
    except InputError as error:
        raise InputError(error.problem, location) from error


def _item(record: Json, location: Location, truths: bool) -> Item:
    messages = messages_from(_listed(record, "messages", location), location)
    votes = _votes(_listed(record, "votes", location))
    claim, output, diff = _text(record, "claim"), record.get("output"), _text(record, "diff")
    if claim and output:
        raise InputError("has both an output and a claim; keep one")
    last_word = next(
        (turn.content for turn in reversed(messages) if turn.role == "assistant" and turn.content), None
    )
    # An empty output is still something to check: the agent said nothing.
    answer = claim or (last_word if output is None or (output == "" and messages) else as_text(output))
    if answer is None and not (messages or diff or votes):
        raise InputError(f"nothing to check here. {NEEDS_CONTENT}")
    task, source = _text(record, "task"), _text(record, "source")
    item_id = (
        _name(record, "id")
        or f"{location.line}-{content_key(repr((task, answer, source, messages, diff, votes)))[:6]}"
    )
    return Item(
        Work(item_id, _name(record, "class") or DEFAULT_CLASS, task, answer, source, messages, diff),
        location,
        Kind.CLAIM if claim else Kind.OUTPUT,
        _text(record, "rationale"),
        _name(record, "model"),
        _upstream(record, location),
        votes,
        _word(Truth, record["truth"], "truth") if truths and record.get("truth") not in (None, "") else None,
    )


def _text(record: Json, field: str) -> str | None:
    value = record.get(field)
    return None if value in (None, "") else as_text(value)


def _name(record: Json, field: str) -> str | None:
    if isinstance(record.get(field), dict | list):
        raise InputError(f"{field} must be text or a number")
    name = (_text(record, field) or "").strip()
    return checked_name(name, field) if name else None


def _listed(record: Json, field: str, location: Location) -> list[Any]:
    """In a CSV cell, a list is written as JSON."""
    value = record.get(field)
    if isinstance(value, str) and value.lstrip().startswith("["):
        value = parse_json(value, location)
    if value is None or (isinstance(value, str) and not value.strip()):
        return []
    if not isinstance(value, list):
        raise InputError(f"{field} must be a list")
    return value


def _upstream(record: Json, location: Location) -> tuple[str, ...]:
    value = record.get("upstream")
    is_plain = isinstance(value, str) and not value.lstrip().startswith("[")
    names = re.split("[,;]", str(value)) if is_plain else _listed(record, "upstream", location)
    if not all(isinstance(name, str) for name in names):
        raise InputError("upstream must be a list of names")
    return tuple(checked_name(name.strip(), "an upstream source") for name in names if name.strip())


def _votes(given: list[Any]) -> tuple[Vote, ...]:
    votes: dict[str, Vote] = {}
    for place, vote in enumerate(given, 1):
        if not isinstance(vote, dict):
            raise InputError(f'vote {place} must be an object, such as {{"judge": "a", "verdict": "pass"}}')
        vote = {name.lower(): value for name, value in vote.items()}
        judge = _name(vote, "judge") or f"judge-{place}"
        verdict = _word(Verdict, vote.get("verdict"), f"the verdict of vote {place}")
        # One judge asked twice holds two seats.
        seat = judge if judge not in votes else f"{judge}#{place}"
        votes[seat] = Vote(
            seat, verdict, _confidence(vote.get("confidence"), place), _text(vote, "reason") or ""
        )
    return tuple(votes.values())


def _confidence(value: Any, place: int) -> float | None:
    if value in (None, "") or (isinstance(value, float) and math.isnan(value)):
        return None
    try:
        if not isinstance(value, bool) and 0 <= float(value) <= 1:
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise InputError(f"the confidence of vote {place} must be a number from 0 to 1, not {str(value)[:40]}")


def _word(words: type[Word], value: Any, what: str) -> Word:
    try:
        return words(str(value).strip().lower())
    except ValueError as error:
        raise InputError(f"{what} must be {' or '.join(words)}, not {str(value)[:40]!r}") from error
