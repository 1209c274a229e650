"""One item, and what a reviewer does with it. Its address is its entry's number, as an id can be any text."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Path, Request, Response

from demur.core.entries import Entry
from demur.core.errors import ConflictError, InputError
from demur.core.queue import STATE_AFTER, Act, State, standing
from demur.gate.notify import announce_decision
from demur.reports.explanations import telling_findings
from demur.review.decisions import UnknownIdError, find_entry, ticket_of
from demur.review.explain import explain
from demur.web import marking
from demur.web.pages.queue import take_next
from demur.web.rendering import go_to, page
from demur.web.sessions import BrowserSession
from demur.web.site import LARGEST_NUMBER, Posting, Reading, TheSite
from demur.web.transcript import steps_of

Number = Annotated[int, Path(ge=1, le=LARGEST_NUMBER)]

router = APIRouter()


@router.get("/items")
def find_item(request: Request, session: Reading, id: str = "") -> Response:
    try:
        return go_to(request, f"/items/{find_entry(session.ledger, id.strip()).number}")
    except UnknownIdError as error:
        raise HTTPException(404, f"no item has the id “{id}”") from error


@router.get("/items/{number}")
def show_item(request: Request, session: Reading, number: Number, only: str = "") -> Response:
    entry = _entry(session, number)
    ticket = ticket_of(session.ledger, entry)
    if ticket.waiting and ticket.entry != number:
        return go_to(request, f"/items/{ticket.entry}", only=only)
    return _item_page(request, session, entry, only)


@router.post("/items/{number}")
def act_on_item(
    request: Request,
    site: TheSite,
    session: Posting,
    number: Number,
    act: Annotated[Act, Form()],
    version: Annotated[int, Form()],
    note: Annotated[str, Form()] = "",
    assignee: Annotated[str, Form()] = "",
    draft: Annotated[str, Form()] = "",
    only: str = "",
) -> Response:
    """`draft` is a note that a conflict left unrecorded. It stays while the item changes hands."""
    entry, note, assignee = _entry(session, number), note.strip(), assignee.strip()
    was_waiting = ticket_of(session.ledger, entry).waiting
    try:
        if act is Act.ASSIGN and site.access.tokens and assignee not in site.access.reviewers:
            raise InputError(f"no reviewer is called “{assignee}”")
        session.act(entry, act, version, note, assignee if act is Act.ASSIGN else None)
    except (ConflictError, InputError) as error:
        status = 409 if isinstance(error, ConflictError) else 400
        return _item_page(request, session, entry, only, status, str(error), note or draft)
    announce_decision(site.workspace, act)
    if draft:
        return _item_page(request, session, entry, only, note=draft)
    if was_waiting and act in STATE_AFTER:
        return take_next(request, session, only)
    return go_to(request, f"/items/{number}", only=only)


def _entry(session: BrowserSession, number: int) -> Entry:
    if entry := session.ledger.entries.numbered([number]).get(number):
        return entry
    raise HTTPException(404, "no item has this number")


def _item_page(
    request: Request,
    session: BrowserSession,
    entry: Entry,
    only: str,
    status: int = 200,
    refusal: str = "",
    note: str = "",
) -> Response:
    with session.ledger.database.snapshot():
        story = explain(session.ledger, entry)
    work, findings = story.item.work, telling_findings(entry)
    return page(
        request,
        "item.html",
        status,
        story=story,
        findings=findings,
        steps=steps_of(work.messages, findings),
        marking=marking,
        revealed=story.ticket.state is State.DECIDED,
        last_word=next(reversed(standing(list(story.actions))), None),
        last=session.last_done(),
        only=only,
        refusal=refusal,
        note=note,
    )
