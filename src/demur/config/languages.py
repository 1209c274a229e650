"""The small languages of checks: regular expressions and JSON Schema.

Each compiler raises ValueError with a message for the user, and loads its library on first use.
"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.files import read_text

if TYPE_CHECKING:
    import jsonschema_rs
    import regex


def compile_pattern(text: str) -> "regex.Pattern[str]":
    """`regex` takes the syntax of `re`, and unlike `re` it can stop a runaway search."""
    import regex

    try:
        return regex.compile(text)
    except regex.error as error:
        raise ValueError(f"not a valid regular expression: {error}") from error


def compile_schema(schema: dict[str, Any] | Path, folder: Path) -> "jsonschema_rs.Validator":
    import jsonschema_rs

    home = schema if isinstance(schema, Path) else folder / "demur.toml"
    try:
        return jsonschema_rs.validator_for(
            _read_schema(schema) if isinstance(schema, Path) else schema,
            base_uri=home.resolve().as_uri(),
            retriever=_local_schema,
            validate_formats=True,
        )
    except jsonschema_rs.ValidationError as error:
        path = "/".join(map(str, error.instance_path))
        raise ValueError(f"not a usable JSON Schema at /{path}: {error.message}") from error


def _local_schema(uri: str) -> Any:
    from urllib.request import url2pathname

    address = urlsplit(uri)
    if address.scheme != "file" or address.netloc:
        raise ValueError("remote schemas are never fetched; save a copy and refer to that file")
    return _read_schema(Path(url2pathname(address.path)))


def _read_schema(path: Path) -> Any:
    try:
        return json.loads(read_text(path, limits.CONFIG_BYTES))
    except InputError as error:
        raise ValueError(str(error)) from error
    except json.JSONDecodeError as error:
        raise ValueError(f"{Location(str(path), error.lineno)}: not valid JSON: {error.msg}") from error
