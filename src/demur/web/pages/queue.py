"""The queue, riskiest first, and the way to its next item."""

from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from demur.core.items import Kind
from demur.core.queue import State, standing
from demur.ledger.tickets import Selection
from demur.review.decisions import queue
from demur.web.rendering import go_to, page
from demur.web.sessions import BrowserSession
from demur.web.site import Posting, Reading

ROWS = 50
MOST_COUNTED = 1000
MOST_CLASSES = 200

router = APIRouter()


@dataclass(frozen=True, slots=True)
class Tab:
    name: str
    selection: Selection
    count: int

    @property
    def total(self) -> str:
        return f"{MOST_COUNTED:,}+" if self.count > MOST_COUNTED else f"{self.count:,}"


def among(only: str) -> Selection:
    """`only` is `class:NAME` or `kind:NAME`: one at a time, so that an index always has the order."""
    facet, _, name = only.partition(":")
    return {"class": Selection(item_class=name), "kind": Selection(kind=name)}.get(facet, Selection())


@router.get("/")
def show_queue(
    request: Request,
    session: Reading,
    view: str = "waiting",
    only: str = "",
    number: Annotated[int, Query(alias="page", ge=1, le=1_000_000)] = 1,
    done: bool = False,
) -> Response:
    ledger, tabs = session.ledger, _tabs(session, among(only))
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
        kinds=list(Kind),
        classes=sorted({*ledger.tickets.classes(MOST_CLASSES), *filter(None, [tab.selection.item_class])}),
        oldest=ledger.tickets.waiting_since(),
        last=session.last_done(),
        done=done,
    )


@router.post("/next")
def take_next(request: Request, session: Posting, only: str = "") -> Response:
    if entry := session.take_next(among(only)):
        return go_to(request, f"/items/{entry.number}", only=only)
    return go_to(request, "/", only=only, done=1)


@router.post("/leave")
def leave(request: Request, session: Posting, only: str = "") -> Response:
    session.put_down()
    return go_to(request, "/", only=only)


def _tabs(session: BrowserSession, waiting: Selection) -> dict[str, Tab]:
    selections = {"waiting": waiting, "yours": replace(waiting, held_by=session.reviewer)} | {
        state.value: replace(waiting, states=(state,))
        for state in (State.SKIPPED, State.DECIDED, State.DISMISSED, State.SUPERSEDED)
    }
    return {
        name: Tab(name, selection, session.ledger.tickets.count(selection, MOST_COUNTED + 1))
        for name, selection in selections.items()
    }
