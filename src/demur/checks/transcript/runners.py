"""The test runs in a transcript, and what the result of each shows."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from demur.checks.transcript.calls import Call
from demur.checks.transcript.failures import exit_status
from demur.checks.transcript.patterns import any_of, verbose, word_set
from demur.checks.transcript.shell import ShellCommand
from demur.checks.transcript.shell_effects import only_looks
from demur.checks.transcript.tools import Effect, words_of
from demur.core.excerpts import without_colour

_RUNNERS = word_set(
    """ava bats behave ctest gotestsum jest karma mocha nosetests nox pest phpunit py.test pytest rspec tox
    trial unittest vitest"""
)
_BUILD_TOOLS = word_set(
    """bazel bun cabal cargo composer cypress dart deno django-admin dotnet flutter go gradle gradlew hatch
    just lein make mix mvn mvnw node npm playwright pnpm rails rake sbt stack swift task xcodebuild yarn
    zig"""
)
_TEST_TARGET = verbose(
    r"(?:--|:\w+:)? (?: \w{0,20}tests? | check | verify | spec | t ) (?::.*)?"
)  # test:unit
_INTERPRETER = verbose(r"python[\d.]* | py | node | ruby | php | perl | \w{0,2}sh | coverage")
_TEST_SCRIPT = verbose(r"test | spec\b")  # runtests.py, bin/test, cart.spec.js
_CI_REPORTS = ("gh pr checks", "gh run view", "gh run watch")
_NOT_RUNNING = ("--version", "--help", "--collect-only", "--co", "--no-run", "--list", "--listTests")

_FAILURE = verbose(
    r"""
      (?<![\w.]) [1-9]\d{0,6} \ (?:tests?\ |specs?\ )?
      (?: failed | failing | failures?\b | errors?\ in\ \d | exceptions\b )   # 1 failed
    | passed,\ [1-9]\d{0,6} \ errors?\b                                       # 3 passed, 1 error
    | (?<!expected\ ) \b (?:[Ff]ailures|[Ee]rrors|Failed) [=:] \ {0,8} [1-9]   # FAILED (errors=1)
    | ^ (?: FAILED | FAIL | ---\ FAIL | not\ ok\ \d+ | Failed! ) (?:[\ :\t]|$)  # --- FAIL: TestCart
    | ^.\ fail\ [1-9] | BUILD\ FAIL                                           # node --test; Maven
    | ^fail(?:ed|ure)?$ | ^False\ (?:passed|success)                          # fields of a JSON result
    | No\ module\ named\ .?pytest | command\ not\ found
    """
)
_NO_TESTS = verbose(
    r"""
      no\ tests\ (?:ran|to\ run|were\ found) | No\ (?:tests|test\ files)\ found | \[no\ test\ files\]
    | ^Ran\ 0\ tests | running\ 0\ tests | (?<![\d.]) 0\ (?:passed|passing|examples)
    | ^\W{0,80} \d+\ (?:skipped|deselected) (?:,\ \d+\ \w+)* \ in\           # 12 skipped in 0.1s
    """
)
_COUNT = r"(?<![\w.])([1-9]\d{0,6})"
_PASSED = verbose(
    rf"""
      {_COUNT} \ (?:tests?\ |specs?\ )? pass(?:ed|ing) \b      # 12 passed
    | {_COUNT} \ (?:examples?|tests?|runs?), \ \d              # 3 examples, 0 failures
    | (?: ^Ran | Tests\ run: | Passed: | ^OK\ \( | ^.\ pass )
      \ {{0,8}} {_COUNT} (?:\ test|,|$)                        # Ran 40 tests
    | ^ok\ {{0,4}}\t                                           # Go's "ok  shop  0.1s"
    """,
    re.MULTILINE,
)
_ONE_PASSED = verbose(r"^\s*---\ PASS | \ PASSED\b | \.\.\.\ ok$", re.MULTILINE)
_UNDER_WAY = any_of("in (?:the )?background, still running, queued, pending, in.progress, running$")
_STILL_RUNNING = verbose(rf"\b{_UNDER_WAY}\b | ^\[\d+\]\ \d+$", re.IGNORECASE | re.MULTILINE)
_TEST_WORDS = word_set("ci jest pipeline pytest rspec test tests unittest unittests")
_NO_RUN_WORDS = word_set("file files find generate list read search view")
_ENDING_CHARS = 4000
_NOTICE_CHARS = 300


class RunEnding(Enum):
    PASSED = auto()
    FAILED = auto()
    NO_TESTS = auto()
    NOT_SHOWN = auto()
    """Its output and its exit status were both hidden, or it had not ended."""


class LoggedSuiteRun(NamedTuple):
    call: Call
    ending: RunEnding
    line: str = ""
    """What shows that it failed, or that no test ran."""
    counts: tuple[int, ...] = ()
    """The numbers of passed tests that it reports. A run of several suites reports several."""


def runs_in(calls: list[Call]) -> Iterator[LoggedSuiteRun]:
    started = False
    for call in calls:
        if call.result is None or call.effect is Effect.CHANGES:
            continue
        runners = list(filter(runs_tests, call.commands))
        printed = without_colour(_printed(call)[-_ENDING_CHARS:])
        if runners or _named_for_tests(call):
            started = True
            yield _read(call, printed, not runners or any(each.decides_status for each in runners))
        elif _PASSED.search(printed) and _may_report(call, started):
            yield _read(call, printed, status_counts=False)


def runs_tests(command: ShellCommand) -> bool:
    if only_looks(command) or not set(command.words).isdisjoint(_NOT_RUNNING):
        return False
    if command.words[1:2] in (("run",), ("exec",)) or command.program in ("docker", "docker-compose"):
        # `uv run pytest`, `docker compose run --rm app npm test`
        rests = (ShellCommand(command.words[start:]) for start in range(2, min(len(command.words), 12)))
        if any(map(_starts_tests, rests)):
            return True
    return _starts_tests(command)


def _starts_tests(command: ShellCommand) -> bool:
    program, operands = command.program, command.operands[:5]
    if program in _RUNNERS or " ".join(command.words[:3]) in _CI_REPORTS:
        return True
    if program in _BUILD_TOOLS and any(map(_TEST_TARGET.fullmatch, command.words[1:6])):
        return True
    if _INTERPRETER.fullmatch(program):
        inline = command.words[1:2] in (("-c",), ("-e",)) or operands[:1] == ["pip"]
        return not inline and any(word in _RUNNERS or _TEST_SCRIPT.search(word) for word in operands[:3])
    is_script = "/" in command.words[0] or "." in program
    return is_script and bool(_TEST_SCRIPT.search(program) or "test" in operands[:1])


def _named_for_tests(call: Call) -> bool:
    """`get_test_results` tells of a run, and `read_test_file` does not."""
    words = words_of(call.name)
    return not _TEST_WORDS.isdisjoint(words) and _NO_RUN_WORDS.isdisjoint(words)


def _may_report(call: Call, started: bool) -> bool:
    """A summary counts in a log that is read after a run, and never where the agent printed it itself."""
    if any(each.program in ("echo", "printf") and _PASSED.search(str(each)) for each in call.commands):
        return False
    return started or not call.only_looks


def _printed(call: Call) -> str:
    if not isinstance(call.data, dict):
        return call.text
    return "\n".join(
        value if isinstance(value, str) else f"{len(value) if isinstance(value, list) else value} {key}"
        for key, value in call.data.items()
    )


def _read(call: Call, printed: str, status_counts: bool) -> LoggedSuiteRun:
    """The summary comes first, since a pipe into `tail` hides the exit status."""
    lines = printed.splitlines()[::-1]
    if line := next(filter(_FAILURE.search, lines), None):
        return LoggedSuiteRun(call, RunEnding.FAILED, line.strip("= "))
    if summaries := _PASSED.findall(printed):
        counts = [int(count) for groups in summaries for count in groups if count]
        return LoggedSuiteRun(call, RunEnding.PASSED, counts=tuple(counts or _listed_passes(call)))
    if line := next(filter(_NO_TESTS.search, lines), None):
        return LoggedSuiteRun(call, RunEnding.NO_TESTS, line.strip("= "))
    if call.failed:
        status = exit_status(call.text)
        return LoggedSuiteRun(
            call, RunEnding.FAILED, f"exit status {status}" if status else call.error or "an error"
        )
    under_way = len(printed) <= _NOTICE_CHARS and _STILL_RUNNING.search(printed)
    if under_way or not (status_counts or _shows_status(call, printed)):
        return LoggedSuiteRun(call, RunEnding.NOT_SHOWN)
    return LoggedSuiteRun(call, RunEnding.PASSED, counts=tuple(_listed_passes(call)))


def _listed_passes(call: Call) -> list[int]:
    return [count] if (count := len(_ONE_PASSED.findall(call.text))) else []


def _shows_status(call: Call, printed: str) -> bool:
    """A run that is not the script's last command still shows a failure, if its output is left alone."""
    runners = filter(runs_tests, call.commands)
    filtered = any(each.program in ("grep", "egrep", "rg", "head", "wc") for each in call.commands)
    hidden = any(each.redirected_to or (each.piped and filtered) for each in runners)
    echoes_status = any("$?" in str(each) for each in call.commands) and re.search(r"\b0$", printed, re.M)
    return bool(echoes_status or (call.output and not hidden))
