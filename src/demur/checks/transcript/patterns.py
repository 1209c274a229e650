"""Helpers for the word lists and patterns that read a transcript."""

import re
from typing import Any, cast


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self._source = pattern, flags

    def __getattr__(self, name: str) -> Any:
        member = getattr(re.compile(*self._source), name)
        setattr(self, name, member)
        return member


def verbose(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """The pattern is compiled on first use, since most runs of demur need few of these or none."""
    return cast("re.Pattern[str]", _LazyPattern(pattern, re.VERBOSE | flags))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(phrases: str) -> str:
    """Makes a part of a verbose pattern from phrases that commas separate. A phrase may be a pattern."""
    choices = (r"\ ".join(phrase.split()) for phrase in phrases.split(",") if phrase.strip())
    return f"(?:{'|'.join(choices)})"
