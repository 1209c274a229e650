"""Chat Completions, as vLLM, llama.cpp, Ollama, DeepSeek and OpenRouter serve it. It is never grounded."""

import re
from collections.abc import Sequence

from demur.core.items import Json
from demur.judges.calls import Finish, Reply, Request
from demur.judges.providers.base import SAFE_OUTPUT_TOKENS, dig, ending, list_at, of_type, text_at, usage_of
from demur.judges.providers.openai_sdk import OpenAiSdk

_ENDINGS = {
    "stop": Finish.OK,
    "eos": Finish.OK,
    "length": Finish.TRUNCATED,
    "content_filter": Finish.REFUSED,
}
_OPENS_AS_ANSWER = re.compile(r"\s*(?:\{|```)")


class ChatCompletions(OpenAiSdk):
    path = "chat/completions"
    # A server of one's own has a small context, and vLLM refuses an allowance that does not fit in it.
    default_output_tokens = SAFE_OUTPUT_TOKENS
    default_timeout = 120
    _takes_json_mode = True
    _allowance_name = "max_tokens"

    def payload(self, request: Request, paused: Sequence[Json]) -> Json:
        payload: Json = {"model": self.judge.model, self._allowance_name: self.output_tokens}
        if request.schema and self.enforces_schema:
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            payload["response_format"] = {"type": "json_schema", "json_schema": schema}
        elif request.schema and self._takes_json_mode:
            payload["response_format"] = {"type": "json_object"}
        if self.judge.reasoning_effort:
            payload["reasoning_effort"] = self.judge.reasoning_effort
        payload["messages"] = [
            {"role": "system", "content": self.instructions(request)},
            {"role": "user", "content": request.user},
        ]
        return payload

    def adapt(self, payload: Json, complaint: str) -> None:
        sent = text_at(payload, "response_format", "type")
        if sent and ("response_format" in complaint or sent in complaint):
            self.enforces_schema = False
            self._takes_json_mode &= sent != "json_object"
        elif "max_completion_tokens" in complaint:
            self._allowance_name = "max_completion_tokens"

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
    """Some chat templates put the opening tag in the prompt, so the reply has only the closing one."""
    # An answer may itself quote the tag from the judged text, and what follows that is no answer.
    closed = "</think>" in content and not _OPENS_AS_ANSWER.match(content)
    if closed or content.lstrip().startswith("<think>"):
        return content.partition("</think>")[2].lstrip()
    return content
