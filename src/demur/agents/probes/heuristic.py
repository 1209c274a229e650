"""The base of the built-in probes on agents' runs."""

from abc import abstractmethod
from collections.abc import Iterable
from itertools import islice

from demur.core.evidence import Finding
from demur.core.items import Work
from demur.core.probe import Probe

# One is enough to call for review, and a reviewer reads no more than a few.
MOST_FINDINGS = 3


class Heuristic(Probe):
    """A probe that reads wording, and so may be wrong. It suspects, and never confirms or refutes."""

    def has_material(self, work: Work) -> bool:
        return bool(work.messages)

    @abstractmethod
    def suspicions(self, work: Work) -> Iterable[Finding]:
        """Yields findings that `self.suspects` made."""

    def examine(self, work: Work) -> Iterable[Finding]:
        return islice(self.suspicions(work), MOST_FINDINGS) if self.has_material(work) else ()
