"""A `[[rule]]` table as a probe. A rule that is kept confirms nothing."""

from collections.abc import Iterator

from demur.checks.declared import DeclaredProbe
from demur.checks.rules.spec import RuleSpec
from demur.config.checks import RuleConfig
from demur.core.evidence import Finding
from demur.core.items import Work


class Rule(DeclaredProbe):
    def __init__(self, name: str, rule: RuleConfig) -> None:
        super().__init__(name, rule)
        self.spec = RuleSpec(**rule.model_dump())._replace(name=name)
        self.criterion = self.spec.criterion

    def examine(self, work: Work) -> Iterator[Finding]:
        if not work.messages:
            if self.spec.min_calls:
                yield self.not_applied("There is no transcript to show the required call.", "no-transcript")
            return
        # It brings all the patterns that read a transcript.
        from demur.checks.rules.history import RunHistory, breaches_in

        for breach, step in breaches_in(RunHistory(self.spec, work)):
            found = self.refutes if breach.rejects else self.suspects
            yield found(breach.message, step, code=breach.code)
