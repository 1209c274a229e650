"""What pyproject.toml promises of the dependencies, and what the lock holds."""

import importlib
import pkgutil
import tomllib

from packaging.requirements import Requirement
from support.outside import PROJECT

import demur

DECLARED = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
EXTRAS = DECLARED["optional-dependencies"]
FOR_USERS = [*DECLARED["dependencies"], *(one for name in EXTRAS if name != "dev" for one in EXTRAS[name])]


def pins(lock):
    lines = (line for line in (PROJECT / lock).read_text().splitlines() if not line.startswith("#"))
    return [Requirement(line) for line in lines]


def test_every_dependency_has_a_lower_bound():
    assert [one for one in FOR_USERS if ">=" not in str(Requirement(one).specifier)] == []


def test_the_locks_hold_only_names_and_versions():
    for pin in (*pins("requirements.lock"), *pins(".ci/tools.lock")):
        assert (pin.url, [clause.operator for clause in pin.specifier]) == (None, ["=="])


def test_every_module_imports_with_the_installed_versions():
    """`.ci/oldest` runs this with the oldest ones."""
    names = [module.name for module in pkgutil.walk_packages(demur.__path__, "demur.")]
    runs_when_imported = ("demur.__main__", "demur.ledger.migrations.env")
    modules = [importlib.import_module(name) for name in names if name not in runs_when_imported]
    assert len(modules) > 100
