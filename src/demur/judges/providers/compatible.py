"""Chat Completions, as vLLM, llama.cpp, Ollama, DeepSeek and OpenRouter serve it. It is never grounded."""

import json
from collections.abc import Sequence

from demur.core.items import Json
from demur.judges.calls import Finish, Reply, Request
from demur.judges.providers.base import dig, ending, list_at, of_type, text_at, usage_of
from demur.judges.providers.openai_sdk import OpenAiSdk

_ENDINGS = {
    "stop": Finish.OK,
    "eos": Finish.OK,
    "length": Finish.TRUNCATED,
    "content_filter": Finish.REFUSED,
}
_WEAKER_FORMAT = {"json_schema": "json_object", "json_object": None}


class ChatCompletions(OpenAiSdk):
    path = "chat/completions"
    _format: str | None = "json_schema"
    _cap_name = "max_tokens"

    def payload(self, request: Request, paused: Sequence[Json]) -> Json:
        system = request.system
        payload: Json = {"model": self.judge.model, self._cap_name: self.judge.max_output_tokens}
        if request.schema and self._format == "json_schema":
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            payload["response_format"] = {"type": self._format, "json_schema": schema}
        elif request.schema:
            system += f"\n\nReply in json that fits this schema: {json.dumps(request.schema)}"
            if self._format:
                payload["response_format"] = {"type": self._format}
        if self.judge.reasoning_effort:
            payload["reasoning_effort"] = self.judge.reasoning_effort
        messages = [{"role": "system", "content": system}, {"role": "user", "content": request.user}]
        return payload | {"messages": messages}

    def adapt(self, payload: Json, complaint: str) -> bool:
        sent = text_at(payload, "response_format", "type")
        if sent and ("response_format" in complaint or sent in complaint):
            if self._format == sent:
                self._format = _WEAKER_FORMAT[sent]
            return True
        if "max_tokens" in payload and "max_completion_tokens" in complaint:
            self._cap_name = "max_completion_tokens"
            return True
        return False

    def read(self, body: Json) -> Reply:
        choice = dig(body, "choices", 0)
        message = dig(choice, "message")
        finish, problem = ending(text_at(choice, "finish_reason"), _ENDINGS, text_at(message, "refusal"))
        parts = of_type(list_at(message, "content"), "text")
        content = text_at(message, "content") or "".join(text_at(part, "text") for part in parts)
        return Reply(
            finish,
            _without_thinking(content),
            problem,
            model=text_at(body, "model") or None,
            usage=usage_of(body.get("usage"), ["prompt_tokens"], ["completion_tokens"]),
        )


def _without_thinking(content: str) -> str:
    return content.partition("</think>")[2].lstrip() if content.lstrip().startswith("<think>") else content
