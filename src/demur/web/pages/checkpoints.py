"""Both sides of each checkpoint."""

from fastapi import APIRouter, HTTPException, Request, Response

from demur.core.errors import InputError
from demur.crossmodel.checkpoints.comparison import passage_at
from demur.crossmodel.checkpoints.running import list_checkpoints, load_checkpoint
from demur.web.rendering import page
from demur.web.site import Reading

router = APIRouter()


@router.get("/checkpoints")
def show_checkpoints(request: Request, session: Reading) -> Response:
    return page(request, "checkpoints.html", checkpoints=list_checkpoints(session.ledger))


@router.get("/checkpoints/{checkpoint_id}")
def show_checkpoint(request: Request, session: Reading, checkpoint_id: str) -> Response:
    try:
        checkpoint = load_checkpoint(session.ledger, checkpoint_id)
    except InputError as error:
        raise HTTPException(404, "no checkpoint has this id") from error
    return page(request, "checkpoint.html", checkpoint=checkpoint, passage_at=passage_at)
