"""Signing in: with a token, or on a server without tokens by giving a name."""

import re
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from demur.config.server import Role
from demur.core.errors import InputError
from demur.core.names import checked_name
from demur.web.access import Access
from demur.web.rendering import go_to, page
from demur.web.sessions import BrowserSession
from demur.web.site import KnownSession, Posting, Site, StaleFormError, TheSite, begin_session

_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")  # /items/7?only=…, and never //host or /\host

Text = Annotated[str, Form()]

router = APIRouter()


@router.get("/sign-in")
def show_form(request: Request, _: KnownSession, next: str = "") -> Response:
    return _form_page(request, 200, next)


def expired_page(request: Request, stale: StaleFormError) -> Response:
    """Leads back to the page that the form was on, with its note. Nothing is decided on the way."""
    return _form_page(request, 403, stale.back, stale.item, stale.note, name=stale.reviewer, expired=True)


@router.post("/resume")
def resume(request: Request, _: Posting, next: Text = "") -> Response:
    return go_to(request, _own_path(next))


@router.post("/sign-in")
def sign_in(
    request: Request,
    site: TheSite,
    earlier: KnownSession,
    token: Text = "",
    name: Text = "",
    next: Text = "",
    item: Annotated[int, Form()] = 0,
    note: Text = "",
) -> Response:
    """There is no session yet to hold a CSRF token; the guard's check of the origin protects this form."""
    try:
        reviewer = _reviewer(site.access, token, name)
    except InputError as error:
        return _form_page(request, 403, next, item, note, problem=str(error))
    if earlier:
        _end(request, site, earlier)
    begin_session(request, site, reviewer).keep_draft(item, note)
    return go_to(request, _own_path(next))


@router.post("/sign-out")
def sign_out(request: Request, site: TheSite, session: Posting) -> Response:
    _end(request, site, session)
    return go_to(request, "/sign-in")


def _form_page(
    request: Request,
    status: int,
    back: str,
    item: int = 0,
    note: str = "",
    *,
    name: str = "",
    problem: str = "",
    expired: bool = False,
) -> Response:
    shown = {"item": item, "note": note, "name": name, "problem": problem, "expired": expired}
    return page(request, "sign_in.html", status, back=_own_path(back), **shown)


def _own_path(wanted: str) -> str:
    return wanted if _OWN_PATH.fullmatch(wanted) else "/"


def _reviewer(access: Access, token: str, name: str) -> str:
    if not access.tokens:
        return checked_name(name.strip(), "your name")
    holder = access.holder_of(token)
    if holder is None:
        raise InputError("this token is not known here")
    if holder.role is not Role.REVIEW:
        raise InputError("this token can submit items, but not review them")
    return holder.name


def _end(request: Request, site: Site, session: BrowserSession) -> None:
    session.put_down()
    site.sessions.end(request.cookies[site.sessions.cookie])
