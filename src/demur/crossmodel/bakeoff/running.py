"""Whether a candidate model checks references no worse than a baseline, and what follows if it does."""

import asyncio
import json
import re
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from itertools import product
from pathlib import Path

from pydantic import TypeAdapter

from demur.codec import content_key, to_plain
from demur.core.errors import DemurError, InputError
from demur.core.location import Location
from demur.crossmodel.bakeoff.probe_sets import OWN_SET, read_probe_set
from demur.crossmodel.bakeoff.scores import (
    REPEATS,
    BakeoffTrial,
    LabelledReference,
    ProbeSet,
    compare,
    superiority,
)
from demur.crossmodel.lookup import lookup_request, misfired, read_lookup
from demur.crossmodel.model_status import Allowlist, Bakeoff, IdStatus, Smoke
from demur.crossmodel.models import PROMOTIONS, allowlist
from demur.crossmodel.smoke import searcher, smoke
from demur.files import writing
from demur.judges.calls import Finish
from demur.judges.client import ModelClient
from demur.workspace import Workspace

AUDITS = Path("audits")
SUPERIORITY = "superiority"
"""The one reason for a new default that the run itself must bear out."""
PAIRS_AT_ONCE = 4
_CONTENT = "the probe set's references"
_SMOKE_TOPIC, _TRIAL_TOPIC = "bakeoff-smoke", "bakeoff-trial"


def run_bakeoff(
    workspace: Workspace,
    candidate: str,
    baseline: str | None,
    probes: Path | None,
    reason: str,
    progress: Callable[[int], Callable[[], None]],
) -> Bakeoff:
    """`reason` is why a pass should change the default. A run can be resumed until the day ends, in UTC."""
    probe_set = read_probe_set(probes or OWN_SET)
    new = searcher(workspace, candidate, _CONTENT)
    old = searcher(workspace, baseline or allowlist(workspace).recommended, _CONTENT)
    for client in (new, old):
        if not client.endpoint.grounded:
            raise InputError(f"{client.judge.model} is not on a grounded route; a bakeoff measures search")
        if client.endpoint.lacks and not workspace.dry_run:
            raise InputError(f"{client.judge.model}: {client.endpoint.lacks}")
    if new.identity == old.identity:
        raise InputError("the candidate and the baseline are the same model")
    result = asyncio.run(_Contest(workspace, new, old, probe_set).run(progress))
    return result if workspace.dry_run else _promoted(workspace, result, reason.strip())


def record_bakeoff(result: Bakeoff) -> Path:
    """The record is named by its content, so that one result never overwrites another."""
    text = json.dumps(to_plain(result), indent=1, ensure_ascii=False)
    model = re.sub(r"[^\w.-]", "-", result.candidate)[:80]
    path = AUDITS / f"bakeoff-{model}-{result.day}-{content_key(text)[:8]}.json"
    try:
        AUDITS.mkdir(exist_ok=True)
        with writing(path) as file:
            file.write(f"{text}\n")
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", Location(str(path))) from error
    return path


class _Contest:
    def __init__(self, workspace: Workspace, new: ModelClient, old: ModelClient, probe_set: ProbeSet) -> None:
        self._new, self._old, self._probe_set = new, old, probe_set
        self._dry_run = workspace.dry_run
        self._journal = workspace.ledger.journal
        self._day = datetime.now(UTC).date().isoformat()
        self._id = content_key(self._day, new.identity, old.identity, probe_set.sha256)[:8]
        self._trials = {client: self._kept_trials(client) for client in (new, old)}
        self._interruption: str | None = None
        self._failed_calls = 0

    async def run(self, progress: Callable[[int], Callable[[], None]]) -> Bakeoff:
        new, old, probe_set = self._new, self._old, self._probe_set
        async with new, old:
            gate = await self._entry_gate()
            if gate.passed or self._dry_run:
                await self._play(progress(REPEATS * len(probe_set.works)))
        models, endpoints = (new.judge.model, old.judge.model), (new.endpoint.url, old.endpoint.url)
        result = Bakeoff(self._id, self._day, *models, endpoints, probe_set.version, probe_set.sha256, gate)
        if self._dry_run or not gate.passed:
            return result
        ours, theirs = (
            tuple(trial for _, trial in sorted(self._trials[side].items())) for side in (new, old)
        )
        measures = compare(theirs, ours)
        result = replace(result, measures=measures, candidate_trials=ours, baseline_trials=theirs)
        if not any(trial.verdict.counts for trial in theirs):
            return replace(result, notes=("The baseline completed no search, so there is nothing to match.",))
        failures = f"Failed calls, scored as no search: {self._failed_calls}. Run it again to repeat them."
        notes = (failures,) if self._failed_calls else ()
        return replace(result, passed=all(measure.passed for measure in measures), notes=notes)

    async def _entry_gate(self) -> Smoke:
        if kept := self._journal.latest(_SMOKE_TOPIC, self._id):
            return TypeAdapter(Smoke).validate_python(kept.body)
        gate = await smoke(self._new, self._dry_run)
        if gate.passed:
            self._journal.append(_SMOKE_TOPIC, self._id, gate)
        return gate

    async def _play(self, on_round: Callable[[], None]) -> None:
        """The two are asked about a work one after the other, taking turns to go first."""
        rounds = enumerate(product(range(1, REPEATS + 1), self._probe_set.works))

        async def take_rounds() -> None:
            for number, (repeat, work) in rounds:
                for client in (self._new, self._old) if number % 2 else (self._old, self._new):
                    if not self._interruption and (work.id, repeat) not in self._trials[client]:
                        await self._try(client, work, repeat)
                on_round()

        await asyncio.gather(*(take_rounds() for _ in range(PAIRS_AT_ONCE)))
        if self._interruption:
            done, total = sum(map(len, self._trials.values())), 2 * REPEATS * len(self._probe_set.works)
            raise DemurError(
                f"the bakeoff stopped after {done} of {total} calls: {self._interruption}. "
                "Run it again today to go on from there."
            )

    async def _try(self, client: ModelClient, work: LabelledReference, repeat: int) -> None:
        reply = await client.ask(lookup_request(work.cited, client))
        if self._dry_run:
            return
        # A cap, a key, a quota or a rate limit says nothing of the model, so that call is not scored.
        if not reply.usage.calls or reply.finish in (Finish.CAPPED, Finish.RATE_LIMITED, Finish.QUOTA_SPENT):
            self._interruption = reply.problem
            return
        verdict = read_lookup(work.cited, reply, client).verdict
        trial = BakeoffTrial(work.id, work.label, repeat, verdict, misfired(reply), round(reply.seconds, 4))
        self._trials[client][work.id, repeat] = trial
        if reply.finish.unavailable:
            self._failed_calls += 1  # Not kept, or an outage would settle the result for the whole day.
        else:
            self._journal.append(_TRIAL_TOPIC, self._subject(client), trial)

    def _kept_trials(self, client: ModelClient) -> dict[tuple[str, int], BakeoffTrial]:
        bodies = [record.body for record in self._journal.read(_TRIAL_TOPIC, self._subject(client))]
        return {
            (trial.work, trial.repeat): trial
            for trial in TypeAdapter(list[BakeoffTrial]).validate_python(bodies)
        }

    def _subject(self, client: ModelClient) -> str:
        return f"{self._id}/{'candidate' if client is self._new else 'baseline'}"


def _promoted(workspace: Workspace, result: Bakeoff, reason: str) -> Bakeoff:
    """A pass validates the id. Only a pass with a reason also makes it the default."""
    notes, leads = list(result.notes), superiority(result.measures)
    if allowlist(workspace).status(result.baseline) is not IdStatus.VALIDATED:
        notes.append(f"The baseline, {result.baseline}, is not itself validated.")
    if result.passed:
        if reason.lower() == SUPERIORITY:
            reason = f"superior on {', '.join(leads)} and worse on nothing" if leads else ""
            notes += [] if leads else ["The run does not show superiority, so the default stays."]
        elif leads and not reason:
            notes.append(f"The run would bear out --recommend {SUPERIORITY}, on {', '.join(leads)}.")
        promotion = Allowlist(result.candidate if reason else "", validated=(result.candidate,))
        workspace.ledger.journal.append(PROMOTIONS, result.run, to_plain(promotion) | {"reason": reason})
        result = replace(result, reason=reason or None)
    listed = allowlist(workspace)
    return replace(
        result, status=listed.status(result.candidate), recommended=listed.recommended, notes=tuple(notes)
    )
