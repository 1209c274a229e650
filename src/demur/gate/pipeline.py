"""The gate: probes, then the panel, then the route, and all of it into the ledger."""

import asyncio
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Self

from demur.core.audit import drawn_for_audit
from demur.core.entries import Decision, Entry
from demur.core.evidence import Advice, Evidence, ProbeResult, Truth, Verdict, Vote
from demur.core.identity import record_lineage
from demur.core.items import Item
from demur.core.reasons import Reason
from demur.core.routing import Outcome
from demur.gate.cases import CaseProber
from demur.gate.notify import announce_entries
from demur.gate.probing import Prober
from demur.judges.functions import FunctionJudges, JudgeFunction
from demur.judges.panel import Panel
from demur.manuscripts.waivers import Waiver, after_waivers, with_fingerprints, with_waivers
from demur.masking import Masker
from demur.risk.alarms import AlarmMonitor
from demur.risk.router import Router
from demur.workspace import Workspace

BATCH_ITEMS = 200
JUDGED_BATCH_ITEMS = 50
"""A judged batch is smaller, because recording a batch stalls the calls in flight."""
BATCH_CHARS = 1_000_000
ITEMS_AHEAD = 600
"""This many keep every judge busy while the oldest batch waits for its slowest vote."""
EXCERPT_CHARS = 200
RECORDED_FAIL_RISK = 0.5


class Pipeline:
    """Use it as `async with Pipeline(workspace) as gate:`."""

    def __init__(
        self,
        workspace: Workspace,
        prober: Prober | None = None,
        judges: Iterable[JudgeFunction] = (),
        *,
        fresh: bool = False,
        waivers: Iterable[Waiver] = (),
        on_item: Callable[[], None] = lambda: None,
    ) -> None:
        config, self._ledger = workspace.config, workspace.ledger
        self._routing, self._on_item, self._dry_run = config.routing, on_item, workspace.dry_run
        self.prober = prober.for_next_run(config) if prober else Prober(config)
        self._masker = Masker(config)
        self._waivers = {waiver.fingerprint: self._masker.mask(waiver.reason) for waiver in waivers}
        self._cases = CaseProber(config, self._ledger)
        self.panel = Panel(
            config.judges, workspace.outbound, self._ledger.replies, rubrics=config.rubrics, fresh=fresh
        )
        self._functions = FunctionJudges(judges, (judge.name for judge in config.judges))
        # A run takes over the router and the monitor of an earlier one, which need only read what is new.
        self._idle = workspace.shared(config.routing, list[tuple[Router, AlarmMonitor]])
        try:
            self.router, self.alarms = self._idle.pop()
        except IndexError:
            self.router, self.alarms = Router(config.routing, self._ledger), AlarmMonitor(self._ledger)
        self._workspace, self._reusable = workspace, True
        self.notes: list[str] = []
        """What the policy and the alarms have to say of the run, once it is closed."""
        self._seed = self._ledger.audit_seed if config.routing.seed is None else str(config.routing.seed)
        self._whole_path = lru_cache(maxsize=1)(os.path.realpath)
        widest = max((judge.concurrency for judge in config.judges), default=0)
        self._batch_items = JUDGED_BATCH_ITEMS if widest else BATCH_ITEMS
        self._ahead = (ITEMS_AHEAD + widest) // self._batch_items

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *raised: object) -> None:
        await self.close()

    async def close(self) -> None:
        self.notes = [*self.router.notes(), *self.alarms.notes(), *self._cases.notes()]
        if self._reusable:
            self._reusable = False
            self._idle.append((self.router, self.alarms))
        await self.panel.close()

    async def run(self, run: str, items: Iterable[Item], on_settled: Callable[[list[Entry]], None]) -> None:
        """Settles the items in their order, holding only a few batches at a time."""
        underway: deque[tuple[int, asyncio.Task[tuple[list[Item], list[Evidence]]]]] = deque()

        async def settle_oldest() -> None:
            start, examining = underway.popleft()
            batch, evidence = await examining
            if not self._dry_run:
                on_settled(self.settle(run, start, batch, evidence))

        try:
            for start, batch in batches(items, self._batch_items):
                underway.append((start, asyncio.create_task(self.examine(batch))))
                if len(underway) == self._ahead:
                    await settle_oldest()
            while underway:
                await settle_oldest()
        finally:
            for *_, examining in underway:
                examining.cancel()
            await asyncio.gather(*(examining for *_, examining in underway), return_exceptions=True)

    async def examine(self, items: Sequence[Item]) -> tuple[list[Item], list[Evidence]]:
        """Gathers the evidence. It stores the replies that it pays for, and decides nothing.

        Only the probes read an item's secrets: the items come back masked, and so does the evidence.
        """
        probed = [
            self._masker.mask_item(item, await self.prober.findings(item, dry_run=self._dry_run))
            for item in items
        ]
        items = [item for item, _ in probed]
        found = [
            Evidence(item.item_class, item.votes, (), findings + of_case, item.advice)
            for (item, findings), of_case in zip(probed, self._cases.findings(items), strict=True)
        ]
        judged = [place for place, item in enumerate(items) if self._needs_panel(item, found[place])]
        for _ in range(len(items) - len(judged)):
            self._on_item()
        if judged:
            votes = await self._votes([items[place] for place in judged])
            for place, given in zip(judged, votes, strict=True):
                advice = (*found[place].advice, *_recorded_objections(items[place]))
                found[place] = replace(found[place], votes=given, advice=advice)
        if self.panel.spares and self.router.deepens:
            deepened = await asyncio.gather(*(self._deepen(items[place], found[place]) for place in judged))
            for place, evidence in zip(judged, deepened, strict=True):
                found[place] = evidence
        return items, found

    def settle(
        self, run: str, start: int, items: Sequence[Item], evidence: Sequence[Evidence]
    ) -> list[Entry]:
        """Routes a batch and records it, all or nothing. A place that has its outcome keeps it."""
        # If the batch is not written, the router and the monitor have counted what the ledger lacks.
        reusable, self._reusable = self._reusable, False
        with self._ledger.database.write():
            keys = self._ledger.keys.of(items)
            self.router.catch_up(keys)
            done = self._ledger.entries.positions(run, start, start + len(items))
            decisions = self._ledger.actions.decisions_on(keys)
            evidence = self.alarms.screen(items, keys, evidence, decisions)
            entries = [
                self._entry(run, position, item, key, found, decisions.get(key))
                for position, (item, key, found) in enumerate(zip(items, keys, evidence, strict=True), start)
                if position not in done
            ]
            entries = self._ledger.entries.add(entries, dict(zip(keys, items, strict=True)))
            self._ledger.tickets.follow(entries)
            self.router.save()
        self._reusable = reusable and not done
        announce_entries(self._workspace, entries)
        return entries

    async def _votes(self, items: Sequence[Item]) -> list[tuple[Vote, ...]]:
        models = await self.panel.votes(items, self.panel.members, self._on_item)
        if not self._functions:
            return models
        functions = await self._functions.votes([item.work for item in items])
        return [first + rest for first, rest in zip(models, functions, strict=True)]

    def _needs_panel(self, item: Item, evidence: Evidence) -> bool:
        return (
            bool(self.panel.members or self._functions)
            and item.kind.takes_judgement
            and not (item.votes and self._routing.trust_recorded_votes)
            and not (item.from_manuscript and item.work.source is None)
            and not evidence.found(ProbeResult.REFUTES)
        )

    async def _deepen(self, item: Item, evidence: Evidence) -> Evidence:
        spares = list(self.panel.spares)
        asked = self.router.spares_asked(self._ledger.keys.of([item])[0])
        if asked is not None:
            # The same judges as before, whose votes are kept, so that a second run pays nothing.
            (votes,) = await self.panel.votes([item], [spare for spare in asked if spare in spares])
            return replace(evidence, spare_votes=votes)
        while spares and (spare := self.router.spare_to_ask(evidence, spares)):
            spares.remove(spare)
            (vote,) = await self.panel.votes([item], [spare])
            evidence = replace(evidence, spare_votes=evidence.spare_votes + vote)
        return evidence

    def _entry(
        self, run: str, position: int, item: Item, key: str, evidence: Evidence, decision: Decision | None
    ) -> Entry:
        if item.document:
            evidence = with_fingerprints(evidence, item)
            if self._waivers and not (decision and decision.truth is Truth.BAD):
                evidence = with_waivers(evidence, self._waivers)
        decided = decision.settles(evidence) if decision else None
        route = decided or after_waivers(self.router.route(evidence, item.kind, key), evidence, item)
        if decision and not decided:
            route = decision.after_lapse(route)
        auditable = (
            route.outcome is Outcome.PASS
            and item.kind.takes_judgement
            and not (decided or Reason.WAIVED in route.reasons)
        )
        chance = self._routing.audit if auditable else 0.0
        text = item.work.output or item.work.task or ""
        entry = Entry(
            run,
            position,
            key,
            item.id,
            item.kind,
            item.location,
            text if len(text) <= EXCERPT_CHARS else f"{text[: EXCERPT_CHARS - 1]}…",
            evidence,
            route,
            self._routing.policy,
            reversals_seen=self.router.reversals_seen,
            audit_chance=chance,
            audit=auditable and drawn_for_audit(self._seed, key, chance),
            upstream=item.upstream,
            shadow_routes={} if decided else self.router.shadow_routes(evidence, item.kind, key),
            subject=item.subject,
            case=item.case,
            lineage=item.lineage if item.from_manuscript else self._lineage(item),
            document=item.document,
            max_escape=self._routing.max_escape,
        )
        self.router.note(entry)
        return entry

    def _lineage(self, item: Item) -> str | None:
        """Items that came through a pipe or an API have an origin such as `<stdin>` for a file."""
        origin = item.location.file
        if origin.startswith("<"):
            return record_lineage(item, origin, is_file=False)
        return record_lineage(item, self._whole_path(origin), is_file=True)


def _recorded_objections(item: Item) -> Iterator[Advice]:
    """Beside a panel, votes that came with an item can call for review, and can never help it pass."""
    for vote in item.votes:
        if vote.verdict is Verdict.FAIL:
            said = ": ".join(filter(None, ("its recorded vote is a fail", vote.reason)))
            yield Advice(vote.judge, True, said, RECORDED_FAIL_RISK)


def batches(items: Iterable[Item], most: int = BATCH_ITEMS) -> Iterator[tuple[int, list[Item]]]:
    """Gives each batch with the position of its first item."""
    start, size = 0, 0
    batch: list[Item] = []
    for item in items:
        batch.append(item)
        size += item.work.size
        if len(batch) == most or size >= BATCH_CHARS:
            yield start, batch
            start, size, batch = start + len(batch), 0, []
    if batch:
        yield start, batch
