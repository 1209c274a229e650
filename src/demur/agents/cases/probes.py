"""The probes that hold a run against other runs of its case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from demur.agents.cases.effects import Effects, Pair, digest, distance, paired
from demur.checks.globs import CaselessGlobs
from demur.core.evidence import Finding
from demur.core.excerpts import one_line
from demur.core.items import Work
from demur.core.probe import Probe
from demur.core.runs import counted

MATCH_LOG_ODDS = -1.5
DISAGREEMENT_LOG_ODDS = 0.8
"""Both are priors, which the learned policy moves as people decide."""
MOST_TOLD = 8
MOST_SIDES = 100
VALUE_CHARS = 60


@dataclass(frozen=True, slots=True)
class Approval:
    """A run that a person called good."""

    case: str
    id: str
    author: str
    effects: Effects


@dataclass
class ApprovedRun(Probe):
    name = "approved-run"
    criterion = "A run's effects are those of a run of the same case that a person called good."

    effects: Effects
    approvals: Sequence[Approval]
    sufficient: CaselessGlobs

    def examine(self, work: Work) -> Iterator[Finding]:
        if not self.approvals:
            return
        candidates = ((approval, paired(approval.effects, self.effects)) for approval in self.approvals)
        nearest, pairs = min(candidates, key=lambda candidate: distance(candidate[1]))
        if differences := [_in_words(pair) for pair in pairs if pair[0] != pair[1]]:
            yield self._mismatch(nearest, pairs, differences)
        elif pairs or any(message.tool_calls for message in work.messages):
            # Two runs that used no tool agree on nothing that could have differed.
            message = f"Its effects are those of the approved run {nearest.id}."
            if work.item_class in self.sufficient:
                yield self.confirms(message, code="match")
            else:
                yield replace(self.notes(message, code="match"), log_odds=MATCH_LOG_ODDS)

    def _mismatch(self, nearest: Approval, pairs: Sequence[Pair], differences: Sequence[str]) -> Finding:
        which = "the approved run" if len(self.approvals) == 1 else "the nearest approved run,"
        rest = [f"and {len(differences) - MOST_TOLD} more"] if len(differences) > MOST_TOLD else []
        told = "; ".join([*differences[:MOST_TOLD], *rest])
        message = f"Its effects are not those of {which} {nearest.id}: {told}."
        sides = tuple((str(approved or ""), str(found or "")) for approved, found in pairs[:MOST_SIDES])
        return replace(self.suspects(message, code="mismatch", basis=digest(self.effects)), sides=sides)


def _in_words(pair: Pair) -> str:
    approved, found = pair
    if not (approved and found):
        return f"missing {one_line(str(approved), 200)}" if approved else f"extra {one_line(str(found), 200)}"
    paths = approved.differing_paths(found)
    told = [
        f"{path or 'the argument'} is {one_line(found.values.get(path, 'absent'), VALUE_CHARS)}, "
        f"not {one_line(approved.values.get(path, 'absent'), VALUE_CHARS)}"
        for path in paths[:MOST_TOLD]
    ]
    rest = [f"{len(paths) - MOST_TOLD} more differ"] if len(paths) > MOST_TOLD else []
    return f"different {approved.tool}: {', and '.join([*told, *rest])}"


@dataclass
class Repeats(Probe):
    name = "repeats"
    criterion = "Runs of one case have the same effects. Disagreement raises the risk, and never holds a run."

    effects: Effects
    others: Sequence[str]
    """The digests of the other runs' effects."""

    def examine(self, work: Work) -> Iterator[Finding]:
        own = digest(self.effects)
        if differing := sum(other != own for other in self.others):
            others = counted(len(self.others), "other run")
            message = f"Its effects differ from those of {differing} of {others} of its case."
            code = "disagrees-with-all" if differing == len(self.others) else "disagrees-with-some"
            weight = DISAGREEMENT_LOG_ODDS if differing == len(self.others) else DISAGREEMENT_LOG_ODDS / 2
            yield replace(self.notes(message, code=code), log_odds=weight)


CASE_CRITERIA = {probe.name: probe.criterion for probe in (ApprovedRun, Repeats)}
