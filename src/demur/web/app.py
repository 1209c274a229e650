"""The application: its routes, and how each kind of failure is answered."""

from collections.abc import Mapping
from http import HTTPStatus
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

from demur.core import limits
from demur.core.errors import DemurError, InputError
from demur.web import api
from demur.web.access import Access
from demur.web.guard import Guard, too_large
from demur.web.pages import checkpoints, item, overview, papers, queue, search, sign_in, uploads
from demur.web.rendering import go_to, page
from demur.web.sessions import Sessions
from demur.web.site import NotSignedInError, Site, StaleFormError
from demur.workspace import Workspace


def create_app(workspace: Workspace, access: Access, port: int) -> ASGIApp:
    app = FastAPI(
        title="demur",
        summary="Submit AI-made work to the gate, and read its outcomes.",
        version=version("demur"),
        openapi_url="/openapi.json",
        docs_url=None,
        redoc_url=None,
        max_body_size=limits.ITEM_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
    )
    # Browsers share cookies between a host's ports, and each server there needs its own.
    sessions = Sessions(f"demur-{port}", secure=bool(access.public and access.public.scheme == "https"))
    app.state.site = Site(workspace, access, sessions)
    app.include_router(api.router)
    for module in (queue, search, item, overview, checkpoints, papers, uploads, sign_in):
        app.include_router(module.router, include_in_schema=False)
    app.mount("/static", StaticFiles(packages=[("demur.web", "static")]))
    for kind in (NotSignedInError, StaleFormError, DemurError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _answer_failure)
    return Guard(app, access)


def _answer_failure(request: Request, error: Exception) -> Response:
    match error:
        case NotSignedInError():
            wanted = f"{request.url.path}?{request.url.query}".rstrip("?")
            return go_to(request, "/sign-in", next=wanted if wanted != "/" else "")
        case StaleFormError():
            return sign_in.expired_page(request, error)
        case HTTPException(status_code=status):
            return _problem(
                request, status, too_large(request.url.path) if status == 413 else error.detail, error.headers
            )
        case RequestValidationError():
            first = error.errors()[0]
            return _problem(request, 400, f"{first['loc'][-1]}: {first['msg']}")
        case InputError():
            return _problem(request, 400, str(error))
    # The cause names the server's files or its database, which only the operator should see.
    request.app.state.site.workspace.tell(f"demur: {error}")
    return _problem(request, 503, "the request failed, and the server's terminal says why")


def _problem(
    request: Request, status: int, problem: str, headers: Mapping[str, str] | None = None
) -> Response:
    if request.url.path.startswith(api.PREFIX):
        return JSONResponse({"error": problem}, status, headers)
    return page(request, "problem.html", status, title=HTTPStatus(status).phrase, problem=problem)
