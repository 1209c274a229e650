"""Helpers for the word lists and patterns that read a transcript."""

import re


def verbose(pattern: str, flags: int = 0) -> re.Pattern[str]:
    return re.compile(pattern, re.VERBOSE | flags)


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def any_of(phrases: str) -> str:
    """Makes a part of a verbose pattern from phrases that commas separate. A phrase may be a pattern."""
    return (
        "(?:" + "|".join(r"\ ".join(phrase.split()) for phrase in phrases.split(",") if phrase.strip()) + ")"
    )
