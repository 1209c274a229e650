"""The rules of the review queue. An item has at most one ticket, whatever the number of runs."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from math import exp

from demur.core.audit import drawn_for_audit
from demur.core.entries import Entry, nothing_new
from demur.core.errors import ConflictError
from demur.core.evidence import ProbeResult, Verdict
from demur.core.reversals import ReversalChange
from demur.core.routing import Outcome

CLAIM_SECONDS = 30 * 60
ASSIGNMENT_SECONDS = 3 * 24 * 60 * 60
LEAST_AUDIT_SHARE = 1 / 3
"""While audits wait, each place in the queue is an audit's with at least this chance."""
COUNTED_AHEAD = 1000
"""The order looks no further down the queue than this, so that a page costs the same in a long one."""
HIGHEST_RISK = 0.99
"""Only an adviser's objection can have a higher priority."""


class State(StrEnum):
    OPEN = "open"
    SKIPPED = "skipped"
    """Still waiting, behind the open ones."""
    DECIDED = "decided"
    DISMISSED = "dismissed"
    """Closed without a truth; nothing is learnt from it."""
    SUPERSEDED = "superseded"
    """A later run no longer needs it."""
    UNQUEUED = "unqueued"
    """It never needed a person, though anyone may still decide it."""


WAITING = (State.OPEN, State.SKIPPED)


class Act(StrEnum):
    GOOD = "good"
    BAD = "bad"
    SKIP = "skip"
    DISMISS = "dismiss"
    UNDO = "undo"
    CLAIM = "claim"
    ASSIGN = "assign"
    RELEASE = "release"


STATE_AFTER = {
    Act.GOOD: State.DECIDED,
    Act.BAD: State.DECIDED,
    Act.SKIP: State.SKIPPED,
    Act.DISMISS: State.DISMISSED,
}


@dataclass(frozen=True, slots=True)
class Action:
    act: Act
    author: str
    at: float
    note: str = ""
    assignee: str | None = None
    entry: int = 0
    number: int = 0


@dataclass(frozen=True, slots=True)
class Ticket:
    item_key: str
    entry: int
    state: State
    priority: float
    opened_at: float
    audit: bool = False
    holder: str | None = None
    held_until: float = 0.0
    version: int = 0
    """Counts the decisions, dismissals and undos, so that one made from a stale page can be refused."""

    @property
    def waiting(self) -> bool:
        return self.state in WAITING

    def held_by(self, now: float) -> str | None:
        return self.holder if now < self.held_until else None


@dataclass(frozen=True, slots=True)
class Acted:
    entry: Entry
    action: Action
    ticket: Ticket
    reversal: ReversalChange | None
    """What it did to the known reversals."""
    superseded: Action | None
    """The decision that stood until now, if this one replaced it."""


def priority(entry: Entry) -> float:
    """The policy's risk, or else a rough one. Only an adviser can take the very head of the queue."""
    evidence, risk = entry.evidence, entry.route.risk
    if risk is None:
        dissent = evidence.count(Verdict.FAIL) + evidence.count(Verdict.ABSTAIN) / 2
        doubts = (
            0.6 if evidence.found(ProbeResult.SUSPECTS) else 0,
            dissent / max(1, len(evidence.votes)),
            0.1 if entry.audit else 0.2,
        )
        risk = 1 - (1 - doubts[0]) * (1 - doubts[1]) * (1 - doubts[2])
        if shift := sum(finding.log_odds for finding in evidence.findings if not finding.shadow):
            risk = risk * exp(shift) / (1 - risk + risk * exp(shift))
    return max([min(risk, HIGHEST_RISK), *(advice.risk for advice in evidence.advice)])


def interleaved(
    audits: Iterable[Ticket], others: Iterable[Ticket], audit_count: int, other_count: int
) -> Iterator[Ticket]:
    """Shuffles the audits in among the other tickets, so that they neither wait nor stand out.

    Each toss depends only on what is left, so the order holds as people work through it.
    """
    audits, others = iter(audits), iter(others)
    audit, other = next(audits, None), next(others, None)
    while audit and other:
        ahead = min(audit_count, COUNTED_AHEAD), min(other_count, COUNTED_AHEAD)
        share = max(LEAST_AUDIT_SHARE, ahead[0] / max(1, sum(ahead)))
        if other.priority <= HIGHEST_RISK and drawn_for_audit(audit.item_key, other.item_key, share):
            yield audit
            audit, audit_count = next(audits, None), audit_count - 1
        else:
            yield other
            other, other_count = next(others, None), other_count - 1
    yield from filter(None, (audit, other))
    yield from audits
    yield from others


def new_ticket(entry: Entry) -> Ticket:
    state = State.OPEN if entry.needs_person else State.UNQUEUED
    return Ticket(entry.item_key, entry.number, state, priority(entry), entry.at, entry.audit)


def after_run(ticket: Ticket | None, entry: Entry, dismissed: Entry | None = None) -> Ticket | None:
    """Gives the ticket once a run has given its item this entry. `dismissed` is the entry of a dismissal."""
    if ticket is None:
        return new_ticket(entry) if entry.needs_person else None
    if dismissed and nothing_new(dismissed.evidence, entry.evidence, entry.kind):
        return ticket
    if entry.needs_person and ticket.waiting:
        return replace(
            ticket, entry=entry.number, priority=priority(entry), audit=ticket.audit or entry.audit
        )
    if entry.needs_person:
        return replace(new_ticket(entry), version=ticket.version + 1)
    return ticket if entry.outcome is Outcome.UNCHECKED else superseded(ticket)


def superseded(ticket: Ticket) -> Ticket:
    """An audit stays: the pass that it samples has already gone out."""
    return replace(ticket, state=State.SUPERSEDED) if ticket.waiting and not ticket.audit else ticket


def standing(actions: list[Action]) -> list[Action]:
    """The decisions, skips and dismissals that no undo has taken back, oldest first."""
    kept: list[Action] = []
    for action in actions:
        if action.act is Act.UNDO:
            kept.pop()
        elif action.act in STATE_AFTER:
            kept.append(action)
    return kept


def standing_decision(actions: list[Action]) -> Action | None:
    return next((action for action in reversed(standing(actions)) if action.act in (Act.GOOD, Act.BAD)), None)


def after_action(ticket: Ticket, entry: Entry, earlier: list[Action], action: Action) -> Ticket:
    """Raises ConflictError where the action would override another person, or makes no sense."""
    holder = ticket.held_by(action.at)
    if holder not in (None, action.author) and action.act is not Act.ASSIGN:
        raise ConflictError(f"{holder} holds {entry.id}; assign it to yourself to take it over")
    if action.act in (Act.GOOD, Act.BAD):
        return replace(_released(ticket), state=State.DECIDED, version=ticket.version + 1)
    if action.act is Act.UNDO:
        state = _state_before(entry, standing(earlier), action.author)
        return replace(ticket, state=state, version=ticket.version + 1)
    if not ticket.waiting:
        raise ConflictError(f"{entry.id} is {ticket.state}, not waiting for review")
    return {
        Act.SKIP: replace(_released(ticket), state=State.SKIPPED),
        Act.DISMISS: replace(_released(ticket), state=State.DISMISSED, version=ticket.version + 1),
        Act.CLAIM: replace(
            ticket, holder=action.author, held_until=max(ticket.held_until, action.at + CLAIM_SECONDS)
        ),
        Act.ASSIGN: replace(ticket, holder=action.assignee, held_until=action.at + ASSIGNMENT_SECONDS),
        Act.RELEASE: _released(ticket),
    }[action.act]


def _released(ticket: Ticket) -> Ticket:
    return replace(ticket, holder=None, held_until=0.0)


def _state_before(entry: Entry, kept: list[Action], author: str) -> State:
    if not kept:
        raise ConflictError(f"there is nothing to undo on {entry.id}")
    if kept[-1].author != author:
        raise ConflictError(f"the last word on {entry.id} is {kept[-1].author}'s; decide it again instead")
    if len(kept) > 1:
        return STATE_AFTER[kept[-2].act]
    return new_ticket(entry).state
