"""Plain GET requests: paced, retried, bounded in time and size, and guarded at every redirect."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from yarl import URL

from demur.core import limits
from demur.outbound.guard import PrivateAddressError, public_socket
from demur.outbound.lanes import RateLimiter, retry_after

if TYPE_CHECKING:
    from aiohttp import ClientSession

TIMEOUT_SECONDS = 30
BACKOFF_SECONDS = (1.0, 4.0)
"""The waits before each further try, where the server names none."""

_REDIRECTS = {301, 302, 303, 307, 308}
_WORTH_RETRYING = {429, 500, 502, 503, 504}

LimiterFor = Callable[[URL], RateLimiter | None]


class FetchError(Exception):
    """No usable answer came. The message never holds the URL, which may carry a key."""


@dataclass(frozen=True, slots=True)
class HttpResponse:
    status: int
    headers: Mapping[str, str]
    body: bytes
    charset: str | None = None


class HttpClient:
    """Use it with `contextlib.aclosing`. The HTTP library loads with the first request."""

    def __init__(self) -> None:
        self._sessions: dict[bool, ClientSession] = {}

    async def aclose(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def get(
        self, url: URL, limiter_for: LimiterFor, headers: Mapping[str, str], *, configured: bool
    ) -> HttpResponse:
        """Only a `configured` URL, the user's own choice, may be private; never where it redirects to."""
        home = url.origin() if configured else None
        for _ in range(limits.REDIRECTS + 1):
            if url.scheme not in ("http", "https") or not url.host:
                raise FetchError("not an http or https address")
            if (limiter := limiter_for(url)) is None:
                raise FetchError(f"no consent to contact {url.host}")
            reply = await _patiently(self._session(guarded=url.origin() != home), url, limiter, headers)
            if reply.status not in _REDIRECTS or "location" not in reply.headers:
                return reply
            try:
                url = url.join(URL(reply.headers["location"]))
            except ValueError as error:
                raise FetchError("it redirects to a malformed address") from error
        raise FetchError(f"more than {limits.REDIRECTS} redirects")

    def _session(self, *, guarded: bool) -> "ClientSession":
        import aiohttp

        if guarded not in self._sessions:
            self._sessions[guarded] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(socket_factory=public_socket if guarded else None),
                timeout=aiohttp.ClientTimeout(TIMEOUT_SECONDS),
                cookie_jar=aiohttp.DummyCookieJar(),
                # Behind a proxy the guard would see the proxy's address, and not the page's.
                trust_env=not guarded,
            )
        return self._sessions[guarded]


async def _patiently(
    session: "ClientSession", url: URL, limiter: RateLimiter, headers: Mapping[str, str]
) -> HttpResponse:
    for backoff in (*BACKOFF_SECONDS, None):
        async with limiter:
            reply = await _once(session, url, headers)
            asked = retry_after(reply.headers)
            if (
                reply.status not in _WORTH_RETRYING
                or backoff is None
                or (asked or 0) > limits.RETRY_WAIT_SECONDS
            ):
                break
            limiter.hold(backoff if asked is None else asked)
    return reply


async def _once(session: "ClientSession", url: URL, headers: Mapping[str, str]) -> HttpResponse:
    import aiohttp

    try:
        async with session.get(url, headers=headers, allow_redirects=False) as response:
            body = bytearray()
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > limits.FETCHED_BYTES:
                    raise FetchError(f"the answer is larger than {limits.FETCHED_BYTES // limits.MB} MB")
            return HttpResponse(response.status, response.headers, bytes(body), response.charset)
    except TimeoutError as error:
        raise FetchError(f"no answer within {TIMEOUT_SECONDS} s") from error
    except aiohttp.ClientConnectorError as error:
        private = isinstance(error.os_error, PrivateAddressError)
        raise FetchError(
            "it leads to a private address" if private else "no connection could be made"
        ) from error
    except ValueError as error:
        raise FetchError("the address is malformed") from error
    except (aiohttp.ClientError, OSError) as error:
        raise FetchError("the connection broke") from error
