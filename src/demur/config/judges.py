"""`[[judge]]`, `[[rubric]]` and `[spend]`, and the providers that a judge may name."""

import re
from dataclasses import dataclass
from ipaddress import ip_address
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, Field, field_validator, model_validator

from demur.config.base import Section
from demur.config.checks import Texts
from demur.core import limits

Persona = Literal["strict", "balanced", "lenient"]


@dataclass(frozen=True, slots=True)
class Provider:
    api: str
    """The module under `demur.judges.providers`, and its subclass of `ProviderApi`."""
    prefix: str | None = None
    """A model id that starts so implies this provider."""
    url: str | None = None
    key_variables: tuple[str, ...] = ()
    """The usual key, which goes to `url` alone."""
    grounded: bool = False
    """The API reports its web searches."""


COMPATIBLE, LOCAL = "compatible", "local"
PROVIDERS = {
    "openai": Provider("openai:Responses", "gpt-", "https://api.openai.com/v1", ("OPENAI_API_KEY",), True),
    "google": Provider(
        "google:GenerateContent",
        "gemini",
        "https://generativelanguage.googleapis.com",
        ("GOOGLE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"),
        True,
    ),
    "anthropic": Provider(
        "anthropic:Messages", "claude-", "https://api.anthropic.com", ("ANTHROPIC_API_KEY",), True
    ),
    COMPATIBLE: Provider("compatible:ChatCompletions"),
}

_SECRET_NAME = re.compile(
    r"""
    authorization | cookie | password | secret   # Proxy-Authorization, client_secret
    | (?:key|token|sig|signature)$               # api-key, X-Auth-Token, sig
    | ^code$                                     # the key of an Azure function
    """,
    re.IGNORECASE | re.VERBOSE,
)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def checked_url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("this takes an address that starts with http:// or https://")
    if "@" in parts.netloc or parts.query:
        raise ValueError("the address must hold no password or query; a key belongs in a variable")
    return url.strip().rstrip("/")


def _variable_name(name: str) -> str:
    if not (name.isascii() and name.isidentifier()):
        raise ValueError("this takes the name of an environment variable, not the key itself")
    return name


def _header_value(value: str) -> str:
    if not (value.isascii() and value.isprintable()):
        raise ValueError("a header's value must be one line of ASCII")
    return value.strip()


Variable = Annotated[str, AfterValidator(_variable_name)]
HeaderName = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]+$")]


class JudgeConfig(Section):
    name: str = Field(min_length=1)
    model: str = Field(min_length=1)
    provider: str | None = None
    base_url: str | None = None
    api_key_env: Variable | None = None
    headers: dict[HeaderName, Annotated[str, AfterValidator(_header_value)]] = Field(default_factory=dict)
    headers_env: dict[HeaderName, Variable] = Field(default_factory=dict)
    query: dict[str, str] = Field(default_factory=dict)
    query_env: dict[str, Variable] = Field(default_factory=dict)
    persona: Persona = "balanced"
    local: bool = False
    spare: bool = False
    """It is off the panel, and the learned policy may ask it."""
    search: bool | None = None
    """Whether it may search the web for a reference. Gemini does so only when told to."""
    reasoning_effort: str | None = Field(default=None, pattern=r"^[a-z]+$")
    concurrency: int = Field(default=16, ge=1, le=1024)
    timeout: float | None = Field(default=None, gt=0)
    """Left out, it is the provider's default, as is `max_output_tokens`."""
    retries: int = Field(default=2, ge=0, le=10)
    requests_per_minute: float | None = Field(default=None, gt=0)
    max_input_chars: int | None = Field(default=None, ge=1)
    pass_on_parts: bool = False
    """Its pass stands without review, though it read the item in parts."""
    max_output_tokens: int | None = Field(default=None, ge=1)
    input_price: float | None = Field(default=None, ge=0)
    output_price: float | None = Field(default=None, ge=0)
    """Prices are for a million tokens."""

    @property
    def is_own_server(self) -> bool:
        return self.local or self.provider == LOCAL

    @property
    def secret_variables(self) -> tuple[str, ...]:
        """The variables that this table names. Their values must reach no ledger, report or command."""
        names = (self.api_key_env, *self.headers_env.values(), *self.query_env.values())
        return tuple(filter(None, names))

    @model_validator(mode="before")
    @classmethod
    def _query_leaves_the_address(cls, table: Any) -> Any:
        """Azure gives its addresses with `?api-version=`."""
        url = table.get("base_url") if isinstance(table, dict) else None
        if not isinstance(url, str) or "?" not in url or not isinstance(table.get("query", {}), dict):
            return table
        address, _, query = url.strip().partition("?")
        given = dict(parse_qsl(query, keep_blank_values=True))
        return table | {"base_url": address, "query": given | table.get("query", {})}

    @field_validator("provider")
    @classmethod
    def _is_known(cls, provider: str | None) -> str | None:
        if provider not in (*PROVIDERS, LOCAL, None):
            raise ValueError(f"this takes one of {', '.join(PROVIDERS)} and {LOCAL}")
        return provider

    @field_validator("base_url")
    @classmethod
    def _is_web_address(cls, url: str | None) -> str | None:
        return url if url is None else checked_url(url)

    @field_validator("headers", "query")
    @classmethod
    def _holds_no_key(cls, values: dict[str, str]) -> dict[str, str]:
        if name := next(filter(_SECRET_NAME.search, values), None):
            raise ValueError(f"{name} looks like a key; name its variable in headers_env or query_env")
        return values

    @model_validator(mode="after")
    def _local_has_an_address(self) -> Self:
        if self.provider == LOCAL and not is_loopback(self.base_url or ""):
            raise ValueError('provider "local" needs a base_url on this machine, such as localhost')
        if self.local and not self.base_url:
            raise ValueError("local = true needs the base_url of your own server")
        return self


class RubricConfig(Section):
    classes: Texts = Field(default=("*",), alias="class", min_length=1)
    criteria: Texts = Field(min_length=1, max_length=limits.RUBRIC_CRITERIA)

    @field_validator("criteria")
    @classmethod
    def _each_is_one_line(cls, criteria: tuple[str, ...]) -> tuple[str, ...]:
        if not all(map(str.strip, criteria)):
            raise ValueError("a criterion is empty")
        return tuple(" ".join(criterion.split()) for criterion in criteria)


class SpendConfig(Section):
    max_calls: int | None = Field(default=None, ge=0)
    max_spend: float | None = Field(default=None, ge=0)
