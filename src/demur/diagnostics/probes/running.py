"""`demur probes`: what each probe tests, how it has done, and where no probe looks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from demur.agents.cases.probes import CASE_CRITERIA
from demur.agents.probes.heuristic import Heuristic
from demur.checks.check import Check
from demur.checks.rules.probe import Rule
from demur.claims import SourceProbe
from demur.core.entries import Entry
from demur.core.evidence import ProbeResult
from demur.core.items import Work
from demur.core.probe import Probe
from demur.diagnostics.probes.records import ProbeRecord, strongest
from demur.diagnostics.probes.report import ProbeRow, ProbesReport, UncoveredClass
from demur.gate.probing import Prober, change_criteria, manuscript_criteria
from demur.ledger import Ledger
from demur.risk.alarms import AlarmMonitor
from demur.workspace import Workspace

LOOKED_AT = 10
"""A class's latest items, read to see whether they have a transcript, a diff or a source."""
ORIGINS = {Heuristic: "built-in", Check: "check", Rule: "rule", SourceProbe: "claim support"}


@dataclass(slots=True)
class _Class:
    keys: set[str] = field(default_factory=set)
    latest: dict[str, Entry] = field(default_factory=dict)

    def add(self, entry: Entry) -> None:
        self.keys.add(entry.item_key)
        self.latest[entry.item_key] = entry
        if len(self.latest) > LOOKED_AT:
            del self.latest[next(iter(self.latest))]


def survey(workspace: Workspace) -> ProbesReport:
    ledger, settings, prober = workspace.ledger, workspace.config.probes, Prober(workspace.config)
    records, classes = _read(ledger)
    before_gate = manuscript_criteria()

    def row(name: str, origin: str, criterion: str, upstream: tuple[str, ...] = ()) -> ProbeRow:
        state = "off" if name in settings.off else "shadow" if name in prober.shadow else "on"
        sources = sorted({*upstream, *records[name].upstream})
        return ProbeRow(name, origin, criterion, sources, state, records[name])

    rows = [row(probe.name, _origin(probe), probe.criterion, probe.upstream) for probe in prober.probes]
    rows += [row(name, "built-in", criterion) for name, criterion in CASE_CRITERIA.items()]
    rows += [row(name, "built-in", criterion) for name, criterion in change_criteria().items()]
    rows += [row(name, "manuscript", criterion) for name, criterion in before_gate.items()]
    acting = {each.name for each in rows if each.state == "on"}
    gaps = _gaps(classes, prober, ledger, acting, acting.intersection(before_gate))
    return ProbesReport(rows, list(gaps), len(classes), AlarmMonitor(ledger).standing())


def _read(ledger: Ledger) -> tuple[defaultdict[str, ProbeRecord], dict[str, _Class]]:
    records, classes = defaultdict[str, ProbeRecord](ProbeRecord), defaultdict[str, _Class](_Class)
    counted: set[tuple[str, str]] = set()
    for entry in ledger.entries.after():
        classes[entry.item_class].add(entry)
        for finding in strongest(entry.evidence.findings):
            if (finding.probe, entry.item_key) not in counted:
                counted.add((finding.probe, entry.item_key))
                records[finding.probe].add(finding)
    for decision in ledger.actions.decisions():
        for finding in strongest(decision.entry.evidence.findings):
            records[finding.probe].decided[finding.result, decision.truth] += 1
    return records, classes


def _gaps(
    classes: Mapping[str, _Class], prober: Prober, ledger: Ledger, acting: set[str], before_gate: set[str]
) -> Iterator[UncoveredClass]:
    for name, seen in sorted(classes.items(), key=lambda pair: (-len(pair[1].keys), pair[0])):
        findings = [finding for entry in seen.latest.values() for finding in entry.evidence.findings]
        if any(
            finding.probe in before_gate and finding.result is not ProbeResult.UNKNOWN for finding in findings
        ):
            continue
        reading = [
            probe
            for item in map(ledger.entries.item, seen.latest.values())
            for probe in prober.covering(item)
            if probe.name in acting and _has_material(probe, item.work)
        ]
        if all(isinstance(probe, Heuristic | SourceProbe) for probe in reading):
            yield UncoveredClass(name, len(seen.keys), sorted({probe.name for probe in reading}))


def _has_material(probe: Probe, work: Work) -> bool:
    match probe:
        case Heuristic():
            return probe.has_material(work)
        case Rule():
            return bool(work.messages)
        case SourceProbe():
            return work.source is not None
    return True


def _origin(probe: Probe) -> str:
    return next((origin for kind, origin in ORIGINS.items() if isinstance(probe, kind)), "plug-in")
