"""Consecutive source releases of small, well-tested packages, fetched by name with pip and npm."""

import hashlib
import math
import os
import subprocess
import sys
import tarfile
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "demur-benchmarks" / "releases"
PYTHON_TOOLS = [
    "pytest",
    "mock",
    "lxml",
    "setuptools>=77",
    "setuptools-scm",
    "wheel",
    "hatchling",
    "flit-core",
]
NODE_TOOLS = [
    "tape@5",
    "tap-xunit@2",
    "es-value-fixtures@1",
    "typedarray.prototype.slice@1",
    "which-typed-array@1",
]


@dataclass(frozen=True)
class Package:
    language: str
    name: str
    versions: str

    @property
    def changes(self):
        versions = self.versions.split()
        return list(zip(versions, versions[1:], strict=False))  # noqa: RUF007


PACKAGES = [
    Package("python", "cachetools", "5.3.3 5.4.0 5.5.0 5.5.1"),
    Package("python", "cssselect", "1.2.0 1.3.0 1.4.0 1.5.0"),
    Package("python", "hyperframe", "5.2.0 6.0.0 6.0.1 6.1.0"),
    Package("python", "inflection", "0.3.1 0.4.0 0.5.0 0.5.1"),
    Package("python", "parse", "1.20.1 1.20.2 1.21.0 1.21.1"),
    Package("python", "schema", "0.7.4 0.7.5 0.7.7 0.7.8"),
    Package("python", "simpleeval", "1.0.0 1.0.1 1.0.2 1.0.3"),
    Package("python", "xmltodict", "0.14.2 0.15.0 0.15.1 1.0.0"),
    Package("javascript", "minimist", "1.2.5 1.2.6 1.2.7 1.2.8"),
    Package("javascript", "shell-quote", "1.7.3 1.7.4 1.8.0 1.8.1"),
    Package("javascript", "traverse", "0.6.7 0.6.8 0.6.9 0.6.10"),
]


def held_out(package):
    """The first third of each language's packages, by the SHA-256 of their names."""
    names = [other.name for other in PACKAGES if other.language == package.language]
    names.sort(key=lambda name: hashlib.sha256(name.encode()).digest())
    return package.name in names[: math.ceil(len(names) / 3)]


def run(*command):
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def install_tools():
    """Gives the folders of the test runners."""
    if not (CACHE / "venv/bin/pytest").exists():
        run(sys.executable, "-m", "venv", CACHE / "venv")
        run(CACHE / "venv/bin/pip", "install", *PYTHON_TOOLS)
    if not (CACHE / "node_modules").exists():
        run("npm", "install", "--ignore-scripts", "--prefix", CACHE, *NODE_TOOLS)
    return [CACHE / "venv/bin", CACHE / "node_modules/.bin"]


def release(package, version):
    """The folder that it is unpacked in."""
    folder = CACHE / f"{package.name}-{version}"
    if not (folder / "source").exists():
        folder.mkdir(parents=True, exist_ok=True)
        if package.language == "python":
            options = ["--no-deps", "--no-build-isolation", "--no-binary", ":all:", "--dest", folder]
            run(CACHE / "venv/bin/pip", "download", *options, f"{package.name}=={version}")
        else:
            run("npm", "pack", "--silent", "--pack-destination", folder, f"{package.name}@{version}")
        with tarfile.open(next(folder.glob("*gz"))) as archive:
            archive.extractall(folder / "source", filter="data")
    return next((folder / "source").iterdir())
