"""What pages and the API share, and how a request comes by it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from anyio import CapacityLimiter
from fastapi import Depends, Form, Request

from demur.ledger import Ledger
from demur.web.access import Access
from demur.web.rendering import link
from demur.web.sessions import BrowserSession, Sessions
from demur.web.uploads import Upload
from demur.workspace import Workspace

LARGEST_NUMBER = 2**31 - 1
"""The most that both databases take for a row's number."""


@dataclass(frozen=True, slots=True)
class Site:
    workspace: Workspace
    access: Access
    sessions: Sessions
    one_run: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(1))
    """Runs take turns, so that the judges' rate limits hold and users' commands never run side by side."""
    uploads: dict[str, Upload] = field(default_factory=dict)


def ledger_name(ledger: Ledger) -> str:
    """Gives a file's whole path, or a database's address without its password."""
    database = ledger.database
    return str(Path(database.name).absolute()) if database.is_sqlite else database.name


class NotSignedInError(Exception):
    pass


@dataclass
class StaleFormError(Exception):
    """The form is from a session that has ended."""

    back: str
    """The page that it was on."""
    item: int = 0
    note: str = ""
    reviewer: str = ""


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]


def begin_session(request: Request, site: Site, reviewer: str) -> BrowserSession:
    session = request.state.session = BrowserSession(site.workspace.ledger, reviewer)
    request.state.new_session = site.sessions.begin(session)
    return session


async def _known_session(request: Request, site: TheSite) -> BrowserSession | None:
    session = request.state.session = site.sessions.find(request.cookies.get(site.sessions.cookie, ""))
    return session


KnownSession = Annotated[BrowserSession | None, Depends(_known_session)]


async def _reading(request: Request, site: TheSite, session: KnownSession) -> BrowserSession:
    if session:
        return session
    if site.access.local_reviewer is None:
        raise NotSignedInError
    return begin_session(request, site, site.access.local_reviewer)


async def _posting(
    session: KnownSession,
    csrf: Annotated[str, Form()] = "",
    item: Annotated[int, Form()] = 0,
    note: Annotated[str, Form()] = "",
    draft: Annotated[str, Form()] = "",
    reviewer: Annotated[str, Form()] = "",
    only: str = "",
) -> BrowserSession:
    """Whichever button of an item's page was pressed, the note that was typed there is kept."""
    note = note or draft
    if session is None or not session.gave(csrf):
        raise StaleFormError(link(f"/items/{item}" if item else "/", only=only), item, note, reviewer)
    if item:
        session.keep_draft(item, note)
    return session


Reading = Annotated[BrowserSession, Depends(_reading)]
Posting = Annotated[BrowserSession, Depends(_posting)]
"""The reviewer behind a form that this server gave them."""
