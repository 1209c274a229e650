"""Asks for a checkpoint's decision. A request is built from the stage and the documents alone, so the
primary's view has no way into it.
"""

from collections.abc import Sequence

from demur.crossmodel.checkpoints.comparison import CONFIDENCES, MOST_DRIVERS, Position, Stage
from demur.crossmodel.material import Document
from demur.crossmodel.opinion import (
    TEXT_SCHEMA,
    NoOpinionError,
    choice_schema,
    list_schema,
    opinion_request,
    parsed_opinion,
)
from demur.judges.calls import Reply, Request
from demur.judges.rubrics import object_schema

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


def position_request(stage: Stage, material: Sequence[Document]) -> Request:
    schema = object_schema(
        decision=choice_schema(stage.decisions),
        drivers=list_schema(TEXT_SCHEMA, MOST_DRIVERS),
        confidence=choice_schema(CONFIDENCES),
    )
    return opinion_request(f"{_TASKS[stage]}\n\n{_DECIDE}", material, schema)


def read_position(stage: Stage, reply: Reply) -> Position:
    position = parsed_opinion(Position, reply)
    if flaw := position.flaw(stage):
        raise NoOpinionError(f"the reply breaks the agreed form: {flaw}")
    return position
