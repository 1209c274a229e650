"""`demur replay`, as text and as JSON."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from demur.core.items import Json
from demur.core.runs import counted
from demur.diagnostics.replay.hold_out import CatchCount, HoldOut
from demur.diagnostics.replay.simulation import PolicyRun, Replay
from demur.reports.terminal import Page


@dataclass(frozen=True, slots=True)
class ReplayReport:
    replay: Replay
    trials: Mapping[str, PolicyRun]
    swept: Sequence[PolicyRun]
    """The learned policy at rising budgets."""
    hold_out: HoldOut | None
    path: Path | None
    """The file of votes, or None where the items are the ledger's."""


def replay_json(report: ReplayReport) -> Json:
    replay = report.replay
    document: Json = {
        "items": replay.items,
        "accepted": replay.accepted,
        "misses": replay.misses,
        "unanimous_misses": replay.unanimous_misses,
        "policies": {name: _trial_json(trial) for name, trial in report.trials.items()},
    }
    if held := report.hold_out:
        document["hold_out"] = {"class": held.item_class} | {
            name: asdict(catch) for name, (_, catch) in _defences(held).items()
        }
    return document


def _trial_json(trial: PolicyRun) -> Json:
    passed, limit = trial.audits.total, trial.settings.max_escape
    return {
        "caught": trial.caught,
        "escalated": trial.escalated,
        "true_passes_escalated": trial.escalated - trial.caught,
        "audited": passed.audited,
        "auto_passed": passed.passes,
        "escaped": trial.escaped,
        "escape_bound": trial.audits.bound(),
        "exact_bound": trial.audits.exact_bound(),
        "extra_calls": trial.extra_calls,
    } | ({} if limit is None else {"max_escape_holds": trial.audits.holds(limit)})


def _defences(held: HoldOut) -> dict[str, tuple[str, CatchCount]]:
    return {
        "recurrence": ("Recurrence (D+T2)", held.recurrence),
        "second_read": ("A second read", held.second_read),
        "probes": ("The probes", held.probes),
        "recurrence_elsewhere": ("Recurrence, in the other classes", held.recurrence_elsewhere),
    }


def draw_replay(page: Page, report: ReplayReport) -> None:
    replay = report.replay
    page.heading(
        f"The panel accepted {replay.accepted:,} of {counted(replay.items, 'item')}. "
        f"Misses: {replay.misses:,}, of which {replay.unanimous_misses:,} unanimous."
    )
    page.blank()
    page.table(
        ("Policy", "Caught", "Load", "Good sent", "Escaped", "Bound", "Exact", "Calls"),
        (_row(name, trial, replay) for name, trial in report.trials.items()),
    )
    page.blank()
    page.line(
        "Caught is a share of the misses, load of the accepted items, and escaped of the automatic passes. "
        "Bound is the audit's upper 95% bound on escaped, valid at every moment, and exact is the one for a "
        "single look at the end. Calls go to spare judges.",
        style="dim",
    )
    if report.hold_out:
        page.blank()
        page.heading(f"Unanimous misses caught with {report.hold_out.item_class} held out")
        for name, catch in _defences(report.hold_out).values():
            page.line(f"{name}: " + (f"{catch.caught:,} of {catch.of:,}" if catch.of else "none to try"), 2)
    if notes := replay_notes(report):
        page.blank()
        for note in notes:
            page.line(note, hang=2)


def _row(name: str, trial: PolicyRun, replay: Replay) -> tuple[str, ...]:
    bounds = trial.audits.bound(), trial.audits.exact_bound()
    return (
        name,
        _share(trial.caught, replay.misses),
        _share(trial.escalated, replay.accepted),
        f"{trial.escalated - trial.caught:,}",
        _share(trial.escaped, trial.audits.total.passes),
        *("-" if bound is None else f"{bound:.1%}" for bound in bounds),
        f"{trial.extra_calls:,}",
    )


def _share(count: int, whole: int) -> str:
    return f"{count:,} ({count / whole:.1%})" if whole else "0"


def replay_notes(report: ReplayReport) -> list[str]:
    limit = report.replay.settings.max_escape
    notes = [
        f"Policy {name} cannot yet show that at most {limit * 100:g}% of its automatic passes are bad."
        for name, trial in report.trials.items()
        if limit is not None and not trial.audits.holds(limit)
    ]
    if report.path is None:
        notes.append("These are the items that people decided, which lean to those that the gate doubted.")
    return notes
