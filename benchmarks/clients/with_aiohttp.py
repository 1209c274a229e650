import asyncio
import json

import aiohttp
from common import CONCURRENCY, ITEMS, RUBRIC, URL


async def passes(client, item):
    question = f"{item['task']}\n\n{item['output']}"
    messages = [{"role": "system", "content": RUBRIC}, {"role": "user", "content": question}]
    async with client.post(
        f"{URL}/chat/completions", json={"model": "demur", "messages": messages}
    ) as answer:
        reply = await answer.json()
    return json.loads(reply["choices"][0]["message"]["content"])["verdict"] == "pass"


async def main():
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=CONCURRENCY)) as client:
        print(sum(await asyncio.gather(*(passes(client, item) for item in ITEMS))))


asyncio.run(main())
