"""Which API a judge speaks, where, and with which keys. A model's status plays no part in it."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field

from demur.config.judges import COMPATIBLE, LOCAL, PROVIDERS, JudgeConfig, checked_url
from demur.core.errors import InputError

COMPATIBLE_URL = "ARS_OPENAI_COMPAT_BASE_URL"
COMPATIBLE_KEY = "ARS_OPENAI_COMPAT_API_KEY"


@dataclass(frozen=True, slots=True)
class Endpoint:
    provider: str
    url: str
    """It is empty when nothing says where the model is served."""
    key: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    query: Mapping[str, str] = field(repr=False)
    secrets: tuple[str, ...] = field(repr=False)
    """The values that came from variables."""
    lacks: str | None
    """What must be set before a call can be made."""

    @property
    def grounded(self) -> bool:
        """The API reports its web searches."""
        return PROVIDERS[self.provider].grounded

    @property
    def is_first_party(self) -> bool:
        return self.url == PROVIDERS[self.provider].url


def endpoint_of(judge: JudgeConfig) -> Endpoint:
    """A provider's usual key goes to its own host alone; any other host gets only a key named for it."""
    name = _provider_of(judge)
    provider = PROVIDERS[name]
    if provider.url and judge.base_url in (None, provider.url):
        url, key_variables = provider.url, provider.key_variables
    elif judge.base_url:
        url, key_variables = judge.base_url, ()
    else:
        url, key_variables = _compatible_url(), (COMPATIBLE_KEY,)
    if judge.api_key_env:
        key_variables = (judge.api_key_env,)
    key_variable = next(filter(_value, key_variables), key_variables[0] if key_variables else None)
    needed = [*filter(None, [key_variable]), *judge.headers_env.values(), *judge.query_env.values()]
    return Endpoint(
        name,
        url,
        _value(key_variable) if key_variable else "",
        judge.headers | {header: _value(variable) for header, variable in judge.headers_env.items()},
        judge.query | {parameter: _value(variable) for parameter, variable in judge.query_env.items()},
        tuple(map(_value, needed)),
        _lack(url, needed),
    )


def _value(variable: str) -> str:
    return os.environ.get(variable, "").strip()


def _lack(url: str, variables: list[str]) -> str | None:
    if not url:
        return f"no route to this model: give it a base_url, or set {COMPATIBLE_URL} and {COMPATIBLE_KEY}"
    for variable in variables:
        if not (value := _value(variable)):
            return f"{variable} is not set"
        if not (value.isascii() and value.isprintable()):
            return f"{variable} holds characters that no key has"
    return None


def _provider_of(judge: JudgeConfig) -> str:
    if judge.provider:
        return COMPATIBLE if judge.provider == LOCAL else judge.provider
    model = judge.model.lower()
    implied = (name for name, known in PROVIDERS.items() if known.prefix and model.startswith(known.prefix))
    return next(implied, COMPATIBLE)


def _compatible_url() -> str:
    url = _value(COMPATIBLE_URL)
    try:
        return url and checked_url(url)
    except ValueError as error:
        raise InputError(f"{COMPATIBLE_URL}: {error}") from error
