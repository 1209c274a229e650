"""Anthropic's Messages API, with web search."""

from collections.abc import Sequence
from itertools import takewhile

import httpx2
from anthropic import APIStatusError, AsyncAnthropic, DefaultAioHttpClient, transform_schema

from demur.config.judges import JudgeConfig
from demur.core.items import Json
from demur.judges.calls import Finish, Reply, Request
from demur.judges.cited_pages import CitedPage
from demur.judges.endpoints import Endpoint
from demur.judges.providers.base import Exchange, ProviderApi, ending, list_at, of_type, text_at, usage_of

_ENDINGS = {
    "end_turn": Finish.OK,
    "stop_sequence": Finish.OK,
    "max_tokens": Finish.TRUNCATED,
    "model_context_window_exceeded": Finish.TRUNCATED,
    "refusal": Finish.REFUSED,
    "pause_turn": Finish.PAUSED,
}
# Later versions of the tool search from inside code execution, which hides the citations.
_SEARCH = {"type": "web_search_20250305", "name": "web_search", "max_uses": 5}
_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class Messages(ProviderApi):
    default_output_tokens = 16_000

    def __init__(self, judge: JudgeConfig, endpoint: Endpoint) -> None:
        super().__init__(judge, endpoint)
        self._client = AsyncAnthropic(
            api_key=self.key,
            base_url=self.endpoint.url.removesuffix("/v1"),
            max_retries=0,
            timeout=None,
            open_telemetry=False,
            http_client=DefaultAioHttpClient(**self.http_options),
        )
        # Filled from ANTHROPIC_CUSTOM_HEADERS, which no argument turns off.
        self._client._custom_headers = {}

    def payload(self, request: Request, paused: Sequence[Json]) -> Json:
        resumed = [{"role": "assistant", "content": list_at(leg, "content")} for leg in paused]
        payload: Json = {
            "model": self.judge.model,
            "max_tokens": self.output_tokens,
            "system": self.instructions(request),
            "messages": [{"role": "user", "content": request.user}, *resumed],
        }
        if request.search:
            payload["tools"] = [_SEARCH]
        if request.schema and self.enforces_schema:
            # The API takes no limits such as maxItems; the SDK moves them into descriptions.
            payload["output_config"] = {
                "format": {"type": "json_schema", "schema": transform_schema(request.schema)}
            }
        return payload

    async def post(self, payload: Json) -> Exchange:
        try:
            response = await self._client.post("/v1/messages", cast_to=httpx2.Response, body=payload)
        except APIStatusError as error:
            response = error.response
        return Exchange(response.status_code, response.headers, response.content)

    def read(self, body: Json) -> Reply:
        blocks = list_at(body, "content")
        # Text before a tool's block is narration, not the answer.
        closing = takewhile(lambda block: "tool" not in text_at(block, "type"), reversed(blocks))
        answer = of_type(list(closing)[::-1], "text")
        cited = [
            citation
            for block in answer
            for citation in of_type(list_at(block, "citations"), "web_search_result_location")
        ]
        results = of_type(blocks, "web_search_tool_result")
        queries = (text_at(use, "input", "query") for use in of_type(blocks, "server_tool_use"))
        finish, problem = ending(text_at(body, "stop_reason"), _ENDINGS)
        return Reply(
            finish,
            "".join(text_at(block, "text") for block in answer),
            problem,
            model=text_at(body, "model") or None,
            usage=usage_of(body.get("usage"), _INPUT_COUNTS, ["output_tokens"]),
            queries=tuple(filter(None, queries)),
            # A failed search has an object here, in a reply that is otherwise a success.
            searched=any(isinstance(result.get("content"), list) for result in results),
            sources=tuple(
                CitedPage(url, text_at(citation, "title"), text_at(citation, "cited_text"))
                for citation in cited
                if (url := text_at(citation, "url"))
            ),
        )

    async def close(self) -> None:
        await self._client.close()
