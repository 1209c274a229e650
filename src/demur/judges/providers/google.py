"""Gemini's generateContent, with Google Search."""

import re
from collections.abc import Sequence
from typing import Any, cast

import httpx2
from google import genai
from google.genai import errors, types

from demur.config.judges import JudgeConfig
from demur.core.items import Json
from demur.judges.calls import Finish, Reply, Request
from demur.judges.cited_pages import CitedPage
from demur.judges.endpoints import Endpoint
from demur.judges.providers.base import Exchange, ProviderApi, dig, ending, list_at, text_at, usage_of

_BLOCKS = ("SAFETY", "RECITATION", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR")
_ENDINGS = {"STOP": Finish.OK, "MAX_TOKENS": Finish.TRUNCATED} | dict.fromkeys(_BLOCKS, Finish.REFUSED)
_REDIRECT = "/grounding-api-redirect/"


class GenerateContent(ProviderApi):
    def __init__(self, judge: JudgeConfig, endpoint: Endpoint) -> None:
        super().__init__(judge, endpoint)
        self._http = httpx2.AsyncClient(**self.http_options)
        options = types.HttpOptions(
            base_url=re.sub(r"/v1(beta)?$", "", self.endpoint.url),
            api_version="v1beta",
            httpx_async_client=self._http,
        )
        self._client = genai.Client(vertexai=False, api_key=self.key, http_options=options)

    def payload(self, request: Request, paused: Sequence[Json]) -> Json:
        config: Json = {
            "system_instruction": self.instructions(request),
            "max_output_tokens": self.output_tokens,
            "automatic_function_calling": {"disable": True},
            "should_return_http_response": True,
        }
        if request.search:
            config["tools"] = [{"google_search": {}}]
        if request.schema and self.enforces_schema:
            config |= {"response_mime_type": "application/json", "response_json_schema": request.schema}
        return {"model": self.judge.model, "contents": request.user, "config": config}

    async def post(self, payload: Json) -> Exchange:
        try:
            answer = await self._client.aio.models.generate_content(**payload)
        except errors.APIError as error:
            refusal = cast(httpx2.Response, error.response)
            return Exchange(refusal.status_code, refusal.headers, refusal.content)
        response = answer.sdk_http_response or types.HttpResponse()
        return Exchange(200, response.headers or {}, response.body or "")

    def read(self, body: Json) -> Reply:
        candidate = dig(body, "candidates", 0)
        grounding = dig(candidate, "groundingMetadata")
        parts = [part for part in list_at(candidate, "content", "parts") if not dig(part, "thought")]
        queries = tuple(filter(None, map(text_at, list_at(grounding, "webSearchQueries"))))
        blocked = text_at(body, "promptFeedback", "blockReason")
        finish, problem = ending(text_at(candidate, "finishReason"), _ENDINGS, blocked)
        return Reply(
            finish,
            "".join(text_at(part, "text") for part in parts),
            problem,
            model=text_at(body, "modelVersion") or None,
            usage=usage_of(
                body.get("usageMetadata"),
                ["promptTokenCount", "toolUsePromptTokenCount"],
                ["candidatesTokenCount", "thoughtsTokenCount"],
            ),
            queries=queries,
            searched=bool(queries),
            sources=_cited(grounding),
        )

    async def close(self) -> None:
        self._client.close()
        await self._http.aclose()


def _cited(grounding: Any) -> tuple[CitedPage, ...]:
    """Only a chunk that supports some of the answer is cited."""
    chunks = list_at(grounding, "groundingChunks")
    supports = list_at(grounding, "groundingSupports")
    indices = {
        index
        for support in supports
        for index in list_at(support, "groundingChunkIndices")
        if type(index) is int
    }
    pages = (dig(chunk, "web") for index, chunk in enumerate(chunks) if index in indices)
    return tuple(
        CitedPage(uri, text_at(page, "title"), opaque=_REDIRECT in uri)
        for page in pages
        if (uri := text_at(page, "uri"))
    )
