"""The gate's status in words and as JSON. The terminal and the overview print the same sentences."""

from collections.abc import Iterator
from dataclasses import asdict

from demur.core.items import Json
from demur.core.runs import counted
from demur.diagnostics.status import EscapeTarget, GateStatus, RunBound
from demur.reports.terminal import Page
from demur.reports.times import age, timestamp
from demur.risk.bounds import PassCounts


def status_json(status: GateStatus) -> Json:
    target, run = status.target, status.run
    shortfalls = {
        "escape_bound": status.bound_shortfall,
        "load": status.load_shortfall,
        "audits_needed": target.shortfall if target else None,
    }
    return {
        "policy": status.policy,
        "escape_bound": status.bound,
        **_passes_json(status.passes),
        "max_escape": target.limit if target else None,
        "max_escape_holds": target.holds if target else None,
        "audits_needed": target.audits_needed if target else None,
        "out_of_reach": target.audits_needed is None and not target.shortfall if target else None,
        "run": {"id": run.run, "exact_bound": run.bound, "why_not": run.obstacle or None}
        | _passes_json(run.passes)
        if run
        else None,
        "accepted": status.accepted,
        "escalated": status.escalated,
        "load": status.load,
        "shadow_loads": dict(status.shadow_loads),
        "queue": {"waiting": status.waiting, "oldest_seconds": status.oldest_seconds},
        "alarms": [asdict(alarm) for alarm in status.alarms],
        "too_little": {figure: asdict(shortfall) for figure, shortfall in shortfalls.items() if shortfall},
        "bound_over_time": [
            {"at": timestamp(point.at), "auto_passed": point.auto_passed, "escape_bound": point.bound}
            for point in status.over_time
        ],
    }


def _passes_json(passes: PassCounts) -> Json:
    return {
        "auto_passed": passes.passes,
        "audited": passes.audited,
        "audits": {"good": passes.good, "bad": passes.bad, "unanswered": passes.unanswered},
        "known_bad": passes.bad + passes.reported,
    }


def draw_status(page: Page, status: GateStatus) -> None:
    for alarm in status.alarms:
        page.line(str(alarm), style="yellow")
        page.blank()
    page.heading("Escapes")
    for line in escapes_in_words(status):
        page.line(line, 2)
    if status.target:
        page.line(target_in_words(status, status.target), 2, "green" if status.target.holds else "yellow")
    page.blank()
    page.heading("Review load")
    for line in load_in_words(status):
        page.line(line, 2)
    page.blank()
    page.heading("Queue")
    if status.oldest_seconds is None:
        page.line("Nothing waits.", 2)
    else:
        page.line(
            f"{counted(status.waiting, 'item')} waiting; the oldest for {age(status.oldest_seconds)}.", 2
        )


def escapes_in_words(status: GateStatus) -> Iterator[str]:
    passes = status.passes
    if status.bound_shortfall:
        yield f"There is no bound yet on the {_passes(passes)}. {status.bound_shortfall}"
    else:
        yield f"At most {status.bound:.1%} of the {_passes(passes)} are bad, with 95% confidence."
    if passes.audited:
        yield f"Audits: {passes.good:,} good, {passes.bad:,} bad, {passes.unanswered:,} unanswered."
    if passes.unanswered > status.dismissed_audits and not status.bound_shortfall:
        yield "An unanswered audit counts as bad, so the bound falls as you work the queue."
    if status.dismissed_audits:
        yield (
            f"Reviewers dismissed {counted(status.dismissed_audits, 'audit')}. A dismissed audit counts as "
            "bad until somebody decides it."
        )
    if passes.reported:
        yield f"People also found {passes.reported:,} bad among the passes that were not audited."
    if status.run:
        yield _run_in_words(status.run)


def _passes(passes: PassCounts) -> str:
    return f"{passes.passes:,} automatic pass{'' if passes.passes == 1 else 'es'}"


def _run_in_words(run: RunBound) -> str:
    if run.bound is None:
        return f"Run {run.run} has no exact bound: {run.obstacle}."
    return f"Run {run.run} alone has an exact 95% bound of {run.bound:.1%}, on {_passes(run.passes)}."


def target_in_words(status: GateStatus, target: EscapeTarget) -> str:
    name, passes = f"max_escape of {target.limit * 100:g}%", status.passes
    if target.holds:
        return f"{name} holds."
    not_yet = f"The audit cannot yet show that {name} holds, so any item with a higher risk goes to review."
    so_far = f"{passes.bad:,} bad in {counted(passes.answered, 'answered audit')}"
    if target.shortfall:
        return f"{not_yet} Is it within reach? {target.shortfall}"
    if target.audits_needed is None and not status.audit:
        return f"{not_yet} It is out of reach while audit is 0."
    if target.audits_needed is None:
        return (
            f"{not_yet} At the present rate ({so_far}) it is out of reach. Mend the work, or raise the limit."
        )
    premise = f"At the present rate ({so_far})" if passes.answered else "If all are good,"
    drawn = min(passes.unanswered, target.audits_needed)
    already = f" ({drawn:,} already drawn)" if drawn else ""
    return f"{not_yet} {premise} it takes about {counted(target.audits_needed, 'more audit')}{already}."


def load_in_words(status: GateStatus) -> Iterator[str]:
    if not status.accepted:
        yield "Nothing has been accepted yet."
        return
    sent = f"{status.escalated:,} of the latest {counted(status.accepted, 'accepted item')} went to review"
    if status.load_shortfall:
        yield f"{sent}. The policy is {status.policy}. {status.load_shortfall}"
    else:
        yield f"{status.load:.1%}: {sent}. The policy is {status.policy}."
    if status.audit:
        yield f"Audits of {status.audit * 100:g}% of the passes come on top of that."
    for name, load in status.shadow_loads.items():
        yield (
            f"Policy {name} runs in shadow."
            if status.load_shortfall
            else f"{load:.1%} under {name}, which runs in shadow."
        )
