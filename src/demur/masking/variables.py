"""The environment variables that hold secrets."""

import os
import re
from collections.abc import Set
from functools import lru_cache
from urllib.parse import unquote

from demur.config import Config

SHORTEST_VALUE = 8
"""Local servers take placeholders such as "none" for a key, and masking those would garble the text."""

_SERVICES = "ANTHROPIC|ARS|AZURE_OPENAI|CROSSREF|DEMUR|GEMINI|GOOGLE|OPENAI|OPENALEX|S2|SEMANTIC_?SCHOLAR"
_OWN_KEY = re.compile(rf"(?:{_SERVICES})_(?:\w*_)?(?:KEY|SECRET|TOKEN)")  # OPENAI_API_KEY
_SECRET_NAME = re.compile(
    r"""
      (?: PASSWORD | PASSWD | PASSPHRASE | SECRET | TOKEN | APIKEY | CREDENTIALS? ) $   # PGPASSWORD
    | _ (?: KEY | PASS | PWD | PAT | AUTH ) $                                           # STRIPE_KEY
    | (?: ^ | _ ) (?: SECRET_KEY | ACCESS_KEY | API_KEY | PASSWORD ) _ (?! FILE | PATH | STORE )  # API_KEY_2
    """,
    re.VERBOSE | re.IGNORECASE,
)
_IN_ADDRESS = re.compile(r"://[^\s:/@]*:([^\s/]+)@|[?&]password=([^\s&]+)")  # postgresql://app:s3cret@db
_ORDINARY = re.compile(
    r"""
      [A-Za-z][a-z]{0,10} | \d{1,11}                    # postgres  30000000
    | [a-z]{1,8} _ [a-z]{1,8}                           # created_at
    | [~.]* (?: / [\w.-]{1,24} )+ /?                    # a path to the file that holds the secret
    """,
    re.VERBOSE,
)


def secret_values(config: Config) -> dict[str, str]:
    """Gives each value that is to be masked, with its variable's name. An ordinary word is left alone."""
    return dict(_secrets_among(tuple(os.environ.items()), frozenset(_judges_variables(config))))


@lru_cache(maxsize=1)
def _secrets_among(variables: tuple[tuple[str, str], ...], own: frozenset[str]) -> dict[str, str]:
    """An open gate asks before every run, and the environment seldom changes between two."""
    values = {}
    for name, value in sorted(variables):
        if name in own or (_SECRET_NAME.search(name) and not _ORDINARY.fullmatch(value.strip())):
            values[value.strip()] = name
        elif "://" in value and (address := _IN_ADDRESS.search(value)):
            password = address[1] or address[2]
            values |= {each: name for each in (password, unquote(password)) if not _ORDINARY.fullmatch(each)}
    return {value: name for value, name in values.items() if len(value) >= SHORTEST_VALUE}


def environment_without_keys(config: Config) -> dict[str, str]:
    """For the user's own commands, which keep their secrets and get none of demur's keys."""
    own = _judges_variables(config)
    return {
        name: value for name, value in os.environ.items() if not (name in own or _OWN_KEY.fullmatch(name))
    }


def environment_without_secrets(config: Config) -> dict[str, str]:
    """For code that is under examination, which gets no secret at all."""
    return {
        name: value
        for name, value in environment_without_keys(config).items()
        if not (_SECRET_NAME.search(name) or _IN_ADDRESS.search(value) or name == "SSH_AUTH_SOCK")
    }


def _judges_variables(config: Config) -> Set[str]:
    return {name for judge in config.judges for name in judge.secret_variables}
