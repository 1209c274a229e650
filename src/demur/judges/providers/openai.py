"""OpenAI's Responses API, with web search."""

from collections.abc import Sequence

from demur.core.items import Json
from demur.judges.calls import Finish, Reply, Request
from demur.judges.cited_pages import CitedPage
from demur.judges.providers.base import dig, ending, list_at, of_type, text_at, usage_of
from demur.judges.providers.openai_sdk import OpenAiSdk

_ENDINGS = {"completed": Finish.OK, "max_output_tokens": Finish.TRUNCATED, "content_filter": Finish.REFUSED}


class Responses(OpenAiSdk):
    path = "responses"
    _forces_search = True

    def payload(self, request: Request, paused: Sequence[Json]) -> Json:
        payload: Json = {
            "model": self.judge.model,
            "instructions": self.instructions(request),
            "input": request.user,
            "max_output_tokens": self.output_tokens,
            "store": False,
        }
        if request.search:
            payload["tools"] = [{"type": "web_search"}]
            if self._forces_search:
                payload["tool_choice"] = "required"
        if request.schema and self.enforces_schema:
            form = {"type": "json_schema", "name": "reply", "strict": True, "schema": request.schema}
            payload["text"] = {"format": form}
        if self.judge.reasoning_effort:
            payload["reasoning"] = {"effort": self.judge.reasoning_effort}
        return payload

    def adapt(self, payload: Json, complaint: str) -> None:
        if "tool_choice" in complaint:
            self._forces_search = False
        else:
            super().adapt(payload, complaint)

    def read(self, body: Json) -> Reply:
        output = list_at(body, "output")
        messages = [message for message in of_type(output, "message") if message.get("phase") != "commentary"]
        parts = [part for message in messages for part in list_at(message, "content")]
        texts = of_type(parts, "output_text")
        searches = [call for call in of_type(output, "web_search_call") if call.get("status") == "completed"]
        cited = [note for text in texts for note in of_type(list_at(text, "annotations"), "url_citation")]
        state = text_at(body, "incomplete_details", "reason") or text_at(body, "status")
        refusal = " ".join(
            text_at(part, "refusal") or "no reason given" for part in of_type(parts, "refusal")
        )
        finish, problem = ending(state, _ENDINGS, refusal)
        return Reply(
            finish,
            "".join(text_at(text, "text") for text in texts),
            problem,
            model=text_at(body, "model") or None,
            effort=text_at(body, "reasoning", "effort") or None,
            usage=usage_of(body.get("usage"), ["input_tokens"], ["output_tokens"]),
            queries=tuple(query for search in searches for query in _queries(search.get("action"))),
            searched=bool(searches),
            sources=tuple(
                CitedPage(url, text_at(note, "title")) for note in cited if (url := text_at(note, "url"))
            ),
        )


def _queries(action: object) -> list[str]:
    """Gives what was searched for, or the page that was opened."""
    asked = list_at(action, "queries") or [dig(action, "query") or dig(action, "url")]
    return [query for query in asked if isinstance(query, str)]
