"""A `[[check]]` table as a probe."""

from collections.abc import Iterator

from demur.checks.base import DeclaredProbe
from demur.checks.commands import Command
from demur.checks.criteria import form_criteria
from demur.checks.functions import Function
from demur.checks.keys import Keys
from demur.checks.shapes import Shape
from demur.config.checks import CheckConfig
from demur.core.evidence import Finding, Result
from demur.core.items import Work


class Check(DeclaredProbe):
    def __init__(self, name: str, check: CheckConfig, keys: Keys) -> None:
        super().__init__(name, check)
        self._shape = Shape(check)
        self._programs: list[Function | Command] = []
        if check.python:
            self._programs.append(Function(check.python, check.folder, keys))
        if check.run:
            self._programs.append(Command(check, keys))
        self.criterion = " ".join([*form_criteria(check), *(each.criterion for each in self._programs)])
        self.waits = bool(self._programs)
        self._holds = self._finding(
            Result.UNKNOWN, "The form is as declared, which does not show that it is right."
        )

    def examine(self, work: Work) -> Iterator[Finding]:
        if faults := list(self._shape.faults(work)):
            yield from (self._finding(*fault) for fault in faults)
        elif self._programs:
            yield from (self._finding(*program.observe(work)) for program in self._programs)
        else:
            yield self._holds
