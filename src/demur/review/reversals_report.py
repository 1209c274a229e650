from collections.abc import Sequence

from demur.core.items import Json
from demur.core.reversals import KnownReversals, Reversal
from demur.reports.terminal import Page
from demur.reports.wording import timestamp


def reversals_json(known: KnownReversals, configured: Sequence[str]) -> list[Json]:
    return [_listed(name, known.causes(name)) for name in sorted(known.classes(configured))]


def _listed(name: str, causes: Sequence[Reversal]) -> Json:
    if not causes:
        return {"class": name, "wrong_passes": 0, "since": None, "author": None, "note": "in the config"}
    return {
        "class": name,
        "wrong_passes": sum(cause.item_key is not None for cause in causes),
        "since": timestamp(causes[0].at),
        "author": causes[0].author,
        "note": causes[0].note,
    }


def draw_reversals(page: Page, listed: Sequence[Json]) -> None:
    if not listed:
        page.line("No class is a known reversal. One becomes so when a person finds a wrong pass in it.")
        return
    rows = (
        (row["class"], (row["since"] or "")[:10], row["author"] or "", row["note"], row["wrong_passes"])
        for row in listed
    )
    page.table(("class", "since", "by", "why", "wrong passes"), rows, text_columns=4)
