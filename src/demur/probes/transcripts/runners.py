"""The test runs in a transcript, and how each ended."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from demur.probes.transcripts.calls import Call
from demur.probes.transcripts.tools import Effect, words_of

_COMMAND_KEYS = ("command", "cmd", "commands", "script", "code", "input")
_WRAPPER = r"(?:(?:\w+=\S*|timeout \S+|time|env|sudo|npx|bunx|xvfb-run|\w{1,12} (?:run|exec)|\w{0,2}sh -l?c) [\"']?){0,6}"
_RUNNER = re.compile(
    rf"(?:^|[;&|(] ?)[ \t]{{0,12}}{_WRAPPER}(?:[\w./~-]{{0,200}}/)?"
    r"(?:py\.?test|nosetests|tox|nox|jest|vitest|mocha|ava|karma|rspec|phpunit|pest|ctest|bats|prove|gotestsum"
    r"|(?:go|cargo|npm|pnpm|yarn|bun|deno|node|dotnet|mvnw?|gradlew?|sbt|swift|mix|make|just|rake|rails|bazel|zig|dart"
    r"|flutter|stack|cabal|lein|composer|playwright|hatch|django-admin)(?: \S{1,80}){0,4}? (?:--|:\w+:)?(?:\w*tests?|check|verify|spec|t|jest)"
    r"|(?:python[\d.]*|py|node|ruby|php|perl|\w{0,2}sh|coverage run)(?: \S{1,80}){0,3}? \S{0,200}?(?:test|spec|repro|verif|check)\w*"
    r"|[\w-]{0,40}tests?[\w-]{0,40}\.\w{2,3}|(?<=/)(?:run_?)?tests?)(?![\w/=-])",
    re.MULTILINE,
)
_FAILURE = re.compile(
    r"(?<![\w.])[1-9]\d{0,6} (?:tests? |specs? )?(?:failed|failing|failures?\b|errors? in \d|exceptions\b)"
    r"|^(?:FAILED|FAIL|--- FAIL|not ok \d+|Failed!)(?:[ :\t]|$)|\b(?:[Ff]ailures|[Ee]rrors|Failed)[=:] {0,8}[1-9]"
    r"|^. fail [1-9]|BUILD FAIL|no tests ran|^Ran 0 tests|No tests found|No module named \S*test|command not found",
    re.MULTILINE,
)
_SUMMARY = re.compile(
    r"\d passed|\d passing|^Ran \d+ tests?|test result: |^ok\s|\d examples?, \d", re.MULTILINE
)
_ENDING_CHARS = 4000


class Run(NamedTuple):
    call: Call
    command: str
    failure: str | None
    """The line that shows it; None for a run that passed."""


def runs_in(calls: list[Call]) -> Iterator[Run]:
    for call in calls:
        if call.result is None or call.effect is Effect.CHANGES:
            continue
        command = _command(call)
        ending = re.sub(r"\x1b\[[\d;]*m", "", _printed(call)[-_ENDING_CHARS:])
        named = call.effect is not Effect.READS and any(
            word.endswith(("test", "tests")) for word in words_of(call.name)
        )
        if named or _RUNNER.search(command) or _SUMMARY.search(ending):
            yield Run(call, command or call.name, _failure(call, ending))


def _command(call: Call) -> str:
    command = next((call.fields[key] for key in _COMMAND_KEYS if key in call.fields), None)
    if isinstance(command, list):
        return " ".join(map(str, command))
    return next((text for text in (command, call.arguments) if isinstance(text, str)), "")


def _printed(call: Call) -> str:
    if isinstance(call.data, dict):
        return "\n".join(
            f"{key}:\n{value}" if isinstance(value, str) else f"{key}: {value}"
            for key, value in call.data.items()
        )
    return call.text


def _failure(call: Call, ending: str) -> str | None:
    """The summary counts as well as the exit status, which a pipe into `tail` hides."""
    if line := next(filter(_FAILURE.search, reversed(ending.splitlines())), None):
        return line.strip("= ")
    if call.failed and not _SUMMARY.search(ending):
        return f"exit status {call.exit_status}" if call.exit_status else call.text
    return None
