"""The `[change]` table: how `demur check --git` runs a project's tests."""

from pathlib import PurePath
from typing import Annotated

from pydantic import BeforeValidator, Field, field_validator

from demur.config.base import Section
from demur.config.checks import Texts
from demur.config.programs import split_command


def _words(command: object) -> object:
    return split_command(command) if isinstance(command, str) else command


class ChangeConfig(Section):
    test: Annotated[tuple[str, ...], BeforeValidator(_words)] = ()
    """The command that runs the tests. Without one, a Python project runs pytest."""
    test_files: Texts = ()
    """Patterns for the tests and their data, in place of the usual names."""
    link: Texts = ()
    """Patterns for files and folders that git ignores and the tests need."""
    keep_env: Texts = ()
    """Variables that the tests get although they look like secrets."""
    timeout: float = Field(default=600, gt=0, le=86_400)
    """One run of the tests may take this many seconds."""
    hunk_budget: float = Field(default=30, ge=0, le=86_400)
    """Running the tests with each hunk reverted may take this many seconds in all."""

    @field_validator("link")
    @classmethod
    def _name_parts_of_the_project(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        for pattern in patterns:
            parts = PurePath(pattern.strip("/")).parts
            if not parts or any("**" in part and part != "**" for part in parts):
                raise ValueError(f'{pattern!r} is no pattern for files, as "data" and "**/*.so" are')
        return patterns
