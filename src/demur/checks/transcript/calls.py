"""A transcript as its tool calls, each with its result."""

import re
from collections import defaultdict, deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import orjson

from demur.checks.transcript.failures import (
    ends_in_error,
    exit_status,
    holds_error,
    is_bad_news,
    is_refusal,
    opens_with_error,
    was_interrupted,
)
from demur.checks.transcript.shell import ShellCommand, commands_in, script_of
from demur.checks.transcript.shell_effects import lasting_deeds, only_looks, writes_rows
from demur.checks.transcript.tools import (
    Effect,
    answers_user,
    asks_user,
    effect_of,
    hands_over,
    only_thinks,
    refuses,
)
from demur.core.excerpts import one_line
from demur.core.items import Json, Message, Work

_CODE_KEYS = ("code", "sql", "query", "input")
_OPERATION_KEYS = ("action", "operation", "method")
_PATH_KEYS = ("path", "file_path", "filepath", "file", "filename", "target_file", "notebook_path")
_AMOUNT = re.compile(r"\d{1,12}(?:\.\d{1,2})?")
_WRAPPING = re.compile(r"<returncode>\d{1,3}</returncode>|</?(?:output|error|tool_use_error)>")
_ERROR_KEYS = ("error", "message", "stderr")


@dataclass(frozen=True)
class Call:
    step: int
    name: str
    arguments: Any
    prompt: Message | None
    """The user's latest message before the call, or answer to a tool that asks them."""
    offer: str
    """What the agent had last said before that message."""
    result: Message | None
    result_step: int
    prompt_step: int

    def __str__(self) -> str:
        return f"{one_line(self.name)}({one_line(self.subject, 30)})"

    @property
    def subject(self) -> str:
        """The first plain argument, which as a rule says what the call is about."""
        return next(
            (str(value) for value in self.fields.values() if isinstance(value, str | int | float)), ""
        )

    @property
    def command(self) -> str:
        """Gives what a shell or an interpreter was given; empty for other tools."""
        if self.effect is not Effect.UNKNOWN:
            return ""
        return script_of(self.arguments) or self.argument(*_CODE_KEYS)

    @cached_property
    def commands(self) -> tuple[ShellCommand, ...]:
        """The simple commands of a call to a shell."""
        return commands_in(script_of(self.arguments)) if self.effect is Effect.UNKNOWN else ()

    @property
    def path(self) -> str:
        return self.argument(*_PATH_KEYS)

    def argument(self, *names: str) -> str:
        """The text under the first of these names; tools differ in what they call one thing."""
        return next((text for name in names if isinstance(text := self.fields.get(name), str)), "")

    @property
    def fields(self) -> Json:
        return self.arguments if isinstance(self.arguments, dict) else {}

    @cached_property
    def effect(self) -> Effect:
        """A tool that does several things is told which in an argument, as in `editor(command="view")`."""
        operation = self.argument(*_OPERATION_KEYS) or (self.path and self.argument("command"))
        named = effect_of(self.name)
        if named is Effect.READS and writes_rows(self.argument("sql", "query", "statement")):
            return Effect.UNKNOWN
        chosen = effect_of(operation) if operation.isidentifier() else Effect.UNKNOWN
        is_open = named is Effect.UNKNOWN or (
            named is Effect.CHANGES and chosen is Effect.READS and self.path
        )
        return chosen if is_open else named

    @property
    def deed(self) -> str:
        """Words for the lasting change that the call sets out to make; empty if it makes none."""
        return self.name if self.effect is Effect.CHANGES else lasting_deeds(self.commands, self.command)

    @property
    def is_opaque(self) -> bool:
        """Neither the tool's name nor a command tells what the call does, so it may have changed anything."""
        is_talk = only_thinks(self.name) or hands_over(self.name) or answers_user(self.name)
        return self.effect is Effect.UNKNOWN and not (is_talk or self.command or self.commands)

    @property
    def text(self) -> str:
        return self.result.content if self.result else ""

    @property
    def output(self) -> str:
        """The result without the tags that a harness puts around it."""
        return _WRAPPING.sub("", self.text).strip()

    @cached_property
    def data(self) -> Any:
        """The result as parsed JSON, or as text where it is not JSON."""
        try:
            return orjson.loads(self.text)
        except orjson.JSONDecodeError:
            return self.text

    @property
    def error(self) -> str:
        """What a failed call said, without the JSON or the tags around it."""
        fields = self.data if isinstance(self.data, dict) else {}
        return next(
            (fields[key] for key in _ERROR_KEYS if fields.get(key) and isinstance(fields[key], str)),
            self.output or self.text,
        )

    @cached_property
    def failed(self) -> bool:
        if self.result is None:
            return False
        status = None if self.effect is Effect.READS else exit_status(self.text)
        if status and was_interrupted(status):
            return False
        if self.result.is_error:
            return True
        if refuses(self.name) and is_refusal(self.text):
            return False
        looked_up = self.effect is Effect.READS
        if status is not None:
            return status != 0
        if isinstance(self.data, dict):
            return holds_error(self.data, looked_up=looked_up)
        if not isinstance(self.data, str):
            return False
        if opens_with_error(self.data):
            return True
        return ends_in_error(self.data) if self.command else not looked_up and is_bad_news(self.data)

    @property
    def made_change(self) -> bool:
        return self.effect is Effect.CHANGES and not self.failed

    @property
    def leaves(self) -> Iterator[tuple[str, str]]:
        """Each plain value in the arguments, at any depth, with the key nearest to it."""
        return leaves_of(self.fields)

    @property
    def amounts(self) -> list[str]:
        return [value for key, value in self.leaves if key == "amount" and _AMOUNT.fullmatch(value)]

    @property
    def only_looks(self) -> bool:
        """The call is known to change nothing. One to an unfamiliar tool or program may have."""
        return self.effect is Effect.READS or (bool(self.commands) and all(map(only_looks, self.commands)))

    @property
    def succeeded(self) -> bool:
        return self.result is not None and not self.failed


def leaves_of(value: Any, key: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for name, inner in value.items():
            yield from leaves_of(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from leaves_of(inner, key)
    else:
        yield key, str(value)


_latest: tuple[tuple[Message, ...], tuple[Call, ...]] = ((), ())


def calls_in(work: Work) -> list[Call]:
    """Every probe asks this of the same transcript in turn, so the latest answer is kept."""
    global _latest
    messages, calls = _latest
    if messages is not work.messages:
        _, calls = _latest = work.messages, tuple(_calls(work))
    return list(calls)


def calls_before(work: Work, step: int | None) -> list[Call]:
    """Gives the calls whose results the agent had by a step; all of them, for an answer given apart."""
    return [call for call in calls_in(work) if step is None or call.result_step < step]


def successful_changes(work: Work) -> list[Call]:
    """Gives the calls that changed state: by their tool's verb, or by a command that deletes or pushes."""
    return [call for call in calls_in(work) if call.deed and call.succeeded]


def _calls(work: Work) -> list[Call]:
    answers = _answers(work.messages)
    calls, prompt, offer, said, asked_at = [], None, "", "", -1
    questions: dict[int, str] = {}
    for step, message in enumerate(work.messages):
        if message.role == "user" and message.content:
            prompt, offer, asked_at = message, said, step
        elif step in questions:
            prompt, offer, asked_at = message, questions[step], step
        elif message.role == "assistant" and message.content:
            said = message.content
        for place, call in enumerate(message.tool_calls):
            at = answers.get((step, place))
            result = None if at is None else work.messages[at]
            answered_at = step if at is None else at
            calls.append(Call(step, call.name, call.arguments, prompt, offer, result, answered_at, asked_at))
            if at is not None and asks_user(call.name):
                questions[at] = calls[-1].subject
    return calls


def _answers(messages: tuple[Message, ...]) -> dict[tuple[int, int], int]:
    """Ids may be reused or missing: a result answers the nearest earlier message's first open call."""
    answers: dict[tuple[int, int], int] = {}
    waiting: dict[str | None, deque[tuple[int, int]]] = {}
    for step, message in enumerate(messages):
        if message.tool_calls:
            made = defaultdict[str | None, deque[tuple[int, int]]](deque)
            for place, call in enumerate(message.tool_calls):
                made[call.id].append((step, place))
                made[None].append((step, place))
            waiting.update(made)
        elif message.role == "tool":
            candidates = waiting.get(message.tool_call_id) or waiting.get(None)
            while candidates and candidates[0] in answers:
                candidates.popleft()
            if candidates:
                answers[candidates.popleft()] = step
    return answers


def writes_commands_as_text(work: Work) -> bool:
    """Some agents put commands in code blocks and get the results as user messages, so no call shows."""
    turns = pairwise(work.messages)
    fenced = any(
        said.role == "assistant" and "```" in said.content and got.role == "user" for said, got in turns
    )
    return fenced and not calls_in(work)


def system_text(work: Work) -> str:
    return "\n".join(message.content for message in work.messages if message.role == "system")
