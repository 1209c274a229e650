"""Calls one model: consent, caps, deadlines and retries, the same for every provider."""

import asyncio
import json
import random
import re
from dataclasses import dataclass, replace
from functools import cached_property
from pkgutil import resolve_name

import orjson

from demur.config.judges import JudgeConfig
from demur.core import limits
from demur.core.errors import InputError
from demur.core.items import Json
from demur.judges.calls import Finish, Reply, Request
from demur.judges.providers.base import Api
from demur.judges.providers.faults import Fault, fault_in
from demur.judges.routes import Provider, route_of
from demur.outbound.consent import Destination, host_of
from demur.outbound.lanes import Lane, Outbound
from demur.outbound.spending import Usage

MOST_LEGS = 3
"""Of a turn that the provider pauses. Each leg is paid for again in full."""
SEARCH_TOKENS = 50_000
"""Reserved for the pages that a search reads, whose size nobody can know beforehand."""
_PROBLEM_CHARS = 400
_APIS = {
    Provider.COMPATIBLE: "compatible:ChatCompletions",
    Provider.OPENAI: "openai:Responses",
    Provider.GOOGLE: "google:GenerateContent",
    Provider.ANTHROPIC: "anthropic:Messages",
}
_CAPPED = Fault(Finish.CAPPED, "the cap on calls or spending was reached")
_MASKED_KEY = re.compile(r"[\w-]{0,40}\*{3,}[\w-]*|\bsk-[\w-]{4,}")


@dataclass(frozen=True, slots=True)
class _Answer:
    reply: Reply
    body: Json


class Caller:
    """`content` is the class of content that the user is asked to consent to."""

    def __init__(self, judge: JudgeConfig, outbound: Outbound, content: str) -> None:
        self.judge = judge
        self.route = route_of(judge)
        provider, url = self.route.provider, self.route.url
        local = judge.local or judge.provider == "local"
        unpriced = judge.input_price is None or judge.output_price is None
        if outbound.spending.max_spend is not None and unpriced:
            raise InputError(f"a cap on spending needs input_price and output_price for judge {judge.name!r}")
        self.destination = Destination(host_of(url), f"{judge.model} ({provider})", content, local)
        self.identity = json.dumps(
            [provider, url, judge.model, judge.reasoning_effort, judge.max_output_tokens]
        )
        self._outbound = outbound
        self._lacks = self.route.lacks
        self._api: Api | None = None
        self._stopped: Fault | None = None

    async def ask(self, request: Request) -> Reply:
        """A provider's fault comes back as a reply, never as an exception."""
        size, most = len(request.system) + len(request.user), self.judge.max_input_chars
        if most and size > most:
            return Reply(Finish.TOO_LONG, problem=f"{size} characters, and max_input_chars is {most}")
        if self._lacks and not (self._outbound.dry_run and self.route.url):
            return Reply(Finish.NO_KEY, problem=self._lacks)
        if self._lane is None:
            self._outbound.withhold(self.destination, request.text)
            why = "a dry run" if self._outbound.dry_run else f"no consent for {self.destination.host}"
            return Reply(Finish.NO_CONSENT, problem=f"not sent: {why}")
        return self._scrubbed(await self._turn(self._lane, request))

    async def close(self) -> None:
        if self._api:
            await self._api.close()
            self._api = None

    @cached_property
    def _lane(self) -> Lane | None:
        rate = self.judge.requests_per_minute
        name = f"{self.destination.host}/{self.judge.model}"
        return self._outbound.lane(self.destination, name, self.judge.concurrency, 60 / rate if rate else 0)

    async def _turn(self, lane: Lane, request: Request) -> Reply:
        """One answer, with the evidence and the usage of all its legs."""
        usage = Usage()
        paused: list[Json] = []
        so_far = Reply(Finish.PAUSED)
        while so_far.finish is Finish.PAUSED and len(paused) < MOST_LEGS:
            outcome = await self._persist(lane, request, paused, usage)
            if isinstance(outcome, Fault):
                return Reply(outcome.finish, problem=outcome.problem, usage=usage)
            paused.append(outcome.body)
            so_far = replace(
                outcome.reply,
                usage=usage,
                searched=so_far.searched or outcome.reply.searched,
                queries=so_far.queries + outcome.reply.queries,
                sources=so_far.sources + outcome.reply.sources,
            )
        return so_far

    async def _persist(
        self, lane: Lane, request: Request, paused: list[Json], usage: Usage
    ) -> _Answer | Fault:
        retries = 0
        while True:
            if self._stopped:
                return self._stopped
            async with lane:
                outcome = self._stopped or await self._attempt(request, paused, usage)
                if outcome is None:
                    continue
                if isinstance(outcome, _Answer):
                    return outcome
                self._heed(outcome, lane)
            if not outcome.passing or retries == self.judge.retries:
                return outcome
            if outcome.wait is None:
                await asyncio.sleep(min(8, 0.5 * 2**retries) * random.uniform(0.75, 1))
            retries += 1

    def _heed(self, fault: Fault, lane: Lane) -> None:
        """Before the lane is left, so that the next request in line already knows."""
        if fault.lasting or fault is _CAPPED:
            self._stopped = fault
        elif fault.passing and fault.wait:
            if fault.wait <= limits.RETRY_WAIT_SECONDS:
                lane.hold(fault.wait)
            else:
                self._stopped = Fault(fault.finish, f"asked to wait {fault.wait:.0f} s ({fault.problem})")

    async def _attempt(self, request: Request, paused: list[Json], usage: Usage) -> _Answer | Fault | None:
        """One paid call. None when the server rejected a form of request that has a fallback."""
        most = self._most_cost(request, paused)
        if not self._outbound.spending.reserve(most):
            return _CAPPED
        used = Usage(calls=1, cost=most)  # Until the provider says otherwise, it may have charged in full.
        try:
            outcome = await self._exchange(request, paused)
            if isinstance(outcome, _Answer):
                counted = outcome.reply.usage
                if counted.input_tokens or counted.output_tokens:
                    cost = self._cost(counted.input_tokens, counted.output_tokens)
                    used = Usage(1, counted.input_tokens, counted.output_tokens, cost)
            elif outcome is None or outcome.finish is not Finish.TIMEOUT:
                used.cost = 0
            return outcome
        finally:
            self._outbound.spending.settle(most, used)
            usage.add(used)

    async def _exchange(self, request: Request, paused: list[Json]) -> _Answer | Fault | None:
        if self._api is None:
            api_class = resolve_name(f"demur.judges.providers.{_APIS[self.route.provider]}")
            self._api = api_class(self.judge, self.route)
        api = self._api
        payload = api.payload(request, paused)
        try:
            async with asyncio.timeout(self.judge.timeout):
                exchange = await api.post(payload)
        except TimeoutError:
            return Fault(Finish.TIMEOUT, f"no answer within {self.judge.timeout:g} s", passing=True)
        except Exception as error:  # The SDKs let their HTTP libraries' own errors through.
            problem = f"no answer from {self.destination.host}: {error.__cause__ or error}"
            return Fault(Finish.ERROR, problem, passing=True)
        try:
            body = orjson.loads(exchange.content)
        except orjson.JSONDecodeError:
            body = None
        if fault := fault_in(exchange, body):
            return None if exchange.status in (400, 422) and api.adapt(payload, fault.problem) else fault
        if not isinstance(body, dict):
            return Fault(Finish.MALFORMED, "the answer is not a JSON object; is base_url right?")
        return _Answer(api.read(body), body)

    def _most_cost(self, request: Request, paused: list[Json]) -> float:
        """No token is shorter than a byte."""
        if not (self.judge.input_price or self.judge.output_price):
            return 0
        sent = len(json.dumps([request.text, request.schema, paused]))
        return self._cost(sent + SEARCH_TOKENS * request.search, self.judge.max_output_tokens)

    def _cost(self, input_tokens: int, output_tokens: int) -> float:
        input_price, output_price = self.judge.input_price or 0, self.judge.output_price or 0
        return (input_tokens * input_price + output_tokens * output_price) / 1e6

    def _scrubbed(self, reply: Reply) -> Reply:
        # A short key is a stand-in such as "none", and removing it would damage the text.
        if len(key := self.route.key) >= 8 and key in repr(reply):
            reply = reply.without(key)
        if not reply.problem:
            return reply
        problem = " ".join(reply.problem[:_PROBLEM_CHARS].split())
        return replace(reply, problem=_MASKED_KEY.sub("[key]", problem))
