"""Finds items by a part of their id, their file or their text."""

import re
from dataclasses import dataclass

from demur.core.entries import Entry
from demur.ledger import Ledger

MOST_MATCHES = 50
MOST_CANDIDATES = 2000
MOST_WORDS = 12


@dataclass(frozen=True, slots=True)
class SearchResult:
    entries: list[Entry]
    """The latest entry of each item: those whose id matches first, and otherwise the newest first."""
    is_whole: bool


def search(ledger: Ledger, query: str) -> SearchResult:
    """Every word must be found, in any letter case. Votes and rationales are not searched."""
    words = query.casefold().split()[:MOST_WORDS]
    # The databases fold only ASCII alike, so they narrow the search by that part of the words.
    ascii_parts = re.findall(r"[A-Za-z0-9_.-]+", " ".join(query.split()[:MOST_WORDS]))[:MOST_WORDS]
    candidates = ledger.entries.mentioning(ascii_parts, MOST_CANDIDATES) if words else []
    found: dict[str, Entry] = {}
    for entry in candidates:
        if _has_all(f"{entry.id} {entry.location.file} {entry.text}", words):
            found.setdefault(entry.item_key, entry)
    entries = sorted(found.values(), key=lambda entry: not _has_all(entry.id, words))
    is_whole = len(entries) <= MOST_MATCHES and len(candidates) < MOST_CANDIDATES
    return SearchResult(entries[:MOST_MATCHES], is_whole)


def _has_all(text: str, words: list[str]) -> bool:
    folded = text.casefold()
    return all(word in folded for word in words)
