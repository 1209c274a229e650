"""The expressions of rules, which are written in CEL. The CEL package is slow to import, so it loads late."""

import re
import sys
from collections.abc import Callable, Mapping
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import cel

CALL_VARIABLES = ("tool", "args", "commands")
RUN_VARIABLES = ("record", "last", "earlier", "user", "system")
VARIABLES = (*CALL_VARIABLES, *RUN_VARIABLES)

_TYPES = {"bool", "bytes", "double", "int", "list", "map", "null_type", "string", "type", "uint"}
_NAMESPACES = {"base64", "lists", "math", "sets", "strings"}
_BUILT_IN_FUNCTION = re.compile(
    r"""
      bytes | double | duration | dyn | int | string | timestamp | type | uint
    | size | matches | startsWith | endsWith
    | get (?: Date | DayOf(?:Month|Week|Year) | FullYear | Hours | Milliseconds | Minutes | Month | Seconds )
    """,
    re.VERBOSE,
)
_STRING_OR_COMMENT = re.compile(
    r"""
      \b[rR] (?P<raw>"{3}|'{3}|["']) .*? (?P=raw)         # r"\d+"
    | (?P<quote>"{3}|'{3}|["']) (?:\\.|[^\\])*? (?P=quote)  # "a \" b"
    | //[^\n]*                                            # // a comment
    """,
    re.VERBOSE | re.DOTALL,
)
_VARIABLE = re.compile(r"(?<![\w.])[A-Za-z_]\w*+(?!\s*\()")  # `args` in `size(args.items)`
_LOOP_VARIABLE = re.compile(r"\.\s*(?:all|exists|exists_one|existsOne|filter|map)\s*\(\s*(\w+)")


class ExpressionError(Exception):
    """An expression has no value for this call. The message says why."""


def without_strings(expression: str) -> str:
    """Blanks out strings and comments, and keeps every other character in its place."""
    return _STRING_OR_COMMENT.sub(
        lambda found: (" " if found[0].startswith("//") else "0") * len(found[0]), expression
    )


@cache
def variables_in(expression: str) -> frozenset[str]:
    """Gives the variables that an expression takes from outside, without loading CEL."""
    code = without_strings(expression)
    bound = {"true", "false", "null", "in", *_TYPES, *_NAMESPACES, *_LOOP_VARIABLE.findall(code)}
    return frozenset(_VARIABLE.findall(code)) - bound.difference(VARIABLES)


def check_expression(expression: str) -> None:
    """Raises ValueError for a misspelt name, which CEL itself finds only when it gets there."""
    program = _compiled(expression)
    if unknown := sorted(variables_in(expression).difference(VARIABLES)):
        raise ValueError(f"no variable is called {unknown[0]!r}; choose from {', '.join(VARIABLES)}")
    functions = {name.rpartition(".")[2] for name in _cel().stdlib.STDLIB_FUNCTIONS}
    for name in program.functions():
        if name.isalnum() and name not in functions and not _BUILT_IN_FUNCTION.fullmatch(name):
            raise ValueError(f"CEL has no function called {name!r}")


def evaluate(
    expression: str, variables: Mapping[str, Any], functions: Mapping[str, Callable[..., Any]] | None = None
) -> Any:
    library = _cel()
    try:
        context = library.Context(dict(variables), {**library.stdlib.STDLIB_FUNCTIONS, **(functions or {})})
        return _compiled(expression).execute(context)
    except KeyError as error:
        raise ExpressionError(f"there is no field {error}") from error
    except (ArithmeticError, IndexError, RuntimeError, TypeError, ValueError) as error:
        raise ExpressionError(str(error)) from error


@cache
def _compiled(expression: str) -> "cel.Program":
    try:
        program: cel.Program = _cel().compile(expression)
    except ValueError as error:
        cause = str(error).partition("<input>:")[2].partition("\n")[0].partition(" expecting ")[0]
        raise ValueError(f"not a valid CEL expression: {cause or error}") from error
    return program


@cache
def _cel() -> ModuleType:
    """Imports the package without its interactive shell, which takes nine tenths of the time."""
    if "cel" not in sys.modules:
        sys.modules["cel.cli"] = ModuleType("cel.cli")
        try:
            vars(import_module("cel")).pop("cli", None)
        finally:
            del sys.modules["cel.cli"]  # Whoever wants the shell can still import it.
    return import_module("cel")
