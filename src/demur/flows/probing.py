"""Runs the probes on an item, and says how independent each finding is."""

import asyncio
from dataclasses import replace

from demur.config import Config
from demur.core.evidence import Finding, Independence, Result
from demur.core.items import Item, Kind, Work
from demur.probes.base import Probe
from demur.probes.catalog import load_probes
from demur.probes.support import support_probes


class Prober:
    def __init__(self, config: Config) -> None:
        self._shadow = config.probes.shadow
        probes = load_probes(config)
        support = [probe for probe in support_probes() if probe.name not in config.probes.off]
        self._by_kind = {Kind.OUTPUT: probes, Kind.CLAIM: [*probes, *support]}
        self._one_at_a_time = asyncio.Lock()

    async def findings(self, item: Item) -> tuple[Finding, ...]:
        found = list(item.findings)
        for probe in self._by_kind.get(item.kind, ()):
            if not probe.covers(item.item_class):
                continue
            if probe.waits:
                async with self._one_at_a_time:
                    found += await asyncio.to_thread(_examine, probe, item.work)
            else:
                found += _examine(probe, item.work)
        return tuple(
            replace(
                finding,
                independence=Independence.between(_folded(item.upstream), _folded(finding.upstream)),
                shadow=finding.probe in self._shadow,
            )
            for finding in found
        )


def _examine(probe: Probe, work: Work) -> list[Finding]:
    try:
        return [replace(found, upstream=found.upstream or probe.upstream) for found in probe.examine(work)]
    except Exception as error:  # A probe that broke has not cleared the item.
        return [Finding(probe.name, Result.SUSPECTS, f"the probe broke: {error!r}"[:300], probe.upstream)]


def _folded(sources: tuple[str, ...]) -> set[str]:
    return {source.casefold() for source in sources}
