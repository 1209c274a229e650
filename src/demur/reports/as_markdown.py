"""A comment for a pull request.

Users' text stands only in code spans. GitHub finds mentions and links after it has undone any escapes,
but never in code.
"""

from collections.abc import Iterable, Iterator
from typing import IO

from demur.core.entries import Entry
from demur.reports.attention import NOTHING_CHECKED, OPEN, account, waiver_lines
from demur.reports.changes import ChangeRow, change_lists, changes_heading, size_changes
from demur.reports.run import RunReport
from demur.reports.terminal import one_line
from demur.reports.text import TITLES, totals

MOST_BYTES = 60_000
"""GitHub refuses a comment of more than 65,536 characters; the rest is left for headings."""
RESERVED_BYTES = 6_000
"""This much is kept for each later section, so that a long one cannot crowd it out."""
SPAN_CHARS = 300
MOST_LINES = 6


def write_markdown(report: RunReport, file: IO[str]) -> None:
    file.write(f"## demur\n\n**{totals(report)}**\n")
    if not report.summary:
        file.write(f"\n{NOTHING_CHECKED}\n")
    sections: list[tuple[str, int, Iterator[str]]] = [
        (TITLES[outcome], report.summary[outcome], map(_entry, report.entries(outcome)))
        for outcome in OPEN
        if report.summary[outcome]
    ]
    if waived := waiver_lines(report):
        sections.append(
            ("Waived", len(waived), (f"- {code_span(line, 2 * SPAN_CHARS)}\n" for line in waived))
        )
    if changes := report.changes():
        file.writelines(
            f"\n{code_span(line)}\n" for line in (changes_heading(changes), *size_changes(changes))
        )
        sections += ((title, len(rows), map(_change, rows)) for title, rows in change_lists(changes).items())
    if report.notes:
        sections.append(("Notes", len(report.notes), (f"- {code_span(note)}\n" for note in report.notes)))
    room = MOST_BYTES
    for place, (title, count, blocks) in enumerate(sections, 1):
        file.write(f"\n### {title} ({count:,})\n\n")
        room -= _write_within(room - RESERVED_BYTES * (len(sections) - place), blocks, count, file)
    file.write(f"\nRun {code_span(report.run)}\n")


def _write_within(room: int, blocks: Iterable[str], count: int, file: IO[str]) -> int:
    used = 0
    for shown, block in enumerate(blocks):
        if used + (size := len(block.encode())) > room:
            file.write(f"- … and {count - shown:,} more; the HTML report lists them all.\n")
            break
        file.write(block)
        used += size
    return used


def _entry(entry: Entry) -> str:
    lines = [
        f"- **{code_span(entry.id)}** in {code_span(entry.item_class)}, at {code_span(str(entry.location))}"
    ]
    if entry.excerpt.strip():
        lines.append(f"  > {code_span(entry.excerpt)}")
    lines += [f"  - {code_span(line)}" for line in account(entry)[:MOST_LINES]]
    return "\n".join(lines) + "\n"


def _change(row: ChangeRow) -> str:
    lines = [f"- {code_span(row.text)} at {code_span(str(row.location))}"]
    return "\n".join((*lines, *(f"  - {code_span(line)}" for line in row.lines[:MOST_LINES]))) + "\n"


def code_span(text: str, most: int = SPAN_CHARS) -> str:
    return "`" + (one_line(text, most).replace("`", "'") or " ") + "`"
