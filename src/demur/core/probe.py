"""The base of every probe: built in, declared in a config, or plugged in by another package."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from demur.core.evidence import Finding, ProbeResult
from demur.core.items import Work


class Probe(ABC):
    """A probe re-derives a fact about some work. Set `name` and `criterion`, and write `examine`.

    A finding's `step` is the index of the message that it is about. Its `code` names its kind, and its
    `basis` is the evidence behind it, without timings or places. A person's "good" excuses a finding only
    while both stay the same; they default to the probe's name and the message.
    """

    name: str
    criterion: str
    """What the probe tests, in one sentence."""
    upstream: tuple[str, ...] = ()
    """Where the probe's own data comes from."""
    waits: bool = False
    """True if the probe blocks. It then runs in a thread, one item at a time."""

    def covers(self, item_class: str) -> bool:
        return True

    @abstractmethod
    def examine(self, work: Work) -> Iterable[Finding]:
        """Gives the probe's findings. Silence confirms nothing."""

    def confirms(
        self, message: str, step: int | None = None, *, code: str = "", basis: str | None = None
    ) -> Finding:
        return Finding(self.name, ProbeResult.CONFIRMS, message, step=step, code=code, basis=basis)

    def refutes(
        self, message: str, step: int | None = None, *, code: str = "", basis: str | None = None
    ) -> Finding:
        return Finding(self.name, ProbeResult.REFUTES, message, step=step, code=code, basis=basis)

    def suspects(
        self, message: str, step: int | None = None, *, code: str = "", basis: str | None = None
    ) -> Finding:
        return Finding(self.name, ProbeResult.SUSPECTS, message, step=step, code=code, basis=basis)

    def notes(self, message: str, step: int | None = None, *, code: str = "") -> Finding:
        """Gives a finding that is shown, and changes no outcome."""
        return Finding(self.name, ProbeResult.UNKNOWN, message, step=step, code=code)
