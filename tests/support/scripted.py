"""Scripted replies in each provider's form, and judges that point at a loopback server."""

import asyncio
import json
from pathlib import Path

from support.loopback import Answer, chat

from demur.config.judges import JudgeConfig
from demur.judges.calls import Request
from demur.judges.client import ModelClient
from demur.outbound import Outbound

QUESTION = Request("the instructions", "the material")
MODELS = {
    "openai": "gpt-5.5",
    "google": "gemini-3.1-pro-preview",
    "anthropic": "claude-test",
    "compatible": "m",
}
GROUNDED = ("openai", "google", "anthropic")


def reply(provider, text, *, query=None, page=None, **fields):
    """`query` means that a search ran; `page` is a cited (url, title)."""
    text = text if isinstance(text, str) else json.dumps(text)
    if provider == "compatible":
        return chat(text)
    build = {"openai": _openai, "google": _google, "anthropic": _anthropic}[provider]
    return Answer(build(text, query, page) | fields)


def _openai(text, query, page):
    search = {"type": "web_search_call", "status": "completed", "action": {"type": "search", "query": query}}
    notes = [{"type": "url_citation", "url": page[0], "title": page[1]}] if page else []
    message = {"type": "message", "content": [{"type": "output_text", "text": text, "annotations": notes}]}
    return {
        "status": "completed",
        "model": MODELS["openai"],
        "output": [search, message] if query else [message],
    }


def _google(text, query, page):
    grounding = {"webSearchQueries": [query] if query else []}
    if page:
        hidden = "https://vertexaisearch.cloud.google.com/grounding-api-redirect/opaque"
        grounding["groundingChunks"] = [{"web": {"uri": hidden, "title": "example.org"}}]
        grounding["groundingSupports"] = [{"groundingChunkIndices": [0]}]
    candidate = {
        "finishReason": "STOP",
        "content": {"parts": [{"text": text}]},
        "groundingMetadata": grounding,
    }
    return {"candidates": [candidate], "modelVersion": MODELS["google"]}


def _anthropic(text, query, page):
    search = [
        {"type": "text", "text": "Let me search."},
        {"type": "server_tool_use", "name": "web_search", "input": {"query": query}},
        {"type": "web_search_tool_result", "content": []},
    ]
    citations = [{"type": "web_search_result_location", "url": page[0], "title": page[1]}] if page else []
    answer = {"type": "text", "text": text, "citations": citations}
    return {
        "stop_reason": "end_turn",
        "model": MODELS["anthropic"],
        "content": [*(search if query else []), answer],
    }


def failure(status, headers=None, **error):
    return Answer({"error": {"message": "scripted", **error}}, status, headers or {})


def in_turn(*answers):
    """A script that gives these answers in order, and the last one ever after."""
    waiting = list(answers)
    return lambda request: waiting.pop(0) if len(waiting) > 1 else waiting[0]


def judge(server, provider="compatible", **settings):
    model = settings.get("model", MODELS[provider])
    return {
        "name": model,
        "model": model,
        "base_url": f"{server.url}/v1",
        "local": True,
        "retries": 0,
    } | settings


def configure(*judges):
    tables = ("\n".join(["[[judge]]", *(f"{k} = {json.dumps(v)}" for k, v in j.items())]) for j in judges)
    Path("demur.toml").write_text("\n\n".join(tables))


def ask_all(settings, requests, outbound=None):
    async def run():
        async with ModelClient(JudgeConfig(**settings), outbound or Outbound(), "test text") as client:
            return await asyncio.gather(*map(client.ask, requests))

    return asyncio.run(run())


def ask(settings, request=QUESTION, outbound=None):
    return ask_all(settings, [request], outbound)[0]


def flat(text):
    """Terminal output without its wrapping."""
    return " ".join(text.split())
