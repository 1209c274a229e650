"""Every probe that a config turns on."""

from importlib.metadata import entry_points

from demur.config import Config
from demur.probes.base import Probe


def load_probes(config: Config) -> list[Probe]:
    probes: list[Probe] = [point.load()() for point in entry_points(group="demur.probes")]
    return [probe for probe in probes if probe.name not in config.probes.off]
