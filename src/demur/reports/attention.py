"""What needs attention, in the order and the words that the exported reports share."""

from collections.abc import Iterable, Iterator

from demur.core.entries import Entry
from demur.core.evidence import ProbeResult, Verdict
from demur.core.reasons import Reason
from demur.core.routing import Outcome
from demur.reports.document_rows import weight_of
from demur.reports.explanations import (
    failed_criteria,
    finding_in_words,
    telling_findings,
    votes_in_words,
    why,
)
from demur.reports.run import RunReport

OPEN = (Outcome.REJECT, Outcome.REVIEW, Outcome.UNCHECKED)
"""The outcomes that are no pass, the most urgent first."""
NOTHING_CHECKED = "Nothing was found to check, so nothing passed."

_TOLD_BY_EVIDENCE = frozenset({Reason.REFUTED, Reason.SUSPECTED, Reason.OBJECTION, Reason.UNREAD})


def open_entries(report: RunReport) -> Iterator[Entry]:
    return (entry for outcome in OPEN if report.summary[outcome] for entry in report.entries(outcome))


def by_urgency(report: RunReport) -> Iterator[Entry]:
    yield from open_entries(report)
    yield from report.entries(Outcome.PASS)


def grounds(entry: Entry) -> list[str]:
    """Gives the grounds for an outcome, the most telling first. There is always at least one."""
    evidence = entry.evidence
    if entry.outcome is Outcome.PASS:
        return [*map(finding_in_words, evidence.waived + evidence.found(ProbeResult.CONFIRMS))] or [
            why(entry)
        ]
    lines = [*map(finding_in_words, telling_findings(entry))]
    lines += [f"{advice.adviser}: {advice.message}" for advice in evidence.advice if advice.objects]
    lines += failed_criteria(entry)
    if not lines or set(entry.route.reasons) - _TOLD_BY_EVIDENCE:
        lines.append(why(entry))
    return [*lines, *map(finding_in_words, evidence.waived)]


def waiver_lines(report: RunReport) -> list[str]:
    """Gives a line for each waived finding, for the formats that have no section for them."""
    return [f"{entry.id} at {entry.location}: {finding_in_words(found)}" for entry, found in report.waived()]


def by_weight(entries: Iterable[Entry]) -> list[Entry]:
    """Entries of one weight keep their order."""
    return sorted(entries, key=weight_of, reverse=True)


def opinions(entry: Entry) -> list[str]:
    """Gives the votes, then the reason of each judge who did not pass it."""
    votes = entry.evidence.votes + entry.evidence.spare_votes
    dissent = [
        f"{vote.judge}: {vote.reason}" for vote in votes if vote.verdict is not Verdict.PASS and vote.reason
    ]
    return [f"Votes: {votes_in_words(votes)}", *dissent] if votes else []


def account(entry: Entry) -> list[str]:
    """Gives the grounds, the tier and the opinions, a line each."""
    tier = [f"Tier {entry.reference.tier}"] if entry.reference and entry.reference.tier else []
    return [*grounds(entry), *tier, *opinions(entry)]
