"""A `[[check]]` table as a probe."""

from collections.abc import Iterator
from copy import copy
from typing import Self

from demur.checks.commands import CommandTest
from demur.checks.declared import CheckOutcome, DeclaredProbe
from demur.checks.form import FormTests
from demur.checks.functions import FunctionTest
from demur.config.checks import CheckConfig
from demur.core.evidence import Finding, ProbeResult
from demur.core.items import Work
from demur.core.location import Location
from demur.masking import Masker


class Check(DeclaredProbe):
    def __init__(self, name: str, check: CheckConfig, masker: Masker, declared_at: Location | None) -> None:
        super().__init__(name, check)
        self._form = FormTests(check)
        self._programs: list[FunctionTest | CommandTest] = []
        if check.python:
            self._programs.append(FunctionTest(check.python, check, masker, declared_at))
        if check.run:
            self._programs.append(CommandTest(check, masker))
        self._refute_only = check.refute_only
        self._why_not_run: str | None = None
        self.waits = bool(self._programs)
        criteria = [*self._form.criteria(), *(program.criterion for program in self._programs)]
        self.criterion = " ".join(criteria) + (" It can only refute." if check.refute_only else "")

    def without_code(self, why: str) -> Self:
        """Gives a copy that tests the form alone, and says `why` in place of running anything."""
        held = copy(self)
        held._why_not_run, held.waits = why, False
        return held

    def examine(self, work: Work) -> Iterator[Finding]:
        if faults := list(self._form.faults(work)):
            yield from map(self._finding, faults)
        elif not self._programs:
            yield self.notes("The form is as declared, which does not show that it is right.")
        elif self._why_not_run:
            yield self.not_applied(f"The check was not run: {self._why_not_run}.", "not-run")
        else:
            yield from (self._finding(program.run(work)) for program in self._programs)

    def _finding(self, outcome: CheckOutcome) -> Finding:
        result, code, message, basis = outcome
        if result is ProbeResult.CONFIRMS and self._refute_only:
            return self.notes(f"{message} This check can only refute.", code=code)
        return Finding(self.name, result, message, self.upstream, code=code, basis=basis)
