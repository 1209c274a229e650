"""One page with no script and nothing to fetch, to send or to print."""

from collections import defaultdict
from importlib.metadata import version
from pathlib import PurePath
from typing import IO

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from demur.core.entries import Entry
from demur.core.items import Kind
from demur.core.routing import Outcome
from demur.core.runs import counted
from demur.reports import documents
from demur.reports.attention import NOTHING_CHECKED, OPEN, by_weight, grounds, open_entries, opinions
from demur.reports.changes import change_lists, changes_heading, size_changes
from demur.reports.document_rows import weight_of
from demur.reports.run import RunReport
from demur.reports.terminal import printable
from demur.reports.text import TITLES


def write_html(report: RunReport, file: IO[str]) -> None:
    pages = Environment(
        loader=PackageLoader("demur.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"grounds": grounds, "opinions": opinions, "number": "{:,}".format}
    pages.filters |= {
        each.__name__: each for each in (by_weight, changes_heading, change_lists, size_changes)
    }
    file.writelines(
        pages.get_template("report.html").generate(
            report=report,
            papers=report.documents() if report.is_folder else [],
            attention=_by_paper(report) if report.is_folder else {},
            words=documents,
            changes=report.changes(),
            waived=report.waived(),
            subject=_subject(report),
            headline=_headline(report),
            titles=TITLES | {Outcome.PASS: "Passed"},
            version=version("demur"),
            Outcome=Outcome,
            Kind=Kind,
        )
    )


def _by_paper(report: RunReport) -> dict[str, list[Entry]]:
    """Gives what speaks against each paper, gravest first, and then its parts that were not understood."""
    found = defaultdict(list)
    for entry in open_entries(report):
        if entry.outcome is not Outcome.UNCHECKED or entry.evidence.unread:
            found[entry.document or ""].append(entry)
    for entries in found.values():
        entries.sort(key=lambda entry: (entry.outcome is Outcome.UNCHECKED, -weight_of(entry)))
    return found


def _shown(value: object) -> object:
    if isinstance(value, str) and not isinstance(value, Markup):
        return printable(value)
    return "" if value is None else value


def _subject(report: RunReport) -> str:
    """A report is named after its first file. A list of references counts only if there is nothing else."""
    if report.is_folder:
        return counted(len(report.accounts), "paper")
    places = dict.fromkeys((entry.location.file, entry.kind) for entry in report.entries(None))
    texts = [file for file, kind in places if kind is not Kind.REFERENCE]
    first, *others = dict.fromkeys(texts or [file for file, _ in places] or ["demur"])
    return PurePath(first).name + (f" and {counted(len(others), 'other file')}" if others else "")


def _headline(report: RunReport) -> str:
    if report.is_folder:
        flagged = sum(bool(row.gravest) for row in report.documents())
        return f"{flagged:,} of {_subject(report)} {'has' if flagged == 1 else 'have'} findings"
    total, waiting = report.summary.total(), sum(report.summary[outcome] for outcome in OPEN)
    if waiting:
        return f"{waiting:,} of {total:,} {'needs' if waiting == 1 else 'need'} attention"
    return f"{total:,} of {total:,} passed" if total else NOTHING_CHECKED
