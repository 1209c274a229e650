"""The overview and its plots."""

import time
from collections.abc import Sequence

from fastapi import APIRouter, Request, Response

from demur.diagnostics.judges.report import independence_in_words
from demur.diagnostics.overview import Periods, overview
from demur.diagnostics.status import BoundPoint
from demur.diagnostics.status_report import escapes_in_words, load_in_words, target_in_words
from demur.web.plots import Plot, columns
from demur.web.rendering import page
from demur.web.site import Reading, TheSite

router = APIRouter()


@router.get("/overview")
def show_overview(request: Request, site: TheSite, _: Reading) -> Response:
    found = overview(site.workspace, time.time())
    if found is None:
        return page(request, "overview.html", overview=None)
    labels, status = _labels(found.periods), found.status
    return page(
        request,
        "overview.html",
        overview=found,
        bound=None if status.bound_shortfall else _bound_plot(status.over_time),
        escapes_in_words=list(escapes_in_words(status)),
        target_in_words=target_in_words(status, status.target) if status.target else "",
        load_in_words=list(load_in_words(status)),
        independence_in_words=list(independence_in_words(found.judges)) if found.judges else [],
        outcomes=columns(
            labels, {str(name): counts for name, counts in found.outcomes.items()}, stacked=True
        ),
        load=columns(labels, {"queued": found.queued, "closed": found.closed}),
    )


def _labels(periods: Periods) -> list[str]:
    return [_date(start, "%H:00" if periods.unit == "hour" else "%Y") for start in periods.starts]


def _bound_plot(points: Sequence[BoundPoint]) -> Plot | None:
    labels = [f"{_date(point.at, '%H:%M')} ({point.auto_passed:,} passed)" for point in points]
    return columns(labels, {"upper bound": [100 * point.bound for point in points]}) if points else None


def _date(at: float, ending: str) -> str:
    return time.strftime(f"%d %b {ending}", time.gmtime(at)).lstrip("0")
