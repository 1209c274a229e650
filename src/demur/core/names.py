"""Ids, classes and people's names: short, and on one line."""

import re

from demur.core import limits
from demur.core.errors import InputError

_CONTROL = re.compile("[\x00\n\r\ud800-\udfff]")


def checked_name(name: str, what: str) -> str:
    if not name.strip():
        raise InputError(f"{what} is empty")
    if len(name) > limits.NAME_CHARS:
        raise InputError(f"{what} is longer than the limit of {limits.NAME_CHARS} characters")
    if _CONTROL.search(name):
        raise InputError(f"{what} must be text on one line")
    return name
