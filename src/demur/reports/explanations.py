"""Explains reasons, findings and votes in plain words, the same in every report."""

from collections.abc import Sequence

from demur.core.entries import Entry
from demur.core.evidence import Advice, CriterionVote, Finding, ProbeResult, Verdict, Vote, Weight
from demur.core.reasons import Reason
from demur.core.routing import Outcome

REASONS = {
    Reason.WAIVED: "all that was found against it is waived",
    Reason.REFUTED: "a probe refutes it",
    Reason.SUSPECTED: "a probe suspects it",
    Reason.OBJECTION: "another model objects",
    Reason.CONFLICT: "a probe confirms it, but every judge fails it",
    Reason.PANEL_FAILED: "every judge fails it",
    Reason.PANEL_PASSED: "the panel passes it",
    Reason.CONFIRMED: "a probe confirms it",
    Reason.NO_EVIDENCE: "nothing confirms it, and no judge was asked",
    Reason.NO_VERDICT: "the panel gave no verdict",
    Reason.LAPSED: "a person called it bad, but on findings that no longer stand",
    Reason.UNREAD: "a part of it was not understood",
    Reason.PARTS: "it was passed in parts, and no judge read it whole",
    Reason.DIVERGENCE: "the judges split",
    Reason.KNOWN_REVERSAL: "its class has had a wrong pass",
    Reason.AGREED_IN_KNOWN_REVERSAL: "it was passed without dissent, in a class that has had a wrong pass",
    Reason.LEARNED: "its estimated risk is among the highest",
}


def reason_in_words(reason: Reason, entry: Entry) -> str:
    if reason == Reason.DECIDED:
        return f"a person called it {'good' if entry.outcome is Outcome.PASS else 'bad'}"
    if reason == Reason.DIVERGENCE and len(entry.evidence.votes) == 1:
        return "its only judge is not confident"
    if reason == Reason.DIVERGENCE and not entry.evidence.count(Verdict.FAIL):
        return "a judge abstained"
    if reason == Reason.NO_EVIDENCE and not entry.kind.takes_judgement:
        return "it could not be looked up or recomputed"
    return REASONS.get(reason, reason)


def why(entry: Entry) -> str:
    return "; ".join(reason_in_words(reason, entry) for reason in entry.route.reasons)


def telling_findings(entry: Entry) -> list[Finding]:
    """Gives the findings against the item or, failing any, those that say why it is unchecked."""
    evidence = entry.evidence
    against = evidence.found(ProbeResult.REFUTES) + evidence.found(ProbeResult.SUSPECTS) + evidence.unread
    if against or entry.route.reasons != (Reason.NO_EVIDENCE,):
        return against
    shared = evidence.found(ProbeResult.CONFIRMS)
    return shared if entry.kind.takes_judgement else shared + evidence.found(ProbeResult.UNKNOWN)


def objections(entry: Entry) -> list[Advice]:
    """Gives the objections shown before a decision. One to a reference betrays no vote or audit."""
    if entry.kind.takes_judgement:
        return []
    return [advice for advice in entry.evidence.advice if advice.objects]


def finding_in_words(finding: Finding) -> str:
    is_graded = finding.speaks_against and finding.weight is not Weight.MODERATE
    caveat = f" ({finding.weight.name.lower()})" if is_graded else ""
    if finding.result is ProbeResult.CONFIRMS and not finding.passes_alone:
        caveat = (
            " (not enough: its source is in doubt)"
            if finding.distrusted
            else " (not enough: same source as the item)"
        )
    if finding.waived:
        caveat += f" (waived: {finding.waived})"
    return f"{finding.probe}: {finding.message}{caveat}"


def vote_in_words(vote: Vote) -> str:
    confidence = "" if vote.confidence is None else f"{vote.confidence:.2f}"
    aside = vote.cause.replace("_", " ") if vote.cause else confidence
    parts = f"in {vote.parts} parts" if vote.parts else ""
    asides = ", ".join(
        filter(None, (aside, parts, "same family as the producer" if vote.same_family else ""))
    )
    return f"{vote.judge} {vote.verdict}" + (f" ({asides})" if asides else "")


def quotation_in_words(answer: CriterionVote) -> str:
    caveat = "" if answer.quotation_found else " (not in the item)"
    return f"“{answer.quotation}”{caveat}" if answer.quotation else ""


def failed_criteria(entry: Entry) -> list[str]:
    """Gives a line for each criterion that some judge fails, with the best quotation that was given."""
    failures: dict[str, dict[str, CriterionVote]] = {}
    for vote in entry.evidence.votes + entry.evidence.spare_votes:
        for answer in vote.criteria:
            if answer.verdict is Verdict.FAIL:
                failures.setdefault(answer.criterion, {})[vote.judge] = answer
    lines = []
    for criterion, answers in failures.items():
        best = max(answers.values(), key=lambda one: (bool(one.quotation), one.quotation_found))
        quoted = f" Quoted: {quotation_in_words(best)}" if best.quotation else ""
        lines.append(f"criterion failed ({', '.join(answers)}): {criterion.rstrip('.')}.{quoted}")
    return lines


def votes_in_words(votes: Sequence[Vote]) -> str:
    return ", ".join(map(vote_in_words, votes))
