"""Reads what GRIM needs to know about a mean: that it is of whole numbers, and of how many."""

import re
from collections.abc import Sequence

from demur.claims.passages import content_words

PEOPLE = (
    r"(?:(?:participant|respondent|patient|subject|undergraduate|student|adult|volunteer)s"
    r"|children|(?:wo)?men|people)"
)
NOT_A_PLAIN_MEAN = re.compile(r"\b(?:adjusted|weighted|marginal|imputed|slider|analog(?:ue)?|trials)\b", re.I)

_ANCHOR = r"(?:\s\([^()]{1,40}\))"  # (not at all)
_WHOLE_NUMBERS = re.compile(
    rf"""
      \b likert | \b whole.numbers? \b | \b integer
    | \b \d\d? [\s-] point \s (?:\w+\s)? (?: scale | item | rating )                 # a 7-point scale
    | \b scale \s (?:ranging\s)? (?:from|of) \s \d {_ANCHOR}? \s to \s \d\d? \b      # a scale from 1 to 7
    | \b \d \s? (?:-|to) \s? \d\d? \s (?:rating\s)? scale                            # a 1-7 scale
    | \b from \s [01] {_ANCHOR} \s to \s \d\d? {_ANCHOR}                        # from 1 (never) to 7 (always)
    | \( [01] \s?=\s? [a-z][^()=]{{1,40}} (?: [,;] | \sto ) \s \d\d? \s?=\s? [a-z]   # (1 = never, 7 = always)
    """,
    re.I | re.X,
)
_ITEMS = re.compile(r"\b(\d\d?|single)[ -](?:(?:\d+-point |likert\S* ){0,2})(?:item|question)s?\b", re.I)
_UNCOUNTED_ITEMS = re.compile(
    r"\b(?:items|questions|scales|subscales?|questionnaire|inventory|index|composite"
    r"|averag(?:ed|ing)(?! \d))\b",
    re.I,
)
_SIZE = re.compile(rf"\b[Nn] ?= ?(\d{{1,6}})(?![.,]?\d)|(?<![\d.,])(\d{{1,6}}) (?:[a-z]+ )??{PEOPLE}\b")
_BY_SEX = re.compile(r"(?<=[(,;]) ?\d+%? (?:(?:wo)?men|(?:fe)?males?)\b")
"""As in "(12 women)", which only describes the sample."""
_PART_OF_SAMPLE = re.compile(
    r"\b(?:(?:sub)?groups?|conditions?|arms?|controls?|assigned|randomi[sz]ed|exclu\w+|missing"
    r"|dropped|withdrew|than|among|who|(?:wo)?men|(?:fe)?males?|studies|experiments)\b",
    re.I,
)
_ANY_RATING = ""
_WORDS_OF_METHOD = content_words(
    "participants respondents rated measured assessed reported scale point likert item items single "
    "using used not all very much each after before then how strongly agree disagree ranging mean study task"
)


def items_averaged(text: str) -> int | None:
    """Gives the number of whole numbers that each person gave, if the text makes that clear."""
    if not _WHOLE_NUMBERS.search(text) or NOT_A_PLAIN_MEAN.search(text):
        return None
    if counts := {int(word) if word.isdigit() else 1 for word in _ITEMS.findall(text)}:
        return counts.pop() if len(counts) == 1 else None
    return None if _UNCOUNTED_ITEMS.search(text) else 1


def sizes_in(text: str) -> set[int]:
    return {int(named or counted) for named, counted in _SIZE.findall(text)}


def whole_sample(text: str) -> int | None:
    """Gives the one n of a text that speaks of no groups and no losses."""
    sizes = sizes_in(_BY_SEX.sub("", text))
    return sizes.pop() if len(sizes) == 1 and not speaks_of_part(text) else None


def speaks_of_part(text: str) -> bool:
    return bool(_PART_OF_SAMPLE.search(_BY_SEX.sub("", text)))


def _stems(text: str) -> set[str]:
    return {word[:5] for word in content_words(text) - _WORDS_OF_METHOD if len(word) > 3 and word.isalpha()}


class DescribedScales:
    """The scales that the methods describe, by the words for what each measures."""

    def __init__(self, paragraphs: Sequence[Sequence[str]]) -> None:
        self.n = whole_sample(" ".join(text for texts in paragraphs for text in texts))
        self._items: dict[str, set[int | None]] = {}
        for texts in paragraphs:
            of_paragraph = items_averaged(" ".join(texts))
            for text in filter(_WHOLE_NUMBERS.search, texts):
                items = items_averaged(text) if _ITEMS.search(text) else of_paragraph
                for stem in {*_stems(text), _ANY_RATING}:
                    self._items.setdefault(stem, set()).add(items)

    def items_for(self, clause: str) -> int | None:
        named = _stems(clause) & self._items.keys() or ({_ANY_RATING} if "rating" in clause else set())
        counts = {count for stem in named for count in self._items.get(stem, ())}
        return counts.pop() if len(counts) == 1 else None
