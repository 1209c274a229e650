"""Takes in an editor's papers, and says when they have been checked."""

from anyio import to_thread
from fastapi import APIRouter, BackgroundTasks, HTTPException, Request, Response
from starlette.datastructures import UploadFile

from demur.core import limits
from demur.web.guard import UPLOAD_PATH
from demur.web.rendering import go_to, page
from demur.web.site import KnownSession, Reading, Site, StaleFormError, TheSite
from demur.web.uploads import Upload

MOST_REMEMBERED = 100
MOST_FIELDS = 10
REFRESH_SECONDS = 2

router = APIRouter()


@router.post(UPLOAD_PATH, max_body_size=limits.UPLOAD_BYTES)
async def upload_papers(
    request: Request, site: TheSite, session: KnownSession, background: BackgroundTasks
) -> Response:
    """It reads the form itself, so that no byte of a stranger's is stored."""
    if session is None:
        raise StaleFormError("/papers")
    _refuse_if_busy(site)
    async with request.form(max_files=limits.UPLOAD_FILES + 1, max_fields=MOST_FIELDS) as form:
        if not session.gave(str(form.get("csrf", ""))):
            raise StaleFormError("/papers")
        parts = (part for part in form.getlist("papers") if isinstance(part, UploadFile))
        files = [(part.filename, part.file) for part in parts if part.filename]
        if not 0 < len(files) <= limits.UPLOAD_FILES:
            raise HTTPException(400, f"choose from 1 to {limits.UPLOAD_FILES:,} files")
        _refuse_if_busy(site)
        upload = Upload(session.reviewer)
        ended = [key for key, each in site.uploads.items() if not each.is_waiting]
        for key in ended[:-MOST_REMEMBERED]:
            del site.uploads[key]
        site.uploads[upload.id] = upload
        await to_thread.run_sync(upload.receive, files)
    background.add_task(_check_in_turn, upload, site)
    return go_to(request, f"{UPLOAD_PATH}/{upload.id}")


async def _check_in_turn(upload: Upload, site: Site) -> None:
    await to_thread.run_sync(upload.check, site.workspace, limiter=site.one_run)


def _refuse_if_busy(site: Site) -> None:
    if sum(upload.is_waiting for upload in site.uploads.values()) >= limits.UPLOADS_WAITING:
        raise HTTPException(
            429, f"{limits.UPLOADS_WAITING} uploads are still being checked; try again after them"
        )


@router.get(UPLOAD_PATH + "/{upload_id}")
def show_progress(request: Request, site: TheSite, _: Reading, upload_id: str) -> Response:
    upload = site.uploads.get(upload_id)
    if upload is None:
        return go_to(request, "/papers")
    if upload.run:
        return go_to(request, f"/papers/{upload.run}")
    if upload.problem:
        raise HTTPException(503, upload.problem)
    response = page(request, "upload.html", upload=upload)
    response.headers["Refresh"] = str(REFRESH_SECONDS)
    return response
