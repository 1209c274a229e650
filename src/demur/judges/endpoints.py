"""Which API a judge speaks, where, and with which key. A model's status plays no part in it."""

import os
from dataclasses import dataclass, field
from enum import StrEnum

from demur.config.judges import JudgeConfig, checked_url
from demur.core.errors import InputError

COMPATIBLE_URL = "ARS_OPENAI_COMPAT_BASE_URL"
COMPATIBLE_KEY = "ARS_OPENAI_COMPAT_API_KEY"
NO_KEY = "no-key"
"""For a server that wants none. The SDKs would take an empty key as leave to find one themselves."""


class Provider(StrEnum):
    OPENAI = "openai"
    GOOGLE = "google"
    ANTHROPIC = "anthropic"
    COMPATIBLE = "compatible"


@dataclass(frozen=True, slots=True)
class _FirstParty:
    prefix: str
    url: str
    key_variables: tuple[str, ...]


_FIRST_PARTIES = {
    Provider.OPENAI: _FirstParty("gpt-", "https://api.openai.com/v1", ("OPENAI_API_KEY",)),
    Provider.GOOGLE: _FirstParty(
        "gemini",
        "https://generativelanguage.googleapis.com",
        ("GOOGLE_AI_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY"),
    ),
    Provider.ANTHROPIC: _FirstParty("claude-", "https://api.anthropic.com", ("ANTHROPIC_API_KEY",)),
}


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: Provider
    url: str
    """Empty when nothing says where the model is served."""
    key_variables: tuple[str, ...]
    """None are named for a server that takes no key."""
    key: str = field(repr=False)

    @property
    def grounded(self) -> bool:
        """The API reports its web searches."""
        return self.provider is not Provider.COMPATIBLE

    @property
    def lacks(self) -> str | None:
        """What must be set before a call can be made."""
        if not self.url:
            return f"no route to this model: give it a base_url, or set {COMPATIBLE_URL} and {COMPATIBLE_KEY}"
        if self.key_variables and not self.key:
            return f"{self.key_variables[0]} is not set"
        if not (self.key.isascii() and self.key.isprintable()):
            return f"{self.key_variables[0]} holds characters that no key has"
        return None


def endpoint_of(judge: JudgeConfig) -> Endpoint:
    """A provider's usual key goes to its own host alone; any other host gets only a key named for it."""
    provider = _provider_of(judge)
    party = _FIRST_PARTIES.get(provider)
    if party and judge.base_url in (None, party.url):
        url, variables = party.url, party.key_variables
    elif judge.base_url:
        url, variables = judge.base_url, ()
    else:
        url, variables = _compatible_url(), (COMPATIBLE_KEY,)
    if judge.api_key_env:
        variables = (judge.api_key_env,)
    keys = (os.environ.get(variable, "").strip() for variable in variables)
    return Endpoint(provider, url, variables, next(filter(None, keys), ""))


def _provider_of(judge: JudgeConfig) -> Provider:
    if judge.provider:
        return Provider.COMPATIBLE if judge.provider == "local" else Provider(judge.provider)
    model = judge.model.lower()
    implied = (provider for provider, party in _FIRST_PARTIES.items() if model.startswith(party.prefix))
    return next(implied, Provider.COMPATIBLE)


def _compatible_url() -> str:
    url = os.environ.get(COMPATIBLE_URL, "").strip()
    try:
        return url and checked_url(url)
    except ValueError as error:
        raise InputError(f"{COMPATIBLE_URL}: {error}") from error
