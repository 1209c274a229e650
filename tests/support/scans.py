"""Runs the probes of a manuscript on a text, without the gate around them."""

from pathlib import Path

from demur.manuscripts.probes import scan_paper
from demur.manuscripts.readers import read_manuscript
from demur.manuscripts.scanning import Paper


def scanned(text, name="paper.md"):
    Path(name).write_text(text, "utf-8")
    scan = scan_paper(Paper(read_manuscript(Path(name))))
    assert "probe-broke" not in [part.code for part in scan.unread], scan.unread
    return scan


def found_in(text, probe=None):
    findings = (found for item in scanned(text).items for found in item.findings)
    return [found for found in findings if probe in (None, found.probe)]


def alarms_in(text, probe=None):
    return [found for found in found_in(text, probe) if found.speaks_against]


def codes_in(text, probe=None):
    return [found.code for found in alarms_in(text, probe)]


def table(header, *rows):
    lines = (header, "|".join("-" * len(header.split("|"))), *rows)
    return "\n".join(f"| {line} |" for line in lines) + "\n"
