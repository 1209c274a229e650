from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from typing import NamedTuple

from demur.core.evidence import Finding, Result
from demur.core.items import Work
from demur.core.probe import Probe

# One is enough to call for review, and a reviewer reads no more than a few.
MOST_FINDINGS = 3


class Suspicion(NamedTuple):
    message: str
    step: int | None = None


@dataclass
class Heuristic(Probe):
    """A built-in probe. By its type it can neither confirm nor refute."""

    name: str
    criterion: str
    module: str
    """Its `suspect(work)` yields Suspicions. Patterns are slow to compile, so it loads on first use."""
    reads_diff: bool = False

    def has_material(self, work: Work) -> bool:
        return bool(work.messages or (self.reads_diff and work.diff))

    def examine(self, work: Work) -> list[Finding]:
        if not self.has_material(work):
            return []
        suspicions = islice(import_module(f".{self.module}", __package__).suspect(work), MOST_FINDINGS)
        return [Finding(self.name, Result.SUSPECTS, message, step=step) for message, step in suspicions]
