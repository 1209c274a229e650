"""Stops reading a response once it passes the limit on a reply's size."""

from collections.abc import AsyncIterator
from typing import cast

import httpx2

from demur.core import limits
from demur.judges.providers.base import OversizeError


class _BoundedStream(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > limits.REPLY_BYTES:
                raise OversizeError
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


async def bound_response(response: httpx2.Response) -> None:
    response.stream = _BoundedStream(cast(httpx2.AsyncByteStream, response.stream))
