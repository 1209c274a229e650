"""`demur compare` as text, as Markdown for a pull request, and as JSON."""

from collections.abc import Callable, Iterator
from dataclasses import asdict

from demur.core.items import Json
from demur.core.runs import counted
from demur.diagnostics.compare.running import ComparedCase, RunComparison
from demur.diagnostics.compare.statistics import Trend
from demur.reports.as_markdown import code_span
from demur.reports.terminal import Page

MOST_LISTED = 30
MOST_NAMED = 10
TITLES = {Trend.WORSE: "Worse", Trend.BETTER: "Better", Trend.FLAKY: "Flaky"}
VERDICTS = {
    Trend.WORSE: "The new runs are worse, by more than chance.",
    Trend.BETTER: "The new runs are better, by more than chance.",
    Trend.SAME: "The runs show no difference beyond chance.",
}


def comparison_json(comparison: RunComparison) -> Json:
    difference = comparison.difference
    return {
        "old": comparison.old,
        "new": comparison.new,
        "verdict": difference.trend if difference and comparison.has_evidence else None,
        "difference": asdict(difference) if difference else None,
        **{
            trend.value: [
                {"case": each.case, **asdict(each.counts), "why": each.complaint}
                for each in comparison.with_trend(trend)
            ]
            for trend in Trend
        },
        "only_old": comparison.only_old,
        "only_new": comparison.only_new,
        "unchecked": comparison.unchecked,
    }


def draw_comparison(page: Page, comparison: RunComparison) -> None:
    for title, cases in _sections(comparison):
        page.heading(f"{title} ({len(cases):,})")
        for case in cases[:MOST_LISTED]:
            page.line(f"{case.case}: {_failures(case)}", 2, hang=2)
            page.line(case.complaint, 4, "dim")
        if len(cases) > MOST_LISTED:
            page.line(f"… and {len(cases) - MOST_LISTED:,} more; --format json lists them all.", 2)
        page.blank()
    page.heading(_verdict(comparison))
    for sentence in _details(comparison, str):
        page.line(sentence)


def comparison_markdown(comparison: RunComparison) -> str:
    lines = [
        "## demur compare",
        "",
        f"**{_verdict(comparison)}**",
        "",
        " ".join(_details(comparison, code_span)),
    ]
    for title, cases in _sections(comparison):
        lines += ["", f"### {title} ({len(cases):,})", ""]
        for case in cases[:MOST_LISTED]:
            lines += [f"- **{code_span(case.case)}**: {_failures(case)}", f"  - {code_span(case.complaint)}"]
        if len(cases) > MOST_LISTED:
            lines.append(f"- … and {len(cases) - MOST_LISTED:,} more.")
    return "\n".join(lines) + "\n"


def _sections(comparison: RunComparison) -> list[tuple[str, list[ComparedCase]]]:
    return [(title, cases) for trend, title in TITLES.items() if (cases := comparison.with_trend(trend))]


def _failures(case: ComparedCase) -> str:
    counts = case.counts
    before = f"{counts.old_failed} of {counts.old_runs} failed before"
    return f"{before}, and {counts.new_failed} of {counts.new_runs} now"


def _verdict(comparison: RunComparison) -> str:
    if not comparison.difference:
        return "No case is on both sides, so nothing was compared. Give each run a `case`."
    if not comparison.has_evidence:
        return "Nothing speaks for or against any run. Add a check, a judge or approved runs."
    return VERDICTS[comparison.difference.trend]


def _details(comparison: RunComparison, quote: Callable[[str], str]) -> Iterator[str]:
    if (difference := comparison.difference) and comparison.has_evidence:
        yield (
            f"Over {counted(len(comparison.cases), 'case')}, the share of failed runs changed by "
            f"{difference.estimate * 100:+.1f} points (95% interval {difference.low * 100:+.1f} to "
            f"{difference.high * 100:+.1f}; p = {difference.p:.2g})."
        )
    if any(case.counts.old_runs == case.counts.new_runs == 1 for case in comparison.with_trend(Trend.WORSE)):
        yield "With one run a side, a case that got worse may only be flaky; run it again to tell."
    for side, cases in (("old", comparison.only_old), ("new", comparison.only_new)):
        if cases:
            names = ", ".join(map(quote, cases[:MOST_NAMED])) + (", …" if cases[MOST_NAMED:] else "")
            yield f"Only the {side} side has {counted(len(cases), 'case')}: {names}."
    if comparison.unchecked:
        yield f"Left out, as not read or not judged: {counted(comparison.unchecked, 'run')}."
