"""Does a percentage follow from the counts beside it, as in 12 of 40 (30%)?"""

import re
from collections.abc import Iterator

from demur.core.evidence import Finding, Result
from demur.core.manuscript import Sentence
from demur.probes.printed import DIGITS, HEDGE_WORDS, PERCENT, Figure, plain
from demur.probes.spots import Criterion, Spot

SHARE = Criterion("percentage", "A percentage follows from the count and the total printed with it.")

_WHOLE = r"(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(?![.,]?\d)"
_PART = rf"(?<![\w.,/-])(?<!\d )(?P<part>{_WHOLE})"
_TOTAL = rf"(?P<total>{_WHOLE})(?![/%-]| \d| (?:million|billion|thousand))"
_OF = r" (?:out )?of (?:the |these |those |all |a total of )?"
_COUNTS = rf"{_PART}(?: ?/ ?|{_OF}){_TOTAL}"
_NOUN = r"(?P<noun>(?: (?!(?:and|or|in|with|at|to|for|by|of|than|were|was|had)\b)[A-Za-z-]{2,20}){0,2})"
_SHARE = rf"(?P<hedge>(?:{HEDGE_WORDS} |[~≈] ?))?(?<![\d.,<>-])(?P<share>{DIGITS}){PERCENT}"
_CLOSE = r"(?: ?[)\]]|(?= ?[,;]))"
_FORMS = tuple(
    re.compile(form)
    for form in (
        rf"{_COUNTS}{_NOUN} ?[(\[]{_SHARE}{_CLOSE}",
        rf"{_COUNTS}{_NOUN}(?:, or | ?= ?){_SHARE}",
        rf"[(\[](?:n ?= ?)?{_COUNTS}{_NOUN}[,;] {_SHARE}{_CLOSE}",
        rf"{_SHARE}(?: of(?: the)?)?{_NOUN} ?[(\[](?:[Nn] ?= ?)?{_COUNTS}(?: [a-z]+)?{_CLOSE}",
        rf"{_PART}{_NOUN} ?[(\[]{_SHARE}[)\]]{_OF}{_TOTAL}",
        rf"\b[Oo]f (?:the |these |all )?{_TOTAL}{_NOUN}, (?:only )?{_PART} ?[(\[]{_SHARE}{_CLOSE}",
    )
)
_OTHER_BASE = re.compile(
    r"\b(?:weighted|adjusted|standardi[sz]ed|estimated|kaplan|missing|cumulative)\b", re.I
)


def check_shares(sentence: Sentence) -> Iterator[Spot]:
    if "%" not in sentence.text and "cent" not in sentence.text:
        return
    text = plain(sentence.text)
    other_base = bool(_OTHER_BASE.search(text))
    seen = set()
    for form in _FORMS:
        for found in form.finditer(text):
            if found.start("part") in seen or found.start("share") in seen:
                continue
            seen |= {found.start("part"), found.start("share")}
            if finding := _check(found, other_base):
                yield Spot(found[0], sentence.location, (finding,), {"sentence": sentence.text[:1000]})


def _check(found: re.Match[str], other_base: bool) -> Finding | None:
    part, total = Figure.of(found["part"]), Figure.of(found["total"])
    share = Figure.of(found["share"], percent=True)
    if not 0 <= part.value <= total.value or not total.value or (total.could_be_year and part.could_be_year):
        return None
    exact = 100 * part.value / total.value
    message = f"{part} of {total} is {share.like(exact)}"
    if share.meets(exact, exact):
        return SHARE.finds(Result.CONFIRMS, message)
    if 0 < exact - share.value < 2 * share.half_unit:
        return SHARE.finds(Result.CONFIRMS, f"{message}; it was cut short, not rounded")
    is_ratio = "/" in found[0] and part.value + total.value == 100
    if is_ratio or (found["hedge"] and abs(exact - share.value) <= 5):
        return None
    loose = found["hedge"] or found["noun"] or other_base or share.meets(100 - exact, 100 - exact)
    return SHARE.finds(Result.SUSPECTS if loose else Result.REFUTES, f"{message}, not {share}")
