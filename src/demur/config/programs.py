"""Finds the commands and Python functions that checks name. A ValueError says what is missing."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import cache
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

_SHELL_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}


def split_command(line: str) -> list[str]:
    words = shlex.split(line)
    if operator := next((word for word in words if word in _SHELL_OPERATORS), None):
        raise ValueError(f"commands run without a shell, so {operator!r} has no effect; use a script")
    return words


def find_program(name: str, folder: Path) -> str:
    """A path is relative to the config. A bare name is sought on PATH, then in demur's own environment."""
    if Path(name).name != name:
        found = shutil.which(folder.absolute() / Path(name).expanduser())
    else:
        found = shutil.which(
            name, path=os.pathsep.join([*os.get_exec_path(), str(Path(sys.executable).parent)])
        )
    if not found:
        raise ValueError(f"the command {name!r} was not found, or is not executable")
    return str(Path(found).absolute())


def find_function(reference: str, folder: Path) -> Callable[..., object]:
    """`module:function` or `file.py:function`."""
    source, _, name = reference.rpartition(":" if ":" in reference else ".")
    if not source or reference.endswith(".py"):
        raise ValueError('name the function as "file.py:function" or "module:function"')
    try:
        with _importing_from(folder.absolute()):
            module = (
                _load_file(folder.absolute() / source) if source.endswith(".py") else import_module(source)
            )
    except (Exception, SystemExit) as error:
        raise ValueError(f"{source} cannot be loaded: {type(error).__name__}: {error}") from error
    function: object = getattr(module, name, None)
    if not callable(function):
        raise ValueError(f"{source} has no function called {name!r}")
    return function


@cache
def _load_file(path: Path) -> ModuleType:
    loader = SourceFileLoader(f"demur_check_{path.stem}", str(path))
    module = sys.modules[loader.name] = ModuleType(loader.name)
    module.__file__ = loader.path
    loader.exec_module(module)
    return module


@contextmanager
def _importing_from(folder: Path) -> Iterator[None]:
    sys.path.insert(0, str(folder))
    try:
        # Standard output is for the report alone.
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.path.remove(str(folder))
