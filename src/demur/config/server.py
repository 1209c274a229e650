from enum import StrEnum
from typing import Annotated

from pydantic import Field

from demur.config.base import Section
from demur.core import limits


class Role(StrEnum):
    REVIEW = "review"
    SUBMIT = "submit"
    """Only the API, so that whoever makes the work cannot also pass it."""


class TokenConfig(Section):
    """Somebody who may use `demur serve`. The token itself is kept nowhere."""

    name: Annotated[str, Field(max_length=limits.NAME_CHARS, pattern=r"^[^\x00\r\n]*\S$")]
    sha256: Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
    role: Role = Role.REVIEW
