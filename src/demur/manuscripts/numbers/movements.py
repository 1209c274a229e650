"""Reads two figures that a sentence compares, with the size and the direction claimed for the change."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from demur.claims.printed import MAGNITUDES, NUMBER, PERCENT, Figure
from demur.manuscripts.numbers.directions import METRIC, MOVEMENT, SETTING, Direction, direction_of
from demur.manuscripts.numbers.sizes import FILLER, SIZE, ChangeKind, StatedChange, size_after, size_before


@dataclass(frozen=True, slots=True)
class Movement:
    first: Figure
    last: Figure
    unit: str
    ordered: bool
    """In "A versus B", either may be the starting point."""
    size: StatedChange | None
    words: tuple[str, ...]
    """The words that say which way it went, such as "fell" and "improvement"."""
    lead: str
    """The clause before the first number."""


_LINKS = r"""(?: to | from | per | in | on | at | for | and | or | with | when | while | after | before
    | by | of | over | as | but | an? | the | vs | versus | across | depending | according | which
    | compared | up | down )"""
_UNIT = rf"(?:{PERCENT}|\s?(?!{_LINKS}\b)[^\W\d][\w/]{{0,15}}|\s?°[CF]?)"  # %, ms or °C
_QUALIFIER = r"(?:(?:about|approximately|only|just|an?\s(?:average|mean|baseline)\sof)\s)?[$€£]?"
_SPREAD = r"""(?:
      \s? ± \s? [\d.]+ \s? %?                                                    # ± 0.4
    | \s \( (?: SD | SE | n\s?= | 95%\sCI | \d+\s?/ | \d+\sof ) [^()]{1,20} \)   # (SD 0.4)
    | (?:\s[a-z]+s)? \s per \s [\w,]{1,9} (?: \s (?!to\b) [a-z]{3,12} ){0,2}     # cases per 1,000 births
)?"""
_WHERE = r"""(?:
      \s (?: in | at | for | with | on | before | after | under )
      (?: \s (?! (?:to|from|and|vs|versus|compared) \b ) [\w-]{1,20} ){1,3}      # in the controls
    | \s \( [a-zA-Z\s-]{1,25} \)                                                 # (baseline)
)"""
_VERSUS = r",?\s(?:vs\.?|versus|instead\sof|compared\s(?:to|with))\s(?:the\sbaseline(?:'s|\sof)?\s)?"
_PAIR = re.compile(
    rf"""
    (?: (?P<opening> \b[Ff]rom\s ) | (?P<arriving> \bto\s ) )?
    {_QUALIFIER} (?P<first> {NUMBER} ) (?P<first_unit> {_UNIT} )?? {_SPREAD} {_WHERE}?
    (?: (?(opening) \s (?:down\s|up\s)? to \s | (?!) )                           # from 200 to 140
      | \s? (?: → | -> ) \s?                                                     # 200 → 140
      | (?P<versus> {_VERSUS} )                                                  # 140 vs. 200
      # 200 steps, and A cut this to 140
      | (?P<distant> (?<=[a-z]) ,? \s [^\d.;]{{1,120}}? \s (?:this|it|that) \sto\s )
      | (?P<backward> (?(arriving) ,? \sfrom\s | (?!) )                          # to 140 from 200
          | ,? \s \(? (?P<way> up|down ) (?: \s (?:by\s)? {SIZE} )? \sfrom\s )   # 140, down 30% from 200
    )
    {_QUALIFIER} (?P<last> {NUMBER} ) (?! st | nd | rd | th | -\w )
    (?(backward) (?! [^,;]{{0,30}} \sto\s \W?\d ) )
    (?P<last_unit> {_UNIT} )? {_SPREAD} {_WHERE}?
    """,
    re.X,
)
_JOINS_A_PAIR = re.compile(
    r"(?:\b(?:to|from|vs\.?|versus|of|with|baseline\S*)|→|->) ?(?:[a-z]+ ){0,3}[$€£]?-?\.?\d"
)
"""Every pair has this, and it is much quicker to find."""
_VERB = re.compile(
    rf"""
    \b (?P<word> {MOVEMENT} | (?<=went\s) (?:up|down) ) (?<!tions)
    (?: {FILLER}{{0,4}}?                                                         # reduced the mean error
      | (?:\s\w+ly)? \s (?:in|over|during) {FILLER}{{1,7}}? )                 # fell sharply in the first year
    (?: \s between \s \d{{4}} \s and \s \d{{4}} )? ,? \s \(? $
    """,
    re.I | re.X,
)
_OF_A_RANGE = re.compile(
    r"""
      \b (?: rang\w+ | var(?:y|ies|ied|ying) | anywhere | rank\w* | position | place | scale | resolution ) \b
    | \b (?:for|at|with|across|over) \s (?:\w+\s)?
      (?: size | value | level | dose | age | length | concentration ) s \s $    # at doses from 5 to 20
    | \b for \s \w \s $                                                          # for k from 1 to 8
    """,
    re.I | re.X,
)
_GOES_ON = re.compile(r",? (?:depending|according to)\b| to (?:\W?\d|under|over|about)|(?<=\d) \d{3}\b")
"""This follows two figures that are a range, or that were read short."""
_OF_A_SETTING = re.compile(
    rf"\b(?i:{SETTING}) $|^(?:Increas|Decreas|Reduc|Rais|Lower|Doubl|Halv|Scal|Extend|Go|Mov)ing\b[^,]*$"
)
_AXIS = re.compile(
    r"""
      °
    | (?: (?: year | month | week | day | hour | minute | epoch | layer | step | iteration | shot | bit ) s?
        | s | h | min | [hd]pf | [ap]m | K | n?m | k?Hz | [mμn]M ) $
    """,
    re.X,
)
"""The units of what is more often varied than measured."""
_ALONG_AXIS = re.compile(
    r"""
    \b (?: times? | duration | latency | stay | survival | delay | runtime | wait\w* | lifespan | number
         | steps | iterations | converg\w+ | length | height | distance | concentration ) \b
    """,
    re.I | re.X,
)
"""What is itself measured in such a unit."""
_LOGARITHMIC = re.compile(r"\b(?:dB|pH|C[tq]|log\d*)\b")
_OF_ODDS = re.compile(r"\b(?:odds|hazard)\b")
_REACH = 120


def movements(plain_text: str) -> Iterator[Movement]:
    previous_end = 0
    for pair in _PAIR.finditer(plain_text) if _JOINS_A_PAIR.search(plain_text) else ():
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
    size = StatedChange.of(sized) if sized else None
    if size and not _is_of_the_pair(size, lead, unit, verb if ordered else "", not last.decimals):
        size = None
    words = (size.word if size and not size.subject else "", verb)
    return Movement(first, last, unit, ordered, size, tuple(filter(None, words)), lead)


def _is_of_the_pair(size: StatedChange, lead: str, unit: str, verb: str, is_count: bool) -> bool:
    """In "raising dropout from 0.1 to 0.3 (a 2% gain)", the gain is in something else."""
    if _OF_A_SETTING.search(lead) and (size.subject or not direction_of(size.word)):
        return False
    # So it is in "latency fell from 200 to 50 ms, a 300% increase in throughput".
    if {direction_of(verb), direction_of(size.word)} == {*Direction} and "error" not in size.subject:
        return False
    if size.kind is ChangeKind.FACTOR and _LOGARITHMIC.search(f"{lead} {unit}"):
        return False
    if size.kind is not ChangeKind.POINTS and unit == "%" and _OF_ODDS.search(lead):
        return False
    if size.kind is ChangeKind.AMOUNT:
        return size.unit in ("", unit) or bool(METRIC.fullmatch(size.unit))
    # After plain counts, as in "from 20 to 35 (35%)", it is more often a share.
    return not size.bare or (bool(verb) and (bool(unit) or not is_count))


def _ends(pair: re.Match[str]) -> tuple[Figure, Figure, str] | None:
    """Gives the start and the end in one unit, unless they are years or cannot be compared."""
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
