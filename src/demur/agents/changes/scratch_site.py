"""Makes any Python that the tests start import the project from its scratch copy.

An editable install points at the user's own folder, so every run would otherwise test the new code. This
file is copied to a `sitecustomize.py`, and runs in the project's Python, which may be old and lack demur.
"""

# pathlib would slow the start of every process.
# ruff: noqa: PTH110, PTH112, PTH118, PTH120

from __future__ import annotations

import os
import sys
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec, spec_from_file_location
from os.path import dirname, exists, isdir, join, realpath


def in_copy(path: str) -> str:
    """Gives the scratch copy's version of a path in the user's folder. A virtual environment has none."""
    root, copy = os.environ["DEMUR_ORIGINAL"] + os.sep, os.environ["DEMUR_SCRATCH"] + os.sep
    real = realpath(path) + os.sep
    # Python itself may be installed in the project, or the project under Python's prefix, as in /usr/src.
    prefixes = (realpath(prefix) + os.sep for prefix in (sys.prefix, sys.base_prefix))
    is_pythons = any(real.startswith(prefix) and len(prefix) > len(root) for prefix in prefixes)
    if not real.startswith(root) or is_pythons or "site-packages" in real[len(root) :]:
        return path
    return (copy + real[len(root) :]).rstrip(os.sep)


class CopyFinder:
    """It stands before the finders of editable installs, and redirects what they find."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :] if path is None else ():
            spec = finder.find_spec(name, None) if hasattr(finder, "find_spec") else None
            if spec and spec.origin and in_copy(spec.origin) != spec.origin:
                if not exists(in_copy(spec.origin)):
                    raise ModuleNotFoundError(f"No module named {name!r}", name=name)
                return spec_from_file_location(name, in_copy(spec.origin))
        return None


def prefer_the_copy() -> None:
    here = dirname(__file__)
    sys.path[:] = [in_copy(entry) if entry else entry for entry in sys.path if entry != here]
    # A plain install leaves a copy of the new code among the packages.
    project = os.environ["DEMUR_PROJECT"]
    packages = next((at for at, entry in enumerate(sys.path) if entry.endswith("-packages")), len(sys.path))
    source = join(project, "src")
    has_source_folder = isdir(source) and not exists(join(source, "__init__.py"))
    sys.path[packages:packages] = [source, project] if has_source_folder else [project]
    after_the_usual = [finder is PathFinder for finder in sys.meta_path].index(True) + 1
    sys.meta_path.insert(after_the_usual, CopyFinder())


def name_the_report() -> None:
    """Each pytest that the command starts writes a report of its own. One that a test starts writes none."""
    os.environ["DEMUR_PROCESS"] = str(os.getpid())
    if "PYTEST_CURRENT_TEST" in os.environ:
        options = os.environ.get("PYTEST_ADDOPTS", "")
        os.environ["PYTEST_ADDOPTS"] = options.replace(os.environ["DEMUR_PYTEST_OPTIONS"], "")


def run_the_shadowed_module() -> None:
    spec = PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        spec.loader.exec_module(module_from_spec(spec))


if __name__ == "sitecustomize" and "DEMUR_SCRATCH" in os.environ:
    prefer_the_copy()
    name_the_report()
    run_the_shadowed_module()
