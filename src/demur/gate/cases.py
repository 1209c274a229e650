"""Holds each run against the approved runs and the latest repeats of its case."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from demur.agents.cases.approvals import by_case, effects_of, in_file, in_ledger
from demur.agents.cases.effects import Effects, EffectsReader, always_different, digest
from demur.agents.cases.probes import Approval, ApprovedRun, Repeats
from demur.checks.globs import CaselessGlobs
from demur.config import Config
from demur.core.evidence import Finding, Truth
from demur.core.items import Item, Work
from demur.core.probe import Probe
from demur.core.runs import counted
from demur.ledger import Ledger

MOST_REPEATS = 6
FEWEST_TO_CALL_VOLATILE = 3
MOST_NAMED = 8


class CaseProber:
    """It reads items that are already masked, as the stored runs that it compares them with are."""

    def __init__(self, config: Config, ledger: Ledger) -> None:
        self._ledger, self._probes = ledger, config.probes
        self._reader = EffectsReader(config.effects)
        self._sufficient = CaselessGlobs(config.effects.sufficient)
        self._committed = by_case(in_file(config.effects.approvals) if config.effects.approvals else ())
        self._volatile: dict[str, None] = {}
        self._cases_seen: set[str] = set()

    def findings(self, items: Sequence[Item]) -> list[tuple[Finding, ...]]:
        """Gives the findings on each of a batch of items."""
        found: list[tuple[Finding, ...]] = [() for _ in items]
        runs: defaultdict[str, dict[int, Effects]] = defaultdict(dict)
        for place, item in enumerate(items):
            if item.case and (effects := self._comparable(item)) is not None:
                runs[item.case][place] = effects
        if not runs:
            return found
        self._cases_seen.update(runs.keys() & self._committed.keys())
        keys, approved = self._ledger.keys.of(items), by_case(in_ledger(self._ledger, self._reader, runs))
        bad = {
            done.entry.item_key for _, done in self._ledger.cases.decisions(runs) if done.truth is Truth.BAD
        }
        for case, here in runs.items():
            approvals = [
                replace(approval, effects=self._reader.comparable(approval.effects))
                for approval in (*approved.get(case, ()), *self._committed.get(case, ()))
            ]
            # To disagree with a run that is known to be bad is no sign of risk.
            repeats = self._earlier(case, bad) | {
                keys[place]: own for place, own in here.items() if keys[place] not in bad
            }
            self._note_volatile(list(repeats.values()))
            digests = [(key, digest(effects)) for key, effects in repeats.items()][-MOST_REPEATS - 1 :]
            for place, effects in here.items():
                others = [other for key, other in digests if key != keys[place]]
                found[place] = self._examine(items[place].work, effects, approvals, others)
        return found

    def notes(self) -> list[str]:
        notes = []
        if names := list(self._volatile)[:MOST_NAMED]:
            notes.append(
                f"These arguments differ in every run of a case: {', '.join(names)}. If they do not matter, "
                "as a timestamp does not, add them to `ignore` under [effects]."
            )
        if self._committed and not self._cases_seen:
            notes.append(
                f"The file of approvals holds {counted(len(self._committed), 'case')}, but no run with a "
                "transcript names one of them in its `case`."
            )
        return notes

    def _examine(
        self, work: Work, effects: Effects, approvals: Sequence[Approval], others: Sequence[str]
    ) -> tuple[Finding, ...]:
        """Once a case has an approved run, what its repeats did adds nothing."""
        probe: Probe = Repeats(effects, others)
        if approvals and ApprovedRun.name not in self._probes.off:
            probe = ApprovedRun(effects, approvals, self._sufficient)
        if probe.name in self._probes.off:
            return ()
        return tuple(replace(each, shadow=probe.name in self._probes.shadow) for each in probe.examine(work))

    def _comparable(self, item: Item) -> Effects | None:
        effects = effects_of(item, self._reader)
        return None if effects is None else self._reader.comparable(effects)

    def _earlier(self, case: str, bad: set[str]) -> dict[str, Effects]:
        latest = {entry.item_key: entry for entry in self._ledger.cases.latest(case, MOST_REPEATS)}
        runs = (
            (key, self._comparable(self._ledger.entries.item(entry)))
            for key, entry in latest.items()
            if key not in bad
        )
        return {key: effects for key, effects in runs if effects is not None}

    def _note_volatile(self, runs: Sequence[Effects]) -> None:
        if len(runs) >= FEWEST_TO_CALL_VOLATILE:
            self._volatile |= dict.fromkeys(always_different(runs))
