from pydantic import Field

from demur.config.base import Section


class CheckConfig(Section):
    item_class: str | None = Field(default=None, alias="class")


class RuleConfig(Section):
    item_class: str | None = Field(default=None, alias="class")


class ProbesConfig(Section):
    off: tuple[str, ...] = ()
    shadow: tuple[str, ...] = ()
