"""`demur probes`, as text and as JSON."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import groupby

from demur.core.evidence import Independence, ProbeResult
from demur.core.items import Json
from demur.core.runs import counted
from demur.diagnostics.probes.records import ProbeRecord
from demur.reports.terminal import Page
from demur.risk.clusters import Alarm

MOST_GAPS = 20
HEADINGS = {
    "built-in": "Built in: they read transcripts and diffs, and can only suspect",
    "check": "Checks",
    "rule": "Rules",
    "plug-in": "Plug-ins",
    "claim support": "For claims with a source: they can only suspect",
    "manuscript": "For manuscripts",
}


@dataclass(frozen=True, slots=True)
class ProbeRow:
    name: str
    origin: str
    criterion: str
    upstream: Sequence[str]
    state: str
    """Whether the probe is "on", in "shadow" or "off"."""
    record: ProbeRecord


@dataclass(frozen=True, slots=True)
class UncoveredClass:
    """A class in which no probe can confirm or refute."""

    item_class: str
    items: int
    suspecting: Sequence[str]
    """The probes that can at least suspect its items."""


@dataclass(frozen=True, slots=True)
class ProbesReport:
    probes: Sequence[ProbeRow]
    gaps: Sequence[UncoveredClass]
    classes: int
    alarms: Sequence[Alarm]


def probes_json(report: ProbesReport) -> Json:
    return {
        "probes": [_probe_json(row) for row in report.probes],
        "uncovered": [
            {"class": gap.item_class, "items": gap.items, "can_suspect": gap.suspecting}
            for gap in report.gaps
        ],
        "alarms": [asdict(alarm) for alarm in report.alarms],
    }


def _probe_json(row: ProbeRow) -> Json:
    return {
        "name": row.name,
        "origin": row.origin,
        "criterion": row.criterion,
        "upstream": row.upstream,
        "state": row.state,
        "independence": {kind: row.record.independence[kind] for kind in Independence},
        "findings": {result: row.record.results[result] for result in ProbeResult},
        "record": {
            what: {"upheld": upheld, "decided": decided}
            for what, (upheld, decided) in _upheld(row.record).items()
        },
    }


def draw_probes(page: Page, report: ProbesReport) -> None:
    for origin, rows in groupby(report.probes, key=lambda row: row.origin):
        page.heading(HEADINGS[origin])
        for row in rows:
            state = "" if row.state == "on" else f" ({row.state})"
            page.line(f"{row.name}{state}: {row.criterion}", 2, hang=2)
            for fact in _facts(row):
                page.line(fact, 4, "cyan", hang=2)
        page.blank()
    _draw_gaps(page, report)
    for alarm in report.alarms:
        page.blank()
        page.line(str(alarm), style="yellow")


def _facts(row: ProbeRow) -> Iterator[str]:
    record = row.record
    if row.upstream:
        yield f"upstream: {', '.join(row.upstream)}"
    if record.results:
        found = ", ".join(f"{result} {count:,}" for result, count in record.results.most_common())
        apart = ", ".join(f"{kind} {count:,}" for kind, count in record.independence.most_common())
        yield f"{found}; independence: {apart}"
    borne_out = [f"{upheld:,} of {of:,} {what}" for what, (upheld, of) in _upheld(record).items() if of]
    if borne_out:
        yield f"people upheld {' and '.join(borne_out)}"


def _upheld(record: ProbeRecord) -> dict[str, tuple[int, int]]:
    return {
        "objections": record.upheld(ProbeResult.REFUTES, ProbeResult.SUSPECTS),
        "confirmations": record.upheld(ProbeResult.CONFIRMS),
    }


def _draw_gaps(page: Page, report: ProbesReport) -> None:
    if not report.classes:
        page.line("Nothing has been checked yet, so no probe has a record.")
        return
    page.heading(f"Classes that no probe can confirm or refute: {len(report.gaps):,} of {report.classes:,}")
    if report.gaps:
        rows = (
            (
                gap.item_class,
                "probes that can only suspect" if gap.suspecting else "no probe",
                f"{gap.items:,}",
            )
            for gap in report.gaps[:MOST_GAPS]
        )
        page.table(("class", "read by", "items"), rows, text_columns=2)
    if len(report.gaps) > MOST_GAPS:
        page.line(f"--format json has {counted(len(report.gaps) - MOST_GAPS, 'other')}.")
