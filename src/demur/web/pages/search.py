"""Goes to the item that an id means. If it could mean several, or is only a part of one, it lists them."""

from fastapi import APIRouter, Request, Response

from demur.review.decisions import AmbiguousIdError, UnknownIdError, find_entry
from demur.review.search import SearchResult, search
from demur.web.rendering import go_to, page
from demur.web.site import Reading
from demur.web.standings import standings

router = APIRouter()


@router.get("/items")
def find_item(request: Request, session: Reading, id: str = "") -> Response:
    wanted, is_ambiguous = id.strip(), False
    try:
        return go_to(request, f"/items/{find_entry(session.ledger, wanted).number}")
    except AmbiguousIdError as error:
        found, is_ambiguous = SearchResult(list(error.choices), is_whole=True), True
    except UnknownIdError:
        found = search(session.ledger, wanted)
    return page(
        request,
        "search.html",
        200 if found.entries else 404,
        wanted=wanted,
        is_ambiguous=is_ambiguous,
        is_whole=found.is_whole,
        found=standings(session.ledger, found.entries),
    )
