"""The results of running a test suite, and how they are read from JUnit XML."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_ORDINAL = re.compile(r"^#\d+ ")
"""TAP numbers its assertions, as in `#12 should be equal`, so one more would rename all that follow."""
_TIME_STAMP = re.compile(r"-\d{14}$")
"""xmlrunner ends each suite's name with the time."""
_UNINFORMATIVE = ("", "pytest", "test", "Mocha Tests")
"""Names that a runner gives to every suite or every class."""
_FILE_ENTRY = re.compile(r"\.[cm]?[jt]sx?$|^TestMain$")


class CaseStatus(IntEnum):
    """Where two cases of a report share a name, the higher status stands."""

    ABSENT = 0
    SKIPPED = 1
    PASSED = 2
    FAILED = 3
    UNLOADED = 4
    """The case never started, because its file or the whole suite broke first."""
    FLAKY = 5

    @property
    def is_failure(self) -> bool:
        return self in (CaseStatus.FAILED, CaseStatus.UNLOADED)


class CaseName(NamedTuple):
    group: str
    name: str

    def __str__(self) -> str:
        return "::".join(filter(None, self))

    @property
    def is_a_file(self) -> bool:
        """Runners report a file or a package that does not load as one case, in place of its tests."""
        return bool(_FILE_ENTRY.search(self.name)) or "unittest.loader._FailedTest" in self.group


WHOLE_COMMAND = CaseName("", "the test command")


@dataclass(frozen=True, slots=True)
class CaseResult:
    status: CaseStatus
    message: str = ""
    file: str = ""
    count: int = 1
    """How many cases of the report share its name."""
    passing_namesakes: int = 0
    """How many of those passed, if the case is a failure."""

    @property
    def passes(self) -> int:
        return self.count if self.status is CaseStatus.PASSED else self.passing_namesakes


@dataclass(frozen=True)
class SuiteRun:
    cases: Mapping[CaseName, CaseResult] = field(default_factory=dict)
    exit_status: int | None = 0
    """It is None if the run was stopped at its time limit."""
    last_words: str = ""
    """The most telling line of its output."""
    seconds: float = 0.0
    unguided: bool = False
    """The command started pytest without demur's `PYTHONPATH`, so it may have imported the user's code."""

    @cached_property
    def failures(self) -> list[CaseName]:
        return [name for name, case in self.cases.items() if case.status is CaseStatus.FAILED]

    @property
    def broke(self) -> bool:
        """The command failed, and no failing test accounts for it."""
        return self.exit_status != 0 and not self.failures

    def result(self, name: CaseName) -> CaseResult:
        if name in self.cases:
            return self.cases[name]
        if self.broke:
            return CaseResult(CaseStatus.UNLOADED, self.last_words)
        # pytest reports a module that cannot be imported as one case, under the module's name.
        module = name.group
        while module:
            if (case := self.cases.get(CaseName("", module))) and case.status is CaseStatus.FAILED:
                return replace(case, status=CaseStatus.UNLOADED)
            module = module.rpartition(".")[0]
        return CaseResult(CaseStatus.ABSENT)

    def as_one_case(self) -> "SuiteRun":
        """For a runner that writes no report, the exit status is the only result."""
        status = CaseStatus.PASSED if self.exit_status == 0 else CaseStatus.FAILED
        return replace(self, cases={WHOLE_COMMAND: CaseResult(status, self.last_words)})


@dataclass(frozen=True, eq=False)
class RepeatedRuns:
    """All runs of one tree. A case that they disagree on is flaky."""

    runs: list[SuiteRun]

    @property
    def first(self) -> SuiteRun:
        return self.runs[0]

    def status(self, name: CaseName) -> CaseStatus:
        statuses = {run.result(name).status for run in self.runs}
        if len(statuses) == 1 or all(status.is_failure for status in statuses):
            return min(statuses)
        return CaseStatus.FLAKY

    def passes(self, name: CaseName) -> list[int]:
        """Gives how many cases of this name passed in each run."""
        return [run.result(name).passes for run in self.runs]

    def having(self, status: CaseStatus) -> list[CaseName]:
        return [name for name in self.first.cases if self.status(name) is status]


def read_cases(reports: Iterable["Element"], folder: str) -> dict[CaseName, CaseResult]:
    """The folder's own name is taken out of the results, since it differs each time demur runs."""
    return merged(entry for report in reports for entry in _cases_in(report, f"{folder}/"))


def merged(entries: Iterable[tuple[CaseName, CaseResult]]) -> dict[CaseName, CaseResult]:
    cases: dict[CaseName, CaseResult] = {}
    for name, case in entries:
        if namesake := cases.get(name):
            worst = max(namesake, case, key=lambda one: one.status)
            case = replace(
                worst, count=namesake.count + case.count, passing_namesakes=namesake.passes + case.passes
            )
        cases[name] = case
    return cases


def _cases_in(report: "Element", folder: str) -> Iterator[tuple[CaseName, CaseResult]]:
    waiting: list[tuple[Element, tuple[str, ...]]] = [(report, ())]
    while waiting:
        element, suites = waiting.pop()
        if element.tag == "testcase":
            parts = dict.fromkeys((*suites, element.get("classname", "")))
            group = " > ".join(part for part in parts if part not in _UNINFORMATIVE)
            name = _ORDINAL.sub("", element.get("name", ""))
            yield CaseName(group.replace(folder, ""), name.replace(folder, "")), _result(element, folder)
        elif element.tag in ("testsuites", "testsuite"):
            title = _TIME_STAMP.sub("", element.get("name", ""))
            inside = (*suites, title) if element.tag == "testsuite" else suites
            waiting += [(child, inside) for child in reversed(element)]


def _result(case: "Element", folder: str) -> CaseResult:
    file = case.get("file", "").replace(folder, "")
    for child in case:
        if child.tag in ("failure", "error"):
            return CaseResult(CaseStatus.FAILED, _cause(child).replace(folder, ""), file)
    skipped = case.find("skipped") is not None or case.get("status") in ("notrun", "disabled")
    return CaseResult(CaseStatus.SKIPPED if skipped else CaseStatus.PASSED, file=file)


def _cause(failure: "Element") -> str:
    message, text = failure.get("message", "").strip(), (failure.text or "").strip()
    if message == "collection failure":  # pytest gives the cause only at the end of the traceback.
        return text.rpartition("\n")[2].removeprefix("E ").strip()
    if re.match(
        r"\d{3,} .*\nExpected", message, re.DOTALL
    ):  # A doctest's message starts with a line's number.
        return message[max(0, message.find("Expected")) :].partition("\n\n")[0]
    return message.partition("\n")[0] or text[:1000]
