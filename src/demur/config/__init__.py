"""The settings of `demur.toml`. Each table has a module of its own."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, Field, PrivateAttr, field_validator

from demur.config.base import Section
from demur.config.change import ChangeConfig
from demur.config.checks import CheckConfig, ProbesConfig, RuleConfig
from demur.config.effects import EffectsConfig
from demur.config.grades import GradeRule
from demur.config.hook import HookConfig
from demur.config.judges import JudgeConfig, RubricConfig, SpendConfig
from demur.config.lines import line_of
from demur.config.manuscript import ManuscriptConfig
from demur.config.notify import NotifyConfig
from demur.config.registries import RegistriesConfig
from demur.config.routing import RoutingConfig
from demur.config.server import TokenConfig
from demur.core.items import field_name
from demur.core.location import Location


class Config(Section):
    judges: tuple[JudgeConfig, ...] = Field(default=(), alias="judge")
    checks: tuple[CheckConfig, ...] = Field(default=(), alias="check")
    rules: tuple[RuleConfig, ...] = Field(default=(), alias="rule")
    rubrics: tuple[RubricConfig, ...] = Field(default=(), alias="rubric")
    tokens: tuple[TokenConfig, ...] = Field(default=(), alias="token")
    recipients: tuple[NotifyConfig, ...] = Field(default=(), alias="notify")
    routing: RoutingConfig = Field(default_factory=RoutingConfig)
    probes: ProbesConfig = Field(default_factory=ProbesConfig)
    spend: SpendConfig = Field(default_factory=SpendConfig)
    registries: RegistriesConfig = Field(default_factory=RegistriesConfig)
    change: ChangeConfig = Field(default_factory=ChangeConfig)
    hook: HookConfig = Field(default_factory=HookConfig)
    effects: EffectsConfig = Field(default_factory=EffectsConfig)
    manuscript: ManuscriptConfig = Field(default_factory=ManuscriptConfig)
    fields: dict[Annotated[str, AfterValidator(field_name)], str] = Field(default_factory=dict)
    """demur's name for a field, and the user's."""
    grades: dict[str, GradeRule] = Field(default_factory=dict)
    _path: Path | None = PrivateAttr(default=None)
    _text: str = PrivateAttr(default="")
    _named: bool = PrivateAttr(default=True)

    def model_post_init(self, context: Any) -> None:
        if context:
            self._path, self._text = context.get("path"), context.get("text", "")
            self._named = context.get("named", True)

    @property
    def path(self) -> Path | None:
        """The file that it was read from, if any."""
        return self._path

    @property
    def named(self) -> bool:
        """The user chose it, with `--config` or in Python. A config that was merely found is not named."""
        return self._named

    def where(self, *setting: str | int) -> Location | None:
        """Gives a setting's place, for a fault that shows only once the config is used."""
        return Location(str(self._path), line_of(setting, self._text)) if self._path else None

    @field_validator("judges")
    @classmethod
    def _names_differ(cls, judges: tuple[JudgeConfig, ...]) -> tuple[JudgeConfig, ...]:
        names = [judge.name for judge in judges]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two judges are called {repeated!r}")
        return judges
