"""Reads two figures that a sentence compares, with the size and the direction claimed for the change."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from demur.claims.printed import MAGNITUDES, NUMBER, PERCENT, Figure
from demur.manuscripts.numbers.sizes import FILLER, SIZE, Measure, Size, size_after, size_before
from demur.manuscripts.numbers.wording import METRIC, MOVEMENT, SETTING, Way, way_of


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
    r"(?:to|from|per|in|on|at|for|and|or|with|when|while|after|before|by|of|over|as|but|an?|the|vs|versus"
    r"|across|depending|according|which|compared|up|down)"
)
_UNIT = rf"(?:{PERCENT}| ?(?!{_LINKS}\b)[^\W\d][\w/]{{0,15}}| ?°[CF]?)"
_QUALIFIER = r"(?:(?:about|approximately|only|just|an? (?:average|mean|baseline) of) )?[$€£]?"
_SPREAD = (
    r"(?: ?± ?[\d.]+ ?%?| \((?:SD|SE|n ?=|95% CI|\d+ ?/|\d+ of)[^()]{1,20}\)"
    r"|(?: [a-z]+s)? per [\w,]{1,9}(?: (?!to\b)[a-z]{3,12}){0,2})?"
)
_WHERE = (
    r"(?: (?:in|at|for|with|on|before|after|under)"
    r"(?: (?!(?:to|from|and|vs|versus|compared)\b)[\w-]{1,20}){1,3}| \([a-zA-Z -]{1,25}\))"
)
_VERSUS = r",? (?:vs\.?|versus|instead of|compared (?:to|with)) (?:the baseline(?:'s| of)? )?"
_REDUCED_THIS = r"(?<=[a-z]),? [^\d.;]{1,120}? (?:this|it|that) to "
_BACK_FROM = rf"(?(arriving),? from |(?!))|,? \(?(?P<way>up|down)(?: (?:by )?{SIZE})? from "
_PAIR = re.compile(
    rf"(?:(?P<opening>\b[Ff]rom )|(?P<arriving>\bto ))?"
    rf"{_QUALIFIER}(?P<first>{NUMBER})(?P<first_unit>{_UNIT})??{_SPREAD}{_WHERE}?"
    r"(?:(?(opening) (?:down |up )?to |(?!))| ?(?:→|->) ?"
    rf"|(?P<versus>{_VERSUS})|(?P<distant>{_REDUCED_THIS})|(?P<backward>{_BACK_FROM}))"
    rf"{_QUALIFIER}(?P<last>{NUMBER})(?!st|nd|rd|th|-\w)(?(backward)(?![^,;]{{0,30}} to \W?\d))"
    rf"(?P<last_unit>{_UNIT})?{_SPREAD}{_WHERE}?"
)
_PERIOD = r"(?: between \d{4} and \d{4})?"
_VERB = re.compile(
    rf"\b(?P<word>{MOVEMENT}|(?<=went )(?:up|down))(?<!tions)"
    rf"(?:{FILLER}{{0,4}}?|(?: \w+ly)? (?:in|over|during){FILLER}{{1,7}}?){_PERIOD},? \(?$",
    re.I,
)
_OF_A_RANGE = re.compile(
    r"\b(?:rang\w+|var(?:y|ies|ied|ying)|anywhere|rank\w*|position|place|scale|resolution)\b"
    r"|\b(?:for|at|with|across|over) (?:\w+ )?(?:size|value|level|dose|age|length|concentration)s $"
    r"|\bfor \w $",
    re.I,
)
_GOES_ON = re.compile(r",? (?:depending|according to)\b| to (?:\W?\d|under|over|about)|(?<=\d) \d{3}\b")
"""After two figures that are a range, or that were read short."""
_OF_A_SETTING = re.compile(
    rf"\b(?i:{SETTING}) $|^(?:Increas|Decreas|Reduc|Rais|Lower|Doubl|Halv|Scal|Extend|Go|Mov)ing\b[^,]*$"
)
_AXIS = re.compile(
    r"°|(?:(?:year|month|week|day|hour|minute|epoch|layer|step|iteration|shot|bit)s?"
    r"|s|h|min|[hd]pf|[ap]m|K|n?m|k?Hz|[mμn]M)$"
)
_ALONG_AXIS = re.compile(
    r"\b(?:times?|duration|latency|stay|survival|delay|runtime|wait\w*|lifespan|number|steps|iterations"
    r"|converg\w+|length|height|distance|concentration)\b",
    re.I,
)
"""What is itself measured in such a unit."""
_LOGARITHMIC = re.compile(r"\b(?:dB|pH|C[tq]|log\d*)\b")
_OF_ODDS = re.compile(r"\b(?:odds|hazard)\b")
_REACH = 120


def movements(plain_text: str) -> Iterator[Movement]:
    previous_end = 0
    for pair in _PAIR.finditer(plain_text):
        lead = plain_text[max(previous_end, pair.start() - _REACH) : pair.start()]
        ahead = size_after(plain_text[pair.end() : pair.end() + _REACH])
        previous_end = pair.end() + (ahead.end() if ahead else 0)
        is_range = _OF_A_RANGE.search(lead[-40:]) or _GOES_ON.match(plain_text, pair.end())
        if not is_range and (movement := _movement(pair, lead, ahead)):
            yield movement


def _movement(pair: re.Match[str], lead: str, ahead: re.Match[str] | None) -> Movement | None:
    if not (ends := _ends(pair)):
        return None
    first, last, unit = ends
    behind = size_before(lead)
    set_apart = bool(ahead or (behind and behind["apart"]))
    ordered = not (pair["versus"] or pair["distant"])
    # In "fell by 20% from 10 to 30 °C", the two figures are the conditions and not what fell.
    if not set_apart and (not ordered or (_AXIS.match(unit) and not _ALONG_AXIS.search(lead))):
        return None
    verb = pair["way"] or (found["word"] if (found := _VERB.search(lead)) else "")
    sized = pair if pair["size"] else ahead or behind
    size = Size.of(sized) if sized else None
    if size and not _is_of_the_pair(size, lead, unit, verb if ordered else "", not last.decimals):
        size = None
    words = (size.word if size and not size.subject else "", verb)
    return Movement(first, last, unit, ordered, size, tuple(filter(None, words)), lead)


def _is_of_the_pair(size: Size, lead: str, unit: str, verb: str, is_count: bool) -> bool:
    """In "raising dropout from 0.1 to 0.3 (a 2% gain)", the gain is in something else."""
    if _OF_A_SETTING.search(lead) and (size.subject or not way_of(size.word)):
        return False
    # So it is in "latency fell from 200 to 50 ms, a 300% increase in throughput".
    if {way_of(verb), way_of(size.word)} == {*Way} and "error" not in size.subject:
        return False
    if size.measure is Measure.FACTOR and _LOGARITHMIC.search(f"{lead} {unit}"):
        return False
    if size.measure is not Measure.POINTS and unit == "%" and _OF_ODDS.search(lead):
        return False
    if size.measure is Measure.AMOUNT:
        return size.unit in ("", unit) or bool(METRIC.fullmatch(size.unit))
    # After plain counts, as in "from 20 to 35 (35%)", it is more often a share.
    return not size.bare or (bool(verb) and (bool(unit) or not is_count))


def _ends(pair: re.Match[str]) -> tuple[Figure, Figure, str] | None:
    """Where it started and ended, in one unit. None for years, and for figures that cannot be compared."""
    first_unit, unit = ((pair[name] or "").strip() for name in ("first_unit", "last_unit"))
    percent = any(re.fullmatch(PERCENT, each) for each in (first_unit, unit))
    first, last = Figure.of(pair["first"], percent), Figure.of(pair["last"], percent)
    are_years = first.could_be_year and last.text.isdigit() and 1800 <= last.value < 2500
    if (are_years and not first_unit) or first.value <= 0 or last.value < 0:
        return None
    if first_unit != unit and {first_unit, unit} <= MAGNITUDES.keys():
        scaled = first.times(MAGNITUDES[first_unit] / MAGNITUDES[unit])
        first = Figure(f"{scaled.value:g}", scaled.value, scaled.half_unit)
    elif not _same_unit(first, last, first_unit, unit) or (pair["distant"] and first_unit != unit):
        return None
    return (last, first, unit) if pair["backward"] else (first, last, unit)


def _same_unit(first: Figure, last: Figure, first_unit: str, last_unit: str) -> bool:
    if not first_unit:
        # In "from 800 to 1.2 million" the word belongs to the second number alone.
        return last_unit not in MAGNITUDES or last.value > first.value
    if first.percent and not last_unit:
        return last.value > 1
    return first_unit.rstrip("s") == last_unit.rstrip("s") or not (last_unit or first_unit in MAGNITUDES)
