"""Templates to responses. Whatever a template prints is escaped, and loses its control characters."""

import time
from pathlib import PurePath
from typing import Any
from urllib.parse import urlencode

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from demur.core.runs import counted
from demur.reports import explanations, times
from demur.reports.terminal import printable
from demur.review.queue_report import acted_in_words


def link(path: str, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


def _as_text(value: object) -> object:
    return value if isinstance(value, Markup) else printable(str(value))


_TEMPLATES = Environment(
    loader=PackageLoader("demur.web"),
    autoescape=True,
    finalize=_as_text,
    undefined=StrictUndefined,
    auto_reload=False,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    link=link, counted=counted, explanations=explanations, times=times, acted_in_words=acted_in_words
)
_TEMPLATES.filters.update(
    thousands="{:,}".format,
    file_name=lambda file: PurePath(file).name,
    percent="{:.1%}".format,
    spaced=lambda name: name.replace("_", " "),
    sentence=lambda text: f"{text[:1].upper()}{text[1:].rstrip('.')}.",
)


def page(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    session = getattr(request.state, "session", None)
    html = _TEMPLATES.get_template(template).render(
        session=session, access=request.app.state.site.access, now=time.time(), **values
    )
    return _with_session(request, HTMLResponse(html, status))


def go_to(request: Request, path: str, **query: object) -> Response:
    return _with_session(request, RedirectResponse(link(path, **query), 303))


def _with_session(request: Request, response: Response) -> Response:
    if key := getattr(request.state, "new_session", None):
        request.app.state.site.sessions.hand_over(key, response)
    return response
