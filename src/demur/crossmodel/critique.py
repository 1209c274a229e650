"""Another model plays devil's advocate, without seeing the user's own critique.

Each weakness that it names is a hypothesis for a person to weigh.
"""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

from demur.core.errors import InputError
from demur.core.items import Json
from demur.core.location import Location
from demur.crossmodel.material import Document
from demur.crossmodel.opinion import (
    TEXT_SCHEMA,
    NoOpinionError,
    choice_schema,
    cross_client,
    list_schema,
    opinion_request,
    parsed_opinion,
    read_document,
    read_material,
    second_opinion,
)
from demur.judges.calls import Reply, Request
from demur.judges.rubrics import object_schema
from demur.reports.terminal import Page
from demur.workspace import Workspace

MOST_WEAKNESSES = 3


class Importance(StrEnum):
    CRITICAL = "critical"
    MAJOR = "major"
    MINOR = "minor"


@dataclass(frozen=True, slots=True)
class Weakness:
    weakness: str
    importance: Importance
    counter_argument: str


@dataclass(frozen=True, slots=True)
class Critique:
    model: str | None
    received: tuple[Weakness, ...] = ()
    new: tuple[Weakness, ...] = ()
    problem: str = ""


def is_new(found: Weakness, own_points: Sequence[str]) -> bool:
    """A grave point is new if the user's critique lacks its words, so a paraphrase counts as new."""
    stems = _stems(found.weakness)
    covered = any(len(stems & _stems(point)) > 0.6 * len(stems) for point in own_points)
    return found.importance is not Importance.MINOR and not covered


def points_of(critique: str) -> list[str]:
    """Splits a critique into paragraphs and list items."""
    return re.split(r"\n[ \t]*(?:\n|[-*] |\d{1,3}[.)] )", critique)


def _stems(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"\w{4,}", text.casefold())}


_CRITICISE = (
    "You are a devil's advocate. Find where the material's argument is most likely to be wrong. Reply with "
    f'one JSON object whose "weaknesses" lists at most {MOST_WEAKNESSES}, the gravest first. For each give '
    '"weakness", in one sentence; "importance", which is critical, major or minor; and "counter_argument", '
    "the strongest case that an opponent could make from it."
)


def critique_request(material: Sequence[Document]) -> Request:
    weakness = object_schema(
        weakness=TEXT_SCHEMA, importance=choice_schema(list(Importance)), counter_argument=TEXT_SCHEMA
    )
    return opinion_request(
        _CRITICISE, material, object_schema(weaknesses=list_schema(weakness, MOST_WEAKNESSES))
    )


def read_critique(reply: Reply) -> tuple[Weakness, ...]:
    weaknesses = parsed_opinion(_Weaknesses, reply).weaknesses
    if len(weaknesses) > MOST_WEAKNESSES:
        raise NoOpinionError(f"the reply breaks the agreed form: more than {MOST_WEAKNESSES} weaknesses")
    return weaknesses


@dataclass(frozen=True, slots=True)
class _Weaknesses:
    weaknesses: tuple[Weakness, ...]


def seek_critique(
    workspace: Workspace, paths: Sequence[Path], own: Path | None, judge: str | None
) -> Critique:
    """`own` is the user's finished critique. It is compared here and never sent."""
    own_points = points_of(read_document(own)) if own else []
    material = read_material(workspace, paths)
    if own and any(own.samefile(path) for path in paths):
        raise InputError("your own critique cannot also be material: it would be sent", Location(str(own)))
    client = cross_client(workspace, judge, "the full text of the files")
    model = client.judge.model if client else None
    try:
        received = second_opinion(workspace, client, critique_request(material), read_critique)
    except NoOpinionError as error:
        return Critique(model, problem=str(error))
    return Critique(model, received, tuple(found for found in received if is_new(found, own_points)))


def critique_json(critique: Critique) -> Json:
    return {
        "model": critique.model,
        "status": "unavailable" if critique.problem else "answered",
        "problem": critique.problem or None,
        "received": len(critique.received),
        "new": len(critique.new),
        "findings": [
            asdict(found) | {"new": found in critique.new, "hypothesis": True} for found in critique.received
        ],
    }


def draw_critique(page: Page, critique: Critique) -> None:
    if critique.problem:
        page.heading(f"[CROSS-MODEL-ERROR: {critique.problem}]", "bold yellow")
        return
    for found in critique.received:
        tag = "[CROSS-MODEL-FINDING] " if found in critique.new else ""
        page.line(f"{tag}{found.importance}: {found.weakness}", style="bold" if tag else "", hang=2)
        page.line(f"The case against: {found.counter_argument}", 2)
        page.blank()
    page.line(
        f"From {critique.model}: {len(critique.received)} received, {len(critique.new)} new and grave. "
        "Each is a hypothesis, not a confirmed defect."
    )
