"""The blind panel. Each judge sees one item at a time, and nothing that another judge said."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from demur.codec import content_key
from demur.config.judges import JudgeConfig, RubricConfig
from demur.core import limits
from demur.core.errors import DemurError
from demur.core.evidence import Verdict, Vote
from demur.core.items import Item, Json
from demur.judges import parts
from demur.judges.calls import Finish, Reply, Request
from demur.judges.client import ModelClient
from demur.judges.families import family_of
from demur.judges.fencing import fenced
from demur.judges.prompts import Question, blocks_of
from demur.judges.rubrics import Rubrics, searchable, with_quotations_checked
from demur.judges.truncation import fewest_tokens
from demur.outbound import Outbound

CONTENT = "the text of your items"

_ROOM = "room_for_parts"
"""Stored in place of a reply to an item that the server found too long: the size of part that it took."""
_SAFE_CHARS_A_TOKEN = 2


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
    """It is held until a reply is stored, so that a crash loses no more than `concurrency` of them."""

    def call(self, question: Question, shown: str, shown_key: str) -> "_Call":
        request = question.request(self.judge.persona, shown)
        key = content_key(self.client.identity, str(self.repeat), request.system, shown_key)
        return _Call(self, question, request, key)


@dataclass(frozen=True, slots=True)
class _Call:
    seat: _Seat
    question: Question
    request: Request
    key: str

    def vote_in(self, reply: Reply) -> Vote:
        return self.question.vote_in(reply, self.seat.judge.name)


class Panel:
    def __init__(
        self,
        judges: Sequence[JudgeConfig],
        outbound: Outbound,
        store: ReplyStore,
        *,
        rubrics: Sequence[RubricConfig] = (),
        fresh: bool = False,
    ) -> None:
        self.members = [judge.name for judge in judges if not judge.spare]
        self.spares = [judge.name for judge in judges if judge.spare]
        self.reused = 0
        self._store, self._fresh, self._rubrics = store, fresh, Rubrics(rubrics)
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
        """Gives a vote from each of these judges for each item."""
        calls = [self._calls(item, judges) for item in items]
        kept = self._kept([call for asked in calls for call in asked])

        async def poll(
            item: Item, asked: list[_Call], replies: list[asyncio.Future[Reply] | Reply]
        ) -> tuple[Vote, ...]:
            answered = list(zip(asked, await _settled(replies), strict=True))
            votes = [call.vote_in(reply) for call, reply in answered]
            if (item.work.messages or item.work.diff) and any(
                vote.cause == Finish.TOO_LONG for vote in votes
            ):
                votes = await asyncio.gather(*(self._in_parts(item, *pair, kept) for pair in answered))
            on_voted()
            return self._annotated(item, votes)

        replies = [[self._reply(call, kept) for call in asked] for asked in calls]
        return await asyncio.gather(*map(poll, items, calls, replies))

    def notes(self) -> list[str]:
        if not self.members and self._rubrics.notes():
            return ["No rubric was applied: only a [[judge]] reads them, and none is on the panel."]
        return self._rubrics.notes()

    async def close(self) -> None:
        calls = list(self._in_flight.values())
        for call in calls:
            call.cancel()
        await asyncio.gather(*calls, return_exceptions=True)
        for seat in self._seats.values():
            await seat.client.close()

    def _calls(self, item: Item, judges: Sequence[str]) -> list[_Call]:
        if not judges:
            return []
        question = Question(item.kind, self._rubrics.criteria_for(item))
        shown = fenced(blocks_of(item))
        shown_key = content_key(shown)
        return [self._seats[name].call(question, shown, shown_key) for name in judges]

    def _annotated(self, item: Item, votes: Sequence[Vote]) -> tuple[Vote, ...]:
        if any(vote.criteria for vote in votes):
            searched = searchable(blocks_of(item).values())
            votes = [with_quotations_checked(vote, searched) for vote in votes]
        if not item.model:
            return tuple(votes)
        family = family_of(item.model)

        def is_kin(model: str) -> bool:
            return model == item.model or (family is not None and family == family_of(model))

        return tuple(replace(vote, same_family=is_kin(self._seats[vote.judge].judge.model)) for vote in votes)

    async def _in_parts(self, item: Item, whole: _Call, reply: Reply, kept: dict[str, Json]) -> Vote:
        """Judges in parts what was too long to judge whole, halving the parts until the server takes them."""
        refusal, judge = whole.vote_in(reply), whole.seat.judge
        if reply.finish is not Finish.TOO_LONG:
            return refusal
        known = kept.get(whole.key, {}).get(_ROOM)
        server_refused = known is not None or reply.usage.calls > 0
        room = known or _smaller(whole.request.size, reply) if server_refused else whole.request.size
        room = min(room, judge.max_input_chars or room)
        while calls := self._part_calls(item, whole, room):
            replies = await self._replies_unless_too_long(calls)
            if too_long := next((one for one in replies if one.finish is Finish.TOO_LONG), None):
                room, server_refused = _smaller(room, too_long), True
                continue
            vote = parts.joined([call.vote_in(one) for call, one in zip(calls, replies, strict=True)])
            if server_refused and room != known and any(one.finish is Finish.OK for one in replies):
                await self._store.keep(whole.key, {_ROOM: room})
            return replace(vote, needs_whole=vote.verdict is Verdict.PASS and not judge.pass_on_parts)
        return replace(
            refusal, reason=f"{refusal.reason}, and it does not fit in {limits.JUDGED_PARTS} parts"
        )

    def _part_calls(self, item: Item, whole: _Call, room: int) -> list[_Call]:
        """`room` is for a whole request, with its instructions."""
        seat, most = whole.seat, limits.JUDGED_PARTS
        instructions = replace(whole.question, part=(most, most)).request(seat.judge.persona, "")
        split = parts.split(blocks_of(item), room - instructions.size)
        return [
            seat.call(replace(whole.question, part=(number, len(split))), shown, content_key(shown))
            for number, shown in enumerate(map(fenced, split if len(split) <= most else ()), 1)
        ]

    async def _replies_unless_too_long(self, calls: Sequence[_Call]) -> list[Reply]:
        """The densest part goes first and alone, so that parts that are too large are not all paid for."""
        kept = self._kept(calls)
        densest = max(calls, key=lambda call: fewest_tokens(call.request.user))
        (trial,) = await _settled([self._reply(densest, kept)])
        if trial.finish is Finish.TOO_LONG:
            return [trial]
        return await _settled([trial if call is densest else self._reply(call, kept) for call in calls])

    def _kept(self, calls: Sequence[_Call]) -> dict[str, Json]:
        return {} if self._fresh else self._store.reusable([call.key for call in calls])

    def _reply(self, call: _Call, kept: dict[str, Json]) -> asyncio.Future[Reply] | Reply:
        if stored := kept.get(call.key):
            if _ROOM in stored:
                return Reply(Finish.TOO_LONG, problem="the server found it too long")
            if not call.seat.client.cut_short(call.request, stored["usage"]["input_tokens"]):
                self.reused += 1
                return Reply(Finish.OK, stored["text"])
        if call.key not in self._in_flight:
            task = self._in_flight[call.key] = asyncio.create_task(self._ask(call))
            # Also when it is cancelled, or a batch that is tried again would inherit that.
            task.add_done_callback(lambda _: self._in_flight.pop(call.key))
        return self._in_flight[call.key]

    async def _ask(self, call: _Call) -> Reply:
        async with call.seat.unsaved:
            if self._store_fault:
                raise self._store_fault
            reply = await call.seat.client.ask(call.request)
            if reply.usage.calls:
                # An abstention is kept as a record, but the next run asks again.
                answered = call.vote_in(reply).verdict is not Verdict.ABSTAIN
                try:
                    await self._store.keep(call.key, reply, reusable=answered)
                except DemurError as fault:
                    self._store_fault = fault  # No more is paid for than can be kept.
                    raise
        return reply


async def _settled(replies: Sequence[asyncio.Future[Reply] | Reply]) -> list[Reply]:
    return [reply if isinstance(reply, Reply) else await reply for reply in replies]


def _smaller(room: int, refusal: Reply) -> int:
    """A server that cut the prompt has shown by its count how much it reads."""
    return min(room // 2, _SAFE_CHARS_A_TOKEN * refusal.usage.input_tokens or room)
