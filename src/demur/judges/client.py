"""Calls one model: consent, caps, deadlines and retries, the same for every provider."""

import asyncio
import json
import re
import time
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pkgutil import resolve_name
from typing import Self
from urllib.parse import quote

import orjson

from demur.config.judges import PROVIDERS, JudgeConfig, is_loopback
from demur.core import limits
from demur.core.items import Json
from demur.judges.calls import Finish, Reply, Request
from demur.judges.endpoints import endpoint_of
from demur.judges.prices import most_cost, price_of
from demur.judges.providers.base import SAFE_OUTPUT_TOKENS, Exchange, OversizeError, ProviderApi
from demur.judges.providers.faults import ProviderError, error_behind, error_in
from demur.judges.truncation import was_cut
from demur.outbound import Outbound
from demur.outbound.consent import Destination, host_of
from demur.outbound.pacing import Failure, RateLimiter, RetryPolicy
from demur.outbound.spending import Usage

MOST_LEGS = 3
"""A turn that the provider pauses gets this many legs. Each is paid for again in full."""
LEAST_PATIENCE = 8
"""It takes this many failed calls in a row to show an outage, since a few may be the items' own fault."""

_UNSET_OUTPUT_TOKENS = 4096
"""Stands for an unset `max_output_tokens` in the key of a stored reply. Changing it would void them all."""
_SHARE_OF_CAP = 0.1
"""Under a cap on spending, a default allowance for output shrinks to cost no more than this share of it."""
_PROBLEM_CHARS = 400
_SHORTEST_KEY = 8
"""A shorter key is a stand-in such as "none", and removing it would damage the text."""
_PARTLY_HIDDEN_KEY = re.compile(
    r"""
      [\w-]{0,40} \*{3,} [\w-]*   # sk-proj-****abcd
    | \b sk-[\w-]{4,}             # sk-abcd1234
    """,
    re.VERBOSE,
)


@dataclass
class _Turn:
    """One question, and what its attempts have used so far."""

    request: Request
    legs: list[Json] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    seconds: float = 0


class ModelClient:
    """`content` is the class of content that the user is asked to consent to."""

    def __init__(self, judge: JudgeConfig, outbound: Outbound, content: str) -> None:
        self.judge = judge
        self.endpoint = endpoint_of(judge)
        provider, url = self.endpoint.provider, self.endpoint.url
        if variables := [*judge.headers_env.values(), *judge.query_env.values()]:
            content = f"{content}, with the values of {', '.join(variables)},"
        stays_here = judge.is_own_server and is_loopback(url)
        self.destination = Destination(host_of(url), f"{judge.model} ({provider})", content, stays_here)
        allowance = judge.max_output_tokens or _UNSET_OUTPUT_TOKENS
        # A gateway may choose the model by a header.
        extras = [judge.headers, judge.query] if judge.headers or judge.query else []
        self.identity = json.dumps(
            [provider, url, judge.model, judge.reasoning_effort, allowance, *extras], sort_keys=True
        )
        self._outbound = outbound
        self._price = price_of(judge, url, capped=outbound.spending.max_spend is not None)
        self._opened: ProviderApi | None = None
        self._answers, self._answered_at = 0, 0.0

    async def ask(self, request: Request) -> Reply:
        """A provider's fault comes back as a reply, never as an exception."""
        most = self.judge.max_input_chars
        if most and request.size > most:
            return Reply(Finish.TOO_LONG, problem=f"{request.size} characters, and max_input_chars is {most}")
        if self.endpoint.lacks and not (self._outbound.dry_run and self.endpoint.url):
            return Reply(Finish.NO_KEY, problem=self.endpoint.lacks)
        if self._limiter is None:
            self._outbound.withhold(self.destination, request.text)
            why = "this is a dry run" if self._outbound.dry_run else f"no consent for {self.destination.host}"
            return Reply(Finish.NO_CONSENT, problem=why)
        turn = _Turn(request.encodable())
        reply = await self._send(self._limiter, turn)
        while reply.finish is Finish.PAUSED and len(turn.legs) < MOST_LEGS:
            reply = reply.continued_by(await self._send(self._limiter, turn))
        if self.cut_short(request, counted := turn.usage.input_tokens):
            problem = (
                f"the server read only {counted:,} tokens of a prompt of {request.size:,} characters; "
                "give it a longer context (OLLAMA_CONTEXT_LENGTH, for Ollama)"
            )
            reply = replace(reply, finish=Finish.TOO_LONG, problem=problem)
        return self._scrubbed(replace(reply, usage=turn.usage, seconds=turn.seconds))

    def cut_short(self, request: Request, counted: int) -> bool:
        """Tells whether a server that counted so many tokens read only a part of the request."""
        return not self.endpoint.is_first_party and was_cut(request.text, counted)

    async def close(self) -> None:
        if self._opened:
            await self._opened.close()
            self._opened = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *raised: object) -> None:
        await self.close()

    @cached_property
    def _limiter(self) -> RateLimiter | None:
        judge, rate = self.judge, self.judge.requests_per_minute
        name = f"{self.destination.host}/{judge.model}"
        policy = RetryPolicy(judge.retries, max(LEAST_PATIENCE, judge.concurrency))
        return self._outbound.limiter(
            self.destination, name, judge.concurrency, 60 / rate if rate else 0, policy
        )

    @property
    def _api(self) -> ProviderApi:
        if self._opened is None:
            api_class = resolve_name(f"demur.judges.providers.{PROVIDERS[self.endpoint.provider].api}")
            api: ProviderApi = api_class(self.judge, self.endpoint)
            cap = self._outbound.spending.max_spend
            if cap and self._price and not self.judge.max_output_tokens and (each := self._price(0, 1, 0)):
                affordable = max(SAFE_OUTPUT_TOKENS, int(_SHARE_OF_CAP * cap / each))
                api.output_tokens = min(api.output_tokens, affordable)
            self._opened = api
        return self._opened

    async def _send(self, limiter: RateLimiter, turn: _Turn) -> Reply:
        try:
            return await limiter.send(partial(self._attempt, turn))
        except ProviderError as error:
            return Reply(error.finish, problem=str(error))

    async def _attempt(self, turn: _Turn) -> Reply:
        """Sends the request, again in a plainer form for as long as the server rejects its form."""
        api = self._api
        while True:
            payload = api.payload(turn.request, turn.legs)
            try:
                return await self._paid_call(payload, turn)
            except ProviderError as error:
                if error.finish is not Finish.ERROR or error.failure is not Failure.FINAL:
                    raise
                api.adapt(payload, str(error))
                if api.payload(turn.request, turn.legs) == payload:
                    raise

    async def _paid_call(self, payload: Json, turn: _Turn) -> Reply:
        spending, price = self._outbound.spending, self._price
        most = most_cost(price, turn.request, turn.legs, self._api.output_tokens) if price else 0
        if not await spending.reserve(most):
            raise ProviderError(Finish.CAPPED, "the cap on calls or spending was reached", Failure.LASTING)
        # Without a count of the tokens, the provider may have charged in full.
        bill = Usage(calls=1, cost=most)
        try:
            reply = await self._exchange(payload, turn)
            if reply.usage != Usage():
                tokens = reply.usage.input_tokens, reply.usage.output_tokens
                bill = Usage(1, *tokens, price(*tokens, len(reply.queries)) if price else 0)
            return reply
        except ProviderError as error:
            bill.cost = most if error.may_be_charged else 0
            raise
        finally:
            turn.usage.add(bill)
            spending.settle(most, bill)

    async def _exchange(self, payload: Json, turn: _Turn) -> Reply:
        started = time.monotonic()
        try:
            exchange = await self._post(payload)
            if len(exchange.content) > limits.REPLY_BYTES:  # It came compressed, though nobody asked.
                raise OversizeError
        except Exception as error:  # The SDKs let their HTTP libraries' own errors through.
            raise error_behind(error, self.destination.host, self._api.timeout) from error
        finally:
            turn.seconds += time.monotonic() - started
        try:
            body = orjson.loads(exchange.content)
        except orjson.JSONDecodeError:
            body = None
        if refusal := error_in(exchange, body):
            raise refusal
        turn.legs.append(body)
        return self._api.read(body)

    async def _post(self, payload: Json) -> Exchange:
        """A server of one's own may answer one call at a time, so the wait in its queue is not counted."""
        api, loop = self._api, asyncio.get_running_loop()
        last_in_queue = self._answers + (self.judge.concurrency if self.judge.is_own_server else 0)
        timer: asyncio.TimerHandle

        def expire() -> None:
            nonlocal timer
            if self._answers < last_in_queue and (later := self._answered_at + api.timeout) > loop.time():
                timer = loop.call_at(later, expire)
            else:
                deadline.reschedule(loop.time())

        async with asyncio.timeout(None) as deadline:
            timer = loop.call_later(api.timeout, expire)
            try:
                exchange = await api.post(payload)
            finally:
                timer.cancel()
        self._answers, self._answered_at = self._answers + 1, loop.time()
        return exchange

    def _scrubbed(self, reply: Reply) -> Reply:
        for key in self._keys:
            if key in repr(reply):
                reply = reply.without(key)
        if not reply.problem:
            return reply
        problem = " ".join(reply.problem[:_PROBLEM_CHARS].split())
        return replace(reply, problem=_PARTLY_HIDDEN_KEY.sub("[key]", problem))

    @cached_property
    def _keys(self) -> list[str]:
        """Each secret as a server may repeat it: without a word such as "Bearer", or inside an address."""
        words = [word for secret in self.endpoint.secrets for word in secret.split()]
        forms = (form for word in words for form in (word, quote(word, safe=""), quote(word)))
        return [form for form in dict.fromkeys(forms) if len(form) >= _SHORTEST_KEY]
