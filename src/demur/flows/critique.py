"""Another model plays devil's advocate, without seeing the user's own critique."""

from collections.abc import Sequence
from pathlib import Path

from demur.core.critiques import Critique, is_new, points_of
from demur.core.errors import InputError
from demur.core.location import Location
from demur.flows.models import cross_model
from demur.flows.opinion import read_document, read_material, second_opinion
from demur.flows.workspace import Workspace
from demur.judges.caller import Caller
from demur.judges.opinions import NoOpinionError, critique_request, read_critique


def seek_critique(
    workspace: Workspace, paths: Sequence[Path], own: Path | None, judge: str | None
) -> Critique:
    """`own` is the user's finished critique. It is compared here and never sent."""
    own_points = points_of(read_document(own)) if own else []
    material = read_material(workspace, paths)
    if own and any(own.samefile(path) for path in paths):
        raise InputError("your own critique cannot also be material: it would be sent", Location(str(own)))
    model = cross_model(workspace.config, judge)
    caller = model and Caller(model, workspace.outbound, "the full text of the files")
    try:
        received = second_opinion(workspace, caller, critique_request(material), read_critique)
    except NoOpinionError as error:
        return Critique(model and model.model, problem=str(error))
    return Critique(model and model.model, received, tuple(w for w in received if is_new(w, own_points)))
