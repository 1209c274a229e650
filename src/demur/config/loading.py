"""Reads the config, and points at the line when it is wrong."""

import re
import tomllib
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from demur.config import Config
from demur.config.lines import line_of
from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.files import read_text

DEFAULT_CONFIG = Path("demur.toml")


def load_config(path: Path | None = None) -> Config:
    """A file that the user named must exist; the default one need not."""
    if path is None and not DEFAULT_CONFIG.exists():
        return Config()
    path = path or DEFAULT_CONFIG
    text = read_text(path, limit=limits.CONFIG_BYTES)
    try:
        context = {"folder": path.parent, "path": path, "text": text}
        return Config.model_validate(tomllib.loads(text), context=context)
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"line (\d+)", str(error))
        line = int(at[1]) if at else len(text.splitlines())
        raise InputError(f"not valid TOML: {error}", Location(str(path), line)) from error
    except RecursionError as error:
        raise InputError("nested too deeply", Location(str(path))) from error
    except ValidationError as error:
        # A misspelt key also shows up as a missing one, and the spelling is the cause.
        first = min(error.errors(), key=lambda details: details["type"] != "extra_forbidden")
        raise InputError(_describe(first), Location(str(path), line_of(first["loc"], text))) from error


def _describe(error: ErrorDetails) -> str:
    setting = ".".join(part for part in error["loc"] if isinstance(part, str) and part.isidentifier())
    problem = {
        "extra_forbidden": "no such setting; `demur init` writes a config that shows them",
        "missing": "this setting is required",
        "tuple_type": "this takes a list: values in [ ], or tables headed [[ ]]",
    }.get(error["type"], error["msg"].removeprefix("Value error, "))
    return f"{setting}: {problem}" if setting else problem
