"""The overview and its plots."""

import time
from collections.abc import Sequence

from fastapi import APIRouter, Request, Response

from demur.diagnostics.judges.report import rate_in_words
from demur.diagnostics.overview import Periods, overview
from demur.diagnostics.status_report import BoundPoint, bound_in_words
from demur.web.plots import Plot, columns
from demur.web.rendering import page
from demur.web.site import Reading, TheSite

router = APIRouter()


@router.get("/overview")
def show_overview(request: Request, site: TheSite, _: Reading) -> Response:
    found = overview(site.workspace, time.time())
    if found is None:
        return page(request, "overview.html", overview=None)
    labels = _labels(found.periods)
    return page(
        request,
        "overview.html",
        overview=found,
        bound=_bound_plot(found.status.over_time),
        bound_in_words=bound_in_words(found.status.bound, found.status.passes),
        rate_in_words=rate_in_words,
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
