"""Does a percentage follow from the counts beside it, as in 12 of 40 (30%)?"""

import re
from collections.abc import Iterator

from demur.claims.printed import DIGITS, HEDGE_WORDS, PERCENT, Figure, figures, plain
from demur.claims.spelt import in_digits
from demur.core.evidence import Finding, Result
from demur.core.manuscript import Sentence
from demur.core.subjects import NumberSubject
from demur.manuscripts.spots import Criterion, Spot

SHARE = Criterion("percentage", "A percentage follows from the count and the total printed with it.")

_WHOLE = r"(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(?![.,]?\d)"
_PART = rf"(?<![\w.,/-])(?<!\d )(?P<part>{_WHOLE})"
_TOTAL = rf"(?P<total>{_WHOLE})(?![/%-]| \d| (?:million|billion|thousand))"
_OF = r" (?:out )?of (?:the |these |those |all |a total of )?"
_COUNTS = rf"{_PART}(?: ?/ ?|(?: [a-z]+s(?= out))?{_OF}){_TOTAL}"
_WORD = r"(?: (?!(?:and|or|in|with|at|to|for|by|of|than|were|was|had|is|are)\b)[A-Za-z-]{2,20})"
_NOUN = rf"(?P<noun>{_WORD}{{0,2}})"
_PLACED_NOUN = rf"(?P<noun>{_WORD}{{0,2}} (?P<place>in|on)(?: the)?{_WORD}{{1,2}})"
_SHARE = rf"(?P<hedge>(?:{HEDGE_WORDS} |[~≈] ?))?(?<![\d.,<>-])(?P<share>{DIGITS}){PERCENT}"
_CLOSE = r"(?: ?[)\]]|(?= ?[,;]))"
_RATE = r"(?:accuracy|(?:success|pass|response|completion) rate)"
_FORMS = tuple(
    re.compile(form)
    for form in (
        rf"{_COUNTS}{_NOUN} ?[(\[](?:i\.e\.,? )?{_SHARE}(?: {_RATE})?{_CLOSE}",
        rf"{_COUNTS}{_PLACED_NOUN} [(\[]{_SHARE}{_CLOSE}",
        rf"{_COUNTS}{_NOUN}(?:, or | ?= ?| ?— ?|, (?=[\d.]+%,)){_SHARE}",
        rf"{_COUNTS}{_NOUN}, (?:(?:for|giving|yielding) )?an? (?:{_RATE}|rate|prevalence) of {_SHARE}",
        rf"[(\[](?:n ?= ?)?{_COUNTS}{_NOUN}[,;] {_SHARE}{_CLOSE}",
        rf"{_SHARE}(?: of(?: the)?)?{_NOUN} ?[(\[](?:[Nn] ?= ?)?{_COUNTS}(?: [a-z]+)?{_CLOSE}",
        rf"{_SHARE}{_PLACED_NOUN} [(\[]{_COUNTS}{_CLOSE}",
        rf"{_SHARE}, or {_COUNTS}{_NOUN}",
        rf"{_PART}{_NOUN} ?[(\[]{_SHARE}[)\]]{_OF}{_TOTAL}",
    )
)
_TOTAL_FIRST = re.compile(
    rf"\b(?:[Oo]f|Among) (?:the |these |all )?{_TOTAL}[a-zA-Z -]{{0,60}}, (?=(?:only )?\d)"
    rf"|(?<![\d.,])(?P<group>{_WHOLE}) [a-z]+(?: were [a-z]+ed)?, of wh(?:om|ich) (?=\d)"
)
_LISTED = re.compile(rf"{_PART}{_NOUN} ?[(\[]{_SHARE}{_CLOSE}")
_LISTED_SHARE_FIRST = re.compile(rf"{_SHARE}{_NOUN} \([Nn] ?= ?(?P<part>{_WHOLE})\)")
_NEW_TOTAL = re.compile(
    r"\b(?:of|among|groups?|arms?|respectively|versus|vs|compared|lost|excluded|withdrew|remaining)\b|[;/]"
)
_OTHER_BASE = re.compile(
    r"\b(?:weighted|adjusted|standardi[sz]ed|estimated|kaplan|missing|cumulative)\b", re.I
)
_NUMBERED = re.compile(r"\b(?:stage|grade|phase|(?:geno|sero)?type|class|level|day|week|cycle)s? $", re.I)
_RATED = re.compile(r"\b(?:scor\w+|rat(?:ed|ings?)|acuity|vision)\b", re.I)
_NO_SHARE = re.compile(
    r"\b(?:by|below|above|at least|(?:threshold|cut-?off) of"
    r"|(?:mean|median|average)(?: \w+){1,2} (?:was|of)) $"
)
_TOPS_OF_SCALES = (5, 7, 10)
_SNELLEN = "20/"
_LIST_GOES_ON = re.compile(r"[,;] (?:\d+ ?/ ?\d|[\d.]+ ?%(?! ?(?:CI|conf)))")
_COUNTS_FAILURES = re.compile(r"\b(?:fail|miss|misclassif|error|wrong|incorrect)", re.I)
_SPACED_THOUSANDS = re.compile(r"(?<=\b\d) (?=\d{3}\b)|(?<=\b\d\d) (?=\d{3}\b)")
_MOST_TOTALS = 30
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d? ?%)")


def check_shares(sentence: Sentence) -> Iterator[Spot]:
    if "%" not in sentence.text and "cent" not in sentence.text:
        return
    text = in_digits(_DECIMAL_COMMA.sub(".", _SPACED_THOUSANDS.sub(",", plain(sentence.text))))
    other_base = bool(_OTHER_BASE.search(text))
    beside = ((found, found["total"]) for form in _FORMS for found in form.finditer(text))
    seen = set()
    for found, total in (*beside, *_listed(text)):
        if found.start("part") in seen or found.start("share") in seen:
            continue
        seen |= {found.start("part"), found.start("share")}
        if finding := _check(found, Figure.of(total), other_base or "total" not in found.groupdict()):
            yield Spot(found[0], sentence.location, (finding,), NumberSubject(found[0], sentence.text[:1000]))


def _listed(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """As in "Of 200 patients, 60 (30%) relapsed and 20 (10%) died", unless another total comes into play."""
    if not (opening := _TOTAL_FIRST.search(text)) or _NEW_TOTAL.search(text, opening.end()):
        return
    total = opening["total"] or opening["group"]
    counts = [
        figure.value for figure in figures(text)[:_MOST_TOTALS] if figure.value and figure.text != total
    ]
    for form in (_LISTED, _LISTED_SHARE_FIRST):
        for found in form.finditer(text, opening.end()):
            part, share = Figure.of(found["part"]).value, Figure.of(found["share"])
            if not any(share.meets(100 * part / count, 100 * part / count) for count in counts):
                yield found, total


def _check(found: re.Match[str], total: Figure, other_base: bool) -> Finding | None:
    part, share = Figure.of(found["part"]), Figure.of(found["share"], percent=True)
    if not 0 <= part.value <= total.value or not total.value or (total.could_be_year and part.could_be_year):
        return None
    exact = 100 * part.value / total.value
    message = f"{part} of {total} is {share.like(exact)}"
    if share.meets(exact, exact):
        return SHARE.finds(Result.CONFIRMS, message)
    if 0 < exact - share.value < 2 * share.half_unit:
        return SHARE.finds(Result.CONFIRMS, f"{message}; it was cut short, not rounded")
    is_near = found["hedge"] and abs(exact - share.value) <= 5
    is_the_rest = share.meets(100 - exact, 100 - exact)
    if (
        is_near
        or (is_the_rest and _COUNTS_FAILURES.search(found.string))
        or _is_unrelated(found, part, total)
    ):
        return None
    loose = found["hedge"] or found["noun"] or other_base or is_the_rest
    return SHARE.finds(Result.SUSPECTS if loose else Result.REFUTES, f"{message}, not {share}")


def _is_unrelated(found: re.Match[str], part: Figure, total: Figure) -> bool:
    """As in "an 80/20 split", "grade 3/4 (12%)", "scored 4 out of 5 (62%)" and "30% and 20% (3/10, 2/10)"."""
    lead = found.string[max(0, found.start("part") - 60) : found.start("part")]
    is_scale = total.value in _TOPS_OF_SCALES or _SNELLEN in found[0]
    return bool(
        ("/" in found[0] and part.value + total.value == 100)
        or (found.groupdict().get("place") and total.value < 10)
        or (total.value < 100 and _NUMBERED.search(lead))
        or _NO_SHARE.search(found.string, max(0, found.start("share") - 50), found.start("share"))
        or (is_scale and _RATED.search(lead))
        or (
            found[0].rfind("(") > 0 and found[0][-1] != ")" and _LIST_GOES_ON.match(found.string, found.end())
        )
    )
