"""`demur.toml`, a module a table."""

from pydantic import Field, field_validator

from demur.config.base import Section
from demur.config.checks import CheckConfig, ProbesConfig, RuleConfig
from demur.config.judges import JudgeConfig, SpendConfig
from demur.config.manuscript import ManuscriptConfig
from demur.config.registries import RegistriesConfig
from demur.config.routing import RoutingConfig
from demur.config.server import TokenConfig


class Config(Section):
    judges: tuple[JudgeConfig, ...] = Field(default=(), alias="judge")
    checks: tuple[CheckConfig, ...] = Field(default=(), alias="check")
    rules: tuple[RuleConfig, ...] = Field(default=(), alias="rule")
    tokens: tuple[TokenConfig, ...] = Field(default=(), alias="token")
    routing: RoutingConfig = Field(default_factory=RoutingConfig)
    probes: ProbesConfig = Field(default_factory=ProbesConfig)
    spend: SpendConfig = Field(default_factory=SpendConfig)
    registries: RegistriesConfig = Field(default_factory=RegistriesConfig)
    manuscript: ManuscriptConfig = Field(default_factory=ManuscriptConfig)
    fields: dict[str, str] = Field(default_factory=dict)
    """demur's name for a field, and the user's."""

    @field_validator("judges")
    @classmethod
    def _names_differ(cls, judges: tuple[JudgeConfig, ...]) -> tuple[JudgeConfig, ...]:
        names = [judge.name for judge in judges]
        if repeated := next((name for name in names if names.count(name) > 1), None):
            raise ValueError(f"two judges are called {repeated!r}")
        return judges
