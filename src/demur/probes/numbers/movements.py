"""Reads two figures that a sentence compares, with the size and the direction claimed for the change."""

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
    subject: str
    """What it is a change in, where that is said after it."""


@dataclass(frozen=True, slots=True)
class Movement:
    first: Figure
    last: Figure
    unit: str
    ordered: bool
    """In "A versus B", either may be the starting point."""
    size: Size | None
    words: tuple[str, ...]
    """Those that say which way it went, such as "fell" and "improvement"."""
    lead: str
    """The clause before the first number."""


_LINKS = (
    r"(?:to|from|per|in|on|at|for|and|or|with|when|while|after|before|by|of|over|as|but|an?|the|vs|versus)"
)
_UNIT = rf"(?:{PERCENT}| ?(?!(?:{_LINKS}|across|which|compared)\b)[^\W\d][\w/]{{0,15}}| ?°[CF]?)"
_AMOUNT = r"(?:(?:about|approximately|only|just|an? (?:average|mean|baseline) of) )?[$€£]?"
_SPREAD = r"(?: ?± ?[\d.]+ ?%?| \((?:SD|SE)[^()]{1,15}\)| per [\w,]{1,9}(?: (?!to\b)[a-z]{3,12}){0,2})?"
_WHERE = (
    r"(?: (?:in|at|for|with|on|before|after|under)"
    r"(?: (?!(?:to|from|and|vs|versus|compared)\b)[\w-]{1,20}){1,3}| \([a-zA-Z -]{1,25}\))"
)
_VERSUS = r",? (?:vs\.?|versus|compared (?:to|with)) (?:the baseline(?:'s| of)? )?"
_REDUCED_THIS = r"(?<=[a-z]),? [^\d.;]{1,120}? (?:this|it|that) to "
_PAIR = re.compile(
    rf"(?P<opening>\b[Ff]rom )?{_AMOUNT}(?P<first>{NUMBER})(?P<first_unit>{_UNIT})??{_SPREAD}{_WHERE}?"
    r"(?:(?(opening) (?:down |up )?to |(?!))| ?(?:→|->) ?"
    rf"|(?P<versus>{_VERSUS})|(?P<distant>{_REDUCED_THIS}))"
    rf"{_AMOUNT}(?P<last>{NUMBER})(?!st|nd|rd|th|-\w)(?P<last_unit>{_UNIT})?{_SPREAD}"
)
_SIZE = (
    rf"(?P<hedge>{HEDGE_WORDS} (?:an? )?|[~≈] ?)?(?<![\w.,])[-+]?(?P<size>{DIGITS})"
    rf"(?:(?P<points>[ -]?(?:(?:percentage|%)[ -])?points?| ?pp\b)|{PERCENT}"
    r"|(?P<factor>[ -]?fold| ?[×x](?!\w)| times))"
)
_KIND = r"(?:(?:relative|absolute|overall) )?"
_WORD = (
    r"(?: (?!(?:as|when|while|if|with|and|but|by|going|moving|rang\w+|var\w+|is|was|were)\b)[\w'%-]{1,25})"
)
_MEANING = r"(?:(?:representing|corresponding to|which is|that is,?|i\.e\.,?|or) )?"
_SIZE_AFTER = tuple(
    re.compile(rf"{_WHERE}?\)? ?[,(;:—-] ?{_MEANING}{form}", re.I)
    for form in (
        rf"(?:an? )?{_KIND}{_SIZE} {_KIND}(?P<word>{MOVEMENT})\b(?!{_WORD}{{0,4}} (?:is|was|were|can)\b)",
        rf"an? {_KIND}(?P<word>{MOVEMENT}) of {_SIZE}(?! (?:is|was)\b)",
        rf"(?<=\()(?P<word>)(?=[-+]){_SIZE}\)",
    )
)
_SIZE_BEFORE = tuple(
    re.compile(rf"{form}(?P<apart>,| ?[(:—])? ?$", re.I)
    for form in (
        rf"{_SIZE} {_KIND}(?P<word>{MOVEMENT})(?: (?:in|of){_WORD}{{1,4}})?",
        rf"\b(?P<word>{MOVEMENT}){_WORD}{{0,5}}? (?:by |of )?{_SIZE}",
    )
)
_SUBJECT = re.compile(rf" in{_WORD}{{1,3}}")
_VERB = re.compile(rf"\b(?P<word>{MOVEMENT})(?<!tions){_WORD}{{0,4}}?,? \(?$", re.I)
_OF_A_RANGE = re.compile(r"\b(?:rang\w+|var(?:y|ies|ied|ying)|anywhere|rank\w*|position|place|scale)\b", re.I)
_AXIS = re.compile(r"°|(?:years?|months?|weeks?|days?|h|hours?|min|minutes|epochs?|layers?|[ap]m|K|nm|k?Hz)$")
_DURATION = re.compile(r"\b(?:times?|duration|latency|stay|survival|delay|runtime|wait\w*|lifespan)\b", re.I)
_MAGNITUDE = re.compile(r"(?:thousand|[mb]illion|trillion|[kKMB]|bn)$")
_REACH = 120


def movements(plain_text: str) -> Iterator[Movement]:
    previous_end = 0
    for pair in _PAIR.finditer(plain_text):
        lead = plain_text[max(previous_end, pair.start() - _REACH) : pair.start()]
        tail = plain_text[pair.end() : pair.end() + _REACH]
        ahead = next(filter(None, (form.match(tail) for form in _SIZE_AFTER)), None)
        previous_end = pair.end() + (ahead.end() if ahead else 0)
        if not _OF_A_RANGE.search(lead[-40:]) and (movement := _movement(pair, lead, ahead)):
            yield movement


def _movement(pair: re.Match[str], lead: str, ahead: re.Match[str] | None) -> Movement | None:
    behind = next(filter(None, (form.search(lead) for form in _SIZE_BEFORE)), None)
    first_unit, last_unit = ((pair[unit] or "").strip() for unit in ("first_unit", "last_unit"))
    percent = any(re.fullmatch(PERCENT, unit) for unit in (first_unit, last_unit))
    first, last = Figure.of(pair["first"], percent), Figure.of(pair["last"], percent)
    set_apart = bool(ahead or (behind and behind["apart"]))
    ordered = not (pair["versus"] or pair["distant"])
    if not _comparable(first, last, first_unit, last_unit) or (pair["distant"] and first_unit != last_unit):
        return None
    # In "fell by 20% from 10 to 30 °C", the two figures are the conditions and not what fell.
    if not set_apart and (not ordered or (_AXIS.match(last_unit) and not _DURATION.search(lead))):
        return None
    sized = ahead or behind
    size = _size(sized) if sized else None
    sayers = (None if size and size.subject else sized, _VERB.search(lead))
    words = tuple(sayer["word"] for sayer in sayers if sayer and sayer["word"])
    return Movement(first, last, last_unit, ordered, size, words, lead)


def _comparable(first: Figure, last: Figure, first_unit: str, last_unit: str) -> bool:
    are_years = first.could_be_year and last.text.isdigit() and first.value < last.value < 2500
    if are_years or first.value <= 0 or last.value < 0:
        return False
    if not first_unit:
        # In "from 800 to 1.2 million" the word belongs to the second number alone.
        return not _MAGNITUDE.match(last_unit) or last.value > first.value
    return first_unit.rstrip("s") == last_unit.rstrip("s") or not (last_unit or _MAGNITUDE.match(first_unit))


def _size(found: re.Match[str]) -> Size:
    measure = Measure.POINTS if found["points"] else Measure.FACTOR if found["factor"] else Measure.PERCENT
    subject = _SUBJECT.match(found.string, found.end())
    figure = Figure.of(found["size"], measure is Measure.PERCENT)
    return Size(figure, measure, bool(found["hedge"]), subject[0] if subject else "")
