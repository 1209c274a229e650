"""A blind devil's advocate names weaknesses. Each is a hypothesis for a person to weigh."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

MOST_WEAKNESSES = 3


class Importance(StrEnum):
    CRITICAL = "critical"
    MAJOR = "major"
    MINOR = "minor"


@dataclass(frozen=True, slots=True)
class Weakness:
    weakness: str
    importance: Importance
    counter_argument: str


@dataclass(frozen=True, slots=True)
class Critique:
    model: str | None
    received: tuple[Weakness, ...] = ()
    new: tuple[Weakness, ...] = ()
    problem: str = ""


def is_new(found: Weakness, own_points: Sequence[str]) -> bool:
    """A grave point that the user's own critique lacks, by shared words. A paraphrase counts as new."""
    stems = _stems(found.weakness)
    covered = any(len(stems & _stems(point)) > 0.6 * len(stems) for point in own_points)
    return found.importance is not Importance.MINOR and not covered


def points_of(critique: str) -> list[str]:
    """Paragraphs and list items."""
    return re.split(r"\n[ \t]*(?:\n|[-*] |\d{1,3}[.)] )", critique)


def _stems(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"\w{4,}", text.casefold())}
