from abc import abstractmethod
from collections.abc import Iterable

from demur.core.evidence import Finding, Result
from demur.core.items import Work
from demur.core.probe import Probe

ABSTRACT_ONLY = "[Only the abstract of a cited work was at hand.]"
"""Opens such a passage, for the probes, the judges and the reviewer alike."""


def is_empty(source: str) -> bool:
    """A retrieval that found nothing is often saved as `[]`, `[""]` or blank lines."""
    return not any(map(str.isalnum, source))


class SourceProbe(Probe):
    """A probe of any class that has something to say only where a claim comes with its source."""

    def examine(self, work: Work) -> Iterable[Finding]:
        return self.compare(work.output, work.source) if work.output and work.source is not None else ()

    def lacks(self, what: str, source: str) -> Finding:
        if source.startswith(ABSTRACT_ONLY):
            return Finding(
                self.name, Result.UNKNOWN, f"not in the abstract, and the rest was not read: {what}"
            )
        return Finding(self.name, Result.SUSPECTS, f"not found in the source: {what}", basis=what)

    @abstractmethod
    def compare(self, claim: str, source: str) -> Iterable[Finding]: ...
