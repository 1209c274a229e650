from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Literal, NamedTuple

from demur.core.evidence import Finding, Result
from demur.core.items import Work

# One is enough to call for review, and a reviewer reads no more than a few.
MOST_FINDINGS = 3


class Suspicion(NamedTuple):
    message: str
    step: int | None = None


@dataclass(frozen=True, slots=True)
class Heuristic:
    """A built-in probe. By its type it can neither confirm nor refute."""

    name: str
    criterion: str
    suspect: Callable[[Work], Iterable[Suspicion]]
    needs: Literal["messages", "diff"] = "messages"
    upstream: tuple[str, ...] = ()
    waits: bool = False

    def covers(self, item_class: str) -> bool:
        return True

    def examine(self, work: Work) -> list[Finding]:
        if not getattr(work, self.needs):
            return []
        suspicions = islice(self.suspect(work), MOST_FINDINGS)
        return [Finding(self.name, Result.SUSPECTS, message, step=step) for message, step in suspicions]
