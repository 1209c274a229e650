"""A run in the terminal: what needs attention first, then what was not checked, then the totals."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO

from demur.core.entries import Entry
from demur.core.routing import Outcome
from demur.core.runs import counted
from demur.core.subjects import ReferenceStatus, ReferenceSubject
from demur.reports import documents
from demur.reports.attention import NOTHING_CHECKED, grounds, opinions
from demur.reports.changes import change_lists, changes_heading, size_changes
from demur.reports.draft_comparison import DraftChanges
from demur.reports.run import RunReport
from demur.reports.terminal import OUTCOME_STYLES, Page, one_line

MOST_SHOWN = 100
MOST_NAMED = 6
MOST_GROUNDS = 5
TITLES = {Outcome.REJECT: "Rejected", Outcome.REVIEW: "Needs a person", Outcome.UNCHECKED: "Not checked"}


def write_text(report: RunReport, file: IO[str]) -> None:
    page = Page(file)
    if report.is_folder:
        _draw_papers(page, report)
        _draw_totals(page, report)
        return
    for outcome, title in TITLES.items():
        if count := report.summary[outcome]:
            page.heading(f"{title} ({count:,})", OUTCOME_STYLES[outcome])
            if outcome is Outcome.UNCHECKED:
                _draw_unchecked(page, report)
                continue
            for entry in islice(report.entries(outcome), MOST_SHOWN):
                _draw_entry(page, entry)
            _draw_rest(page, count)
    if report.counts.get("references_seen"):
        _draw_references(page, report)
    _draw_totals(page, report)


def draw_heading(page: Page, entry: Entry) -> None:
    page.line(f"{entry.id} · {entry.item_class} · {entry.location}", 2, "bold", hang=2)


def draw_grounds(page: Page, entry: Entry, lines: Sequence[str]) -> None:
    for line in lines[:MOST_GROUNDS]:
        page.line(f"- {line}", 4, hang=2)
    if len(lines) > MOST_GROUNDS:
        page.line(f"- … and {len(lines) - MOST_GROUNDS} more", 4)
    for field in entry.reference.comparison if entry.reference else ():
        quoted = any(f"“{field.cited}”" in line for line in lines[:MOST_GROUNDS])
        if not field.agrees and not quoted:
            page.line(f"{field.field} cited: {field.cited or 'none'}", 6, hang=2)
            page.line(f"{field.field} found: {field.found or 'none'}", 6, hang=2)


def _draw_papers(page: Page, report: RunReport) -> None:
    rows = report.documents()
    page.heading(f"{counted(len(rows), 'paper')}, gravest first")
    for row in rows:
        if row.gravest:
            found = f"{row.summary[Outcome.REJECT]} rejected, {row.summary[Outcome.REVIEW]} to review"
            page.line(f"{row.account.file} · {found}", 2, OUTCOME_STYLES[row.gravest.outcome], hang=2)
            page.line(one_line(documents.gravest_in_words(row), 2 * page.width - 16), 4)
        else:
            state = "not read" if row.account.problem else "no finding"
            page.line(f"{row.account.file} · {state}", 2, "bold", hang=2)
        if row.account.problem:
            page.line(row.account.problem, 4)
            continue
        left = documents.unchecked_in_words(row)
        page.line(
            f"Checked: {documents.checked_in_words(row)}." + (f" Not checked: {left}." if left else ""),
            4,
            "dim",
        )
    page.blank()
    page.line("To see all of a paper's findings and notes, check it alone, or add --format html.")


def _draw_entry(page: Page, entry: Entry) -> None:
    draw_heading(page, entry)
    if entry.excerpt:
        page.line(f"“{one_line(entry.excerpt, 2 * page.width - 24)}”", 4, "dim")
    draw_grounds(page, entry, grounds(entry))
    for line in opinions(entry)[:2]:
        page.line(one_line(line, 240), 4, "dim", hang=2)
    page.blank()


def _draw_rest(page: Page, count: int) -> None:
    if count > MOST_SHOWN:
        page.line(f"… and {count - MOST_SHOWN:,} more; --format html, csv or json lists them all.", 2)
        page.blank()


def _draw_references(page: Page, report: RunReport) -> None:
    """Draws the references that have a tier, or that passed with a note."""
    listed = ((entry.id, entry.reference) for entry in report.entries(None) if entry.reference)
    shown = [(key, reference) for key, reference in listed if reference.tier or _harmless(reference)]
    if not shown:
        return
    asked = any(reference.cross_model for _, reference in shown)
    rows = []
    for key, reference in shown[:MOST_SHOWN]:
        status = reference.status + (
            f"; second model: {reference.cross_model or 'not asked'}" if asked else ""
        )
        # The full reason, with its words and place, is in `explain`.
        reasons = ", ".join(reason.partition(":")[0] for reason in reference.tier_reasons)
        remarks = "; ".join(filter(None, (reasons, _harmless(reference))))
        rows.append((key, status.replace("_", " "), reference.tier or "", remarks))
    page.heading("References with a tier or a note")
    page.table(("reference", "status", "tier", "why"), rows, text_columns=4)
    page.blank()
    _draw_rest(page, len(shown))


def _harmless(reference: ReferenceSubject) -> str:
    fields = reference.comparison if reference.status is ReferenceStatus.VERIFIED else ()
    return "; ".join(f"{field.field}: {field.note}" for field in fields if field.note)


def _draw_unchecked(page: Page, report: RunReport) -> None:
    """Groups the unchecked items by cause, since one cause usually accounts for many."""
    counts: Counter[str] = Counter()
    named = defaultdict(list)
    for entry in report.entries(Outcome.UNCHECKED):
        cause = grounds(entry)[0]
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


def _draw_waived(page: Page, report: RunReport) -> None:
    if waived := report.waived():
        page.heading(f"Waived ({len(waived):,})")
    for entry, finding in waived:
        draw_heading(page, entry)
        page.line(f"“{one_line(entry.text, 2 * page.width - 24)}”", 4, "dim")
        page.line(f"- {finding.probe}: {finding.message}", 4, hang=2)
        page.line(f"Reason: {finding.waived}", 4, hang=2)
        page.blank()


def _draw_changes(page: Page, changes: DraftChanges) -> None:
    page.heading(changes_heading(changes))
    for title, rows in change_lists(changes).items():
        page.line(f"{title} ({len(rows):,})", 2, "bold")
        for row in rows[:MOST_SHOWN]:
            place = " · ".join(filter(None, (row.id, str(row.location))))
            page.line(f"{place} · “{one_line(row.text, 2 * page.width - 48)}”", 4, hang=2)
            for line in row.lines[:MOST_GROUNDS]:
                page.line(one_line(line, 2 * page.width - 16), 6, "dim")
        _draw_rest(page, len(rows))
    for line in size_changes(changes):
        page.line(line, 2, "bold")
    page.blank()


def _draw_totals(page: Page, report: RunReport) -> None:
    _draw_waived(page, report)
    if changes := report.changes():
        _draw_changes(page, changes)
    for note in report.notes:
        page.line(f"Note: {note}", hang=2)
    for line in _coverage(Counter(report.counts)):
        page.line(line, hang=2)
    if report.usage.calls or report.reused:
        usage = report.usage
        cost = f", cost {usage.cost:.4f}" if usage.cost else ""
        tokens = usage.input_tokens + usage.output_tokens
        page.line(
            f"Models: {counted(usage.calls, 'call')}, {tokens:,} tokens{cost}; "
            f"{counted(report.reused, 'vote')} reused."
        )
    if report.notes or report.counts or report.usage.calls or report.reused:
        page.blank()
    page.heading(totals(report))
    if not report.summary:
        page.line(NOTHING_CHECKED)
    page.line(f"Run {report.run}. {_next_step(report)}", style="dim")


def _coverage(counts: Counter[str]) -> Iterator[str]:
    """Says how much of the manuscripts was checked."""
    seen, dangling = counts["references_seen"], counts["citations_without_entry"]
    if seen or dangling:
        yield (
            f"References: {seen:,} seen, {counts['references_parsed']:,} parsed, "
            f"{counts['references_checked']:,} checked"
            + (f"; {counted(dangling, 'citation')} with no entry." if dangling else ".")
        )
    for subject in ("claims", "statistics"):
        if seen := counts[f"{subject}_seen"]:
            yield f"{subject.capitalize()}: {seen:,} seen, {counts[f'{subject}_checked']:,} checked."
    numbers, files = counts["numbers_checked"], counts["result_files"]
    if numbers or files:
        yield f"Numbers: {numbers:,} checked" + (f"; {counted(files, 'result file')} read." if files else ".")


def _next_step(report: RunReport) -> str:
    if report.summary[Outcome.REVIEW] or report.audits:
        return "Next: demur review, or demur explain ID"
    return "Next: demur explain ID" if report.summary and report.exit_status else ""


def totals(report: RunReport) -> str:
    summary = report.summary
    audits = f" ({report.audits:,} drawn for audit)" if report.audits else ""
    return (
        f"{counted(summary.total(), 'item')}: {summary[Outcome.REJECT]:,} rejected, "
        f"{summary[Outcome.REVIEW]:,} to review, {summary[Outcome.UNCHECKED]:,} unchecked, "
        f"{summary[Outcome.PASS]:,} passed{audits}"
    )
