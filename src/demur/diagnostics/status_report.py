"""What `demur status` shows."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from demur.core.items import Json
from demur.core.runs import counted
from demur.reports.terminal import Page
from demur.reports.wording import age, timestamp
from demur.risk.alarm_wording import alarm_in_words
from demur.risk.bounds import Stratum
from demur.risk.clusters import Alarm
from demur.risk.escapes import not_yet_in_words


@dataclass(frozen=True, slots=True)
class BoundPoint:
    """The bound on the passes made up to a moment, with their audits as answered today."""

    at: float
    auto_passed: int
    bound: float


@dataclass(frozen=True, slots=True)
class Status:
    policy: str
    bound: float | None
    """None until a pass has been audited."""
    passes: Stratum
    """The automatic passes and their audits."""
    max_escape: float | None
    max_escape_holds: bool | None
    accepted: int
    escalated: int
    """These two are among the latest items."""
    shadow_loads: Mapping[str, float]
    """Of those items, the share that each policy in shadow would have escalated."""
    waiting: int
    oldest_seconds: float | None
    over_time: Sequence[BoundPoint]
    alarms: Sequence[Alarm] = ()

    @property
    def load(self) -> float | None:
        return self.escalated / self.accepted if self.accepted else None


def status_json(status: Status) -> Json:
    passes = status.passes
    return {
        "policy": status.policy,
        "escape_bound": status.bound,
        "auto_passed": passes.passes,
        "audited": passes.audited,
        "audits": {"good": passes.good, "bad": passes.bad, "unanswered": passes.unanswered},
        "max_escape": status.max_escape,
        "max_escape_holds": status.max_escape_holds,
        "accepted": status.accepted,
        "escalated": status.escalated,
        "load": status.load,
        "shadow_loads": dict(status.shadow_loads),
        "queue": {"waiting": status.waiting, "oldest_seconds": status.oldest_seconds},
        "alarms": [asdict(alarm) for alarm in status.alarms],
        "bound_over_time": [
            {"at": timestamp(point.at), "auto_passed": point.auto_passed, "escape_bound": point.bound}
            for point in status.over_time
        ],
    }


def draw_status(page: Page, status: Status) -> None:
    for alarm in status.alarms:
        page.line(alarm_in_words(alarm), style="yellow")
        page.blank()
    page.heading("Escapes")
    for line in bound_in_words(status.bound, status.passes):
        page.line(line, 2)
    if status.max_escape is not None and status.max_escape_holds:
        page.line(f"max_escape of {status.max_escape * 100:g}% holds.", 2, "green")
    elif status.max_escape is not None:
        page.line(not_yet_in_words(status.max_escape, status.passes), 2, "yellow")
    page.blank()
    page.heading("Review load")
    if status.load is None:
        page.line("Nothing has been accepted yet.", 2)
    else:
        sent = f"{status.escalated:,} of the latest {counted(status.accepted, 'accepted item')}"
        page.line(f"{status.load:.1%}: {sent} went to review. The policy is {status.policy}.", 2)
    for name, load in status.shadow_loads.items():
        page.line(f"{load:.1%} under {name}, which runs in shadow.", 2)
    page.blank()
    page.heading("Queue")
    if status.oldest_seconds is None:
        page.line("Nothing waits.", 2)
    else:
        page.line(
            f"{counted(status.waiting, 'item')} waiting; the oldest for {age(status.oldest_seconds)}.", 2
        )


def bound_in_words(bound: float | None, passes: Stratum) -> list[str]:
    if bound is None:
        return [f"There is no bound yet: {passes.passes:,} passed automatically, and none was audited."]
    return [
        f"At most {bound:.1%} of the {passes.passes:,} automatic passes are bad, with 95% confidence.",
        f"Audits: {passes.good:,} good, {passes.bad:,} bad, {passes.unanswered:,} unanswered"
        + (" (these count as bad)." if passes.unanswered else "."),
    ]
