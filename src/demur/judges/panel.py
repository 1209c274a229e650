"""The blind panel. Each judge sees one item at a time, and nothing that another judge said."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from demur.codec import content_key
from demur.config.judges import JudgeConfig
from demur.core.errors import DemurError
from demur.core.evidence import Verdict, Vote
from demur.core.items import Item, Json
from demur.judges.calls import Finish, Reply, Request
from demur.judges.client import ModelClient
from demur.judges.families import family_of
from demur.judges.prompts import material, request_for, vote_in
from demur.outbound.lanes import Outbound

CONTENT = "the text of your items"


class ReplyStore(Protocol):
    def reusable(self, keys: Collection[str]) -> dict[str, Json]: ...

    async def keep(self, key: str, body: object, *, reusable: bool = True) -> None: ...


@dataclass(frozen=True, slots=True)
class _Seat:
    judge: JudgeConfig
    client: ModelClient
    repeat: int
    """Twins of one model and persona are repeats of a question, and must not share an answer."""
    unsaved: asyncio.Semaphore
    """Held until a reply is stored, so that a crash loses no more than `concurrency` of them."""


@dataclass(frozen=True, slots=True)
class _Question:
    seat: _Seat
    request: Request
    key: str
    same_family: bool


class Panel:
    def __init__(
        self, judges: Sequence[JudgeConfig], outbound: Outbound, store: ReplyStore, *, fresh: bool = False
    ) -> None:
        self.members = [judge.name for judge in judges if not judge.spare]
        self.spares = [judge.name for judge in judges if judge.spare]
        self.reused = 0
        self._store, self._fresh = store, fresh
        self._in_flight: dict[str, asyncio.Future[Reply]] = {}
        self._store_fault: DemurError | None = None
        self._seats: dict[str, _Seat] = {}
        twins: Counter[tuple[str, str]] = Counter()
        for judge in judges:
            client = ModelClient(judge, outbound, CONTENT)
            twins[client.identity, judge.persona] += 1
            repeat = twins[client.identity, judge.persona]
            self._seats[judge.name] = _Seat(judge, client, repeat, asyncio.Semaphore(judge.concurrency))

    async def votes(
        self, items: Sequence[Item], judges: Sequence[str], on_voted: Callable[[], None] = lambda: None
    ) -> list[tuple[Vote, ...]]:
        """For each item, a vote from each of these judges."""
        questions = [self._questions(item, judges) for item in items]
        keys = [question.key for asked in questions for question in asked]
        kept = {} if self._fresh else self._store.reusable(keys)

        async def poll(
            asked: list[_Question], replies: list[asyncio.Future[Reply] | Reply]
        ) -> tuple[Vote, ...]:
            votes = [
                _vote(question, reply if isinstance(reply, Reply) else await reply)
                for question, reply in zip(asked, replies, strict=True)
            ]
            on_voted()
            return tuple(votes)

        polls = [(asked, [self._reply(question, kept) for question in asked]) for asked in questions]
        return await asyncio.gather(*(poll(asked, replies) for asked, replies in polls))

    async def close(self) -> None:
        calls = list(self._in_flight.values())
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)
        for seat in self._seats.values():
            await seat.client.close()

    def _questions(self, item: Item, judges: Sequence[str]) -> list[_Question]:
        shown = material(item.work, item.kind)
        shown_key, family = content_key(shown), family_of(item.model or "")
        questions = []
        for seat in (self._seats[name] for name in judges):
            request = request_for(item.kind, seat.judge.persona, shown)
            key = content_key(seat.client.identity, str(seat.repeat), request.system, shown_key)
            same = item.model == seat.judge.model or (
                family is not None and family == family_of(seat.judge.model)
            )
            questions.append(_Question(seat, request, key, same))
        return questions

    def _reply(self, question: _Question, kept: dict[str, Json]) -> asyncio.Future[Reply] | Reply:
        if (stored := kept.get(question.key)) and not question.seat.client.cut_short(
            question.request, stored["usage"]["input_tokens"]
        ):
            self.reused += 1
            return Reply(Finish.OK, stored["text"])
        if question.key not in self._in_flight:
            call = self._in_flight[question.key] = asyncio.create_task(self._ask(question))
            # Also when it is cancelled, or a batch that is tried again would inherit that.
            call.add_done_callback(lambda _: self._in_flight.pop(question.key))
        return self._in_flight[question.key]

    async def _ask(self, question: _Question) -> Reply:
        async with question.seat.unsaved:
            if self._store_fault:
                raise self._store_fault
            reply = await question.seat.client.ask(question.request)
            if reply.usage.calls:
                # An abstention is kept as a record, but the next run asks again.
                answered = vote_in(reply, "").verdict is not Verdict.ABSTAIN
                try:
                    await self._store.keep(question.key, reply, reusable=answered)
                except DemurError as fault:
                    self._store_fault = fault  # No more is paid for than can be kept.
                    raise
        return reply


def _vote(question: _Question, reply: Reply) -> Vote:
    vote = vote_in(reply, question.seat.judge.name)
    return replace(vote, same_family=True) if question.same_family else vote
