"""Asks for judgement on a user's material: a checkpoint decision, or a devil's advocate's critique.

A request is built from the stage and the documents alone, so the primary's view has no way into it.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

from pydantic import ValidationError

from demur.codec import from_json
from demur.core.items import Json
from demur.crossmodel.checkpoints.comparison import CONFIDENCES, MOST_DRIVERS, Position, Stage
from demur.crossmodel.critique.weaknesses import MOST_WEAKNESSES, Importance, Weakness
from demur.crossmodel.material import Document
from demur.judges.calls import Finish, Reply, Request
from demur.judges.prompts import FENCE_RULE, fenced
from demur.judges.rubrics import object_schema

T = TypeVar("T")

_TASKS = {
    Stage.EDITORIAL: (
        "You are the handling editor of a paper. The material holds its reviewers' reports and its details. "
        "Make the editorial decision by weighing the reviewers' arguments, not by counting them. Choose "
        "accept if it can appear as it is; minor_revision if the faults can be mended without new review; "
        "major_revision if the work must change and be reviewed again; reject if revision cannot save it."
    ),
    Stage.DESIGN_FREEZE: (
        "You are a methodologist. The material holds a research question and the study design that is about "
        "to be frozen. Decide whether this design can answer this question. Choose sound if it can; "
        "revise_before_freeze if it has faults that can be mended within the design; fundamental_concern if "
        "the question or the whole approach must be thought out again."
    ),
}
_DECIDE = (
    f'Reply with one JSON object: "decision"; "drivers", a list of at most {MOST_DRIVERS} reasons of one '
    'sentence each, tied to the material; and "confidence", which is low, medium or high.'
)
_CRITICISE = (
    "You are a devil's advocate. Find where the material's argument is most likely to be wrong. Reply with "
    f'one JSON object whose "weaknesses" lists at most {MOST_WEAKNESSES}, the gravest first. For each give '
    '"weakness", in one sentence; "importance", which is critical, major or minor; and "counter_argument", '
    "the strongest case that an opponent could make from it."
)
_TEXT = {"type": "string"}


class NoOpinionError(Exception):
    """The reply holds no usable answer. It is never repaired."""


def position_request(stage: Stage, material: Sequence[Document]) -> Request:
    schema = object_schema(
        decision=_choice(stage.decisions),
        drivers=_list(_TEXT, MOST_DRIVERS),
        confidence=_choice(CONFIDENCES),
    )
    return _request(f"{_TASKS[stage]}\n\n{_DECIDE}", material, schema)


def read_position(stage: Stage, reply: Reply) -> Position:
    position = _parsed(Position, reply)
    if flaw := position.flaw(stage):
        raise NoOpinionError(f"the reply breaks the agreed form: {flaw}")
    return position


def critique_request(material: Sequence[Document]) -> Request:
    weakness = object_schema(weakness=_TEXT, importance=_choice(list(Importance)), counter_argument=_TEXT)
    return _request(_CRITICISE, material, object_schema(weaknesses=_list(weakness, MOST_WEAKNESSES)))


def read_critique(reply: Reply) -> tuple[Weakness, ...]:
    weaknesses = _parsed(_Critique, reply).weaknesses
    if len(weaknesses) > MOST_WEAKNESSES:
        raise NoOpinionError(f"the reply breaks the agreed form: more than {MOST_WEAKNESSES} weaknesses")
    return weaknesses


@dataclass(frozen=True, slots=True)
class _Critique:
    weaknesses: tuple[Weakness, ...]


def _request(task: str, material: Sequence[Document], schema: Json) -> Request:
    # Numbered, since a file's name can give away a verdict or a person.
    blocks = {f"document-{number}": document.payload for number, document in enumerate(material, 1)}
    return Request(f"{task}\n\n{FENCE_RULE}", fenced(blocks), schema)


def _parsed(kind: type[T], reply: Reply) -> T:
    if reply.finish.unsent or reply.finish.unanswered or reply.finish is Finish.TOO_LONG:
        raise NoOpinionError(reply.problem)
    if reply.finish is not Finish.OK:
        raise NoOpinionError(f"transport error: {reply.problem}")
    try:
        return from_json(kind, json.dumps(reply.as_object()))
    except ValidationError as error:
        raise NoOpinionError("the reply is not the JSON object that was asked for") from error


def _choice(values: Sequence[str]) -> Json:
    return {"type": "string", "enum": [str(value) for value in values]}


def _list(items: Json, most: int) -> Json:
    return {"type": "array", "items": items, "maxItems": most}
