from abc import ABC, abstractmethod
from collections.abc import Iterable

from demur.core.evidence import Finding
from demur.core.items import Work


class SourceProbe(ABC):
    """A probe of any class that has something to say only where a claim comes with its source."""

    upstream: tuple[str, ...] = ()
    waits = False

    def covers(self, item_class: str) -> bool:
        return True

    def examine(self, work: Work) -> Iterable[Finding]:
        return self.compare(work.output, work.source) if work.output and work.source is not None else ()

    @abstractmethod
    def compare(self, claim: str, source: str) -> Iterable[Finding]: ...
