"""What is known about an item: probes' findings, judges' votes and advisers' objections."""

from collections.abc import Set
from dataclasses import dataclass
from enum import IntEnum, StrEnum


class ProbeResult(StrEnum):
    CONFIRMS = "confirms"
    REFUTES = "refutes"
    SUSPECTS = "suspects"
    UNKNOWN = "unknown"


class Independence(StrEnum):
    CAUSAL = "causal"
    STRUCTURAL = "structural"
    SHARED = "shared"

    @classmethod
    def between(cls, item_upstream: Set[str], probe_upstream: Set[str]) -> "Independence":
        if not item_upstream or not probe_upstream:
            return cls.STRUCTURAL
        return cls.CAUSAL if item_upstream.isdisjoint(probe_upstream) else cls.SHARED


class Weight(IntEnum):
    """How much a finding against an item matters to a reader. It orders reports, and changes no outcome."""

    MINOR = 1
    """A slip that changes no conclusion."""
    MODERATE = 2
    MAJOR = 3
    """A changed conclusion, an impossible value or a retraction."""


@dataclass(frozen=True, slots=True)
class Finding:
    """What one probe found. The gate fills in `independence`, `shadow` and `distrusted`."""

    probe: str
    result: ProbeResult
    message: str
    upstream: tuple[str, ...] = ()
    step: int | None = None
    """Index of the message that the finding is about."""
    independence: Independence = Independence.STRUCTURAL
    shadow: bool = False
    """Recorded, but without effect on the outcome."""
    distrusted: bool = False
    """It depends on an upstream source under a common-cause alarm."""
    code: str = ""
    """A stable name for the kind of finding, such as `retracted`. It is the probe's name if left out."""
    basis: str | None = None
    """The facts behind it, free of wording, places and timings. It is the message if left out."""
    unread: bool = False
    """It stands for a part of the input that was not understood, so the item cannot pass."""
    weight: Weight = Weight.MODERATE
    log_odds: float = 0.0
    """How far a finding that changes no outcome raises the risk, before anything is learnt about it."""
    sides: tuple[tuple[str, str], ...] = ()
    """An approved run's effects beside this run's. A side is empty where it has no counterpart."""
    fingerprint: str = ""
    """It names a finding against a part of a manuscript, for a waiver. The gate fills it in."""
    waived: str = ""
    """The reason of the waiver that sets it aside."""

    @property
    def speaks_against(self) -> bool:
        return self.result in (ProbeResult.REFUTES, ProbeResult.SUSPECTS)

    @property
    def passes_alone(self) -> bool:
        return (
            self.result is ProbeResult.CONFIRMS
            and self.independence is not Independence.SHARED
            and not self.distrusted
        )


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    ABSTAIN = "abstain"


class Truth(StrEnum):
    GOOD = "good"
    BAD = "bad"


@dataclass(frozen=True, slots=True)
class CriterionVote:
    """A judge's answer on one criterion of a rubric. It abstains where a part of the item could not tell."""

    criterion: str
    verdict: Verdict
    quotation: str = ""
    quotation_found: bool = True
    """It is False when the words that the judge quotes are not in the item."""


@dataclass(frozen=True, slots=True)
class Vote:
    """One seat on the panel. A judge without a verdict abstains, and `cause` says why."""

    judge: str
    verdict: Verdict
    confidence: float | None = None
    reason: str = ""
    cause: str | None = None
    same_family: bool = False
    """The judge is of the producer's own model family."""
    criteria: tuple[CriterionVote, ...] = ()
    parts: int = 0
    """The number of parts in which the judge read an item that was too long to read whole."""
    needs_whole: bool = False
    """It is a pass on parts, which the user has not allowed to stand alone."""


@dataclass(frozen=True, slots=True)
class Advice:
    """A model's view from outside the panel. It can call for review, and never passes or rejects."""

    adviser: str
    objects: bool
    message: str
    risk: float
    """The risk runs from 0 to 1, and orders the queue."""


@dataclass(frozen=True, slots=True)
class Evidence:
    """All that routing may see of an item: never its id, its text or its truth."""

    item_class: str
    votes: tuple[Vote, ...] = ()
    spare_votes: tuple[Vote, ...] = ()
    findings: tuple[Finding, ...] = ()
    advice: tuple[Advice, ...] = ()

    def count(self, verdict: Verdict) -> int:
        return sum(vote.verdict is verdict for vote in self.votes)

    def found(self, result: ProbeResult) -> list[Finding]:
        return [each for each in self.findings if each.result is result and not (each.shadow or each.waived)]

    @property
    def unread(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.unread]

    @property
    def waived(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.waived]

    @property
    def complaints(self) -> list[Finding]:
        """The findings that keep the item from passing."""
        return self.found(ProbeResult.REFUTES) + self.found(ProbeResult.SUSPECTS) + self.unread

    @property
    def accepted(self) -> bool:
        return self.count(Verdict.PASS) > self.count(Verdict.FAIL)

    @property
    def unanimous_pass(self) -> bool:
        return 0 < self.count(Verdict.PASS) == len(self.votes)
