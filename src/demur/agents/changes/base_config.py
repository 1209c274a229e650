"""A change is judged by the config of its base, so that it cannot loosen its own gate."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from demur.agents.changes.repository import Repository
from demur.config import Config
from demur.config.checks import CheckConfig
from demur.config.loading import load_config, parse_config
from demur.core.errors import InputError
from demur.core.location import Location
from demur.project import CONFIG_NAME


def config_at_base(folder: Path, base: str | None = None, named: Path | None = None) -> Config:
    """Gives the base's version of the nearest config, or of the named one if the base has it."""
    repository = Repository.at(folder)
    commit, here = repository.commit(base or "HEAD"), folder.resolve()
    candidates = [one / CONFIG_NAME for one in (here, *here.parents)]
    for path in [named.parent.resolve() / named.name] if named else candidates:
        if not path.is_relative_to(repository.root):
            break
        content = repository.read(commit, path.relative_to(repository.root).as_posix())
        if content is not None:
            shown = named or Path(os.path.relpath(path))
            try:
                return parse_config(content.decode("utf-8-sig"), shown, named=bool(named))
            except UnicodeDecodeError as error:
                raise InputError("the base's version is not UTF-8", Location(str(shown))) from error
            except InputError as error:
                raise InputError(f"{error.problem} (in the base's version)", error.location) from error
    return load_config(named) if named else parse_config("", folder / CONFIG_NAME, named=False)


def gate_files(config: Config) -> set[Path]:
    """Gives the config itself, and the programs and schemas of its checks."""
    own = [config.path.parent.resolve() / config.path.name] if config.path else []
    return {*own, *(path for check in config.checks for path in _files_of(check))}


def without_checks_in(config: Config, edited: Collection[Path]) -> Config:
    """A check whose code the change has edited is not run, since it would run as the gate."""
    kept = tuple(check for check in config.checks if not any(path in edited for path in _files_of(check)))
    return config.model_copy(update={"checks": kept})


def _files_of(check: CheckConfig) -> Iterator[Path]:
    names: list[str | Path] = [*check.run[:2]]
    if isinstance(check.json_schema, Path):
        names.append(check.json_schema)
    if check.python:
        source = check.python.rpartition(":" if ":" in check.python else ".")[0]
        module = source.replace(".", "/")
        names += [source, f"{module}.py", f"{module}/__init__.py"]
    return (Path(os.path.normpath(check.folder.resolve() / name)) for name in names)
