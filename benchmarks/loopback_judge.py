"""A judge that passes everything after a fixed delay, in the words that each tool expects.

Usage: python benchmarks/loopback_judge.py SECONDS. It prints its address.
"""

import asyncio
import json
import socket
import sys

from aiohttp import web

REASON = "The answer gives the date and does what was asked."
ANSWERS = {
    "demur": json.dumps({"verdict": "pass", "confidence": 0.95, "reason": REASON}),
    "deepeval": json.dumps({"score": 10, "reason": REASON}),
    "inspect": f"{REASON}\n\nGRADE: C",
    "other": json.dumps({"reason": REASON, "pass": True, "score": 1}),
}


def application(delay):
    calls = 0

    async def complete(request):
        nonlocal calls
        asked = await request.json()
        calls += 1
        await asyncio.sleep(delay)
        message = {"role": "assistant", "content": ANSWERS.get(asked["model"], ANSWERS["other"])}
        if asked.get("tools"):
            function = {"name": asked["tools"][0]["function"]["name"], "arguments": message["content"]}
            message |= {
                "content": None,
                "tool_calls": [{"id": "t", "type": "function", "function": function}],
            }
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        usage = {"prompt_tokens": 300, "completion_tokens": 30, "total_tokens": 330}
        about = {"id": "c", "object": "chat.completion", "created": 1, "model": asked["model"]}
        return web.json_response(about | {"choices": [choice], "usage": usage})

    async def count(request):
        return web.json_response(calls)

    app = web.Application()
    app.add_routes([web.post("/v1/chat/completions", complete), web.get("/v1/calls", count)])
    return app


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    web.run_app(application(float(sys.argv[1])), sock=listener, print=None, access_log=None, backlog=1024)
