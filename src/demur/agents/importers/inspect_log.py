"""Inspect's logs: an item for each sample and epoch, and a vote for each scorer."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from demur.agents.importers.runs import Grade, Run
from demur.agents.records.fields import Record
from demur.agents.records.messages import messages_from, text_in
from demur.core.errors import InputError
from demur.core.items import Json
from demur.core.location import Location

_ATTACHMENT_SCHEMES = ("attachment", "tc")


def recognises(record: Json) -> bool:
    return isinstance(record.get("eval"), dict) and {"task", "model"} <= record["eval"].keys()


def runs(records: Iterable[Record]) -> Iterator[Run]:
    for log, location in records:
        found = [_run(sample, log["eval"], location) for sample in log.get("samples") or ()]
        if not found:
            raise InputError("this Inspect log holds no samples; was it written with --no-log-samples?")
        # A scorer that missed a sample keeps its seat.
        seats = {
            grade.grader: Grade(grade.grader, None, "Not scored.") for run in found for grade in run.grades
        }
        for run in found:
            yield replace(run, grades=list((seats | {grade.grader: grade for grade in run.grades}).values()))


def _run(sample: Json, header: Json, location: Location) -> Run:
    attachments, output = sample.get("attachments") or {}, sample.get("output") or {}
    given = sample.get("messages") or _without_transcript(sample["input"], output)
    messages = messages_from([_with_error(turn) for turn in _resolved(given, attachments)], location)
    epoch = sample.get("epoch", 1)
    return Run(
        f"{header['task']}/{sample['id']}" + (f"#{epoch}" if epoch > 1 else ""),
        header["task"],
        location,
        messages,
        header["model"],
        list(_grades(sample)),
        # Examples may come before the question, and an agent may hand in its answer through a tool.
        task=_resolved(_question(sample["input"]), attachments),
        output=_resolved(output.get("completion"), attachments) or None,
    )


def _question(given: str | list[Json]) -> str:
    if isinstance(given, str):
        return given
    return next((text_in(turn["content"]) for turn in reversed(given) if turn["role"] == "user"), "")


def _without_transcript(given: str | list[Json], output: Json) -> list[Json]:
    asked = [{"role": "user", "content": given}] if isinstance(given, str) else given
    return asked + [choice["message"] for choice in (output.get("choices") or ())[:1]]


def _with_error(turn: Json) -> Json:
    error = turn.get("error") or turn.get("tool_error")
    if not error:
        return turn
    problem = error["message"] if isinstance(error, dict) else error
    return turn | {"is_error": True, "content": f"{problem}\n{text_in(turn.get('content'))}".strip()}


def _resolved(value: Any, attachments: Json) -> Any:
    """Long text is stored once, and referred to by its hash."""
    if isinstance(value, dict):
        return {name: _resolved(inner, attachments) for name, inner in value.items()}
    if isinstance(value, list):
        return [_resolved(inner, attachments) for inner in value]
    if isinstance(value, str):
        scheme, _, key = value[:200].partition("://")
        return attachments.get(key, value) if scheme in _ATTACHMENT_SCHEMES else value
    return value


def _grades(sample: Json) -> Iterator[Grade]:
    scores = sample.get("scores") or ({"score": sample["score"]} if sample.get("score") else {})
    for scorer, score in scores.items():
        value, reason = score.get("value"), score.get("explanation")
        if isinstance(value, dict):
            yield from (Grade(f"{scorer}.{name}", part, reason) for name, part in value.items())
        else:
            yield Grade(scorer, value, reason)
