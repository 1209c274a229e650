"""Two blind decisions at an irreversible step, compared. The comparison advises; it never decides."""

from dataclasses import dataclass
from enum import StrEnum

from demur.core.errors import InputError
from demur.crossmodel.material import Document

MOST_DRIVERS = 3
CONFIDENCES = ("low", "medium", "high")


class Stage(StrEnum):
    EDITORIAL = "editorial"
    DESIGN_FREEZE = "design-freeze"

    @property
    def decisions(self) -> tuple[str, ...]:
        """From the most favourable to the least."""
        if self is Stage.EDITORIAL:
            return ("accept", "minor_revision", "major_revision", "reject")
        return ("sound", "revise_before_freeze", "fundamental_concern")

    def decision(self, typed: str) -> str:
        """A person may type `Minor revision`. A model's reply gets no such allowance."""
        decision = "_".join(typed.lower().replace("-", " ").split())
        if decision not in self.decisions:
            raise InputError(f"{typed!r} is no {self} decision; choose from {', '.join(self.decisions)}")
        return decision


class CheckpointStatus(StrEnum):
    AGREEMENT = "agreement"
    DIVERGENCE = "divergence"
    UNAVAILABLE = "unavailable"


@dataclass(frozen=True, slots=True)
class Position:
    """One side's decision. Both sides give theirs in this form."""

    decision: str
    drivers: tuple[str, ...]
    confidence: str

    def flaw(self, stage: Stage) -> str | None:
        if self.decision not in stage.decisions:
            return f"the decision must be one of {', '.join(stage.decisions)}"
        if len(self.drivers) > MOST_DRIVERS:
            return f"there may be at most {MOST_DRIVERS} drivers"
        if not all(driver.strip() for driver in self.drivers):
            return "a driver is empty"
        if self.confidence not in CONFIDENCES:
            return f"the confidence must be one of {', '.join(CONFIDENCES)}"
        return None


@dataclass(frozen=True, slots=True)
class Rebuttal:
    """The primary's answer to one of the other model's drivers."""

    driver: str
    text: str
    cites: tuple[str, ...]
    """Places in the material, as `file:line`."""


@dataclass(frozen=True, slots=True)
class Ruling:
    """The user's own decision, the only thing that can replace the primary's."""

    decision: str
    author: str
    note: str = ""


@dataclass(frozen=True, slots=True)
class Checkpoint:
    id: str
    at: float
    stage: Stage
    material: tuple[Document, ...]
    primary: Position
    model: str | None = None
    cross_model: Position | None = None
    problem: str = "the call was interrupted"
    """Why the other model has no position."""
    repeats: str | None = None
    """An earlier checkpoint that had already shown the other model's view of this material."""
    rebuttal: tuple[Rebuttal, ...] = ()
    ruling: Ruling | None = None

    @property
    def status(self) -> CheckpointStatus:
        if self.cross_model is None:
            return CheckpointStatus.UNAVAILABLE
        return (
            CheckpointStatus.AGREEMENT
            if self.cross_model.decision == self.primary.decision
            else CheckpointStatus.DIVERGENCE
        )

    @property
    def adjacent(self) -> bool:
        """Neighbouring decisions diverge like any others; the report only notes it."""
        if self.cross_model is None:
            return False
        rank = self.stage.decisions.index
        return abs(rank(self.cross_model.decision) - rank(self.primary.decision)) == 1

    @property
    def decision(self) -> str:
        """The one that stands."""
        return (self.ruling or self.primary).decision

    @property
    def contested(self) -> tuple[str, ...]:
        """The drivers that a rebuttal must answer. A decision that came with none is its own driver."""
        if not self.cross_model or self.status is not CheckpointStatus.DIVERGENCE:
            return ()
        return self.cross_model.drivers or (f"The decision should be {self.cross_model.decision}.",)

    @property
    def awaits_rebuttal(self) -> bool:
        return bool(self.contested) and not self.rebuttal
