"""Runs the probes on an item, and says how independent each finding is."""

import asyncio
from collections.abc import Collection, Iterable, Iterator
from copy import copy
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from importlib.metadata import entry_points
from typing import Self

from demur.agents.cases.probes import CASE_CRITERIA
from demur.checks.check import Check
from demur.checks.declared import DeclaredProbe
from demur.checks.idle import IdleProbes
from demur.claims import support_probes
from demur.config import Config
from demur.config.checks import ProbesConfig
from demur.core.errors import InputError
from demur.core.evidence import Finding, Independence, ProbeResult
from demur.core.items import Item, Work
from demur.core.probe import Probe
from demur.gate.background import in_background
from demur.gate.catalog import PLUGIN_GROUP, load_probes
from demur.risk.clusters import folded


class Prober:
    def __init__(self, config: Config, own: Iterable[Probe] = ()) -> None:
        """`own` are the probes that a program hands to its gate."""
        # A plug-in that is off by its entry point's name may be broken, so it alone is not loaded.
        unplugged = [name for name in config.probes.off if entry_points(group=PLUGIN_GROUP, name=name)]
        general = load_probes(config.model_copy(update={"probes": ProbesConfig(off=tuple(unplugged))}))
        self.probes = [*general, *support_probes(), *map(_checked, own)]
        """The list holds the probes that are off too."""
        _check_names(config, [*unplugged, *CASE_CRITERIA, *(probe.name for probe in self.probes)])
        self._begin(config)

    def _begin(self, config: Config) -> None:
        self._off = config.probes.off
        declared = [
            each for each in self.probes if isinstance(each, DeclaredProbe) and each.name not in self._off
        ]
        self.shadow = {*config.probes.shadow, *(probe.name for probe in declared if probe.in_shadow)}
        self.idle = IdleProbes(declared)
        self._for_records = [probe for probe in self.probes if probe.name not in self._off]
        self._for_manuscripts = list(_for_manuscripts(self._for_records, config))
        self._one_at_a_time = asyncio.Lock()

    def for_next_run(self, config: Config) -> Self:
        """Gives the same probes to a run on another event loop, whose config may turn fewer of them off."""
        fresh = copy(self)
        fresh._begin(config)
        return fresh

    def covering(self, item: Item) -> list[Probe]:
        if not item.kind.takes_judgement:
            return []
        probes = self._for_manuscripts if item.from_manuscript else self._for_records
        return [probe for probe in probes if probe.covers(item.item_class)]

    async def findings(self, item: Item, *, dry_run: bool = False) -> tuple[Finding, ...]:
        found = [finding for finding in item.findings if finding.probe not in self._off]
        found += [part.finding() for part in item.unread]
        if item.kind.takes_judgement:
            self.idle.see(item.work)
        for probe in self.covering(item):
            if dry_run and isinstance(probe, Check):
                probe = probe.without_code("this is a dry run")
            if probe.waits:
                async with self._one_at_a_time:
                    found += await in_background(partial(_examine, probe, item.work))
            else:
                found += _examine(probe, item.work)
        return tuple(
            replace(
                finding,
                independence=Independence.between(folded(item.upstream), folded(finding.upstream)),
                shadow=finding.probe in self.shadow,
            )
            for finding in found
        )


def manuscript_criteria() -> dict[str, str]:
    """Gives, by name, the probes that run on a whole manuscript before the gate. They are slow to load."""
    from demur.manuscripts.probes import PROBES
    from demur.references.checking import PROBE
    from demur.references.lint import LINT, LINT_CRITERION

    return {
        PROBE: "A bibliographic registry holds a record that agrees with the reference, and no retraction.",
        LINT: LINT_CRITERION,
        "source": "The file given as a cited work's text can be read.",
        **{probe.name: probe.criterion for probe in PROBES},
    }


def change_criteria() -> dict[str, str]:
    """Gives, by name, the probes that run a change's tests before the gate."""
    from demur.agents.changes.findings import CRITERIA

    return CRITERIA


def _checked(probe: object) -> Probe:
    if isinstance(probe, Probe) and hasattr(probe, "name") and hasattr(probe, "criterion"):
        return probe
    raise InputError(f"{probe!r} must be an instance of demur.plugin.Probe, with a name and a criterion")


def _for_manuscripts(probes: Iterable[Probe], config: Config) -> Iterator[Probe]:
    """A check that names no class is written for agents' work, and not for a paper's sentences."""
    for probe in probes:
        if not isinstance(probe, Check) or (probe.classes and config.named):
            yield probe
        elif probe.classes:
            # The config may have come in the same folder as the manuscript.
            yield probe.without_code("for a manuscript, code runs only from a config named with --config")


def _check_names(config: Config, loaded: Collection[str]) -> None:
    for setting, names in (("off", config.probes.off), ("shadow", config.probes.shadow)):
        for name in names:
            if name not in loaded and name not in (criteria := change_criteria() | manuscript_criteria()):
                close = "".join(
                    f" (is it {near!r}?)" for near in get_close_matches(name, [*loaded, *criteria], 1)
                )
                raise InputError(
                    f"`{setting}` under [probes] names {name!r}, but no probe is called that{close}",
                    config.where("probes", setting),
                )


def _examine(probe: Probe, work: Work) -> list[Finding]:
    try:
        return [replace(found, upstream=found.upstream or probe.upstream) for found in probe.examine(work)]
    except Exception as error:  # A probe that broke has not cleared the item.
        if isinstance(probe, Check) and isinstance(error, InputError):
            raise  # Its function cannot be loaded, which is a fault in the config.
        return [
            Finding(probe.name, ProbeResult.SUSPECTS, f"the probe broke: {error!r}"[:300], probe.upstream)
        ]
