"""A blind second decision before a design is frozen or a paper is decided."""

import secrets
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from demur.codec import to_plain
from demur.core.errors import InputError
from demur.core.items import Json
from demur.core.location import Location
from demur.core.names import checked_name
from demur.crossmodel.checkpoints.comparison import Checkpoint, Position, Ruling, Stage, checked_rebuttal
from demur.crossmodel.checkpoints.prompts import position_request, read_position
from demur.crossmodel.material import with_audit
from demur.crossmodel.opinion import NoOpinionError, cross_client, read_material, second_opinion
from demur.files import read_bytes, read_text, writing
from demur.ledger import Ledger
from demur.ledger.journal import JournalRecord
from demur.ledger.logs import storable
from demur.workspace import Workspace

TOPIC = "checkpoint"
"""Each record holds the fields of a checkpoint that one step set."""
_TAKES_MARKDOWN = ("", ".md", ".markdown", ".qmd", ".rmd", ".txt")
_CONTENT = {
    Stage.EDITORIAL: "reviewers' reports and the paper's details",
    Stage.DESIGN_FREEZE: "the research question and the study design",
}


def hold_checkpoint(
    workspace: Workspace, stage: Stage, paths: Sequence[Path], primary: Position, judge: str | None = None
) -> Checkpoint:
    """The primary's decision is on disk before the other model is called."""
    if flaw := primary.flaw(stage):
        raise InputError(flaw)
    primary = replace(primary, drivers=tuple(map(storable, primary.drivers)))
    client = cross_client(workspace, judge, _CONTENT[stage])
    model = client.judge.model if client else None
    material = read_material(workspace, paths)
    request = position_request(stage, material)
    checkpoint = Checkpoint(secrets.token_hex(4), time.time(), stage, material, primary, model)
    if not workspace.dry_run:
        checkpoint = replace(checkpoint, repeats=_already_answered(workspace.ledger, checkpoint))
        workspace.ledger.journal.append(TOPIC, checkpoint.id, checkpoint)
    _warn_of_drivers_in_material(workspace, checkpoint)
    try:
        position = second_opinion(workspace, client, request, partial(read_position, stage))
        checkpoint = replace(checkpoint, cross_model=position, problem="")
    except NoOpinionError as error:
        checkpoint = replace(checkpoint, problem=str(error))
    return (
        checkpoint if workspace.dry_run else _record(workspace.ledger, checkpoint, "cross_model", "problem")
    )


def rebut(ledger: Ledger, checkpoint_id: str, answers: Sequence[str]) -> Checkpoint:
    checkpoint = load_checkpoint(ledger, checkpoint_id)
    rebuttal = checked_rebuttal(checkpoint, list(map(storable, answers)))
    return _record(ledger, replace(checkpoint, rebuttal=rebuttal), "rebuttal")


def rule(ledger: Ledger, checkpoint_id: str, decision: str, author: str, note: str = "") -> Checkpoint:
    """The user keeps or changes the decision. Both sides' decisions stay on record."""
    checkpoint = load_checkpoint(ledger, checkpoint_id)
    checked_name(author, "the reviewer's name")
    ruling = Ruling(checkpoint.stage.decision(decision), author, storable(note))
    return _record(ledger, replace(checkpoint, ruling=ruling), "ruling")


def write_audit(path: Path, audit: str) -> None:
    """Keeps the file's line ends and byte order mark."""
    if path.suffix.lower() not in _TAKES_MARKDOWN:
        raise InputError(
            "the audit is Markdown, and would spoil this file; name a .md file", Location(str(path))
        )
    saved = read_bytes(path) if path.exists() else b""
    text = with_audit(read_text(path), audit) if saved.strip() else f"{audit}\n"
    encoding = "utf-8-sig" if saved.startswith(b"\xef\xbb\xbf") else "utf-8"
    with writing(path, binary=True) as file:
        file.write(text.replace("\n", "\r\n" if b"\r\n" in saved else "\n").encode(encoding))


def list_checkpoints(ledger: Ledger) -> list[Checkpoint]:
    """Gives the checkpoints, the newest first."""
    return _assembled(ledger.journal.read(TOPIC))[::-1]


def load_checkpoint(ledger: Ledger, checkpoint_id: str) -> Checkpoint:
    if found := _assembled(ledger.journal.read(TOPIC, checkpoint_id)):
        return found[0]
    raise InputError(f"no checkpoint has the id {checkpoint_id!r}; `demur checkpoint list` shows them")


def _record(ledger: Ledger, checkpoint: Checkpoint, *fields: str) -> Checkpoint:
    plain = to_plain(checkpoint)
    ledger.journal.append(TOPIC, checkpoint.id, {field: plain[field] for field in fields})
    return checkpoint


def _assembled(records: Iterable[JournalRecord]) -> list[Checkpoint]:
    fields: defaultdict[str, Json] = defaultdict(dict)
    for record in records:
        fields[record.subject] |= record.body
    return TypeAdapter(list[Checkpoint]).validate_python(list(fields.values()))


def _already_answered(ledger: Ledger, new: Checkpoint) -> str | None:
    payloads = {document.payload for document in new.material}
    for old in list_checkpoints(ledger):
        if old.cross_model and old.stage is new.stage and payloads == {part.payload for part in old.material}:
            return old.id
    return None


def _warn_of_drivers_in_material(workspace: Workspace, checkpoint: Checkpoint) -> None:
    """A driver may fairly quote a reviewer, so this cannot be refused."""
    for document in checkpoint.material:
        if any(driver in document.text for driver in checkpoint.primary.drivers if len(driver.split()) > 3):
            workspace.tell(
                f"{document.name} holds one of your drivers word for word. "
                "If it holds your own reasoning, this check is not blind."
            )
