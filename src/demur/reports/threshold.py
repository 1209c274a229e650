"""Which outcomes make a job or a commit fail."""

from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING

from demur.core.subjects import ChangeSubject

if TYPE_CHECKING:
    from demur.reports.run import RunReport


class FailOn(StrEnum):
    ATTENTION = "attention"
    REVIEW = "review"
    REJECT = "reject"
    ERROR = "error"


_FAILING_OUTCOMES = {
    FailOn.ATTENTION: ("reject", "review", "unchecked"),
    FailOn.REVIEW: ("reject", "review"),
    FailOn.REJECT: ("reject",),
    FailOn.ERROR: (),
}


def fails_at(threshold: FailOn, report: "RunReport", tell: Callable[[str], None]) -> bool:
    if not report.exit_status:
        return False
    if any(count for outcome, count in report.summary.items() if outcome in _FAILING_OUTCOMES[threshold]):
        return True
    if reason := _why_nothing_was_judged(report):
        tell(reason)
    return bool(reason)


def _why_nothing_was_judged(report: "RunReport") -> str | None:
    """A run in which the gate did no work fails at every threshold, or a lost key would look like success."""
    examined = asked = heard = False
    for entry in report.entries(None):
        evidence, unchecked = entry.evidence, entry.outcome == "unchecked"
        examined |= not unchecked or any(finding.result == "confirms" for finding in evidence.findings)
        examined |= isinstance(entry.subject, ChangeSubject) and bool(entry.subject.passed)
        asked |= unchecked and bool(evidence.votes)
        heard |= any(vote.verdict != "abstain" for vote in evidence.votes)
    if asked and not heard:
        return "No judge gave a verdict on any item, so the run fails. Check their keys and consent."
    return None if examined else "Nothing could be judged, so the run fails."
