from collections.abc import Sequence

from demur.core.items import Json
from demur.core.reversals import KnownReversals
from demur.reports.terminal import Page
from demur.reports.wording import timestamp


def reversals_json(known: KnownReversals, configured: Sequence[str]) -> list[Json]:
    listed = {
        name: {"class": name, "wrong_passes": 0, "since": None, "author": None, "note": "in the config"}
        for name in configured
    }
    for name, causes in known.causes.items():
        first = next(iter(causes.values()))
        listed[name] = {
            "class": name,
            "wrong_passes": sum(key is not None for key in causes),
            "since": timestamp(first.at),
            "author": first.author,
            "note": first.note,
        }
    return [listed[name] for name in sorted(listed)]


def draw_reversals(page: Page, listed: Sequence[Json]) -> None:
    if not listed:
        page.line("No class is a known reversal. One becomes so when a person finds a wrong pass in it.")
        return
    rows = (
        (row["class"], (row["since"] or "")[:10], row["author"] or "", row["note"], row["wrong_passes"])
        for row in listed
    )
    page.table(("class", "since", "by", "why", "wrong passes"), rows, text_columns=4)
