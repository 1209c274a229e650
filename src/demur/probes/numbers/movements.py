"""Reads "from A to B" in a sentence, with the size and the direction claimed for it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from demur.probes.numbers.wording import MOVEMENT
from demur.probes.printed import DIGITS, HEDGE_WORDS, NUMBER, PERCENT, Figure


class Measure(Enum):
    PERCENT = auto()
    POINTS = auto()
    FACTOR = auto()


@dataclass(frozen=True, slots=True)
class Size:
    figure: Figure
    measure: Measure
    hedged: bool


@dataclass(frozen=True, slots=True)
class Movement:
    first: Figure
    last: Figure
    size: Size | None
    words: tuple[str, ...]
    """Those that say which way it went, such as "fell" and "improvement"."""
    lead: str
    """The clause before the first number."""


_LINK_WORDS = (
    r"(?:to|from|in|on|at|for|and|or|with|when|while|after|before|by|of|over|across|as|but|which|an?|the)"
)
_UNIT = rf"(?: ?(?!{_LINK_WORDS}\b)[^\W\d][\w/]{{0,15}}| ?°[CF]?)"
_AMOUNT = r"(?:(?:about|approximately|only|just|an? (?:average|mean|baseline) of) )?[$€£]?"
_SPREAD = r"(?: ?± ?[\d.]+ ?%?| \((?:SD|SE)[^()]{1,15}\))?"
_WHERE = r"(?: (?:in|at|for|with|on|before|after|under)(?: (?!to\b|from\b|and\b)[\w-]{1,20}){1,3}| \([a-zA-Z -]{1,25}\))"
_FROM_TO = re.compile(
    rf"\b[Ff]rom {_AMOUNT}(?P<first>{NUMBER})(?P<first_unit>{PERCENT}|{_UNIT})??{_SPREAD}{_WHERE}?"
    rf" (?:down |up )?to {_AMOUNT}(?P<last>{NUMBER})(?!st|nd|rd|th|-\w)(?P<last_unit>{PERCENT}|{_UNIT})?{_SPREAD}"
)
_SIZE = (
    rf"(?P<hedge>{HEDGE_WORDS} (?:an? )?|[~≈] ?)?(?<![\w.,])(?P<sign>[-+])?(?P<size>{DIGITS})"
    rf"(?:(?P<points>[ -]?(?:(?:percentage|%)[ -])?points?| ?pp\b)|{PERCENT}|(?P<factor>[ -]?fold| ?[×x](?!\w)| times))"
)
_KIND = r"(?:(?:relative|absolute|overall) )?"
_OBJECT = (
    r"(?: (?!(?:as|when|while|if|with|and|but|by|going|moving|rang\w+|var\w+|is|was|were)\b)[\w'%-]{1,25})"
)
_MEANING = r"(?:(?:representing|corresponding to|yielding|which is|that is,?|i\.e\.,?|or|for) )?"
_SIZE_AFTER = tuple(
    re.compile(rf"{_WHERE}? ?(?:[,(;:—-] ?| ){_MEANING}{form}", re.I)
    for form in (
        rf"(?:an? )?{_KIND}{_SIZE} {_KIND}(?P<word>{MOVEMENT})\b(?!{_OBJECT}{{0,4}} (?:is|was|were|can)\b)",
        rf"an? {_KIND}(?P<word>{MOVEMENT}) of {_SIZE}(?! (?:is|was)\b)",
        rf"(?<=\()(?P<word>)(?=[-+]){_SIZE}\)",
    )
)
_SIZE_BEFORE = tuple(
    re.compile(rf"{form}(?P<apart>,| ?[(:—])? ?$", re.I)
    for form in (
        rf"{_SIZE} {_KIND}(?P<word>{MOVEMENT})(?: (?:in|of){_OBJECT}{{1,4}})?",
        rf"\b(?P<word>{MOVEMENT}){_OBJECT}{{0,5}}? (?:by |of )?{_SIZE}",
    )
)
_VERB = re.compile(rf"\b(?P<word>{MOVEMENT})(?<!tions){_OBJECT}{{0,4}}?,? \(?$", re.I)
_OF_A_RANGE = re.compile(r"\b(?:rang\w+|var(?:y|ies|ied|ying)|anywhere|rank\w*|position|place|scale)\b", re.I)
_AXIS = re.compile(r"°|(?:years?|months?|weeks?|days?|h|hours?|min|minutes|epochs?|layers?|[ap]m|K|nm|k?Hz)$")
_DURATION = re.compile(r"\b(?:times?|duration|latency|stay|survival|delay|runtime|wait\w*|lifespan)\b", re.I)
_MAGNITUDE = re.compile(r"(?:thousand|[mb]illion|trillion|[kKMB]|bn)$")
_REACH = 120


def movements(plain_text: str) -> Iterator[Movement]:
    previous_end = 0
    for found in _FROM_TO.finditer(plain_text):
        lead = plain_text[max(previous_end, found.start() - _REACH) : found.start()]
        tail = plain_text[found.end() : found.end() + _REACH]
        ahead = next(filter(None, (form.match(tail) for form in _SIZE_AFTER)), None)
        behind = next(filter(None, (form.search(lead) for form in _SIZE_BEFORE)), None)
        previous_end = found.end() + (ahead.end() if ahead else 0)
        units = [(found[unit] or "").strip() for unit in ("first_unit", "last_unit")]
        percent = any(re.fullmatch(PERCENT, unit) for unit in units)
        first, last = Figure.of(found["first"], percent), Figure.of(found["last"], percent)
        set_apart = bool(ahead or (behind and behind["apart"]))
        if not _comparable(first, last, *units) or _OF_A_RANGE.search(lead[-40:]):
            continue
        if _AXIS.match(units[1]) and not set_apart and not _DURATION.search(lead):
            continue
        sized = ahead or behind
        said = (match["word"] for match in (sized, _VERB.search(lead)) if match)
        yield Movement(first, last, _size(sized) if sized else None, tuple(filter(None, said)), lead)


def _comparable(first: Figure, last: Figure, first_unit: str, last_unit: str) -> bool:
    if (first.could_be_year and last.could_be_year) or first.value <= 0 or last.value < 0:
        return False
    if not first_unit:
        # In "from 800 to 1.2 million" the word belongs to the second number alone.
        return not _MAGNITUDE.match(last_unit) or last.value > first.value
    return first_unit.rstrip("s") == last_unit.rstrip("s") or not (last_unit or _MAGNITUDE.match(first_unit))


def _size(found: re.Match[str]) -> Size:
    measure = Measure.POINTS if found["points"] else Measure.FACTOR if found["factor"] else Measure.PERCENT
    return Size(Figure.of(found["size"], measure is Measure.PERCENT), measure, bool(found["hedge"]))
