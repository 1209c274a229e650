import json
import sys
from dataclasses import replace
from types import SimpleNamespace

import httpx2
import pytest
from support.loopback import Answer, chat
from support.outside import public_data
from support.scripted import GROUNDED, MODELS, QUESTION, ask, in_turn, judge, reply

from demur.config.judges import PROVIDERS, Provider
from demur.judges.calls import Finish, Reply
from demur.judges.families import family_of
from demur.judges.providers.base import Exchange, ProviderApi

SEARCH = replace(QUESTION, search=True)
SCHEMA = {
    "type": "object",
    "properties": {"reasons": {"type": "array", "items": {"type": "string"}, "maxItems": 3}},
    "required": ["reasons"],
    "additionalProperties": False,
}


def recorded(name, status=200):
    return Answer((public_data("providers") / name).read_bytes(), status)


def test_every_recorded_body_is_read_as_its_index_says(server):
    index = json.loads((public_data("providers") / "index.json").read_text())
    faults = {Finish.RATE_LIMITED: "error", Finish.TOO_LONG: "error"}
    read, expected = {}, {}
    for entry in index:
        server.script = in_turn(recorded(entry["file"], entry["status"]))
        got = ask(judge(server, entry["provider"].replace("gemini", "google")), SEARCH)
        opening = got.text.strip().startswith(entry["text_starts"].strip())
        cited = len({source.url for source in got.sources})
        read[entry["file"]] = (faults.get(got.finish, got.finish), got.searched, got.grounded, cited, opening)
        expected[entry["file"]] = (
            entry["outcome"],
            entry["searched"],
            entry["grounded"],
            entry["sources"],
            True,
        )
    assert len(read) == 36
    assert read == expected


def test_a_paused_turn_is_resumed_and_both_legs_are_counted(server):
    legs = [recorded("anthropic-pause-1.json"), recorded("anthropic-pause-2.json")]
    server.script = in_turn(*legs)
    got = ask(judge(server, "anthropic"), SEARCH)
    first, second = (json.loads(leg.body) for leg in legs)
    assert got.grounded
    assert server.received[1].json["messages"][1:] == [{"role": "assistant", "content": first["content"]}]
    assert got.usage.calls == 2
    assert got.usage.output_tokens == first["usage"]["output_tokens"] + second["usage"]["output_tokens"]


def test_a_turn_that_stays_paused_is_given_up(server):
    server.script = in_turn(reply("anthropic", "VERIFIED", stop_reason="pause_turn"))
    assert ask(judge(server, "anthropic"), SEARCH).finish is Finish.PAUSED
    assert len(server.received) == 3


def test_a_failed_anthropic_search_is_no_search(server):
    failed = {"type": "web_search_tool_result", "content": {"error_code": "unavailable"}}
    server.script = in_turn(reply("anthropic", "", content=[failed, {"type": "text", "text": "VERIFIED"}]))
    got = ask(judge(server, "anthropic"), SEARCH)
    assert (got.finish, got.searched) == (Finish.OK, False)


@pytest.mark.parametrize("index", [-1, True, 2, "0"])
def test_a_gemini_citation_needs_an_index_in_range(server, index):
    answer = reply("google", "VERIFIED", query="q", page=("u", "t"))
    grounding = answer.body["candidates"][0]["groundingMetadata"]
    grounding["groundingChunks"] *= 2
    grounding["groundingSupports"] = [{"groundingChunkIndices": [index]}]
    server.script = in_turn(answer)
    assert ask(judge(server, "google"), SEARCH).sources == ()


@pytest.mark.parametrize(
    ("provider", "path", "tool"),
    [
        ("openai", "/v1/responses", "web_search"),
        ("google", f"/v1beta/models/{MODELS['google']}:generateContent", "googleSearch"),
        ("anthropic", "/v1/messages", "web_search_20250305"),
    ],
)
def test_each_id_speaks_its_own_protocol_and_searches_only_when_asked(server, provider, path, tool):
    server.script = in_turn(reply(provider, "fine"))
    ask(judge(server, provider), SEARCH)
    ask(judge(server, provider), replace(QUESTION, schema=SCHEMA))
    searching, structured = server.received
    assert searching.path == path
    assert f'"{tool}"' in searching.text
    assert "tools" not in structured.json
    assert '"reasons"' in structured.text
    assert "temperature" not in searching.text + structured.text


def test_openai_is_told_not_to_store_and_anthropic_gets_no_limits(server):
    ask(judge(server, "openai"))
    ask(judge(server, "anthropic"), replace(QUESTION, schema=SCHEMA))
    assert server.received[0].json["store"] is False
    assert "reasoning" not in server.received[0].json
    assert '"maxItems"' not in server.received[1].text


@pytest.mark.parametrize("provider", [*GROUNDED, "compatible"])
def test_no_shape_of_answer_raises_or_passes_for_a_reply(server, provider):
    wrong = {"output": 1, "choices": [None], "candidates": "x", "content": {}, "usage": [], "status": 7}
    for body in ["<html>", "", b"\xff\xfe", [], [1], "null", {}, wrong, {"error": "down"}]:
        server.script = in_turn(Answer(body))
        got = ask(judge(server, provider))
        assert got.finish in (Finish.MALFORMED, Finish.ERROR), body
        assert got.problem


def test_an_unknown_ending_is_a_failure_and_thinking_is_not_the_answer(server):
    server.script = in_turn(chat("VERIFIED", finish="tool_calls"), chat("<think>VERIFIED</think>\nNOT_FOUND"))
    assert ask(judge(server)).finish is Finish.ERROR
    assert ask(judge(server)).text == "NOT_FOUND"


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("gpt-oss:20b", "openai"),
        ("o3-mini", "openai"),
        ("us.anthropic.claude-sonnet-4", "anthropic"),
        ("openrouter/meta-llama/Llama-3.3-70B", "meta"),
        ("DeepSeek-R1-Distill-Qwen-7B", "deepseek"),
        ("qwen3", "qwen"),
        ("dolphin", None),
        ("", None),
    ],
)
def test_a_model_family_is_known_under_any_host(model, family):
    assert family_of(model) == family


def test_a_new_provider_takes_a_class_and_an_entry(server, monkeypatch):
    class Generate(ProviderApi):
        def __init__(self, judge, endpoint):
            super().__init__(judge, endpoint)
            self._http = httpx2.AsyncClient(**self.http_options)

        def payload(self, request, paused):
            return {"prompt": request.text, "most": self.output_tokens}

        async def post(self, payload):
            response = await self._http.post(f"{self.endpoint.url}/generate", json=payload)
            return Exchange(response.status_code, response.headers, response.content)

        def read(self, body):
            return Reply(Finish.OK, body["said"])

        async def close(self):
            await self._http.aclose()

    monkeypatch.setitem(sys.modules, "demur.judges.providers.acme", SimpleNamespace(Generate=Generate))
    monkeypatch.setitem(PROVIDERS, "acme", Provider("acme:Generate", "acme-"))
    server.script = in_turn(Answer({}, 503, {"retry-after-ms": "1"}), Answer({"said": "fine"}))
    assert ask(judge(server, model="acme-1", retries=1, headers={"X-Team": "evals"})).text == "fine"
    assert (server.received[1].path, server.received[1].headers["x-team"]) == ("/v1/generate", "evals")
