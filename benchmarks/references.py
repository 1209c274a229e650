"""Reference checking offline: what is flagged, how fast, and what the index costs.

python benchmarks/references.py [PYTHON]

PYTHON is an interpreter that has `academic-refchecker` installed, to measure it on the same records.
"""

import asyncio
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from datetime import date
from pathlib import Path

from demur.config.registries import RegistriesConfig
from demur.flows.references import check_references
from demur.outbound.lanes import Outbound
from demur.readers.manuscripts import read_manuscript

PROJECT = Path(__file__).resolve().parents[1]
CITATIONS = Path(os.environ.get("DEMUR_DATA", PROJECT.parent / "shared" / "data")) / "citations"
REGISTRY = CITATIONS / "registry.jsonl.gz"
TODAY = date(2026, 12, 1)
GROUPS = {
    "faulty": lambda label: label["truth"] != "real",
    "real, undisputed": lambda label: label["truth"] == "real" and not label["disputed"],
    "real, all": lambda label: label["truth"] == "real",
}


def check(manuscript, cache):
    """The keys flagged, and the CPU seconds. No consent is given, so nothing is sent."""
    started = time.process_time()
    config = RegistriesConfig(files=(REGISTRY,))
    items = asyncio.run(check_references(manuscript, config, Outbound(), today=TODAY, cache=cache)).items
    flagged = {item.id for item in items if item.findings[0].result in ("refutes", "suspects")}
    return flagged, time.process_time() - started


def check_with_peer(python, manuscript, folder):
    entries = {
        entry.key: {
            "title": entry.title,
            "authors": [" ".join(name.split(", ")[::-1]) for name in entry.authors]
            + ["et al."] * entry.et_al,
            "year": entry.year,
            "venue": entry.venue or "",
            "doi": entry.doi,
            "raw_text": entry.text,
        }
        for entry in manuscript.references
    }
    command = [python, Path(__file__).with_name("references_peer.py"), REGISTRY, folder / "peer.db"]
    return json.loads(subprocess.check_output(command, input=json.dumps(entries), text=True))


def show_flagged(checker, name, flagged):
    labels = [json.loads(line) for line in (CITATIONS / f"{name}.truth.jsonl").read_text().splitlines()]
    for group, belongs in GROUPS.items():
        keys = {label["id"] for label in labels if belongs(label)}
        count = len(flagged & keys)
        print(f"{checker:26}{name:14}{group:18}{count:4} of {len(keys):3} flagged ({count / len(keys):.1%})")


def main(peer=None):
    hallmark, chatgpt = (read_manuscript(CITATIONS / f"{name}-dev.bib") for name in ("hallmark", "chatgpt"))
    count = len(hallmark.references)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        started = time.perf_counter()
        _, seconds = check(replace(hallmark, references=hallmark.references[:1]), folder)
        waited = time.perf_counter() - started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
            1024**2 if sys.platform == "darwin" else 1024
        )
        size = sum(path.stat().st_size for path in folder.iterdir()) / 1024**2
        print(
            f"Index: {waited:.1f} s ({seconds:.1f} s of CPU), {peak:.0f} MB of memory, {size:.0f} MB on disk"
        )

        flagged, seconds = check(hallmark, folder)
        show_flagged("demur", "hallmark-dev", flagged)
        show_flagged("demur", "chatgpt-dev", check(chatgpt, folder)[0])
        print(f"demur: {count / seconds:.0f} references a CPU second")
        if peer:
            result = check_with_peer(peer, hallmark, folder)
            show_flagged("RefChecker, errors", "hallmark-dev", set(result["errors"]))
            show_flagged("RefChecker, warnings too", "hallmark-dev", {*result["errors"], *result["warnings"]})
            print(f"RefChecker {result['version']}: {count / result['seconds']:.0f} references a CPU second")
            print(f"demur is {result['seconds'] / seconds:.1f} times as fast")


if __name__ == "__main__":
    main(*sys.argv[1:])
