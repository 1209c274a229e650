"""Plain GET requests: paced, retried, bounded in time and size, and guarded at every redirect."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, partial
from ssl import SSLContext
from typing import TYPE_CHECKING

from yarl import URL

from demur.core import limits
from demur.outbound.guard import PrivateAddressError, public_socket, refuse_private
from demur.outbound.pacing import Failure, RateLimiter, RequestError, retry_after
from demur.outbound.tls import certificate_problem, tls_context

if TYPE_CHECKING:
    from aiohttp import ClientSession

TIMEOUT_SECONDS = 30

_REDIRECTS = {301, 302, 303, 307, 308}
_PRIVATE = "it leads to a private address"


@dataclass(frozen=True, slots=True)
class HttpResponse:
    status: int
    headers: Mapping[str, str]
    body: bytes
    charset: str | None = None

    @property
    def redirects(self) -> bool:
        return self.status in _REDIRECTS and "location" in self.headers


class _Path(Enum):
    CONFIGURED = auto()
    """The user chose the address, so it may be private, and the environment's proxy applies."""
    GUARDED = auto()
    """A stranger chose it. The connection is direct, so that the guard sees where it goes."""
    PROXIED = auto()
    """A configured service redirected to it, and only the proxy may lead there."""


class HttpClient:
    """Use it with `contextlib.aclosing`. The HTTP library loads with the first request.

    No error's message holds the URL, which may carry a key.
    """

    def __init__(self) -> None:
        self._sessions: dict[_Path, ClientSession] = {}

    async def aclose(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def get(
        self,
        url: URL,
        limiter_for: Callable[[URL], RateLimiter | None],
        headers: Mapping[str, str],
        *,
        configured: bool,
        check: Callable[[HttpResponse], None] = lambda response: None,
    ) -> HttpResponse:
        """Only a `configured` URL, the user's own choice, may be private; never where it redirects to.

        `check` may refuse the final response with a `RequestError`, which the rate limiter then heeds.
        """
        home = url.origin() if configured else None
        for _ in range(limits.REDIRECTS + 1):
            if url.scheme not in ("http", "https") or not url.host:
                raise RequestError("not an http or https address")
            if (limiter := limiter_for(url)) is None:
                raise RequestError(f"no consent to contact {url.host}")
            response = await limiter.send(partial(self._attempt, url, home, headers, check))
            if not response.redirects:
                return response
            try:
                url = url.join(URL(response.headers["location"]))
            except ValueError as error:
                raise RequestError("it redirects to a malformed address") from error
        raise RequestError(f"more than {limits.REDIRECTS} redirects")

    async def _attempt(
        self, url: URL, home: URL | None, headers: Mapping[str, str], check: Callable[[HttpResponse], None]
    ) -> HttpResponse:
        import aiohttp

        try:
            response = await self._fetch(url, home, headers)
        except TimeoutError as error:
            raise RequestError(f"no answer within {TIMEOUT_SECONDS} s", Failure.TIMEOUT) from error
        except PrivateAddressError as error:
            raise RequestError(_PRIVATE) from error
        except aiohttp.ClientConnectorError as error:
            if problem := certificate_problem(error):
                raise RequestError(problem, Failure.DENIED) from error
            if isinstance(error.os_error, PrivateAddressError):
                raise RequestError(_PRIVATE) from error
            raise RequestError("no connection could be made", Failure.OUTAGE) from error
        except ValueError as error:
            raise RequestError("the address is malformed") from error
        except (aiohttp.ClientError, OSError) as error:
            raise RequestError("the connection broke", Failure.OUTAGE) from error
        if (failure := Failure.of_status(response.status)) in (Failure.RATE_LIMIT, Failure.OUTAGE):
            raise RequestError(f"HTTP {response.status}", failure, retry_after(response.headers))
        if not response.redirects:
            check(response)
        return response

    async def _fetch(self, url: URL, home: URL | None, headers: Mapping[str, str]) -> HttpResponse:
        path, proxy = _Path.CONFIGURED if url.origin() == home else _Path.GUARDED, None
        if home and path is _Path.GUARDED and (proxy := _proxy_for(url)):
            await refuse_private(url.raw_host or "")
            path = _Path.PROXIED
        tls = self._tls if url.scheme == "https" else True
        request = self._session(path).get(url, headers=headers, allow_redirects=False, proxy=proxy, ssl=tls)
        async with request as response:
            body = bytearray()
            async for chunk in response.content.iter_any():
                body += chunk
                if len(body) > limits.FETCHED_BYTES:
                    raise RequestError(f"the answer is larger than {limits.FETCHED_BYTES // limits.MB} MB")
            return HttpResponse(response.status, response.headers, bytes(body), response.charset)

    @cached_property
    def _tls(self) -> SSLContext:
        return tls_context()

    def _session(self, path: _Path) -> "ClientSession":
        import aiohttp

        if path not in self._sessions:
            self._sessions[path] = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(
                    socket_factory=public_socket if path is _Path.GUARDED else None
                ),
                timeout=aiohttp.ClientTimeout(TIMEOUT_SECONDS),
                cookie_jar=aiohttp.DummyCookieJar(),
                trust_env=path is _Path.CONFIGURED,
            )
        return self._sessions[path]


def _proxy_for(url: URL) -> str | None:
    from urllib.request import getproxies, proxy_bypass

    return None if proxy_bypass(url.raw_host or "") else getproxies().get(url.scheme)
