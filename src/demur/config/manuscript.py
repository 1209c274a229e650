from typing import Self

from pydantic import Field, model_validator

from demur.config.base import ConfigPath, Section, Share


class ManuscriptConfig(Section):
    results: ConfigPath | None = None
    sources: ConfigPath | None = None
    alpha: float = Field(default=0.05, gt=0, lt=1)
    local_model: bool = False
    entailment_model: str = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
    """A name on the model hub, or a folder."""
    disputed: tuple[str, ...] = ()
    """Each is a citation key, or some words of a citing sentence; so too in `methods_critical`."""
    methods_critical: tuple[str, ...] = ()
    seed: int = 0
    sample_share: Share = 0.1
    sample_least: int = Field(default=3, ge=0)
    sample_most: int = Field(default=10, ge=0)

    @model_validator(mode="after")
    def _sample_has_room(self) -> Self:
        if self.sample_least > self.sample_most:
            raise ValueError("sample_least is more than sample_most")
        return self
