"""The OpenAI SDK as a transport. Its typed requests and replies cost more CPU than the rest of a call."""

from typing import ClassVar

import httpx2
import orjson
from openai import APIStatusError, AsyncOpenAI, DefaultAioHttpClient, Omit, RequestOptions

from demur.config.judges import JudgeConfig
from demur.core.items import Json
from demur.judges.endpoints import Endpoint
from demur.judges.providers.base import Exchange, ProviderApi

# Spelt out, because the SDK deep-copies the default of each one that is left out.
_OPTIONS: RequestOptions = {
    "headers": {},
    "params": {},
    "max_retries": 0,
    "timeout": None,
    "security": {"bearer_auth": True},
}


class _Client(AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | Omit]:
        """The SDK's own take in an organisation, a project and more from the environment."""
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": "demur"}


class OpenAiSdk(ProviderApi):
    path: ClassVar[str]

    def __init__(self, judge: JudgeConfig, endpoint: Endpoint) -> None:
        super().__init__(judge, endpoint)
        self._client = _Client(
            api_key=self.key,
            admin_api_key="",
            base_url=self.endpoint.url,
            http_client=DefaultAioHttpClient(**self.http_options),
        )
        self._endpoint = f"{self.endpoint.url}/{self.path}"

    async def post(self, payload: Json) -> Exchange:
        try:
            response = await self._client.post(
                self._endpoint, cast_to=httpx2.Response, content=orjson.dumps(payload), options=_OPTIONS
            )
        except APIStatusError as error:
            response = error.response
        return Exchange(response.status_code, response.headers, response.content)

    async def close(self) -> None:
        await self._client.close()
