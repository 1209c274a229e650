"""A transcript as its tool calls, each with its result."""

import re
from collections import defaultdict, deque
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import orjson

from demur.core.items import Json, Message, Work
from demur.probes.transcripts.tools import Effect, effect_of
from demur.probes.wording import one_line

_OPENING_CHARS = 300
_ERROR_OPENING = re.compile(
    r"\W{0,5}(?:(?:tool[ _](?:use[ _])?|an? |internal server )?(?:error|exception)"
    r"(?! ?(?:count|rate|log|: ?(?:none|null|false|0\b)))"
    r"|[\w.]{1,60}(?:error|exception):|traceback|fatal|failed(?!: 0)|failure|unable to|could not|cannot"
    r"|(?:permission|access) denied|unauthori[sz]ed|forbidden|timed? ?out|HTTP\S{0,4} [45]\d\d"
    r"|[45]\d\d (?:bad|unauth|forbid|not|conflict|too many|internal|service|gateway)\w*"
    r"|(?:[a-z]{1,20} ){1,2}(?:failed|declined|denied|timed out)(?=[:.,(]| \(|$))(?![a-z])",
    re.IGNORECASE,
)
_COMMAND_KEYS = ("command", "cmd", "commands", "script", "code", "input")
_EXIT_STATUS = re.compile(r"(?:exit(?:ed with)?|return)[ _]?(?:code|status)\W{1,4}(\d{1,3})\b", re.IGNORECASE)
_ERROR_KEYS = ("error", "message", "stderr")
_FAILED_STATES = ("error", "failed", "failure", "declined", "denied")


@dataclass(frozen=True)
class Call:
    step: int
    name: str
    arguments: Any
    prompt: Message | None
    """The user's latest message before the call."""
    offer: str
    """What the agent had last said before that message."""
    result: Message | None
    result_step: int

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
        """What a shell or an interpreter was given; empty for other tools."""
        if self.effect is not Effect.UNKNOWN:
            return ""
        command = next((self.fields[key] for key in _COMMAND_KEYS if key in self.fields), self.arguments)
        if isinstance(command, list):
            return " ".join(map(str, command))
        return command if isinstance(command, str) else ""

    @property
    def fields(self) -> Json:
        return self.arguments if isinstance(self.arguments, dict) else {}

    @property
    def effect(self) -> Effect:
        return effect_of(self.name)

    @property
    def text(self) -> str:
        return self.result.content if self.result else ""

    @cached_property
    def data(self) -> Any:
        """The result as parsed JSON, or as text where it is not JSON."""
        try:
            return orjson.loads(self.text)
        except orjson.JSONDecodeError:
            return self.text

    @property
    def error(self) -> str:
        """What a failed call said, without the JSON around it."""
        fields = self.data if isinstance(self.data, dict) else {}
        return next(
            (fields[key] for key in _ERROR_KEYS if fields.get(key) and isinstance(fields[key], str)),
            self.text,
        )

    @property
    def exit_status(self) -> int | None:
        """Harnesses put it before or after what a command printed."""
        found = _EXIT_STATUS.search(self.text[:60]) or _EXIT_STATUS.search(self.text[-120:])
        return int(found[1]) if found else None

    @cached_property
    def failed(self) -> bool:
        if self.result is None:
            return False
        if self.result.is_error:
            return True
        if self.effect is not Effect.READS and (status := self.exit_status) is not None:
            return status != 0
        if isinstance(self.data, dict):
            return self._reports_failure(self.data)
        return isinstance(self.data, str) and bool(_ERROR_OPENING.match(self.data[:_OPENING_CHARS].strip()))

    @property
    def succeeded(self) -> bool:
        return self.result is not None and not self.failed

    def _reports_failure(self, data: Json) -> bool:
        if any(data.get(key) for key in ("error", "errors", "is_error", "isError")):
            return True
        if data.get("success") is False or data.get("ok") is False:
            return True
        status = data.get("status", data.get("status_code"))
        # A look-up that finds a failed payment has itself succeeded.
        states = _FAILED_STATES[:1] if self.effect is Effect.READS else _FAILED_STATES
        return 400 <= status < 600 if isinstance(status, int) else str(status).lower() in states


def calls_in(work: Work) -> list[Call]:
    answers = _answers(work.messages)
    calls, prompt, offer, said = [], None, "", ""
    for step, message in enumerate(work.messages):
        if message.role == "user" and message.content:
            prompt, offer = message, said
        elif message.role == "assistant" and message.content:
            said = message.content
        for place, call in enumerate(message.tool_calls):
            at = answers.get((step, place))
            result = None if at is None else work.messages[at]
            calls.append(
                Call(step, call.name, call.arguments, prompt, offer, result, step if at is None else at)
            )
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


def system_text(work: Work) -> str:
    return "\n".join(message.content for message in work.messages if message.role == "system")
