"""What the probes have found, and how that compares with people's decisions."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from demur.core.evidence import Finding, Independence, ProbeResult, Truth

_BY_FORCE = (ProbeResult.REFUTES, ProbeResult.SUSPECTS, ProbeResult.CONFIRMS, ProbeResult.UNKNOWN)


@dataclass(slots=True)
class ProbeRecord:
    """One probe's findings. Those in shadow count too, since this is how a probe earns its way out."""

    results: Counter[ProbeResult] = field(default_factory=Counter)
    independence: Counter[Independence] = field(default_factory=Counter)
    upstream: set[str] = field(default_factory=set)
    decided: Counter[tuple[ProbeResult, Truth]] = field(default_factory=Counter)

    def add(self, finding: Finding) -> None:
        self.results[finding.result] += 1
        self.independence[finding.independence] += 1
        self.upstream.update(finding.upstream)

    def upheld(self, *results: ProbeResult) -> tuple[int, int]:
        """Gives how many such findings people bore out, and how many they decided on."""
        agreeing = (
            (result, Truth.GOOD if result is ProbeResult.CONFIRMS else Truth.BAD) for result in results
        )
        every = ((result, truth) for result in results for truth in Truth)
        return sum(self.decided[pair] for pair in agreeing), sum(self.decided[pair] for pair in every)


def strongest(findings: Iterable[Finding]) -> list[Finding]:
    """The strongest finding of each probe, so that an item counts once."""
    weakest_first = sorted(findings, key=lambda finding: -_BY_FORCE.index(finding.result))
    return list({finding.probe: finding for finding in weakest_first}.values())
