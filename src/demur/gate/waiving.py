"""`demur waive`: from an item's id to its waivers."""

from collections.abc import Sequence
from pathlib import Path

from demur.core.entries import Entry
from demur.core.errors import InputError
from demur.core.evidence import Finding
from demur.gate.check import recorded_run
from demur.ledger import Ledger
from demur.manuscripts.waiver_files import add_waivers, waiver_file_of


def waive_item(
    ledger: Ledger, run: str | None, name: str, reason: str, *, probe: str | None, file: Path | None
) -> tuple[Entry, Path, list[Finding]]:
    """Gives the item, the file of waivers, and the findings that were added to it."""
    run = recorded_run(ledger, run).subject
    entry = next((entry for entry in ledger.entries.of_run(run) if entry.id == name), None)
    if entry is None:
        raise InputError(f"the run {run} has no item {name!r}; name another run with --run")
    if not entry.document:
        raise InputError(f"only a manuscript's findings can be waived; decide {name} with `demur review`")
    findings = _chosen([found for found in entry.evidence.findings if found.fingerprint], name, probe)
    if file is None and not Path(entry.document).is_file():
        raise InputError(f"{entry.document} is not here; go to where it was checked, or add --waivers FILE")
    path = file or waiver_file_of(entry.document)
    return entry, path, add_waivers(path, entry, findings, reason)


def _chosen(findings: Sequence[Finding], name: str, probe: str | None) -> list[Finding]:
    if not findings:
        raise InputError(f"no probe found anything against {name}, so there is nothing to waive")
    if not (chosen := [found for found in findings if probe in (None, found.probe)]):
        probes = ", ".join(dict.fromkeys(found.probe for found in findings))
        raise InputError(f"{name} has no finding of the probe {probe!r}; it has those of {probes}")
    return chosen
