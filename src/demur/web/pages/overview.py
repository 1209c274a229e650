"""The overview and its plots."""

import time

from fastapi import APIRouter, Request, Response

from demur.flows.overview import Periods, overview
from demur.web.plots import columns
from demur.web.rendering import page
from demur.web.site import Reading, TheSite

router = APIRouter()


@router.get("/overview")
def show_overview(request: Request, site: TheSite, sitting: Reading) -> Response:
    found = overview(site.workspace, time.time())
    if found is None:
        return page(request, "overview.html", overview=None)
    labels = _labels(found.periods)
    return page(
        request,
        "overview.html",
        overview=found,
        oldest=sitting.ledger.tickets.waiting_since(),
        outcomes=columns(
            labels, {str(name): counts for name, counts in found.outcomes.items()}, stacked=True
        ),
        load=columns(labels, {"queued": found.queued, "closed": found.closed}),
    )


def _labels(periods: Periods) -> list[str]:
    pattern = "%d %b %H:00" if periods.unit == "hour" else "%d %b %Y"
    return [time.strftime(pattern, time.gmtime(start)).lstrip("0") for start in periods.starts]
