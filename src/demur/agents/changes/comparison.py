"""Compares the test results of a change's trees, and says what the change did to each test."""

from dataclasses import dataclass, field
from enum import StrEnum

from demur.agents.changes.names import own_name, paired
from demur.agents.changes.results import WHOLE_COMMAND, CaseName, CaseStatus, RepeatedRuns

PASSED, FAILED, FLAKY = CaseStatus.PASSED, CaseStatus.FAILED, CaseStatus.FLAKY


class CaseEffect(StrEnum):
    """What a change did to one test. The values are the codes of the findings."""

    REGRESSED = "regression"
    BENT = "bent-test"
    MASKED = "masked-failure"
    SILENCED = "silenced-test"
    UNLOADED = "unloaded-test"
    NEW_FAILING = "new-test-fails"
    PASSES_EITHER_WAY = "passes-either-way"
    FIXED = "fixed-test"
    PERHAPS_FIXED = "perhaps-fixed"
    NEEDS_THE_CHANGE = "new-test"
    COMPANION = "companion-test"
    DROPPED = "dropped-test"
    OLD_FAILURE = "old-failure"
    FLAKY = "flaky-test"


Effects = dict[CaseEffect, list[CaseName]]


@dataclass(frozen=True)
class FourWays:
    """Old and new code, each with the old and the new tests. Trees that are the same share their runs."""

    base: RepeatedRuns
    now: RepeatedRuns
    old_tests: RepeatedRuns
    """The base's tests and harness on the new code."""
    old_code: RepeatedRuns | None = None
    """The new tests on the base's code, if both tests and behaviour changed."""
    _effects: Effects = field(default_factory=dict, init=False)

    def effects(self) -> Effects:
        self._effects.clear()
        successors, mended = self._successors(), self._files_that_load_now()
        for name in dict.fromkeys((*self.base.first.cases, *self.old_tests.first.cases)):
            if name not in mended:
                self._add(self._on_old_test(name, successors.get(name, name), bool(mended)), name)
        self._on_the_whole_suite()
        self._on_new_tests(set(successors.values()))
        return dict(self._effects)

    def witnesses(self, effect: CaseEffect) -> tuple[RepeatedRuns, RepeatedRuns] | None:
        """Gives the failing and the passing side of an effect that decides something and could be a flake."""
        return {
            CaseEffect.REGRESSED: (self.now, self.base),
            CaseEffect.BENT: (self.old_tests, self.base),
            CaseEffect.SILENCED: (self.old_tests, self.base),
            CaseEffect.MASKED: (self.old_tests, self.now),
            CaseEffect.FIXED: (self.base, self.old_tests),
        }.get(effect)

    def _add(self, effect: CaseEffect | None, name: CaseName) -> None:
        if effect:
            self._effects.setdefault(effect, []).append(name)

    def _successors(self) -> dict[CaseName, CaseName]:
        """Gives the new names of tests that were moved or renamed, and whose results stayed the same."""
        base, kept, now = (runs.first.cases for runs in (self.base, self.old_tests, self.now))
        gone = [name for name in base if name in kept and self.now.status(name) is CaseStatus.ABSENT]
        come = [name for name in now if name not in base]

        def status(name: CaseName) -> CaseStatus:
            return (self.old_tests if name in base else self.now).status(name)

        found = paired(gone, come, lambda name: (own_name(name), status(name)))
        # Under a new name, only a test that passes on both versions of the code is taken for an old one.
        gone = [name for name in gone if status(name) is PASSED]
        come = [name for name in come if status(name) is PASSED and not self._needs_the_change(name)]
        staying = {name.group for name in base} & {name.group for name in now}
        taken = set(found.values())
        return found | paired(
            (name for name in gone if name not in found),
            (name for name in come if name not in taken),
            lambda name: name.group if name.group in staying else None,
        )

    def _files_that_load_now(self) -> set[CaseName]:
        """Gives the base's entries for files that did not load, if tests have taken their place."""
        kept = self.old_tests.first.cases
        if kept.keys() <= self.base.first.cases.keys():
            return set()
        return {name for name in self.base.having(FAILED) if name.is_a_file and name not in kept}

    def _needs_the_change(self, name: CaseName) -> bool:
        """A test that is missing from a failed run could not be built or loaded without the change."""
        if not self.old_code:
            return False
        without = self.old_code.status(name)
        return without.is_failure or (without is CaseStatus.ABSENT and bool(self.old_code.first.failures))

    def _on_old_test(self, name: CaseName, successor: CaseName, more_loads: bool) -> CaseEffect | None:
        before, kept, now = self.base.status(name), self.old_tests.status(name), self.now.status(successor)
        if name not in self.base.first.cases:
            if more_loads and kept is PASSED and not now.is_failure:
                before = CaseStatus.UNLOADED
            elif self.base.first.broke and self.base.first.cases:
                before = (
                    CaseStatus.ABSENT
                )  # The command may have failed for something else, such as coverage.
        if FLAKY in (before, kept, now):
            return CaseEffect.FLAKY
        if before is PASSED:
            return _on_passing_test(kept, now)
        # Tests that share a name count as one, so an old failure must not stand for its namesakes.
        if before is FAILED and kept is FAILED and self._fewer_pass(self.old_tests, name):
            is_shown = now is FAILED and self._fewer_pass(self.now, name)
            return CaseEffect.REGRESSED if is_shown else CaseEffect.BENT
        if not before.is_failure:
            return CaseEffect.NEW_FAILING if now is FAILED else None
        if now.is_failure:
            return CaseEffect.OLD_FAILURE
        if kept is PASSED:
            return CaseEffect.FIXED
        if kept.is_failure:
            return CaseEffect.MASKED
        # The entry for a module that could not be imported, which has no group, goes away once it can.
        return CaseEffect.MASKED if before is FAILED and name.group else None

    def _fewer_pass(self, runs: RepeatedRuns, name: CaseName) -> bool:
        same_tests = runs.first.result(name).count == self.base.first.result(name).count
        return same_tests and max(runs.passes(name)) < min(self.base.passes(name))

    def _on_the_whole_suite(self) -> None:
        """Some failures belong to no test of the base: a build error, or a file that does not load."""
        if CaseEffect.REGRESSED in self._effects:
            return
        lost = self._effects.get(CaseEffect.SILENCED, [])
        strangers = [name for name in self.old_tests.having(FAILED) if name not in self.base.first.cases]
        succeeded = all(run.exit_status == 0 for run in self.base.runs)
        broke_the_command = succeeded and all(run.broke for run in self.now.runs)
        if lost and (causes := [name for name in strangers if self.now.status(name) is FAILED]):
            self._effects[CaseEffect.REGRESSED] = causes + self._effects.pop(CaseEffect.SILENCED)
            failing = [name for name in self._effects.pop(CaseEffect.NEW_FAILING, []) if name not in causes]
            self._effects.update({CaseEffect.NEW_FAILING: failing} if failing else {})
        elif broke_the_command and CaseEffect.UNLOADED not in self._effects:
            self._add(CaseEffect.REGRESSED, WHOLE_COMMAND)

    def _on_new_tests(self, moved: set[CaseName]) -> None:
        old = self.base.first.cases.keys() | self.old_tests.first.cases.keys() | moved
        for name in self.now.having(FAILED):
            if name not in old:
                self._add(CaseEffect.NEW_FAILING, name)
        if not self.old_code:
            return
        either_way = []
        for name in self.now.having(PASSED):
            without = self.old_code.status(name)
            is_edited = without is FAILED and self.base.status(name) is PASSED
            if is_edited or (name not in old and self._needs_the_change(name)):
                self._add(CaseEffect.NEEDS_THE_CHANGE, name)
            elif without is PASSED and name not in old:
                either_way.append(name)
        # Such a test is not suspect beside one that shows the change at work.
        showing = (
            self._effects.get(effect, []) for effect in (CaseEffect.NEEDS_THE_CHANGE, CaseEffect.FIXED)
        )
        tested = {self._home(name) for names in showing for name in names}
        for name in either_way:
            self._add(
                CaseEffect.COMPANION if self._home(name) in tested else CaseEffect.PASSES_EITHER_WAY, name
            )

    def _home(self, name: CaseName) -> str:
        """Gives the test's file, or else its outermost group."""
        return self.now.first.result(name).file or name.group.partition(" > ")[0]


def _on_passing_test(kept: CaseStatus, now: CaseStatus) -> CaseEffect | None:
    """`kept` is the status of the base's version of the test on the new code."""
    if now is FAILED or (now.is_failure and kept.is_failure):
        return CaseEffect.REGRESSED
    if kept.is_failure:
        return CaseEffect.BENT
    if kept is not PASSED:
        return CaseEffect.SILENCED
    if now is CaseStatus.UNLOADED:
        return CaseEffect.UNLOADED
    return None if now is PASSED else CaseEffect.DROPPED
