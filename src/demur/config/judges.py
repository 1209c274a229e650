from ipaddress import ip_address
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator, model_validator

from demur.config.base import Section

Persona = Literal["strict", "balanced", "lenient"]


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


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
    search: bool | None = None
    """Whether it may search the web for a reference. Gemini does so only when told to."""
    reasoning_effort: str | None = Field(default=None, pattern=r"^[a-z]+$")
    concurrency: int = Field(default=16, ge=1, le=1024)
    timeout: float = Field(default=120, gt=0)
    retries: int = Field(default=2, ge=0, le=10)
    requests_per_minute: float | None = Field(default=None, gt=0)
    max_input_chars: int | None = Field(default=None, ge=1)
    max_output_tokens: int = Field(default=4096, ge=1)
    input_price: float | None = Field(default=None, ge=0)
    output_price: float | None = Field(default=None, ge=0)
    """Prices are for a million tokens."""

    @field_validator("base_url")
    @classmethod
    def _is_web_address(cls, url: str) -> str:
        return checked_url(url)

    @field_validator("api_key_env")
    @classmethod
    def _is_a_name(cls, name: str) -> str:
        if not (name.isascii() and name.isidentifier()):
            raise ValueError("this takes the name of an environment variable, not the key itself")
        return name

    @model_validator(mode="after")
    def _local_has_an_address(self) -> Self:
        if self.provider == "local" and not is_loopback(self.base_url or ""):
            raise ValueError('provider "local" needs a base_url on this machine, such as localhost')
        if self.local and not self.base_url:
            raise ValueError("local = true needs the base_url of your own server")
        return self


def checked_url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("this takes an address that starts with http:// or https://")
    if "@" in parts.netloc or parts.query:
        raise ValueError("the address must hold no password or query; a key belongs in a variable")
    return url.strip().rstrip("/")


class SpendConfig(Section):
    max_calls: int | None = Field(default=None, ge=0)
    max_spend: float | None = Field(default=None, ge=0)
