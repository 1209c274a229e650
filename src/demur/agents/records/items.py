"""One record, under demur's field names, as an item."""

import math
import re
from collections.abc import Iterator, Sequence
from enum import StrEnum
from fnmatch import fnmatchcase
from typing import Any, NamedTuple, TypeVar

from demur.agents.records.dialects import is_conversation, is_message
from demur.agents.records.endings import early_stop, open_loop
from demur.agents.records.fields import NEEDS_CONTENT, folded
from demur.agents.records.json_text import parse_json
from demur.agents.records.leftovers import calls_in_output, holds_calls, unread, unread_in
from demur.agents.records.messages import as_text, call_in, decoded, inside, result_message
from demur.agents.records.options import ReadOptions
from demur.agents.records.transcript import CONVERT, Transcript, first_request
from demur.codec import content_key
from demur.core.errors import InputError
from demur.core.evidence import Truth, Verdict, Vote
from demur.core.excerpts import one_line
from demur.core.importer import Record
from demur.core.items import DEFAULT_CLASS, Item, Json, Kind, Message, ToolCall, Work
from demur.core.location import Location
from demur.core.names import checked_name
from demur.core.unread import Unread

Word = TypeVar("Word", bound=StrEnum)

_LISTS_OF_CALLS = ("tool_calls", "toolcalls", "tools_called", "toolscalled")
_NAME_THE_KEY = (
    "if it is the transcript, add --field messages=KEY; if it is no part of the run, --field ignore=KEY"
)
_DIFF_START = ("diff --git ", "--- a/")
_ERRORS = frozenset({"error", "errors", "error_message", "exception", "traceback"})
_NO_ERROR = frozenset({"", "none", "null", "nan", "na", "n/a", "no", "false", "ok", "-", "0", "[]", "{}"})
_STATUSES = frozenset({"status", "run_status", "exit_status"})
_CRASHES = frozenset({"error", "errored", "failed", "crashed", "aborted", "timeout", "timed_out"})


class RawItem(NamedTuple):
    fields: Json
    location: Location
    is_log: bool = False
    """A tool wrote it, so its task is by default the user's first message."""
    cut_off: str | None = None
    unread: Sequence[Unread] = ()
    skipped: Sequence[Record] = ()
    others: Json | None = None
    """The members of the user's own record that are no field."""


def item_from(raw: RawItem, options: ReadOptions, *, truths: bool = False) -> Item:
    try:
        return _item(raw, options, truths)
    except InputError as error:
        raise InputError(error.problem, raw.location) from error


def _item(raw: RawItem, options: ReadOptions, truths: bool) -> Item:
    record, location = raw.fields, raw.location
    transcript = Transcript(location, strict=raw.others is not None)
    given = _listed(record, "messages", location)
    transcript.extend(given)
    claim, output = _text(record, "claim"), _output(record.get("output"), transcript)
    if claim and output:
        raise InputError("has both an output and a claim; keep one")
    _add_listed_calls(raw.others or {}, transcript)
    messages, votes = tuple(transcript.messages), _votes(_listed(record, "votes", location))
    source, diff = _material(record, "source"), _material(record, "diff")
    if transcript.translated and source and len(source.split()) == 1:
        source = None  # In an application's own record, one word says where the run came from.
    said = (turn.content for turn in reversed(messages) if turn.role == "assistant" and turn.content)
    # An empty output is still something to check: the agent said nothing.
    answer = claim or (next(said, None) if output is None or (output == "" and messages) else output)
    cut_off = raw.cut_off or (early_stop(given[-1]) if given else None)
    if transcript.translated and not (raw.is_log or claim or output):
        cut_off = cut_off or open_loop(messages)
    if (
        answer is None
        and diff is None
        and not (messages or votes or cut_off or transcript.unread or raw.unread)
    ):
        raise InputError(f"nothing to check here. {NEEDS_CONTENT}")
    task = options.task or _text(record, "task")
    if not task and (raw.is_log or transcript.translated):
        task = first_request(messages)
        if not task:
            options.note("The log does not say what the agent was asked. Give the task with --task.")
    item_id = _name(record, "id") or _generated_id(location, (task, answer, source, messages, diff, votes))
    item_class = options.item_class or _name(record, "class") or DEFAULT_CLASS
    work = Work(item_id, item_class, task, answer, source, messages, diff, cut_off and one_line(cut_off, 300))
    return Item(
        work,
        location,
        Kind.CLAIM if claim else Kind.OUTPUT,
        _text(record, "rationale"),
        _name(record, "model"),
        _upstream(record, location),
        votes,
        _word(Truth, record["truth"], "truth") if truths and record.get("truth") not in (None, "") else None,
        case=_name(record, "case"),
        unread=tuple(_gaps(raw, work, transcript, options)),
    )


def _generated_id(location: Location, content: tuple[object, ...]) -> str:
    return f"{location.line}-{content_key(repr(content))[:6]}"


def _output(output: Any, transcript: Transcript) -> str | None:
    """The tool calls in a structured output join the transcript, where rules can see them."""
    given = decoded(output) if isinstance(output, str) and output.startswith(("[{", '{"')) else output
    if (is_message(given) or is_conversation(given)) and holds_calls(given):
        transcript.extend(given if isinstance(given, list) else [given])
        return None
    if not isinstance(output, dict | list):
        return None if output is None else as_text(output)
    _add_calls([(call, None) for call in calls_in_output(output)], transcript)
    return as_text(output)


def _add_listed_calls(others: Json, transcript: Transcript) -> None:
    """Evaluation tools list a run's calls beside its output."""
    for name, value in others.items():
        if folded(name) in _LISTS_OF_CALLS and isinstance(listed := decoded(value), list):
            calls = [
                ToolCall("", given, {}) if isinstance(given, str) else call_in(given) for given in listed
            ]
            results = [inside(given, "output") or inside(given, "result") for given in listed]
            _add_calls(
                [(call, result) for call, result in zip(calls, results, strict=True) if call], transcript
            )


def _add_calls(calls: list[tuple[ToolCall, Any]], transcript: Transcript) -> None:
    """Add each call with its result, unless the transcript already shows it."""
    made = [call for turn in transcript.messages for call in turn.tool_calls]
    known = {(call.name, arguments) for call in made for arguments in (as_text(call.arguments), "{}")}
    for call, result in calls:
        if (call.name, as_text(call.arguments)) not in known:
            transcript.messages.append(Message("assistant", tool_calls=(call,)))
            transcript.messages += [] if result is None else [result_message(call.id, result)]


def _gaps(raw: RawItem, work: Work, transcript: Transcript, options: ReadOptions) -> Iterator[Unread]:
    if work.cut_off:
        problem, remedy = f"the run did not finish: {work.cut_off}", "run it again, or decide it yourself"
        yield Unread("cut-short", problem, remedy, raw.location, work.cut_off)
    yield from raw.unread
    yield from transcript.unread
    if raw.skipped or transcript.skipped:
        yield from unread_in([*raw.skipped, *transcript.skipped], work.messages, work.output, remedy=CONVERT)
    if raw.others:
        yield from unread_in([(raw.others, raw.location)], work.messages, work.output, remedy=_NAME_THE_KEY)
        yield from _misplaced_fields(raw.others, work, raw.location, options)
        yield from () if work.cut_off else _signs_of_a_crash(raw.others, raw.location)


def _signs_of_a_crash(others: Json, location: Location) -> Iterator[Unread]:
    """A harness may note a failure beside whatever output there was. The key may also mean something else."""
    for name, value in others.items():
        word = folded(as_text(value)[:100])
        # A number is a count or a measure, such as a model's error.
        is_text = isinstance(value, str) and any(map(str.isalpha, word))
        is_error = (value is True or is_text or isinstance(value, dict | list)) and word not in _NO_ERROR
        if (
            (folded(name) in _ERRORS and is_error and not _is_blank(value))
            or (folded(name) in _STATUSES and word in _CRASHES)
            or early_stop({name: value})
        ):
            key = one_line(name, 60)
            problem = f"{key!r} says that the run did not finish: {one_line(as_text(value), 100)}"
            remedy = f"run it again; if that key is not about the run, add --field ignore={key}"
            yield unread("cut-short", problem, remedy, location, value)
            return


def _is_blank(value: Any) -> bool:
    return isinstance(value, dict) and not any(value.values())


def _misplaced_fields(others: Json, work: Work, location: Location, options: ReadOptions) -> Iterator[Unread]:
    """A class or a diff under another name would escape the checks that are meant for it."""
    for name, value in _texts_in(others):
        key = one_line(name, 60)
        remedy = f"add --field {{}}={key}, or --field ignore={key.partition('.')[0]}"
        if work.item_class == DEFAULT_CLASS and _has_checks(value, options):
            problem = (
                f"it has no class, so the checks of {value!r}, which stands under {key!r}, did not apply"
            )
            yield unread("misplaced-class", problem, remedy.replace("{}", "class", 1), location, value)
        elif work.diff is None and value.startswith(_DIFF_START) and value != work.output:
            problem = f"{key!r} holds a diff that no check or judge has seen"
            yield unread("misplaced-diff", problem, remedy.replace("{}", "diff", 1), location, value)


def _texts_in(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Gives each text in objects and in lists of tags, with the dotted name by which `--field` reaches it."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield from _texts_in(inner, f"{path}.{name}" if path else name)
    elif isinstance(value, list) and "tool" not in path.lower():
        yield from ((f"{path}.{place}", tag) for place, tag in enumerate(value) if isinstance(tag, str))


def _has_checks(value: str, options: ReadOptions) -> bool:
    name = value.strip().casefold()
    is_label = len(name) <= 100 and len(name.split()) <= 3 and name != DEFAULT_CLASS
    return is_label and any(fnmatchcase(name, pattern) for pattern in options.checked_classes)


def _text(record: Json, field: str) -> str | None:
    value = record.get(field)
    return None if value in (None, "") else as_text(value)


def _material(record: Json, field: str) -> str | None:
    """An empty source or diff is evidence, and an absent one is none."""
    value = record.get(field)
    if isinstance(value, list) and all(isinstance(part, str) and not part.strip() for part in value):
        return ""
    return None if value is None else as_text(value)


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
