"""What every request must get past, and the headers of every answer."""

import time
from collections import Counter

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from demur.core import limits
from demur.web.access import Access

SAFETY_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
UPLOAD_PATH = "/uploads"


def size_limit(path: str) -> int:
    return limits.UPLOAD_BYTES if path == UPLOAD_PATH else limits.ITEM_BYTES


def too_large(path: str) -> str:
    return f"the request is larger than the limit of {size_limit(path) // limits.MB} MB"


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access
        self._requests: Counter[str] = Counter()
        self._minute_ends = 0.0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_safely(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(SAFETY_HEADERS)
                # Files are revalidated. Pages are kept nowhere, so that Back cannot show a stale one.
                headers["Cache-Control"] = "no-cache" if "etag" in headers else "no-store"
            await send(message)

        answer = self._app
        try:
            self._admit(scope)
        except HTTPException as refusal:
            answer = JSONResponse({"error": refusal.detail}, refusal.status_code, refusal.headers)
        await answer(scope, receive, send_safely)

    def _admit(self, scope: Scope) -> None:
        headers = Headers(scope=scope)
        host = headers.get("host", "")
        if not self._access.answers_to(host):
            raise HTTPException(400, "this server does not answer to that host name; see --url")
        if not self._access.tokens and ("x-forwarded-for" in headers or "forwarded" in headers):
            raise HTTPException(403, "behind a proxy this server needs tokens; see `demur token`")
        if scope["method"] not in ("GET", "HEAD") and self._from_elsewhere(headers, host):
            raise HTTPException(403, "another site's page cannot change anything here")
        self._count(scope["client"][0] if scope.get("client") else "")
        # The application counts the bytes of a body that does not state its length.
        if int(headers.get("content-length", 0)) > size_limit(scope["path"]):
            raise HTTPException(413, too_large(scope["path"]))

    def _from_elsewhere(self, headers: Headers, host: str) -> bool:
        """Browsers set these two headers, and no page can. Other programs send neither."""
        if headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            return True
        return "origin" in headers and not self._access.is_own_origin(headers["origin"], host)

    def _count(self, client: str) -> None:
        now = time.monotonic()
        if now >= self._minute_ends:
            self._requests.clear()
            self._minute_ends = now + 60
        self._requests[client] += 1
        if self._requests[client] > limits.REQUESTS_PER_MINUTE:
            problem = f"more requests than the limit of {limits.REQUESTS_PER_MINUTE:,} a minute"
            raise HTTPException(429, problem, {"Retry-After": str(int(self._minute_ends - now) + 1)})
