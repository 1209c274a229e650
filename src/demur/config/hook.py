"""The `[hook]` table: how `demur hook` treats an agent's turns."""

from typing import Annotated

from pydantic import Field

from demur.config.base import Section
from demur.core import limits


class HookConfig(Section):
    item_class: Annotated[str, Field(min_length=1, max_length=limits.NAME_CHARS)] | None = Field(
        default=None, alias="class"
    )
    """The class of the turns. By default it is the agent's own, such as `claude-code`."""
    max_returns: int = Field(default=2, ge=0, le=7)
    """How often an agent is sent back in one turn. Claude Code itself gives up on a hook after eight."""
