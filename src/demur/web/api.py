"""The JSON API. It submits items and reads outcomes; it cannot decide, consent or name a file."""

import asyncio
import time
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from tempfile import TemporaryFile
from typing import Annotated, Any

from anyio import to_thread
from fastapi import APIRouter, Depends, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from demur.agents.records import items_from, json_file
from demur.agents.records.options import ReadOptions
from demur.config.server import Role, TokenConfig
from demur.core.items import Item
from demur.core.queue import State, standing_decision
from demur.gate.check import check_items, report_of
from demur.ledger.tickets import Selection
from demur.reports.as_json import ticket_json, write_json
from demur.reports.run import RunReport
from demur.review.decisions import AmbiguousIdError, UnknownIdError, find_entry, queue
from demur.review.explain import explain, explanation_json
from demur.web import schemas
from demur.web.site import LARGEST_NUMBER, TheSite
from demur.workspace import Workspace

PREFIX = "/api/v1"
JSON_TYPES = ("application/json", "application/x-ndjson", "application/jsonl")
CHUNK_CHARS = 65536

_BEARER = HTTPBearer(auto_error=False, description="From `demur token`. A server without tokens needs none.")


async def _caller(
    site: TheSite, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
) -> TokenConfig | None:
    """Cookies count for nothing here, so another site cannot borrow a reviewer's."""
    holder = site.access.holder_of(given.credentials) if given else None
    if site.access.tokens and not holder:
        raise HTTPException(401, "send a token as `Authorization: Bearer …`", {"WWW-Authenticate": "Bearer"})
    return holder


router = APIRouter(
    prefix=PREFIX,
    dependencies=[Depends(_caller)],
    responses={"4XX": {"model": schemas.ProblemBody, "description": "What was wrong with the request."}},
    generate_unique_id_function=lambda route: route.name,
)


def _submission_schema() -> dict[str, Any]:
    """By hand, because the body goes to the reader of files and not through a model."""
    item = schemas.NewItem.model_json_schema(ref_template="#/components/schemas/{model}")
    del item["$defs"]
    schema = {
        "description": "A bare array, a single item and JSON Lines are read too.",
        "type": "object",
        "required": ["items"],
        "properties": {"items": {"type": "array", "items": item}},
    }
    return {"requestBody": {"required": True, "content": {JSON_TYPES[0]: {"schema": schema}}}}


@router.post("/runs", status_code=201, response_model=schemas.RunBody, openapi_extra=_submission_schema())
async def submit_items(
    request: Request, site: TheSite, caller: Annotated[TokenConfig | None, Depends(_caller)]
) -> Response:
    """Checks the items as one run, and answers when each has its outcome."""
    # A browser asks before it sends these types to another origin, and is never told yes.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() not in JSON_TYPES:
        raise HTTPException(415, f"send the items with a Content-Type of {' or '.join(JSON_TYPES)}")
    body = await request.body()
    return await to_thread.run_sync(_check, site.workspace, body, caller, limiter=site.one_run)


@router.get("/runs/{run}", response_model=schemas.RunBody)
def read_run(site: TheSite, run: str) -> Response:
    """The outcomes as the gate gave them, in the order of the input."""
    if not site.workspace.ledger.journal.latest("run", run):
        raise HTTPException(404, "no run has this id")
    return _streamed(report_of(site.workspace.ledger, run), 200)


@router.get("/items/{id:path}", response_model=schemas.ExplanationBody)
def read_item(site: TheSite, id: str, run: str | None = None) -> Response:
    """An item's outcome, and what people have since done with it. An ambiguous id needs `run`."""
    ledger = site.workspace.ledger
    try:
        entry = find_entry(ledger, id, run)
    except UnknownIdError as error:
        raise HTTPException(404, "no item has this id") from error
    except AmbiguousIdError as error:
        raise HTTPException(409, str(error)) from error
    explanation = explain(ledger, entry)
    decision = (
        standing_decision(list(explanation.actions)) if explanation.ticket.state is State.DECIDED else None
    )
    return JSONResponse(explanation_json(explanation) | {"decision": decision and decision.act})


@router.get("/queue", response_model=schemas.QueueBody)
def read_queue(
    site: TheSite,
    item_class: Annotated[str | None, Query(alias="class")] = None,
    limit: Annotated[int, Query(ge=1, le=1000)] = 100,
    offset: Annotated[int, Query(ge=0, le=LARGEST_NUMBER)] = 0,
) -> Response:
    """What waits for a person, riskiest first."""
    waiting, now = queue(site.workspace.ledger, Selection(item_class=item_class), limit, offset), time.time()
    return JSONResponse({"items": [ticket_json(ticket, entry, now) for ticket, entry in waiting]})


def _check(workspace: Workspace, body: bytes, caller: TokenConfig | None) -> Response:
    """On a thread with its own event loop, so that pages stay quick while a run works."""
    report = asyncio.run(check_items(_items(body, workspace, caller), workspace.for_next_run()))
    response = _streamed(report, 201)
    response.headers["Location"] = f"{PREFIX}/runs/{report.run}"
    return response


def _items(body: bytes, workspace: Workspace, caller: TokenConfig | None) -> Iterator[Item]:
    # A new version of an id replaces the waiting one from the same file, so each caller is its own file.
    name = f"<api: {caller.name}>" if caller else "<api>"
    records = (record for record, _ in json_file.records(BytesIO(body), name))
    for item in items_from(records, name, workspace.config.fields, ReadOptions.of(workspace.config)):
        if item.votes and caller and caller.role is Role.SUBMIT:
            raise HTTPException(
                403, "votes can stand in for the panel, so a submit-only token cannot give them"
            )
        yield item


def _streamed(report: RunReport, status: int) -> Response:
    def chunks() -> Iterator[str]:
        with TemporaryFile("w+", encoding="utf-8") as file:
            write_json(report, file)
            file.seek(0)
            yield from iter(partial(file.read, CHUNK_CHARS), "")

    return StreamingResponse(chunks(), status, media_type=JSON_TYPES[0])
