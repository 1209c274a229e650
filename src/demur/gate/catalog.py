"""Every probe that a config turns on: built in, declared, and plugged in by other packages."""

from collections import Counter
from collections.abc import Iterator
from importlib.metadata import EntryPoint, entry_points

from demur.agents.probes import built_in_probes
from demur.checks.check import Check
from demur.checks.rules.probe import Rule
from demur.config import Config
from demur.core.errors import InputError
from demur.core.probe import Probe
from demur.masking import Masker

PLUGIN_GROUP = "demur.probes"


def load_probes(config: Config) -> list[Probe]:
    off = config.probes.off
    plugged_in = [_load(point) for point in entry_points(group=PLUGIN_GROUP) if point.name not in off]
    return [
        probe
        for probe in (*built_in_probes(), *declared_probes(config), *plugged_in)
        if probe.name not in off
    ]


def declared_probes(config: Config) -> Iterator[Probe]:
    uses = Counter[str]()

    def numbered(name: str) -> str:
        uses[name] += 1
        return name if uses[name] == 1 else f"{name}-{uses[name]}"

    masker = Masker(config)
    for place, check in enumerate(config.checks):
        yield Check(
            check.name or numbered("+".join(check.tests)),
            check,
            masker,
            config.where("check", place, "python"),
        )
    for rule in config.rules:
        yield Rule(rule.name or numbered("rule"), rule)


def _load(point: EntryPoint) -> Probe:
    """A broken plug-in stops the run: carrying on would pass items that it should have held."""
    try:
        probe = point.load()()
        if not (isinstance(probe, Probe) and probe.name and probe.criterion):
            raise TypeError("it must be a demur.plugin.Probe with a name and a criterion")
    except Exception as error:
        raise InputError(
            f"the plug-in probe {point.value} cannot be loaded ({type(error).__name__}: {error}); "
            f'to go on without it, add "{point.name}" to `off` under [probes]'
        ) from error
    return probe
