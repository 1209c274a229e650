"""One item, and what a reviewer does with it. Its address is its entry's number, as an id can be any text."""

import time
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Path, Request, Response

from demur.core.entries import Entry
from demur.core.errors import ConflictError, InputError
from demur.core.queue import STATE_AFTER, Act, State, standing
from demur.gate.notify import announce_decision
from demur.reports.explanations import telling_findings
from demur.review.decisions import ticket_of
from demur.review.explain import explain
from demur.review.reversals import progress_by_class
from demur.web import filters, marking
from demur.web.filters import QueueFilter
from demur.web.pages.queue import take_next
from demur.web.rendering import go_to, page
from demur.web.sessions import BrowserSession
from demur.web.site import LARGEST_NUMBER, Posting, Reading, Site, TheSite
from demur.web.standings import outcome_shown
from demur.web.transcript import steps_of

JUST_NOW_SECONDS = 30
"""A page that is served this soon after a decision may be under a finger that is still pressing."""

Number = Annotated[int, Path(ge=1, le=LARGEST_NUMBER)]
Text = Annotated[str, Form()]

router = APIRouter()


@router.get("/items/{number}")
def show_item(request: Request, site: TheSite, session: Reading, number: Number, only: str = "") -> Response:
    entry = _entry(session, number)
    ticket = ticket_of(session.ledger, entry)
    if ticket.waiting and ticket.entry != number:
        if draft := session.drafts.pop(number, ""):
            session.keep_draft(ticket.entry, draft)
        return go_to(request, f"/items/{ticket.entry}", only=only)
    return _item_page(request, site, session, entry, only)


@router.post("/items/{number}")
def act_on_item(
    request: Request,
    site: TheSite,
    session: Posting,
    number: Number,
    act: Annotated[Act, Form()],
    version: Annotated[int, Form()],
    note: Text = "",
    assignee: Text = "",
    holder: Text = "",
    waiting: Annotated[bool, Form()] = False,
    only: str = "",
    take_over: bool = False,
) -> Response:
    """`version`, `holder` and `waiting` are as the page showed them."""
    entry, note = _entry(session, number), note.strip()
    is_verdict = act in STATE_AFTER or act is Act.UNDO
    try:
        if act is Act.ASSIGN:
            assignee = session.reviewer if take_over else _known_reviewer(site, assignee.strip())
            session.assign(entry, version, assignee, holder, "" if take_over else note)
        else:
            session.act(entry, act, version, note if is_verdict else "")
    except (ConflictError, InputError) as error:
        status = 409 if isinstance(error, ConflictError) else 400
        return _item_page(request, site, session, entry, only, status, str(error))
    if is_verdict:
        session.drafts.pop(number, None)
    announce_decision(site.workspace, act)
    if waiting and act in STATE_AFTER:
        return take_next(request, session, only)
    return go_to(request, f"/items/{number}", only=only)


def _known_reviewer(site: Site, name: str) -> str:
    if not name:
        raise InputError("type the name of the reviewer to assign it to")
    if site.access.tokens and name not in site.access.reviewers:
        raise InputError(f"no reviewer is called “{name}”")
    return name


def _entry(session: BrowserSession, number: int) -> Entry:
    if entry := session.ledger.entries.numbered([number]).get(number):
        return entry
    raise HTTPException(404, "no item has this number")


def _item_page(
    request: Request,
    site: Site,
    session: BrowserSession,
    entry: Entry,
    only: str,
    status: int = 200,
    refusal: str = "",
) -> Response:
    with session.ledger.database.snapshot():
        story = explain(session.ledger, entry)
    work, findings = story.item.work, [*telling_findings(entry), *entry.evidence.waived]
    chosen, last = QueueFilter.parse(only), session.last_done()
    classes = {row.item_class.casefold(): row for row in progress_by_class(site.workspace)}
    return page(
        request,
        "item.html",
        status,
        story=story,
        outcome=outcome_shown(entry, story.ticket),
        findings=findings,
        steps=steps_of(work.messages, findings),
        marking=marking,
        revealed=story.ticket.state is State.DECIDED,
        last_word=next(reversed(standing(list(story.actions))), None),
        last=last,
        follows_decision=bool(last and time.time() - last.action.at < JUST_NOW_SECONDS),
        reversal=classes.get(entry.item_class.casefold()),
        policy=site.workspace.config.routing.policy,
        only=only,
        chosen=chosen,
        left=filters.count_in_words(filters.count(session.ledger, chosen.selection)),
        refusal=refusal,
        note=session.drafts.get(entry.number, ""),
    )
