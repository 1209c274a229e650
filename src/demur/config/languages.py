"""The small languages of checks and rules: regular expressions, JSON Schema and CEL.

Each compiler raises ValueError with a message for the user, and loads its library on first use.
"""

import json
import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.files import read_text

if TYPE_CHECKING:
    import cel
    import jsonschema_rs
    import regex

RULE_VARIABLES = ("tool", "args", "record", "last", "earlier", "user", "system")

_CEL_TYPES = re.compile("bool|bytes|double|int|list|map|null_type|string|type|uint|math|sets|lists|strings")
_CEL_FUNCTIONS = re.compile(
    "bytes|double|duration|dyn|int|string|timestamp|type|uint|size|matches|(?:starts|ends)With"
    "|get(?:Date|DayOf(?:Month|Week|Year)|FullYear|Hours|Milliseconds|Minutes|Month|Seconds)"
)
_CEL_LOOP_VARIABLE = re.compile(r"\.\s*(?:all|exists|exists_one|existsOne|filter|map)\s*\(\s*(\w+)")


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


@cache
def compile_expression(text: str) -> "cel.Program":
    """CEL itself finds a misspelt name only when it gets there, which may be many items in."""
    import cel
    from cel.stdlib import STDLIB_FUNCTIONS

    try:
        program = cel.compile(text)
    except ValueError as error:
        cause = str(error).partition("<input>:")[2].partition("\n")[0].partition(" expecting ")[0]
        raise ValueError(f"not a valid CEL expression: {cause or error}") from error
    variables = {*RULE_VARIABLES, *_CEL_LOOP_VARIABLE.findall(text)}
    for name in program.variables():
        if name not in variables and not _CEL_TYPES.fullmatch(name):
            raise ValueError(f"no variable is called {name!r}; choose from {', '.join(RULE_VARIABLES)}")
    functions = {name.rpartition(".")[2] for name in STDLIB_FUNCTIONS}
    for name in program.functions():
        if name.isalnum() and name not in functions and not _CEL_FUNCTIONS.fullmatch(name):
            raise ValueError(f"CEL has no function called {name!r}")
    return program
