"""A row for each item, or for each paper of a folder, for a spreadsheet."""

import csv
import re
from collections import defaultdict
from typing import IO

from demur.core.entries import Entry
from demur.core.routing import Outcome
from demur.reports import documents
from demur.reports.attention import by_urgency, grounds
from demur.reports.document_rows import DocumentRow
from demur.reports.explanations import finding_in_words, votes_in_words
from demur.reports.run import RunReport
from demur.reports.terminal import one_line

COLUMNS = (
    *("id", "kind", "class", "outcome", "reasons", "audit", "file", "line", "page", "text", "why", "votes"),
    *("status", "tier", "cross_model"),
)
PAPER_COLUMNS = ("file", *Outcome, "weight", "gravest", "checked", "not_checked", "notes")

# Where the list separator is a semicolon, a spreadsheet starts a new cell at each.
_FORMULA = re.compile(r"""(^|;)(?=[ "]*[-=+@＝＋－＠])""")


def write_csv(report: RunReport, file: IO[str]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    if report.is_folder:
        writer.writerow(PAPER_COLUMNS)
        waived = defaultdict(list)
        for entry, finding in report.waived():
            waived[entry.document].append(f"{entry.id}: {finding_in_words(finding)}")
        writer.writerows(map(_cell, _paper_row(row, waived[row.account.file])) for row in report.documents())
        return
    writer.writerow(COLUMNS)
    writer.writerows(map(_cell, _row(entry)) for entry in by_urgency(report))


def _row(entry: Entry) -> tuple[object, ...]:
    place, reference = entry.location, entry.reference
    return (
        *(entry.id, entry.kind, entry.item_class, entry.outcome, " ".join(entry.route.reasons)),
        *(str(entry.audit).lower(), place.file, place.line, place.page, entry.text),
        *(" | ".join(grounds(entry)), votes_in_words(entry.evidence.votes + entry.evidence.spare_votes)),
        *((reference.status, reference.tier, reference.cross_model) if reference else (None, None, None)),
    )


def _paper_row(row: DocumentRow, waived: list[str]) -> tuple[object, ...]:
    return (
        *(row.account.file, *(row.summary[outcome] for outcome in Outcome)),
        *(documents.weight_in_words(row), documents.gravest_in_words(row)),
        *(
            documents.checked_in_words(row),
            documents.unchecked_in_words(row),
            " | ".join((*row.account.notes, *waived)),
        ),
    )


def _cell(value: object) -> str:
    return "" if value is None else _FORMULA.sub(r"\1'", one_line(str(value)))
