"""Two blind decisions at an irreversible step, compared, and the rebuttal that a divergence calls for.

The comparison advises; it never decides. A rebuttal answers each driver from the material on file.
"""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import accumulate
from posixpath import basename

from demur.core.errors import InputError
from demur.crossmodel.material import Document

MOST_DRIVERS = 3
CONFIDENCES = ("low", "medium", "high")


class Stage(StrEnum):
    EDITORIAL = "editorial"
    DESIGN_FREEZE = "design-freeze"

    @property
    def decisions(self) -> tuple[str, ...]:
        """The decisions run from the most favourable to the least."""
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
        """This is the decision that stands."""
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


LEAST_WORDS = 3
"""This applies to a quotation, and to the argument around it."""
_QUOTATION = re.compile(
    r"""
      ["“«] ([^"“”«»]+) ["”»]                 # “a random effect”
    | (?<!\w) ['‘] (.{1,1000}?) ['’] (?!\w)   # 'the clinic's effect', where an apostrophe closes nothing
    """,
    re.VERBOSE,
)
_SENTENCE_END = re.compile(r"(?<!\bal)(?<!\b\w)[.!?][\"”’)]*$")  # "so." but not "et al." or "i.e."
MOST_LINES_AROUND = 12
_HOW = 'quote it ("three words or more") or name a place as FILE:LINE'


def checked_rebuttal(checkpoint: Checkpoint, texts: Sequence[str]) -> tuple[Rebuttal, ...]:
    drivers = checkpoint.contested
    if not drivers:
        raise InputError(f"checkpoint {checkpoint.id} has nothing to rebut: the other model did not diverge")
    if len(texts) < len(drivers):
        raise InputError(f"driver {len(texts) + 1} has no answer: {drivers[len(texts)]}")
    if len(texts) > len(drivers):
        raise InputError(f"there are {len(texts)} answers to {len(drivers)} drivers; give one for each")
    if len({_plain(text) for text in texts}) < len(texts):
        raise InputError("two answers are the same; each driver needs its own")
    return tuple(
        Rebuttal(driver, text, _cites(number, text, checkpoint.material))
        for number, (driver, text) in enumerate(zip(drivers, texts, strict=True), 1)
    )


def passage_at(place: str, answer: Rebuttal, material: Sequence[Document]) -> str:
    """Gives the whole sentences at one of an answer's `cites`, since a part of one can say the opposite."""
    name, _, line = place.rpartition(":")
    document = next(document for document in material if document.name == name)
    lines, first = [line.strip() for line in document.text.split("\n")], int(line) - 1
    quoted = filter(None, (_lines_of(quotation, document) for quotation in _quotations(answer.text)))
    last = max((span[-1] for span in quoted if span[0] == first), default=first)

    def runs_on(at: int) -> bool:
        return 0 <= at < len(lines) - 1 and all(lines[at : at + 2]) and not _SENTENCE_END.search(lines[at])

    start, end = first, last
    while runs_on(start - 1) and first - start < MOST_LINES_AROUND:
        start -= 1
    while runs_on(end) and end - last < MOST_LINES_AROUND:
        end += 1
    return "\n".join(["[…]"] * runs_on(start - 1) + lines[start : end + 1] + ["[…]"] * runs_on(end))


def _cites(number: int, text: str, material: Sequence[Document]) -> tuple[str, ...]:
    places, argument = [], _QUOTATION.sub(" ", text)
    for document in material:
        pointer = _pointer_to(document, material)
        lines = document.text.split("\n")
        for line in map(int, pointer.findall(argument)):
            if not (0 < line <= len(lines) and lines[line - 1].strip()):
                raise InputError(f"answer {number} cites {document.name}:{line}, where no material stands")
            places.append(f"{document.name}:{line}")
        argument = pointer.sub(" ", argument)
    for quotation in _quotations(text):
        places += (f"{each.name}:{span[0] + 1}" for each in material if (span := _lines_of(quotation, each)))
    if not places:
        raise InputError(f"answer {number} cites nothing in the material on file; {_HOW}")
    if len(_plain(argument).split()) < LEAST_WORDS:
        raise InputError(f"answer {number} only cites; say how that meets the driver")
    return tuple(dict.fromkeys(places))


def _pointer_to(document: Document, material: Sequence[Document]) -> re.Pattern[str]:
    """A document is cited by its path, or by its name alone where no other shares that."""
    short = basename(document.name)
    unique = sum(basename(other.name) == short for other in material) == 1
    names = "|".join(map(re.escape, [document.name, short] if unique else [document.name]))
    return re.compile(rf"(?<![\w./-])(?:\./)?(?:{names})(?::L?|#L|,? lines? )(\d{{1,9}})")


def _quotations(text: str) -> list[str]:
    found = (_plain(double or single) for double, single in _QUOTATION.findall(text))
    return [quotation for quotation in found if len(quotation.split()) >= LEAST_WORDS]


def _lines_of(quotation: str, document: Document) -> range:
    """Gives the lines that it spans, counted from 0. Case, punctuation and line breaks may differ."""
    lines = [f" {plain}" if (plain := _plain(line)) else "" for line in document.text.split("\n")]
    at = ("".join(lines) + " ").find(f" {quotation} ")
    ends = list(accumulate(map(len, lines)))
    return range(bisect_right(ends, at), bisect_right(ends, at + len(quotation)) + 1) if at >= 0 else range(0)


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))
