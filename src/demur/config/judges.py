from typing import Literal

from pydantic import Field

from demur.config.base import Section

Persona = Literal["strict", "balanced", "lenient"]


class JudgeConfig(Section):
    name: str = Field(min_length=1)
    model: str = Field(min_length=1)
    provider: Literal["compatible", "openai", "google", "anthropic", "local"] | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    persona: Persona = "balanced"
    local: bool = False
    spare: bool = False
    """Off the panel; the learned policy may ask it."""
    concurrency: int = Field(default=16, ge=1, le=1024)
    timeout: float = Field(default=120, gt=0)
    retries: int = Field(default=2, ge=0, le=10)
    requests_per_minute: float | None = Field(default=None, gt=0)
    max_input_chars: int | None = Field(default=None, ge=1)
    max_output_tokens: int = Field(default=4096, ge=1)
    input_price: float | None = Field(default=None, ge=0)
    output_price: float | None = Field(default=None, ge=0)
    """Prices are for a million tokens."""


class SpendConfig(Section):
    max_calls: int | None = Field(default=None, ge=0)
    max_spend: float | None = Field(default=None, ge=0)
