"""Do a claim's numbers occur in its source?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from demur.core.evidence import Finding, Result
from demur.probes.printed import Figure, after, figures, first_within, hedged, is_pointer, plain
from demur.probes.support.base import SourceProbe

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = (
    {word: value for value, word in enumerate(_SMALL.split())}
    | {word: 10 * value for value, word in enumerate(_TENS.split(), 2)}
    | {"hundred": 100, "thousand": 1000, "dozen": 12, "half": 50, "twice": 2, "double": 2}
)
_SPELT = re.compile(rf"\b({'|'.join(_WORDS)})(?:[ -]({'|'.join(_SMALL.split()[1:10])}))?(?:fold)?\b", re.I)
_SCALES = {"thousand": 1e3, "k": 1e3, "million": 1e6, "m": 1e6, "billion": 1e9, "bn": 1e9, "b": 1e9}
_SCALE = re.compile(rf" ?({'|'.join(_SCALES)})\b", re.I)
_CITATION = re.compile(
    r"\[[\d,; -]{1,60}\]|(?:et al\.?,?|(?<=[^\W\d]),|(?<=[^\W\d]) ?[(\[]) ?(?:19|20)\d\d[a-z]?(?=[);,:\]])"
    r"|(?<=[(;]) ?[A-Z][^\d();]{1,60}(?:19|20)\d\d[a-z]?(?=[);,])|(?<=\d{4}), (?:19|20)\d\d[a-z]?(?=[);,])"
    r"|et al\.?,? \(?(?:19|20)\d\d|(?<=\b(?:19|20)\d\d)-\d\d\b|https?://\S+"
)
_PART_OF_NAME = re.compile(r"-?[A-Za-z]+\d|[A-Z]\b(?<![KMB])")
_GROUPED = re.compile(r"(?<=\d),? (?=\d{3}\b)|(?<=\d\.) (?=\d)")


@dataclass(frozen=True, slots=True)
class Stated:
    """A number in a claim, and what a word such as "million" multiplies it by."""

    figure: Figure
    scale: float

    def place_in(self, sorted_values: Sequence[float]) -> int | None:
        return first_within([*self.figure.spans(), *self.figure.times(self.scale).spans()], sorted_values)


class NumberProbe(SourceProbe):
    name = "source-number"
    criterion = "Each exact number in the claim occurs in the source, or is a rounding of one that does."

    def compare(self, claim: str, source: str) -> Iterator[Finding]:
        if not (stated := stated_numbers(claim)):
            return
        values = sorted(set(values_in(source)))
        if missing := [str(number.figure) for number in stated if number.place_in(values) is None]:
            yield Finding(self.name, Result.SUSPECTS, f"not found in the source: {', '.join(missing)}")
        else:
            found = ", ".join(str(number.figure) for number in stated)
            yield Finding(self.name, Result.UNKNOWN, f"these numbers occur in the source: {found}")


def stated_numbers(claim: str) -> list[Stated]:
    """Leaves out citations, names, rough figures, and small counts, which a writer may have made."""
    text = _CITATION.sub("", plain(claim))
    return [
        Stated(figure, _scale(text, figure))
        for figure in figures(text)
        if not (hedged(text, figure) or is_pointer(text, figure))
        and not _PART_OF_NAME.match(after(text, figure, 12))
        and (figure.percent or figure.decimals or abs(figure.value) >= 10 or _scale(text, figure) > 1)
    ]


def values_in(source: str) -> Iterator[float]:
    """Every reading of every number: a false alarm costs more here than a chance match."""
    text = plain(source)
    for spelling in {text, _GROUPED.sub("", text), re.sub(r"(?<=\d),(?=\d)", ".", text)}:
        for figure in figures(spelling):
            yield from (abs(figure.value), abs(figure.value) * _scale(spelling, figure))
    yield from (float(digits) for digits in re.findall(r"\d{1,18}(?:\.\d{1,18})?", text))
    for first, second in _SPELT.findall(text):
        value = _WORDS.get(first.lower(), 0)
        yield from (value, value + _WORDS.get(second.lower(), 0))


def _scale(text: str, figure: Figure) -> float:
    word = _SCALE.match(after(text, figure, 12))
    return _SCALES.get(word[1].lower(), 1.0) if word else 1.0
