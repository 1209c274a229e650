"""Signing in: with a token, or on a server without tokens by giving a name."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from demur.config.server import Role
from demur.core.errors import InputError
from demur.core.names import checked_name
from demur.web.access import Access
from demur.web.rendering import go_to, page
from demur.web.sessions import BrowserSession
from demur.web.site import KnownSession, Posting, Site, TheSite, begin_session

router = APIRouter()


@router.get("/sign-in")
def show_form(request: Request, _: KnownSession) -> Response:
    return page(request, "sign_in.html", problem="")


@router.post("/sign-in")
def sign_in(
    request: Request,
    site: TheSite,
    earlier: KnownSession,
    token: Annotated[str, Form()] = "",
    name: Annotated[str, Form()] = "",
) -> Response:
    """There is no session yet to hold a CSRF token; the guard's check of the origin protects this form."""
    try:
        reviewer = _reviewer(site.access, token, name)
    except InputError as error:
        return page(request, "sign_in.html", 403, problem=str(error))
    if earlier:
        _end(request, site, earlier)
    begin_session(request, site, reviewer)
    return go_to(request, "/")


@router.post("/sign-out")
def sign_out(request: Request, site: TheSite, session: Posting) -> Response:
    _end(request, site, session)
    return go_to(request, "/sign-in")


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
