"""JUnit XML. Nothing is "skipped", which CI services show as a success."""

from typing import IO
from xml.etree.ElementTree import Element, SubElement, tostring

from demur.core.entries import Entry
from demur.core.routing import Outcome
from demur.reports.attention import NOTHING_CHECKED, account, by_urgency, waiver_lines
from demur.reports.run import RunReport
from demur.reports.terminal import one_line

_TAGS = {Outcome.REJECT: "failure", Outcome.REVIEW: "failure", Outcome.UNCHECKED: "error"}
_NOT_IN_XML = str.maketrans("\ufffe\uffff", "\ufffd\ufffd")


def write_junit(report: RunReport, file: IO[str]) -> None:
    summary = report.summary
    counts = (
        f'name="demur" tests="{summary.total() or 1}" '
        f'failures="{summary[Outcome.REJECT] + summary[Outcome.REVIEW]}" '
        f'errors="{summary[Outcome.UNCHECKED] if summary else 1}"'
    )
    file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
    file.write(f'<testsuites {counts}>\n<testsuite {counts} skipped="0">\n')
    for entry in by_urgency(report):
        _write(_case(entry), file)
    if not summary:
        empty = Element("testcase", name="run", classname="demur")
        SubElement(empty, "error", type=Outcome.UNCHECKED, message=NOTHING_CHECKED)
        _write(empty, file)
    notes = Element("system-out")
    notes.text = "\n".join(map(_text, (f"Run {report.run}", *report.notes, *waiver_lines(report))))
    _write(notes, file)
    file.write("</testsuite>\n</testsuites>\n")


def _case(entry: Entry) -> Element:
    place = entry.location
    case = Element(
        "testcase", name=_text(entry.id), classname=_text(entry.item_class), file=_text(place.file)
    )
    if place.line:
        case.set("line", str(place.line))
    if tag := _TAGS.get(entry.outcome):
        lines = account(entry)
        problem = SubElement(case, tag, type=entry.outcome, message=_text(f"{entry.outcome}: {lines[0]}"))
        problem.text = "\n".join(map(_text, filter(None, (str(place), entry.excerpt, *lines))))
    return case


def _text(text: str) -> str:
    return one_line(text).translate(_NOT_IN_XML)


def _write(element: Element, file: IO[str]) -> None:
    """As ASCII, so that the declared encoding holds whatever the terminal's is."""
    file.write(tostring(element, encoding="us-ascii").decode() + "\n")
