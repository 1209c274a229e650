"""Calls one model: consent, caps, deadlines and retries, the same for every provider."""

import asyncio
import json
import random
import re
import time
from dataclasses import dataclass, field, replace
from functools import cached_property
from pkgutil import resolve_name
from typing import Self

import orjson

from demur.config.judges import JudgeConfig
from demur.core import limits
from demur.core.errors import InputError
from demur.core.items import Json
from demur.judges import prices
from demur.judges.calls import Finish, Reply, Request
from demur.judges.endpoints import Provider, endpoint_of
from demur.judges.providers.base import Api, Exchange
from demur.judges.providers.faults import ProviderFault, fault_in
from demur.outbound.consent import Destination, host_of
from demur.outbound.lanes import Outbound, RateLimiter
from demur.outbound.spending import Usage

MOST_LEGS = 3
"""Of a turn that the provider pauses. Each leg is paid for again in full."""
_PROBLEM_CHARS = 400
_APIS = {
    Provider.COMPATIBLE: "compatible:ChatCompletions",
    Provider.OPENAI: "openai:Responses",
    Provider.GOOGLE: "google:GenerateContent",
    Provider.ANTHROPIC: "anthropic:Messages",
}
_CAPPED = ProviderFault(Finish.CAPPED, "the cap on calls or spending was reached", lasting=True)
_MASKED_KEY = re.compile(r"[\w-]{0,40}\*{3,}[\w-]*|\bsk-[\w-]{4,}")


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
        if outbound.spending.max_spend is not None and None in (judge.input_price, judge.output_price):
            raise InputError(f"a cap on spending needs input_price and output_price for judge {judge.name!r}")
        self.judge = judge
        self.endpoint = endpoint_of(judge)
        provider, url = self.endpoint.provider, self.endpoint.url
        local = judge.local or judge.provider == "local"
        self.destination = Destination(host_of(url), f"{judge.model} ({provider})", content, local)
        self.identity = json.dumps(
            [provider, url, judge.model, judge.reasoning_effort, judge.max_output_tokens]
        )
        self.stopped: ProviderFault | None = None
        """Why no further call will be made: a refused key, a spent quota or a cap."""
        self._outbound = outbound
        self._lacks = self.endpoint.lacks
        self._api: Api | None = None

    async def ask(self, request: Request) -> Reply:
        """A provider's fault comes back as a reply, never as an exception."""
        size, most = len(request.system) + len(request.user), self.judge.max_input_chars
        if most and size > most:
            return Reply(Finish.TOO_LONG, problem=f"{size} characters, and max_input_chars is {most}")
        if self._lacks and not (self._outbound.dry_run and self.endpoint.url):
            return Reply(Finish.NO_KEY, problem=self._lacks)
        if self._limiter is None:
            self._outbound.withhold(self.destination, request.text)
            why = "this is a dry run" if self._outbound.dry_run else f"no consent for {self.destination.host}"
            return Reply(Finish.NO_CONSENT, problem=why)
        turn = _Turn(request.encodable())
        reply = await self._converse(self._limiter, turn)
        return self._scrubbed(replace(reply, usage=turn.usage, seconds=turn.seconds))

    async def close(self) -> None:
        if self._api:
            await self._api.close()
            self._api = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *raised: object) -> None:
        await self.close()

    @cached_property
    def _limiter(self) -> RateLimiter | None:
        rate = self.judge.requests_per_minute
        name = f"{self.destination.host}/{self.judge.model}"
        return self._outbound.limiter(
            self.destination, name, self.judge.concurrency, 60 / rate if rate else 0
        )

    async def _converse(self, limiter: RateLimiter, turn: _Turn) -> Reply:
        """One answer, with the evidence of all its legs."""
        reply = await self._persist(limiter, turn)
        while reply.finish is Finish.PAUSED and len(turn.legs) < MOST_LEGS:
            reply = reply.continued_by(await self._persist(limiter, turn))
        return reply

    async def _persist(self, limiter: RateLimiter, turn: _Turn) -> Reply:
        retries = 0
        while not self.stopped:
            async with limiter:
                outcome = self.stopped or await self._attempt(turn)
                if isinstance(outcome, Reply):
                    return outcome
                if outcome is None:
                    continue
                self._heed(outcome, limiter)
            if not outcome.passing or retries == self.judge.retries:
                return Reply(outcome.finish, problem=outcome.problem)
            if outcome.wait is None:
                await asyncio.sleep(min(8, 0.5 * 2**retries) * random.uniform(0.75, 1))
            retries += 1
        return Reply(self.stopped.finish, problem=self.stopped.problem)

    def _heed(self, fault: ProviderFault, limiter: RateLimiter) -> None:
        """Before the limiter is left, so that the next request in line already knows."""
        if fault.lasting:
            self.stopped = fault
        elif fault.passing and fault.wait:
            if fault.wait <= limits.RETRY_WAIT_SECONDS:
                limiter.hold(fault.wait)
            else:
                self.stopped = ProviderFault(
                    fault.finish, f"asked to wait {fault.wait:.0f} s ({fault.problem})"
                )

    async def _attempt(self, turn: _Turn) -> Reply | ProviderFault | None:
        """One paid call. None when the server rejected a form of request that has a fallback."""
        spending, most = self._outbound.spending, prices.most_cost(self.judge, turn.request, turn.legs)
        if not await spending.reserve(most):
            return _CAPPED
        # After a timeout, or a reply without counts, the provider may have charged in full.
        bill = Usage(calls=1, cost=most)
        try:
            outcome = await self._exchange(turn)
            if isinstance(outcome, Reply) and outcome.usage != Usage():
                tokens = outcome.usage.input_tokens, outcome.usage.output_tokens
                bill = Usage(1, *tokens, prices.cost(self.judge, *tokens))
            elif outcome is None or (
                isinstance(outcome, ProviderFault) and outcome.finish is not Finish.TIMEOUT
            ):
                bill.cost = 0
            return outcome
        finally:
            turn.usage.add(bill)
            spending.settle(most, bill)

    async def _exchange(self, turn: _Turn) -> Reply | ProviderFault | None:
        if self._api is None:
            api_class = resolve_name(f"demur.judges.providers.{_APIS[self.endpoint.provider]}")
            self._api = api_class(self.judge, self.endpoint)
        api = self._api
        payload = api.payload(turn.request, turn.legs)
        started = time.monotonic()
        exchange = await self._post(api, payload)
        turn.seconds += time.monotonic() - started
        if isinstance(exchange, ProviderFault):
            return exchange
        try:
            body = orjson.loads(exchange.content)
        except orjson.JSONDecodeError:
            body = None
        if fault := fault_in(exchange, body):
            return None if exchange.status in (400, 422) and api.adapt(payload, fault.problem) else fault
        if not isinstance(body, dict):
            return ProviderFault(Finish.MALFORMED, "the answer is not a JSON object; is base_url right?")
        turn.legs.append(body)
        return api.read(body)

    async def _post(self, api: Api, payload: Json) -> Exchange | ProviderFault:
        try:
            async with asyncio.timeout(self.judge.timeout):
                return await api.post(payload)
        except TimeoutError:
            return ProviderFault(Finish.TIMEOUT, f"no answer within {self.judge.timeout:g} s", passing=True)
        except Exception as error:  # The SDKs let their HTTP libraries' own errors through.
            problem = f"no answer from {self.destination.host}: {error.__cause__ or error}"
            return ProviderFault(Finish.ERROR, problem, passing=True)

    def _scrubbed(self, reply: Reply) -> Reply:
        # A short key is a stand-in such as "none", and removing it would damage the text.
        if len(key := self.endpoint.key) >= 8 and key in repr(reply):
            reply = reply.without(key)
        if not reply.problem:
            return reply
        problem = " ".join(reply.problem[:_PROBLEM_CHARS].split())
        return replace(reply, problem=_MASKED_KEY.sub("[key]", problem))
