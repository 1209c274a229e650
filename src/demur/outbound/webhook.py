"""One POST to a webhook that the user has configured and consented to."""

import asyncio
from concurrent.futures import ThreadPoolExecutor


class WebhookError(Exception):
    """The webhook did not take the notice. The message never holds the address, which is often a secret."""


def post_json(url: str, body: bytes, timeout: float, *, local: bool) -> None:
    """A redirect is not followed, since the consent was for this host."""
    with ThreadPoolExecutor(1) as thread:  # The caller's own thread may be running an event loop.
        status = thread.submit(asyncio.run, _post(url, body, timeout, use_proxy=not local)).result()
    if not 200 <= status < 300:
        raise WebhookError(f"it answered with status {status}")


async def _post(url: str, body: bytes, seconds: float, *, use_proxy: bool) -> int:
    import aiohttp

    headers = {"Content-Type": "application/json"}
    try:
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(seconds), trust_env=use_proxy) as session,
            session.post(url, data=body, headers=headers, allow_redirects=False) as response,
        ):
            return response.status
    except TimeoutError:
        raise WebhookError(f"no answer came within {seconds:g} s") from None
    except (aiohttp.ClientError, OSError, ValueError):
        raise WebhookError("it could not be reached") from None
