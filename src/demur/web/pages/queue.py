"""The queue, riskiest first, and the way to its next item."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response

from demur.core.queue import State, standing
from demur.ledger.tickets import Selection
from demur.review.decisions import queue
from demur.web import filters
from demur.web.access import tokens_in_words
from demur.web.filters import QueueFilter
from demur.web.rendering import go_to, link, page
from demur.web.sessions import BrowserSession
from demur.web.site import Posting, Reading, TheSite, ledger_name

ROWS = 50

router = APIRouter()


@dataclass(frozen=True, slots=True)
class Tab:
    name: str
    selection: Selection
    count: int

    @property
    def total(self) -> str:
        return filters.count_in_words(self.count)


@router.get("/")
def show_queue(
    request: Request,
    site: TheSite,
    session: Reading,
    view: str = "waiting",
    only: str = "",
    number: Annotated[int, Query(alias="page", ge=1, le=1_000_000)] = 1,
    done: bool = False,
) -> Response:
    chosen = QueueFilter.parse(only)
    ledger, tabs = session.ledger, _tabs(session, chosen.selection)
    tab = tabs.get(view, tabs["waiting"])
    rows = queue(ledger, tab.selection, ROWS + 1, (number - 1) * ROWS)
    closed = [entry.item_key for ticket, entry in rows if ticket.state is not State.OPEN]
    return page(
        request,
        "queue.html",
        tabs=tabs,
        tab=tab,
        only=only,
        rows=rows[:ROWS],
        last_words={
            key: kept[-1] for key, past in ledger.actions.on(closed).items() if (kept := standing(past))
        },
        number=number,
        has_more=len(rows) > ROWS,
        chosen=chosen,
        choices=filters.choices(ledger),
        ledger=ledger_name(ledger),
        tokens=tokens_in_words(site.access.tokens),
        oldest=ledger.tickets.waiting_since(),
        last=session.last_done(),
        done=done,
    )


@router.post("/next")
def start(
    request: Request, session: Posting, only: str = "", selected: Annotated[str, Form(alias="only")] = ""
) -> Response:
    """The queue's page sends the filter that is selected, whether or not it was applied."""
    return take_next(request, session, selected or only)


def take_next(request: Request, session: BrowserSession, only: str) -> Response:
    chosen = QueueFilter.parse(only)
    if entry := session.take_next(chosen.selection):
        return go_to(request, f"/items/{entry.number}", only=only)
    return go_to(request, chosen.paper_page or link("/", only=only, done=1))


@router.post("/leave")
def leave(request: Request, session: Posting, only: str = "") -> Response:
    session.put_down()
    return go_to(request, QueueFilter.parse(only).paper_page or link("/", only=only))


def _tabs(session: BrowserSession, waiting: Selection) -> dict[str, Tab]:
    selections = {"waiting": waiting, "yours": replace(waiting, held_by=session.reviewer)} | {
        state.value: replace(waiting, states=(state,))
        for state in (State.SKIPPED, State.DECIDED, State.DISMISSED, State.SUPERSEDED)
    }
    return {
        name: Tab(name, selection, filters.count(session.ledger, selection))
        for name, selection in selections.items()
    }
