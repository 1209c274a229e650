"""An entry is one item's outcome in one run, with all that is needed to explain it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from demur.core.evidence import Evidence, Finding, Truth, Verdict
from demur.core.items import Kind
from demur.core.location import Location
from demur.core.reasons import Reason
from demur.core.routing import Outcome, Route
from demur.core.subjects import ManuscriptSubject, ReferenceSubject, Subject

_FIGURE = re.compile(r"\d*\.?\d+")
_POLICY_ALONE = frozenset(
    {Reason.KNOWN_REVERSAL, Reason.AGREED_IN_KNOWN_REVERSAL, Reason.LEARNED, Reason.MAX_ESCAPE}
)
"""An item that waits for these reasons alone would otherwise have passed, perhaps on a probe's word."""


@dataclass(frozen=True, slots=True)
class Entry:
    run: str
    position: int
    item_key: str
    """A hash of the item's content: the same item has the same key in every run."""
    id: str
    kind: Kind
    location: Location
    excerpt: str
    evidence: Evidence
    route: Route
    policy: str
    reversals_seen: int = 0
    """The number of the last change to the known reversals that the policy saw."""
    audit_chance: float = 0.0
    audit: bool = False
    upstream: tuple[str, ...] = ()
    shadow_routes: Mapping[str, Route] = field(default_factory=dict)
    subject: Subject | None = None
    case: str | None = None
    lineage: str | None = None
    """It names the work that the item is a version of, where that can be told."""
    document: str | None = None
    max_escape: float | None = None
    """The target that was set when it was routed, on which the escape bound stakes."""
    number: int = 0
    at: float = 0.0
    """The ledger gives the number and the time."""

    @property
    def outcome(self) -> Outcome:
        return self.route.outcome

    @property
    def item_class(self) -> str:
        return self.evidence.item_class

    @property
    def text(self) -> str:
        """A manuscript's item whole, and the start of any other."""
        return self.subject.text if isinstance(self.subject, ManuscriptSubject) else self.excerpt

    @property
    def from_manuscript(self) -> bool:
        return isinstance(self.subject, ManuscriptSubject)

    @property
    def sentence(self) -> str:
        """The whole sentence around a statistic or a number, and the text of any other item."""
        return sentence_of(self.subject) if isinstance(self.subject, ManuscriptSubject) else self.excerpt

    @property
    def places(self) -> tuple[Location, ...]:
        """One fault may stand in several."""
        return getattr(self.subject, "places", ()) or (self.location,)

    @property
    def reference(self) -> ReferenceSubject | None:
        return self.subject if isinstance(self.subject, ReferenceSubject) else None

    @property
    def needs_person(self) -> bool:
        return self.outcome is Outcome.REVIEW or self.audit

    @property
    def was_accepted(self) -> bool:
        """The gate or its panel took it for good, so that calling it bad is a reversal."""
        held_by_policy = self.outcome is Outcome.REVIEW and _POLICY_ALONE.issuperset(self.route.reasons)
        return self.outcome is Outcome.PASS or self.evidence.accepted or held_by_policy


@dataclass(frozen=True, slots=True)
class Decision:
    """A person's word on an entry."""

    entry: Entry
    truth: Truth
    author: str
    note: str
    number: int
    at: float

    def settles(self, evidence: Evidence) -> Route | None:
        """The same work came again. The decision holds only on the evidence that the person saw."""
        seen, kind = self.entry.evidence, self.entry.kind
        if self.truth is Truth.GOOD:
            return Route(Outcome.PASS, (Reason.DECIDED,)) if nothing_new(seen, evidence, kind) else None
        # More evidence against the work cannot make it good, so "bad" lapses only when some has gone.
        still_stands = all(
            any(recognises(then, now, kind) for now in evidence.complaints) for then in seen.complaints
        )
        return Route(Outcome.REJECT, (Reason.DECIDED,)) if still_stands else None

    def after_lapse(self, route: Route) -> Route:
        """Work that a person called bad never passes without a person, unless it has changed."""
        if self.truth is Truth.BAD and route.outcome is not Outcome.REJECT:
            doubts = route.reasons if route.outcome is Outcome.REVIEW else ()
            return replace(route, outcome=Outcome.REVIEW, reasons=(Reason.LAPSED, *doubts))
        return route


def sentence_of(subject: ManuscriptSubject) -> str:
    return getattr(subject, "sentence", "") or subject.text


def nothing_new(seen: Evidence, evidence: Evidence, kind: Kind) -> bool:
    """Tells whether everything that now speaks against an item was already in the evidence `seen`."""
    known = seen.complaints
    return _opponents(evidence) <= _opponents(seen) and all(
        any(recognises(then, now, kind) for then in known) for now in evidence.complaints
    )


def recognises(then: Finding, now: Finding, kind: Kind) -> bool:
    """Tells whether a stored finding and a fresh one are the same finding, on the same evidence."""
    if (then.probe, then.result) != (now.probe, now.result) or then.code not in ("", now.code):
        return False
    if then.basis is not None:
        return then.basis == now.basis
    if then.message == now.message:
        return True
    # The stored finding is older than its probe's codes, and may be worded otherwise. Arithmetic can
    # still be told by its figures.
    figures = set(_FIGURE.findall(then.message))
    is_arithmetic = kind in (Kind.STATISTIC, Kind.NUMBER) and not then.code and now.basis is not None
    return is_arithmetic and bool(figures) and figures <= set(_FIGURE.findall(f"{now.message} {now.basis}"))


def _opponents(evidence: Evidence) -> set[str]:
    judges = {vote.judge for vote in evidence.votes if vote.verdict is Verdict.FAIL}
    return judges | {advice.adviser for advice in evidence.advice if advice.objects}
