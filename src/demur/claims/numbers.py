"""Do a claim's numbers occur in its source?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from demur.claims.printed import MAGNITUDES, Figure, after, figures, first_within, hedged, is_pointer, plain
from demur.claims.spelt import in_digits

_IMPLIED = {"hundred": 100, "thousand": 1000, "dozen": 12, "half": 50, "twice": 2, "double": 2}
_MAGNITUDE = re.compile(rf" ?({'|'.join(MAGNITUDES)})\b")
_YEAR = r"(?:19|20)\d\d"
_CITATION = re.compile(
    rf"""
      \[ [\d,; -]{{1,60}} \]                                       # [3, 5-7]
    | (?:et\ al\.?,? | (?<=[^\W\d]), | (?<=[^\W\d])\ ?[(\[])
      \ ?{_YEAR}[a-z]? (?=[);,:\]])                                # the year of Smith (2020a)
    | (?<=[(;]) \ ?[A-Z][^\d();]{{1,60}} {_YEAR}[a-z]? (?=[);,])   # (Smith and Jones 2020)
    | (?<=\d{{4}}) ,\ {_YEAR}[a-z]? (?=[);,])                      # the second year of (Smith 2019, 2020)
    | et\ al\.?,?\ \(?{_YEAR}                                      # et al. 2020
    | (?<=\b{_YEAR}) -\d\d\b                                       # the end of 2019-20
    | https?://\S+
    """,
    re.VERBOSE,
)
_PART_OF_NAME = re.compile(r"-?[A-Za-z]+\d|[A-Z]\b(?<![KMB])")  # after the 25 of 25-OH2, or of 25T
_GROUPED = re.compile(r"(?<=\d),? (?=\d{3}\b)|(?<=\d\.) (?=\d)")  # the space in 12 000, or in 3. 5


@dataclass(frozen=True, slots=True)
class Stated:
    """A number in a claim, and what a word such as "million" multiplies it by."""

    figure: Figure
    scale: float

    def place_in(self, sorted_values: Sequence[float]) -> int | None:
        return first_within([*self.figure.spans(), *self.figure.times(self.scale).spans()], sorted_values)


def look_up_numbers(claim: str, source: str) -> dict[str, bool]:
    stated = stated_numbers(claim)
    values = sorted(set(values_in(source))) if stated else []
    return {str(number.figure): number.place_in(values) is not None for number in stated}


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
    """Gives every reading of every number, since a false alarm costs more here than a chance match."""
    text = plain(source)
    for spelling in {text, in_digits(text), _GROUPED.sub("", text), re.sub(r"(?<=\d),(?=\d)", ".", text)}:
        for figure in figures(spelling):
            yield from (abs(figure.value), abs(figure.value) * _scale(spelling, figure))
    yield from (float(digits) for digits in re.findall(r"\d{1,18}(?:\.\d{1,18})?", text))
    yield from (_IMPLIED[word] for word in _IMPLIED.keys() & re.findall("[a-z]+", text.lower()))


def _scale(text: str, figure: Figure) -> float:
    word = _MAGNITUDE.match(after(text, figure, 12))
    return MAGNITUDES[word[1]] if word else 1.0
