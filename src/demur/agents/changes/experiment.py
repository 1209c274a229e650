"""Runs a change's tests in each of the ways that tell something, and gathers the findings."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from demur.agents.changes import findings
from demur.agents.changes.comparison import CaseEffect, Effects, FourWays
from demur.agents.changes.hunks import reverted_hunks
from demur.agents.changes.repository import ABSENT_MODE, Blob, ChangedFile, Trees
from demur.agents.changes.results import CaseName, CaseStatus, RepeatedRuns, SuiteRun
from demur.agents.changes.roles import FileRole, same_program
from demur.agents.changes.runner import SuiteRunner
from demur.agents.changes.scratch import ScratchCopies
from demur.config.change import ChangeConfig
from demur.core.evidence import Finding
from demur.core.runs import counted

QUICK_SUITE_SECONDS = 20
"""A failure in a suite that is quicker than this must be seen three times, and in a slower one twice."""


class SuiteUnusableError(Exception):
    """The tests can say nothing about this change. The arguments are the problem and its remedy."""


@dataclass
class Experiment:
    trees: Trees
    copies: ScratchCopies
    runner: SuiteRunner
    settings: ChangeConfig
    base: str
    tree: str
    roles: dict[ChangedFile, FileRole]
    tell: Callable[[str], None]
    """It is told what is about to run."""
    by_exit_status: bool = False
    """The runner wrote no report, so the command as a whole is the only test."""
    _again: dict[RepeatedRuns, Callable[[], SuiteRun]] = field(default_factory=dict)

    def run_four_ways(self) -> FourWays | None:
        """Gives None if the changed code, unlike the base, did not finish in time."""
        base = self._start("at the base", self.base, {})
        if base.first.exit_status is None:
            raise SuiteUnusableError(
                f"the tests were stopped after {self.settings.timeout:g} s at the base",
                "raise `timeout` under [change], or name fewer tests",
            )
        now = self._start("with the change", self.tree, {})
        if now.first.exit_status is None:
            return None
        if not base.first.cases and not now.first.cases:
            self.by_exit_status = True
            for tree in (base, now):
                tree.runs[0] = tree.first.as_one_case()
        if not base.having(CaseStatus.PASSED) and not now.having(CaseStatus.PASSED):
            first = now.first
            cause = first.cases[first.failures[0]].message if first.failures else first.last_words
            raise SuiteUnusableError(
                f"no test passed at the base or with the change ({cause or 'it printed nothing'})",
                "check the test command, and name the ignored files that it needs in `link` under [change]",
            )
        self._learn_test_files(base.first, now.first)
        old_tests, old_code, tests = now, None, self._having(FileRole.TEST, FileRole.HARNESS)
        if tests and len(tests) == len(self.roles):
            old_tests = base
        elif tests:
            old_tests = self._start(
                "of the base on the new code", self.tree, {f.path: f.before for f in tests}
            )
        if self._having(FileRole.TEST) and self._having(FileRole.SOURCE):
            added = {file.path: file.after for file in tests}
            old_code = RepeatedRuns([self._run("of the change on the old code", self.base, added)])
        return FourWays(base, now, old_tests, old_code)

    def settled_effects(self, ways: FourWays) -> Effects:
        """Repeats the runs while something that matters could be a flake."""
        effects = ways.effects()
        failures_wanted = 3 if ways.now.first.seconds < QUICK_SUITE_SECONDS else 2
        for effect in CaseEffect:
            for side, wanted in zip(ways.witnesses(effect) or (), (failures_wanted, 2), strict=False):
                while effect in effects and len(side.runs) < wanted and side.runs[-1].exit_status is not None:
                    side.runs.append(self._again[side]())
                    effects = ways.effects()
        if fixed := effects.pop(CaseEffect.FIXED, None):
            for name, in_doubt in zip(fixed, self._may_be_edited(fixed, ways), strict=True):
                effects.setdefault(CaseEffect.PERHAPS_FIXED if in_doubt else CaseEffect.FIXED, []).append(
                    name
                )
        return effects

    def revert_hunks(self, now: RepeatedRuns) -> Iterator[Finding]:
        """Runs the tests without each hunk of the source in turn, while the budget lasts."""
        passing, usual = now.having(CaseStatus.PASSED), now.first.seconds
        deadline = time.monotonic() + self.settings.hunk_budget
        unnoticed, tried = [], 0
        for place, path, blob in self._hunks():
            left = deadline - time.monotonic()
            if left < usual:
                yield findings.note(
                    "hunks-untried",
                    f"{counted(tried, 'hunk')} could be reverted within the budget of "
                    f"{self.settings.hunk_budget:g} s; those from {place} on were not tried",
                )
                break
            # Without the hunk the code may loop for ever, which the tests may be said to notice.
            run = self._run(f"without {place}", self.tree, {path: blob}, 3 * usual + 5)
            tried += 1
            if all(run.result(name).status is CaseStatus.PASSED for name in passing):
                unnoticed.append(place)
        if unnoticed:
            message = f"no test noticed the reverting of {counted(len(unnoticed), 'hunk')} of {tried}"
            yield findings.note("untested-hunk", f"{message}: {', '.join(unnoticed)}")

    def _hunks(self) -> Iterator[tuple[str, str, Blob]]:
        for file in self._having(FileRole.SOURCE):
            if ABSENT_MODE in (file.before.mode, file.after.mode):
                yield file.path, file.path, file.before
                continue
            before, after = self.trees.content(file.before), self.trees.content(file.after)
            for hunk in reverted_hunks(before, after, self.trees.bare_diff(file)):
                if not same_program(file.path, hunk.content, after):
                    blob = replace(file.after, id=self.trees.store(hunk.content))
                    yield f"{file.path}:{hunk.line}", file.path, blob

    def _having(self, *roles: FileRole) -> list[ChangedFile]:
        return [file for file, role in self.roles.items() if role in roles]

    def _learn_test_files(self, *runs: SuiteRun) -> None:
        """A file with an unusual name holds tests if the report says so. A module's doctests do not count."""
        holders = {case.file for run in runs for name, case in run.cases.items() if not _is_doctest(name)}
        for file in self._having(FileRole.SOURCE, FileRole.OTHER):
            if any(f"/{file.path}".endswith(f"/{holder}") for holder in holders if holder):
                self.roles[file] = FileRole.TEST

    def _may_be_edited(self, names: list[CaseName], ways: FourWays) -> Iterator[bool]:
        """A test that lives in the source, as a doctest does, cannot be run as the base had it.

        And where no source changed, an edited file of data may be what the test expects.
        """
        edited = self._having(FileRole.SOURCE, FileRole.OTHER)
        texts = [self.trees.content(file.before) for file in self._having(FileRole.SOURCE)]
        for name in names:
            if not texts:
                yield True
            elif holder := ways.old_tests.first.cases[name].file:
                yield any(f"/{file.path}".endswith(f"/{holder}") for file in edited)
            else:
                own_name = name.name.rpartition("::")[2].partition("[")[0].encode()
                yield any(own_name in text for text in texts)

    def _start(self, label: str, tree: str, replaced: Mapping[str, Blob]) -> RepeatedRuns:
        runs = RepeatedRuns([self._run(label, tree, replaced)])
        self._again[runs] = lambda: self._run(f"{label} again", tree, replaced)
        return runs

    def _run(self, label: str, tree: str, replaced: Mapping[str, Blob], seconds: float = 86_400) -> SuiteRun:
        self.tell(f"Running the tests {label}")
        with self.copies.of(tree, replaced) as copy:
            run = self.runner.run(copy, min(seconds, self.settings.timeout))
        return run.as_one_case() if self.by_exit_status else run


def _is_doctest(name: CaseName) -> bool:
    """pytest names a doctest after the object that holds it, as in `shop.prices.total`."""
    return name.group.rpartition(".")[2] in name.name.partition("[")[0].split(".")
