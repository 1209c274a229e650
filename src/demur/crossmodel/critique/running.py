"""Another model plays devil's advocate, without seeing the user's own critique."""

from collections.abc import Sequence
from pathlib import Path

from demur.core.errors import InputError
from demur.core.location import Location
from demur.crossmodel.critique.weaknesses import Critique, is_new, points_of
from demur.crossmodel.opinion import cross_client, read_document, read_material, second_opinion
from demur.crossmodel.opinion_prompts import NoOpinionError, critique_request, read_critique
from demur.workspace import Workspace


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
