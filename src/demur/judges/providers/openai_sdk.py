"""The OpenAI SDK's HTTP client as a transport. Its own requests and replies cost more CPU than a call."""

from typing import ClassVar

import httpx2
import orjson
from openai import DefaultAioHttpClient

from demur.config.judges import JudgeConfig
from demur.core.items import Json
from demur.judges.endpoints import Endpoint
from demur.judges.providers.base import Exchange, ProviderApi


class OpenAiSdk(ProviderApi):
    path: ClassVar[str]

    def __init__(self, judge: JudgeConfig, endpoint: Endpoint) -> None:
        super().__init__(judge, endpoint)
        headers = {
            "Accept": "application/json",
            "Authorization": f"Bearer {self.key}",
            "Content-Type": "application/json",
            "User-Agent": "demur",
        }
        self._http = DefaultAioHttpClient(headers=headers, **self.http_options)
        self._url = httpx2.URL(f"{endpoint.url}/{self.path}")

    async def post(self, payload: Json) -> Exchange:
        response = await self._http.post(self._url, content=orjson.dumps(payload))
        return Exchange(response.status_code, response.headers, response.content)

    async def close(self) -> None:
        await self._http.aclose()
