"""Reads the config, and points at the line when it is wrong."""

import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from demur.config import Config
from demur.config.lines import line_of
from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.files import read_text
from demur.project import find_project


def load_config(path: Path | None = None) -> Config:
    """Reads the config that the user named, which must exist, or else the nearest one upward, if any."""
    named = path is not None
    if (path := path or _nearest()) is None:
        return Config.model_validate({}, context={"folder": Path(), "named": False})
    return parse_config(read_text(path, limit=limits.CONFIG_BYTES), path, named=named)


def config_from(settings: Mapping[str, Any]) -> Config:
    """Takes a config that is given in code. Its paths start in the current folder."""
    try:
        return Config.model_validate(dict(settings), context={"folder": Path.cwd(), "named": True})
    except ValidationError as error:
        raise InputError(_describe(_cause(error))) from error


def _nearest() -> Path | None:
    project = find_project()
    # In somebody else's project, such as a checkout that is mounted into a container, the config is meant
    # to apply, and going on without it would pass work unchecked. A stranger's file above us is passed over.
    if project.foreign and project.foreign.lstat().st_uid == Path().stat().st_uid:
        raise InputError(
            f"this config belongs to another user; if you trust it, add --config {project.foreign}",
            Location(str(project.foreign)),
        )
    return project.config


def parse_config(text: str, path: Path, *, named: bool) -> Config:
    """The path is for messages, and says where the config's own paths start."""
    try:
        context = {"folder": path.parent, "path": path, "text": text, "named": named}
        return Config.model_validate(tomllib.loads(text), context=context)
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"line (\d+)", str(error))
        line = int(at[1]) if at else len(text.splitlines())
        raise InputError(f"not valid TOML: {error}", Location(str(path), line)) from error
    except RecursionError as error:
        raise InputError("nested too deeply", Location(str(path))) from error
    except ValidationError as error:
        first = _cause(error)
        raise InputError(_describe(first), Location(str(path), line_of(first["loc"], text))) from error


def _cause(error: ValidationError) -> ErrorDetails:
    """A misspelt key also shows up as a missing one, and the spelling is the cause."""
    return min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")


def _describe(error: ErrorDetails) -> str:
    setting = ".".join(part for part in error["loc"] if isinstance(part, str) and part.isidentifier())
    problem = {
        "extra_forbidden": "no such setting; `demur init` writes a config that shows them",
        "missing": "this setting is required",
        "tuple_type": "this takes a list: values in [ ], or tables headed [[ ]]",
    }.get(error["type"], error["msg"].removeprefix("Value error, "))
    return f"{setting}: {problem}" if setting else problem
