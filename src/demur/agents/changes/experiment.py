"""Runs a change's tests in each of the ways that tell something, and gathers the findings."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace

from demur.agents.changes import findings, gaps
from demur.agents.changes.comparison import CaseEffect, Effects, FourWays
from demur.agents.changes.hunks import reverted_hunks
from demur.agents.changes.inline_tests import with_tests_of
from demur.agents.changes.layouts import Layouts
from demur.agents.changes.names import VaryingNames
from demur.agents.changes.repository import ABSENT_MODE, Blob, Trees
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
    """The tests can say nothing about this change. The argument is the `Gap` that says why."""


@dataclass
class Experiment:
    trees: Trees
    copies: ScratchCopies
    runner: SuiteRunner
    settings: ChangeConfig
    base: str
    tree: str
    layouts: Layouts
    tell: Callable[[str], None]
    """It is told what is about to run."""
    by_exit_status: bool = False
    """The runner wrote no report, so the command as a whole is the only test."""
    _varying: VaryingNames = field(default_factory=VaryingNames)
    _again: dict[RepeatedRuns, Callable[[], SuiteRun]] = field(default_factory=dict)

    def run_four_ways(self) -> FourWays | None:
        """Gives None if the changed code, unlike the base, did not finish in time."""
        base = self._start("at the base", self.base, {})
        if base.first.exit_status is None:
            problem = f"the tests were stopped after {self.settings.timeout:g} s at the base"
            remedy = "raise `timeout` under [change], or name fewer tests"
            raise SuiteUnusableError(gaps.Gap("tests-not-run", problem, remedy))
        now = self._start("with the change", self.tree, {})
        if now.first.exit_status is None:
            return None
        if not base.first.cases and not now.first.cases:
            self.by_exit_status = True
            for tree in (base, now):
                tree.runs[0] = tree.first.as_one_case()
        if not base.having(CaseStatus.PASSED) and not now.having(CaseStatus.PASSED):
            raise SuiteUnusableError(
                self._missing_file(now, now.first.failures)
                or gaps.on_a_suite_that_never_passes(now.first, has_report=not self.by_exit_status)
            )
        self.layouts.learn_tests(base.first, now.first)
        old_tests, old_code = now, None
        if len(self.layouts.having(FileRole.TEST, FileRole.HARNESS)) == len(self.layouts.roles):
            old_tests = base
        elif restored := self.layouts.old_tests():
            old_tests = self._start("of the base on the new code", self.tree, restored)
        self._learn_varying_names(base, now if old_tests is base else old_tests)
        if self.layouts.having(FileRole.SOURCE) and (added := self.layouts.new_tests()):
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

    def gap(self, ways: FourWays, effects: Effects) -> gaps.Gap | None:
        """Looks for a reason why the runs may have shown less than they seem to."""
        if missing := self._missing_file(ways.now, effects.get(CaseEffect.OLD_FAILURE, [])):
            return missing
        unguided = ways.now.first.unguided
        # A linked build of broken code fails at the base too, and so looks like an old failure.
        in_doubt = unguided or (self.settings.link and CaseEffect.OLD_FAILURE in effects)
        source = [file for file in self.layouts.having(FileRole.SOURCE) if file.after.mode != ABSENT_MODE]
        if not in_doubt or not source or effects.keys() - {CaseEffect.OLD_FAILURE, CaseEffect.FLAKY}:
            return None
        spoilt = {file.path: replace(file.after, id=self.trees.store(b")(\n")) for file in source}
        run = self._run("with the changed files spoilt", self.tree, spoilt)
        if all(run.result(name).status is case.status for name, case in ways.now.first.cases.items()):
            return gaps.on_unread_source(unguided=unguided)
        return None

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
        for file in self.layouts.having(FileRole.SOURCE):
            if ABSENT_MODE in (file.before.mode, file.after.mode):
                yield file.path, file.path, file.before
                continue
            before, after = self.trees.content(file.before), self.trees.content(file.after)
            for hunk in reverted_hunks(before, after, self.trees.bare_diff(file)):
                if not same_program(file.path, with_tests_of(file.path, hunk.content, after), after):
                    blob = replace(file.after, id=self.trees.store(hunk.content))
                    yield f"{file.path}:{hunk.line}", file.path, blob

    def _missing_file(self, runs: RepeatedRuns, names: list[CaseName]) -> gaps.Gap | None:
        messages = (runs.first.result(name).message for name in names)
        # Node.js does not say why a file failed to load.
        ends = tuple(f"/{name.name}" for name in names if name.is_a_file)
        paths = [path for path in self.trees.files(self.tree) if f"/{path}".endswith(ends)] if ends else []
        texts = (self.trees.read(self.tree, path).decode(errors="replace") for path in paths)
        return gaps.on_ignored_files(messages, texts, self.copies.left_out)

    def _learn_varying_names(self, base: RepeatedRuns, other: RepeatedRuns) -> None:
        """Where names both come and go, a second run of the base shows whether they do so by themselves."""
        before, after = base.first.cases.keys(), other.first.cases.keys()
        if {name.group for name in before - after} & {name.group for name in after - before}:
            base.runs.append(self._again[base]())
            self._varying = VaryingNames.between(*base.runs)
            for runs in self._again:
                runs.runs[:] = map(self._varying.folded, runs.runs)

    def _may_be_edited(self, names: list[CaseName], ways: FourWays) -> Iterator[bool]:
        """A file of data may be what a test expects, so a fix must hold without the edits to data."""
        has_source, runs = bool(self.layouts.having(FileRole.SOURCE)), ways.old_tests.first
        if has_source and (data := {file.path: file.before for file in self.layouts.data()}):
            runs = self._run("of the base with its data", self.tree, self.layouts.old_tests() | data)
        for name in names:
            case = runs.result(name)
            yield (
                not has_source
                or case.status is not CaseStatus.PASSED
                or self.layouts.may_be_edited(name, case.file)
            )

    def _start(self, label: str, tree: str, replaced: Mapping[str, Blob]) -> RepeatedRuns:
        runs = RepeatedRuns([self._run(label, tree, replaced)])
        self._again[runs] = lambda: self._run(f"{label} again", tree, replaced)
        return runs

    def _run(self, label: str, tree: str, replaced: Mapping[str, Blob], seconds: float = 86_400) -> SuiteRun:
        self.tell(f"Running the tests {label}")
        with self.copies.of(tree, replaced) as copy:
            run = self.runner.run(copy, min(seconds, self.settings.timeout))
        return run.as_one_case() if self.by_exit_status else self._varying.folded(run)
