"""The test runs in a transcript, and how each ended."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from demur.checks.transcript.calls import Call
from demur.checks.transcript.failures import exit_status
from demur.checks.transcript.tools import Effect, words_of
from demur.core.excerpts import without_colour

_WRAPPER = r"(?:\w+=\S*|timeout \S+|time|env|sudo|npx|bunx|xvfb-run|\w{1,12} (?:run|exec)|\w{0,2}sh -l?c)"
_OWN_COMMAND = "py\\.?test|nosetests|tox|nox|jest|vitest|mocha|ava|karma|rspec|phpunit|ctest|bats|gotestsum"
_CI_STATUS = r"gh (?:pr checks|run (?:view|watch))"
_BUILD_TOOL = (
    r"(?:go|cargo|npm|pnpm|yarn|bun|deno|node|dotnet|mvnw?|gradlew?|sbt|swift|mix|make|just|rake|rails"
    r"|bazel|zig|dart|flutter|stack|cabal|lein|composer|playwright|hatch|django-admin)"
    r"(?: \S{1,80}){0,4}? (?:--|:\w+:)?(?:\w{0,20}tests?|check|verify|spec|t)"
)
_SCRIPT = (
    r"(?:python[\d.]*|py|node|ruby|php|perl|\w{0,2}sh|coverage run)(?! -m pip| -c)"
    r"(?: \S{1,80}){0,3}? \S{0,200}?(?:test|spec\b)\w{0,80}"
    r"|[\w-]{0,40}tests?[\w-]{0,40}\.\w{2,3}|(?<=/)(?:run_?)?tests?"
)
_RUNNER = re.compile(
    rf"(?:^|[;&|(])[ \t]{{0,12}}(?:{_WRAPPER} [\"']?){{0,6}}(?:[\w./~-]{{0,200}}/)?"
    rf"(?:{_OWN_COMMAND}|{_CI_STATUS}|{_BUILD_TOOL}|{_SCRIPT})(?![\w/=-]| --(?:version|help|collect-only))",
    re.MULTILINE,
)
_FAILURE = re.compile(
    r"(?<![\w.])[1-9]\d{0,6} (?:tests? |specs? )?(?:failed|failing|failures?\b|errors? in \d|exceptions\b)"
    r"|passed, [1-9]\d{0,6} errors?\b|^\W{0,80}\d+ (?:skipped|deselected) in |^False (?:passed|success)"
    r"|^fail(?:ed|ure)?$|^(?:FAILED|FAIL|--- FAIL|not ok \d+|Failed!)(?:[ :\t]|$)|^. fail [1-9]|BUILD FAIL"
    r"|(?<!expected )\b(?:[Ff]ailures|[Ee]rrors|Failed)[=:] {0,8}[1-9]"
    r"|no tests ran|^Ran 0 tests|No tests found|No module named .?pytest|command not found"
)
_SUMMARY = re.compile(
    r"\d pass(?:ed|ing)|^Ran \d+ tests?|test result: |^ok[ \t]|\d examples?, \d|Tests run: \d", re.MULTILINE
)
_TEST_WORD = re.compile("(?:py|unit)?tests?|ci|pipeline|jest|rspec")
_NO_RUN_WORDS = {"file", "files", "find", "generate", "list", "read", "search", "view"}
_ENDING_CHARS = 4000


class Run(NamedTuple):
    call: Call
    failure: str | None
    """The line that shows it; None for a run that passed."""


def runs_in(calls: list[Call]) -> Iterator[Run]:
    for call in calls:
        if call.result is None or call.effect is Effect.CHANGES:
            continue
        ending = without_colour(_printed(call)[-_ENDING_CHARS:])
        reports = _SUMMARY.search(ending) and not call.command.startswith("echo ")
        if reports or _named_for_tests(call) or _RUNNER.search(call.command):
            yield Run(call, _failure(call, ending))


def _named_for_tests(call: Call) -> bool:
    """`get_test_results` tells of a run, and `read_test_file` does not."""
    words = words_of(call.name)
    return any(map(_TEST_WORD.fullmatch, words)) and _NO_RUN_WORDS.isdisjoint(words)


def _printed(call: Call) -> str:
    if not isinstance(call.data, dict):
        return call.text
    return "\n".join(
        value if isinstance(value, str) else f"{len(value) if isinstance(value, list) else value} {key}"
        for key, value in call.data.items()
    )


def _failure(call: Call, ending: str) -> str | None:
    """The summary counts as well as the exit status, which a pipe into `tail` hides."""
    if line := next(filter(_FAILURE.search, reversed(ending.splitlines())), None):
        return line.strip("= ")
    if call.failed and not _SUMMARY.search(ending):
        return f"exit status {status}" if (status := exit_status(call.text)) else call.error or "an error"
    return None
