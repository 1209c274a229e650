"""The table of papers in words, the same in every report."""

from collections import Counter

from demur.core.items import Json
from demur.core.routing import Outcome
from demur.core.runs import counted
from demur.reports.attention import grounds
from demur.reports.document_rows import DocumentRow, weight_of

_NOUNS = {"references": "reference", "claims": "cited claim", "statistics": "statistic", "numbers": "number"}


def gravest_in_words(row: DocumentRow) -> str:
    if row.account.problem:
        return f"Not read: {row.account.problem}"
    return grounds(row.gravest)[0] if row.gravest else ""


def weight_in_words(row: DocumentRow) -> str:
    return weight_of(row.gravest).name.lower() if row.gravest else ""


def checked_in_words(row: DocumentRow) -> str:
    counts = Counter(row.account.counts)
    parts = (counted(count, noun) for name, noun in _NOUNS.items() if (count := counts[f"{name}_checked"]))
    return ", ".join(parts) or "nothing"


def unchecked_in_words(row: DocumentRow) -> str:
    if row.account.problem:
        return "the whole file"
    counts = Counter(row.account.counts)
    left = {noun: counts[f"{name}_seen"] - counts[f"{name}_checked"] for name, noun in _NOUNS.items()}
    parts = [counted(count, noun) for noun, count in left.items() if count > 0]
    parts += [counted(row.unread, "unread part")] if row.unread else []
    parts += [] if counts["references_seen"] else ["no list of references was found"]
    return ", ".join(parts)


def document_json(row: DocumentRow) -> Json:
    return {
        "file": row.account.file,
        "summary": {outcome.value: row.summary[outcome] for outcome in Outcome},
        "weight": weight_in_words(row) or None,
        "gravest": row.gravest.id if row.gravest else None,
        "counts": dict(row.account.counts),
        "unread": row.unread,
        "notes": list(row.account.notes),
        "problem": row.account.problem,
    }
