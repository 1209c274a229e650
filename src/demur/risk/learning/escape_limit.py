"""`max_escape`: more review for as long as the audit cannot show that few enough passes are bad."""

from collections.abc import Set
from dataclasses import dataclass, replace

from demur.core.evidence import Evidence
from demur.core.policies import Assessment, Policy
from demur.core.reasons import Reason
from demur.risk.bounds import AuditSample
from demur.risk.learning.model import RiskModel

HEADROOM = 3
"""The policy stops escalating only while the bound would survive this many more bad audits."""


@dataclass(slots=True)
class EscapeLimitPolicy:
    """A policy that, while the bound is in doubt, also escalates each item whose risk is over the limit.

    Safer items still pass, so the audit goes on narrowing the bound; and the escalated ones go on
    teaching the model, so that passes resume once the work is good enough.
    """

    policy: Policy
    model: RiskModel
    audits: AuditSample
    limit: float

    @property
    def weighs_splits(self) -> bool:
        return self.policy.weighs_splits

    def assess(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        assessment = self.policy.assess(evidence, known_reversals)
        if assessment.reasons or self.audits.with_bad_audits(HEADROOM).holds(self.limit):
            return assessment
        estimate = self.estimate(evidence, known_reversals)
        return (
            replace(estimate, reasons=(Reason.MAX_ESCAPE,))
            if (estimate.risk or 0) > self.limit
            else assessment
        )

    def estimate(self, evidence: Evidence, known_reversals: Set[str]) -> Assessment:
        return self.model.estimate(self.model.read(evidence), known_reversals)
