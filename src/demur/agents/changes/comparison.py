"""Compares the test results of a change's trees, and says what the change did to each test."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum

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
        for name in dict.fromkeys((*self.base.first.cases, *self.old_tests.first.cases)):
            self._add(self._on_old_test(name), name)
        self._on_the_whole_suite()
        self._on_new_tests()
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

    def _on_old_test(self, name: CaseName) -> CaseEffect | None:
        before, kept, now = (runs.status(name) for runs in (self.base, self.old_tests, self.now))
        if self.base.first.broke and self.base.first.cases and name not in self.base.first.cases:
            before = CaseStatus.ABSENT  # The command may have failed for something else, such as coverage.
        if FLAKY in (before, kept, now):
            return CaseEffect.FLAKY
        if before is PASSED:
            return _on_passing_test(kept, now)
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

    def _on_new_tests(self) -> None:
        old = self.base.first.cases.keys() | self.old_tests.first.cases.keys()
        for name in self.now.having(FAILED):
            if name not in old:
                self._add(CaseEffect.NEW_FAILING, name)
        if not self.old_code:
            return
        passing, either_way = self.now.having(PASSED), []
        for name in passing:
            without = self.old_code.status(name)
            is_edited = without is FAILED and self.base.status(name) is PASSED
            if is_edited or (without.is_failure and name not in old):
                self._add(CaseEffect.NEEDS_THE_CHANGE, name)
            elif without is PASSED and name not in old:
                either_way.append(name)
        self._on_tests_that_pass_either_way(either_way)

    def _on_tests_that_pass_either_way(self, names: list[CaseName]) -> None:
        """A renamed or moved test is not new. Nor is one suspect beside a test that needs the change."""
        gone = [name for name in self.base.first.cases if name not in self.now.first.cases]
        moved = {name.name for name in gone}
        names = [name for name in names if name.name not in moved]
        lost, gained = (Counter(name.group for name in some) for some in (gone, names))
        tested = {name.group for name in self._effects.get(CaseEffect.NEEDS_THE_CHANGE, [])}
        for name in names:
            if gained[name.group] > lost[name.group]:
                self._add(
                    CaseEffect.COMPANION if name.group in tested else CaseEffect.PASSES_EITHER_WAY, name
                )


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
