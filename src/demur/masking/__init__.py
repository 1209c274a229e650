"""Masks keys and passwords before a judge, the ledger or a report sees them. Probes read the true text."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass, replace
from functools import cache
from typing import Any, TypeVar

from demur.codec import content_key
from demur.config import Config
from demur.core.evidence import Finding
from demur.core.items import Item
from demur.core.location import Location
from demur.masking.patterns import Secret, find_secrets, is_secret_value, secret_kind, secrets_under
from demur.masking.variables import environment_without_keys, environment_without_secrets, secret_values

__all__ = ["Masker", "Secret", "environment_without_secrets", "find_secrets"]

MOST_FOLLOWED = 50
"""Secrets of one item that are also sought in the rest of it. Each costs one more pass over its text."""
TELLING_START = 12
"""Characters of a secret that are masked with all that follows them, where a message cuts it short."""

T = TypeVar("T")
_DISTINCTIVE = re.compile(r"(?=.*[A-Za-z])(?=.*[^A-Za-z_.-]).{7,}|.{16,}", re.DOTALL)  # hunter2, not postgres


class Masker:
    """Replaces a variable's value by `[ITS_NAME]`, and any other secret by `[masked KIND]`."""

    def __init__(self, config: Config) -> None:
        """The config says which variables hold its judges' keys."""
        self._config = config
        values = secret_values(config)
        self._variables = {value: f"[{values[value]}]" for value in sorted(values, key=len, reverse=True)}

    def environment_without_keys(self) -> dict[str, str]:
        return environment_without_keys(self._config)

    def mask(self, text: str) -> str:
        return self._mask(text, {})

    def mask_item(self, item: Item, findings: tuple[Finding, ...] = ()) -> tuple[Item, tuple[Finding, ...]]:
        """Masks an item and what probes found in it. One without a secret comes back as the same object.

        A password that is named in one place is also masked where it stands alone.
        """
        seen: dict[str, str] = {}
        if (masked_id := self.mask(item.id)) != item.id:
            # The hash keeps two ids apart that differ only in their keys.
            item = replace(item, work=replace(item.work, id=f"{masked_id}-{content_key(item.id)[:6]}"))
        both = _rewritten((item, findings), lambda text, name: self._mask(text, seen, name))
        if not seen:
            return item, findings
        followed = dict([pair for pair in seen.items() if _DISTINCTIVE.fullmatch(pair[0])][:MOST_FOLLOWED])
        item, findings = _rewritten(both, lambda text, name: _replaced(text, followed))
        return item, _rewritten(findings, lambda text, name: _without_starts(text, followed))

    def _mask(self, text: str, seen: dict[str, str], name: str = "") -> str:
        for value, marker in self._variables.items():
            if value in text:
                seen[value], text = marker, text.replace(value, marker)
        pieces, done = [], 0
        for secret in secrets_under(name, text):
            marker = seen.setdefault(text[secret.start : secret.end], f"[masked {secret.kind}]")
            pieces += [text[done : secret.start], marker]
            done = secret.end
        if pieces:
            return "".join([*pieces, text[done:]])
        if name and (kind := secret_kind(name)) and is_secret_value(text):
            return seen.setdefault(text, f"[masked {kind}]")
        return text


def _replaced(text: str, markers: Mapping[str, str]) -> str:
    for value, marker in markers.items():
        text = text.replace(value, marker)
    return text


def _without_starts(text: str, markers: Mapping[str, str]) -> str:
    for value, marker in markers.items():
        while len(value) > TELLING_START and (start := text.find(value[:TELLING_START])) >= 0:
            shown = os.path.commonprefix([value, text[start : start + len(value)]])  # noqa: RUF071
            if shown in marker:
                break
            text = text[:start] + marker + text[start + len(shown) :]
    return text


def _rewritten(value: T, rewrite: Callable[[str, str], str], name: str = "") -> T:
    """Rewrites every text in a value, given the JSON key above it. What does not change is not copied."""
    given: Any = value
    kind: type = type(given)
    if kind is str:
        new: Any = rewrite(given, name)
    elif kind is tuple or kind is list:
        new = kind([_rewritten(each, rewrite, name) for each in given])
    elif kind is dict:
        new = {_rewritten(key, rewrite): _rewritten(each, rewrite, str(key)) for key, each in given.items()}
    else:
        changes = {
            field: rewritten
            for field in _text_fields(kind)
            if (old := getattr(given, field)) and (rewritten := _rewritten(old, rewrite)) is not old
        }
        return replace(given, **changes) if changes else value
    return value if new == given else new


@cache
def _text_fields(kind: type) -> tuple[str, ...]:
    """Ids and locations are left alone, since they must go on naming their call, item or file."""
    if not is_dataclass(kind) or kind is Location:
        return ()
    return tuple(field.name for field in fields(kind) if field.name not in ("id", "tool_call_id"))
