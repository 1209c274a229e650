"""An entry is one item's outcome in one run, with all that is needed to explain it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from demur.core.evidence import Evidence, Result, Truth
from demur.core.items import Kind
from demur.core.location import Location
from demur.core.reasons import Reason
from demur.core.routing import Outcome, Route
from demur.core.subjects import ManuscriptSubject, ReferenceSubject, Subject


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
    def reference(self) -> ReferenceSubject | None:
        return self.subject if isinstance(self.subject, ReferenceSubject) else None

    @property
    def needs_person(self) -> bool:
        return self.outcome is Outcome.REVIEW or self.audit

    @property
    def was_accepted(self) -> bool:
        """The gate or its panel took it for good, so that calling it bad is a reversal."""
        return self.outcome is Outcome.PASS or self.evidence.accepted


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
        """The same item came again. "Good" holds unless something new speaks against it."""
        if self.truth is Truth.BAD:
            return Route(Outcome.REJECT, (Reason.DECIDED,))
        if _complaints(evidence) <= _complaints(self.entry.evidence):
            return Route(Outcome.PASS, (Reason.DECIDED,))
        return None


def _complaints(evidence: Evidence) -> set[tuple[str, str]]:
    found = evidence.found(Result.REFUTES) + evidence.found(Result.SUSPECTS) + evidence.unread
    objections = {(advice.adviser, "objects") for advice in evidence.advice if advice.objects}
    return {(finding.probe, finding.result) for finding in found} | objections
