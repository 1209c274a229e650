"""Keeps Python's imports in the scratch copy when a script replaces `PYTHONPATH`."""

import os
import shlex
import shutil
from collections.abc import Sequence
from pathlib import Path

PROGRAMS = ("python", "python3", "pytest", "coverage")


def write_shims(folder: Path, site: Path, search_path: Sequence[str]) -> None:
    """Each shim puts `site` back, and then starts the program that it stands before."""
    folder.mkdir()
    for name in PROGRAMS if os.name == "posix" else ():
        if real := shutil.which(name, path=os.pathsep.join(search_path)):
            (folder / name).write_text(
                "#!/bin/sh\n"
                f'export PYTHONPATH={shlex.quote(str(site))}"${{PYTHONPATH:+:$PYTHONPATH}}"\n'
                f'exec {shlex.quote(real)} "$@"\n'
            )
            (folder / name).chmod(0o755)
