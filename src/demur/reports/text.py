"""A run in the terminal: what needs attention first, then what was not checked, then the totals."""

from collections import Counter, defaultdict
from itertools import islice
from typing import IO

from demur.core.entries import Entry
from demur.core.evidence import Verdict
from demur.core.routing import Outcome
from demur.core.runs import counted
from demur.reports.run import RunReport
from demur.reports.terminal import OUTCOME_STYLES, Page, one_line
from demur.reports.wording import finding_in_words, telling_findings, votes_in_words, why

MOST_SHOWN = 100
MOST_NAMED = 6
MOST_FINDINGS = 4
TITLES = {Outcome.REJECT: "Rejected", Outcome.REVIEW: "Needs a person", Outcome.UNCHECKED: "Not checked"}


def write_text(report: RunReport, file: IO[str]) -> None:
    page = Page(file)
    for outcome, title in TITLES.items():
        if count := report.summary[outcome]:
            page.heading(f"{title} ({count:,})", OUTCOME_STYLES[outcome])
            if outcome is Outcome.UNCHECKED:
                _draw_unchecked(page, report)
                continue
            for entry in islice(report.entries(outcome), MOST_SHOWN):
                draw_entry(page, entry)
                page.blank()
            if count > MOST_SHOWN:
                page.line(f"… and {count - MOST_SHOWN:,} more; any other --format lists them all.", 2)
                page.blank()
    _draw_totals(page, report)


def draw_entry(page: Page, entry: Entry, *, blind: bool = False) -> None:
    """`blind` leaves out whatever would anchor a reviewer: the votes, and why it is in the queue."""
    page.line(f"{entry.id} · {entry.item_class} · {entry.location}", 2, "bold", hang=2)
    if entry.excerpt:
        page.line(f"“{one_line(entry.excerpt, 2 * page.width - 24)}”", 4, "dim")
    findings = telling_findings(entry)
    for finding in findings[:MOST_FINDINGS]:
        page.line(f"- {finding_in_words(finding)}", 4, hang=2)
    if len(findings) > MOST_FINDINGS:
        page.line(f"- … and {len(findings) - MOST_FINDINGS} more", 4)
    for field in entry.details.get("comparison") or ():
        if not field["agrees"]:
            page.line(f"{field['field']} cited: {field['cited']}", 6, hang=2)
            page.line(f"{field['field']} found: {field['found']}", 6, hang=2)
    if tier := entry.details.get("tier"):
        page.line(f"Tier {tier}: {', '.join(entry.details.get('tier_reasons') or ['sampled'])}", 4, "dim", 2)
    if not blind:
        _draw_opinions(page, entry)


def _draw_opinions(page: Page, entry: Entry) -> None:
    evidence = entry.evidence
    for advice in evidence.advice:
        if advice.objects:
            page.line(f"- {advice.adviser}: {advice.message}", 4, hang=2)
    if set(entry.route.reasons) - {"refuted", "suspected", "objection"}:
        page.line(f"- {why(entry)}", 4, hang=2)
    if votes := evidence.votes + evidence.spare_votes:
        page.line(f"Votes: {votes_in_words(votes)}", 4, hang=2)
    if failed := next((vote for vote in votes if vote.verdict is Verdict.FAIL and vote.reason), None):
        page.line(f"{failed.judge}: {one_line(failed.reason, 200)}", 4, "dim", hang=2)


def _draw_unchecked(page: Page, report: RunReport) -> None:
    """By cause, since one cause usually accounts for many."""
    counts: Counter[str] = Counter()
    named = defaultdict(list)
    for entry in report.entries(Outcome.UNCHECKED):
        cause = next(map(finding_in_words, telling_findings(entry)), None) or why(entry)
        if cause not in counts and len(counts) >= MOST_SHOWN:
            cause = "other causes"
        counts[cause] += 1
        if counts[cause] <= MOST_NAMED:
            named[cause].append(entry.id)
    for cause, count in counts.most_common():
        page.line(f"{count:,} × {cause}", 2, hang=2)
        more = f" and {count - MOST_NAMED:,} more" if count > MOST_NAMED else ""
        page.line(", ".join(named[cause]) + more, 4, "dim")
    page.blank()


def _draw_totals(page: Page, report: RunReport) -> None:
    for note in report.notes:
        page.line(f"Note: {note}", hang=2)
    if report.counts:
        page.line(
            "Read: "
            + ", ".join(f"{count:,} {name.replace('_', ' ')}" for name, count in report.counts.items())
            + ".",
            hang=2,
        )
    if report.usage.calls or report.reused:
        usage = report.usage
        cost = f", cost {usage.cost:.4f}" if usage.cost else ""
        tokens = usage.input_tokens + usage.output_tokens
        page.line(
            f"Models: {counted(usage.calls, 'call')}, {tokens:,} tokens{cost}; "
            f"{report.reused:,} votes reused."
        )
    if report.notes or report.counts:
        page.blank()
    page.heading(totals(report))
    if not report.summary:
        page.line("Nothing was found to check, so nothing passed.")
    page.line(
        f"Run {report.run}."
        + (" Next: demur review, or demur explain ID" if report.exit_status or report.audits else ""),
        style="dim",
    )


def totals(report: RunReport) -> str:
    summary = report.summary
    audits = f" ({report.audits:,} drawn for audit)" if report.audits else ""
    return (
        f"{counted(summary.total(), 'item')}: {summary[Outcome.REJECT]:,} rejected, "
        f"{summary[Outcome.REVIEW]:,} to review, {summary[Outcome.UNCHECKED]:,} unchecked, "
        f"{summary[Outcome.PASS]:,} passed{audits}"
    )
