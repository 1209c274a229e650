"""What has changed since an earlier draft, in the words that the reports share."""

from dataclasses import dataclass

from demur.core.location import Location
from demur.reports.attention import grounds
from demur.reports.document_rows import weight_of
from demur.reports.draft_comparison import ChangedFigures, DraftChanges, FaultHistory

_MOST_SIZES = 8


@dataclass(frozen=True, slots=True)
class ChangeRow:
    id: str
    location: Location
    """The place is in the new draft, or in the earlier one if the new has no such item."""
    text: str
    sentence: str
    lines: tuple[str, ...]


def changes_heading(changes: DraftChanges) -> str:
    counts = f"{len(changes.fixed):,} fixed, {len(changes.open):,} still open, {len(changes.new):,} new"
    return f"Since {changes.drafts[0].name}: {counts}"


def change_lists(changes: DraftChanges) -> dict[str, list[ChangeRow]]:
    """Gives the lists that are not empty, by their titles."""
    lists = {
        "Fixed": [change_row(each, is_fixed=True) for each in changes.fixed],
        "Still open": [change_row(each) for each in _gravest_first(changes.open)],
        "New": [change_row(each) for each in _gravest_first(changes.new)],
        "Figures that changed": [_figures_row(each) for draft in changes.drafts for each in draft.figures],
    }
    return {title: rows for title, rows in lists.items() if rows}


def _gravest_first(histories: list[FaultHistory]) -> list[FaultHistory]:
    return sorted(histories, key=lambda each: -weight_of(each.now) if each.now and each.is_rechecked else 0)


def change_row(history: FaultHistory, *, is_fixed: bool = False) -> ChangeRow:
    before, now = history.before, history.now
    shown = now or before
    assert shown is not None
    lines = [f"It was “{before.text}”"] if before and now and before.text != now.text else []
    if now and history.is_rechecked:
        lines += grounds(now)
    elif before:
        lines += [f"Before: {line}" for line in before.grounds]
        if not is_fixed:
            lines.append("It could not be checked this time.")
        elif not now:
            lines.append("The finding is gone: the text was changed or removed.")
    return ChangeRow(shown.id, shown.location, shown.text, shown.sentence, tuple(lines))


def size_changes(changes: DraftChanges) -> list[str]:
    """A size that is only added or only dropped comes with a new or a dropped analysis, and is no change."""
    return [
        f"The sample size has changed: N was {_sizes(draft.sizes_gone)}, "
        f"and is now {_sizes(draft.sizes_new)}."
        for draft in changes.drafts
        if draft.sizes_gone and draft.sizes_new
    ]


def _sizes(sizes: tuple[int, ...]) -> str:
    return " / ".join(map(str, sizes[::-1][:_MOST_SIZES])) + " / …" * (len(sizes) > _MOST_SIZES)


def _figures_row(changed: ChangedFigures) -> ChangeRow:
    line = "; ".join(f"{old} is now {new}" for old, new in dict.fromkeys(changed.figures))
    return ChangeRow("", changed.location, changed.text, changed.text, (line,))
