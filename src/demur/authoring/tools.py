"""Tools' definitions, as the providers' APIs and MCP write them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from demur.checks.transcript.calls import calls_in
from demur.core import limits
from demur.core.errors import InputError
from demur.core.items import Json, Work
from demur.core.location import Location
from demur.files import read_text

_WRAPPERS = ("result", "toolConfig", "tools", "functions", "function", "toolSpec")
_GEMINI_WRAPPERS = ("functionDeclarations", "function_declarations")
_SCHEMA_KEYS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema")


class ToolDefinition(NamedTuple):
    name: str
    arguments: frozenset[str] | None
    """The arguments are None where the definition does not list them."""
    definition: Json


def read_tools(path: Path) -> list[ToolDefinition]:
    try:
        tools = list(_definitions(json.loads(read_text(path, limits.CONFIG_BYTES))))
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", Location(str(path), error.lineno)) from error
    except RecursionError as error:
        raise InputError("nested too deeply", Location(str(path))) from error
    if not tools:
        raise InputError(
            "no tool is defined here; give the JSON list that you send to your model as `tools`, "
            "or the answer to an MCP `tools/list`",
            Location(str(path)),
        )
    return tools


def tools_used(work: Work) -> list[ToolDefinition]:
    """A run holds no definitions, so each tool is described by the arguments that it was given."""
    given: dict[str, set[str]] = {}
    for call in calls_in(work):
        given.setdefault(call.name, set()).update(call.fields)
    return [ToolDefinition(name, None, {"name": name, "arguments": sorted(given[name])}) for name in given]


def _definitions(value: Any) -> Iterator[ToolDefinition]:
    if isinstance(value, list):
        for each in value:
            yield from _definitions(each)
    elif isinstance(value, dict):
        if wrapper := next((key for key in (*_WRAPPERS, *_GEMINI_WRAPPERS) if key in value), None):
            yield from _definitions(value[wrapper])
        elif isinstance(value.get("name"), str):
            yield ToolDefinition(value["name"], _arguments(value), value)


def _arguments(definition: Json) -> frozenset[str] | None:
    schema = next((definition[key] for key in _SCHEMA_KEYS if key in definition), None)
    properties = schema.get("json", schema) if isinstance(schema, dict) else None
    listed = properties.get("properties") if isinstance(properties, dict) else None
    return frozenset(listed) if isinstance(listed, dict) else None
