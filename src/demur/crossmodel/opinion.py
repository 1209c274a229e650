"""What a checkpoint and a critique share: the material, and one blind question about it."""

import asyncio
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

from pydantic import ValidationError

from demur.codec import content_key, from_json
from demur.core.errors import InputError
from demur.core.items import Json
from demur.core.location import Location
from demur.crossmodel.material import Document, audit_sections
from demur.crossmodel.models import cross_model, status_warning
from demur.files import read_text
from demur.judges.calls import Finish, Reply, Request
from demur.judges.client import ModelClient
from demur.judges.fencing import FENCE_RULE, fenced
from demur.ledger.logs import storable
from demur.manuscripts.readers import read_plain_text
from demur.masking import Masker
from demur.workspace import Workspace

T = TypeVar("T")
_NO_MODEL = "no other model is set; add a [[judge]] or set ARS_CROSS_MODEL"
TEXT_SCHEMA = {"type": "string"}


class NoOpinionError(Exception):
    """The reply holds no usable answer. It is never repaired."""


def read_material(workspace: Workspace, paths: Sequence[Path]) -> tuple[Document, ...]:
    material, masker = [], Masker(workspace.config)
    for path in dict.fromkeys(paths):
        text = masker.mask(read_document(path))
        for cut in audit_sections(text.split("\n")):
            workspace.tell(
                f"{path}: lines {cut.start + 1} to {cut.stop} are an earlier audit, and are left out."
            )
        material.append(Document.without_audit(storable(str(path)), text))
        if not material[-1].text.strip():
            raise InputError("there is no material here to judge", Location(str(path)))
    return tuple(material)


def read_document(path: Path) -> str:
    """A text file keeps its markup, and so its line numbers."""
    return read_plain_text(path) if path.suffix.lower() in (".docx", ".pdf") else read_text(path)


def cross_client(workspace: Workspace, judge: str | None, content: str) -> ModelClient | None:
    model = cross_model(workspace.config, judge, workspace.tell)
    client = ModelClient(model, workspace.outbound, content) if model else None
    if workspace.dry_run and not (client and client.endpoint.url):
        workspace.tell(f"Nothing would be sent: {client.endpoint.lacks if client else _NO_MODEL}.")
    return client


def second_opinion(
    workspace: Workspace, client: ModelClient | None, request: Request, read: Callable[[Reply], T]
) -> T:
    """Raises NoOpinionError. An opinion is kept, so asking again costs nothing and cannot change it."""
    if client is None:
        raise NoOpinionError(_NO_MODEL)
    if warning := status_warning(workspace, client.judge):
        workspace.tell(warning)
    replies, key = workspace.ledger.replies, content_key("opinion", client.identity, request.text)
    if kept := replies.reusable([key]):
        return read(Reply(Finish.OK, kept[key]["text"]))

    async def ask() -> T:
        async with client:
            reply = await client.ask(request)
        try:
            opinion = read(reply)
        except NoOpinionError:
            if reply.text:
                await replies.keep(key, {"text": reply.text}, reusable=False)
            raise
        await replies.keep(key, {"text": reply.text})
        return opinion

    return asyncio.run(ask())


def opinion_request(task: str, material: Sequence[Document], schema: Json) -> Request:
    # Numbered, since a file's name can give away a verdict or a person.
    blocks = {f"document-{number}": document.payload for number, document in enumerate(material, 1)}
    return Request(f"{task}\n\n{FENCE_RULE}", fenced(blocks), schema)


def parsed_opinion(kind: type[T], reply: Reply) -> T:
    if reply.finish.unsent or reply.finish.unanswered or reply.finish is Finish.TOO_LONG:
        raise NoOpinionError(reply.problem)
    if reply.finish is not Finish.OK:
        raise NoOpinionError(f"transport error: {reply.problem}")
    try:
        return from_json(kind, json.dumps(reply.as_object()))
    except ValidationError as error:
        raise NoOpinionError("the reply is not the JSON object that was asked for") from error


def choice_schema(values: Sequence[str]) -> Json:
    return {"type": "string", "enum": [str(value) for value in values]}


def list_schema(items: Json, most: int) -> Json:
    return {"type": "array", "items": items, "maxItems": most}
