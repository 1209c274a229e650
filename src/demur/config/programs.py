"""Finds the commands and Python functions that checks name. A ValueError says what is missing."""

import os
import shlex
import shutil
import sys
from pathlib import Path

_SHELL_OPERATORS = {"|", "||", "&", "&&", ";", "<", ">", ">>", "2>", "2>&1"}


def split_command(line: str) -> list[str]:
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if sys.platform == "win32":
        lexer.escape = ""  # There a backslash separates folders.
    words = list(lexer)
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


def split_reference(reference: str, folder: Path) -> tuple[str, str]:
    """Splits `module:function` or `file.py:function`, and runs none of its code."""
    source, _, name = reference.rpartition(":" if ":" in reference else ".")
    if not source or reference.endswith(".py") or not name.isidentifier():
        raise ValueError('name the function as "file.py:function" or "module:function"')
    if source.endswith(".py") and not (folder / source).is_file():
        raise ValueError(f"{source} cannot be loaded: there is no such file")
    return source, name
