"""Reference checking offline: what is flagged, how fast, and what the index costs.

python benchmarks/references.py [PYTHON]

PYTHON is an interpreter that has `academic-refchecker` installed, to measure it on the same records.
"""

import asyncio
import json
import sys
import time
from datetime import UTC, datetime

from harness import DEMUR, HERE, measure, print_table, public_data, scratch

from demur.config.registries import RegistriesConfig
from demur.manuscripts.readers import read_manuscript
from demur.outbound import Outbound
from demur.references.checking import check_references

CITATIONS = public_data("citations")
REGISTRY = CITATIONS / "registry.jsonl.gz"
HALLMARK, CHATGPT = CITATIONS / "hallmark-dev.bib", CITATIONS / "chatgpt-dev.bib"
RUNS = 3
GROUPS = {
    "faulty": lambda label: label["truth"] != "real",
    "real, undisputed": lambda label: label["truth"] == "real" and not label["disputed"],
    "real, all": lambda label: label["truth"] == "real",
}


def check(references, folder):
    """The whole command. No consent is given, so nothing is sent."""
    command = [DEMUR, "check", references, "--registry", REGISTRY, "--format", "json", "--exit-zero"]
    # An installed package has its bytecode, whatever this shell says.
    environment = {"DEMUR_CACHE": "cache", "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": "bytecode"}
    return measure(command, folder, environment)


def flagged_by(cost):
    """By the registry. The BibTeX lint says nothing of whether a work exists, and is left out."""
    items = json.loads(cost.printed)["items"]
    return {item["id"] for item in items if item.get("status") in ("mismatch", "not_found")}


def matching_seconds(manuscript, folder):
    """The look-ups and comparisons alone, which is all that is timed of the peer."""
    config, today = RegistriesConfig(files=(REGISTRY,)), datetime.now(UTC).date()

    async def timed():
        started = time.process_time()
        await check_references(
            manuscript, config, Outbound(), today=today, cache=folder / "cache", read_bibtex=read_manuscript
        )
        return time.process_time() - started

    return asyncio.run(timed())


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
    (folder / "entries.json").write_text(json.dumps(entries))
    command = [python, HERE / "references_peer.py", REGISTRY, folder / "peer.db", folder / "entries.json"]
    return json.loads(measure(command).printed)


def shares(references, flagged):
    labels = [json.loads(line) for line in references.with_suffix(".truth.jsonl").read_text().splitlines()]
    for belongs in GROUPS.values():
        keys = {label["id"] for label in labels if belongs(label)}
        yield f"{len(flagged & keys)} of {len(keys)} ({len(flagged & keys) / len(keys):.1%})"


def main(peer=None):
    manuscript = read_manuscript(HALLMARK)
    count = len(manuscript.references)
    with scratch() as folder:
        first = check(CHATGPT, folder)
        warm = min((check(HALLMARK, folder) for _ in range(RUNS)), key=lambda cost: cost.wall)
        disk = sum(path.stat().st_size for path in (folder / "cache").glob("registry-*")) / 1024**2
        seconds = {
            "demur, whole command, wall": warm.wall,
            "demur, whole command, CPU": warm.cpu,
            "demur, matching alone, CPU": matching_seconds(manuscript, folder),
        }
        flags = [("demur", HALLMARK, flagged_by(warm)), ("demur", CHATGPT, flagged_by(first))]
        if peer:
            result = check_with_peer(peer, manuscript, folder)
            name = f"RefChecker {result['version']}"
            seconds[f"{name}, matching alone, CPU"] = result["seconds"]
            flags.append((f"{name}, errors", HALLMARK, set(result["errors"])))
            flags.append((f"{name}, warnings too", HALLMARK, {*result["errors"], *result["warnings"]}))
    print_table(
        ["Flagged by", "Set", *GROUPS], ([name, path.stem, *shares(path, keys)] for name, path, keys in flags)
    )
    print()
    print_table(
        [f"{count} references", "Seconds", "A second"],
        ([name, f"{taken:.2f}", f"{count / taken:.0f}"] for name, taken in seconds.items()),
    )
    print(f"\nA first run, which builds the index: {first.wall:.1f} s ({first.cpu:.1f} s of CPU),", end=" ")
    print(f"{first.megabytes:.0f} MB of memory, {disk:.0f} MB on disk")


if __name__ == "__main__":
    main(*sys.argv[1:])
