"""The options of `check --git`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option
from typer.core import TyperCommand

from demur.core.errors import InputError

if TYPE_CHECKING:
    from demur.config import Config
    from demur.gate.change import ChangeItems
    from demur.workspace import Workspace

GitOption = Annotated[
    str | None,
    Option(metavar="[BASE]", help="Check the working folder's change by running its tests. [BASE: HEAD]"),
]
TestOption = Annotated[
    str | None, Option(metavar="COMMAND", help="With --git, what runs the tests. [default: pytest]")
]
StagedOption = Annotated[bool, Option("--staged", help="With --git, check only what is staged.")]


class CommandWithGit(TyperCommand):
    """Typer has no option whose value may be left out, so a bare `--git` is given its default here."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        words = list(args)
        for place, word in enumerate(words):
            if word == "--":
                break
            following = words[place + 1] if place + 1 < len(words) else "-"
            if word == "--git" and (following.startswith("-") or _is_a_file(following)):
                words[place] = "--git=HEAD"
        return super().parse_args(ctx, words)


def _is_a_file(word: str) -> bool:
    """A branch may share its name with a program in the folder, but a log has a suffix."""
    return bool(Path(word).suffix) and Path(word).is_file()


def config_for(named: Path | None, base: str | None, *, given: bool) -> "Path | Config | None":
    """A change is checked under its base's config. `given` says that an option which needs `--git` is set."""
    if base is None:
        if given:
            raise InputError("--test and --staged are for checking a change; add --git")
        return named
    from demur.agents.changes.base_config import config_at_base

    return config_at_base(Path(), base, named)


def run_tests(
    logs: Sequence[Path], workspace: "Workspace", base: str, test: str | None, **options: Any
) -> "ChangeItems":
    from demur.cli import running
    from demur.config.programs import split_command
    from demur.gate.change import ChangeOptions, run_change

    try:
        words = split_command(test or "")
    except ValueError as error:
        raise InputError(f"--test: {error}") from error
    if sys.stderr.isatty():
        options["tell"] = running.tell
    return run_change(logs, workspace, ChangeOptions(base, words, **options))
