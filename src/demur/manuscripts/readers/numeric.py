"""Citations by number: [1, 3-5], (2) and superscripts."""

import re
from collections.abc import Iterable, Mapping

from demur.core import limits
from demur.references.parsing import marks

_DASH = r"\s?[-–—−‐]{1,2}\s?"
_RUN = rf"\d{{1,5}}(?:(?:{_DASH}|\s?[,;，]\s{{0,2}})\d{{1,5}}){{0,60}}"
_ALPHA = r"[^\W\d](?:[^\W\d]|\+){1,9}\d\d[a-z]?"
BRACKETS = re.compile(
    rf"""
    [\[【]\^?\s?({_RUN} | {_ALPHA}(?:,\s?{_ALPHA}){{0,30}})          # [1, 3-5
    (?:,\s(?:pp?\. | [A-Z][a-z]+\.?)\s[^\]\[]{{1,20}} | †[^\]】]{{0,40}})?  # , p. 12
    \s?[\]】]                                                        # ]
    """,
    re.VERBOSE,
)
_PARENTHESES = re.compile(rf"\((?<=\s\()(?:refs?\.\s)?({_RUN})\)(?!\s?[=<>])")
_SUPERSCRIPTS = re.compile(rf"{marks.RAISED}\s?({_RUN}(?: {_RUN}){{0,20}})[,\s]?{marks.END}(?![A-Z])")
_FLATTENED = re.compile(
    r"(?=\d)(?:(?<=[a-z]{3})|(?<=[a-z)]{2}[.,;]))(\d{1,3}(?:[,–-]\d{1,3}){0,60})(?=[.,;]?(?:\s|\Z))"
)
"""Superscripts in text that has lost its layout."""
_NOT_A_CITATION = {
    BRACKETS: re.compile(
        r"""
          (?: \bCIs? | \bIQR | interval | range | shape | [∈=×] | \b[tFχ]2?(?=\Z) ) [\s:=]{0,3} \Z
        | (?: (?<![\w'’-]) [a-z] | [\\$_][A-Za-z]\w* | \} ) \Z    # An index in code: x[4], fit$coef[4]
        """,
        re.VERBOSE,
    ),
    _PARENTHESES: re.compile(
        r"""
        (?: \b (?: [Ee]q\w*\.? | [tFrQ] ) | χ\W?2\W? | :              # Eq. (2), t (28)
          | (?<! [^\W\d]- ) (?<! \w ) (?! (?:19|20)\d\d\s ) \d+ )     # 25 (12), but not "in 2020" or "IL-6"
        \s \Z
        """,
        re.VERBOSE,
    ),
    _SUPERSCRIPTS: re.compile(r"(?:(?<![^\W\d])(?:[^\W\d]|[cmkμn]m)|(?<!\d{3})\d|^)\s?\Z"),
    _FLATTENED: re.compile(r"(?:\b(?:Figs?|Eqs?|log)\.?|[/_=@]\S*)\Z"),
}
_PRINTED_VECTOR = re.compile(r'(?:^|(?<=## ))\[\d+\] +(?:-?\d|"|TRUE|FALSE)', re.MULTILINE)
"""R's output, in a paper that shows its code."""


def numeric_style(texts: Iterable[str], labels: Mapping[str, str], *, shown: bool) -> re.Pattern[str] | None:
    """The style that reaches the most entries. Round brackets and superscripts have other uses, so they
    must reach a fair share of the list; so must square ones if the list's numbers are not `shown`."""
    reached: dict[re.Pattern[str], set[str]] = {style: set() for style in _NOT_A_CITATION}
    for text in texts:
        for style, found in reached.items():
            for match in style.finditer(text):
                found.update(label for label in _labels(match) if label in labels)
    if not shown:
        return BRACKETS if 2 * len(reached[BRACKETS]) >= len(labels) else None
    best = max(reached, key=lambda style: len(reached[style]))
    return best if len(reached[best]) >= 0.3 * len(labels) else BRACKETS


def cited_numbers(text: str) -> set[str]:
    """Those in the markers of the style that has the most."""
    styles = (BRACKETS, _SUPERSCRIPTS, _PARENTHESES)
    return max(
        ({label for match in style.finditer(text) for label in _labels(match)} for style in styles), key=len
    )


def mark_numbers(text: str, style: re.Pattern[str], labels: Mapping[str, str]) -> str:
    """Turns markers into citations by key. One with no entry is cited as "[n]", which is nobody's key."""

    def mark(match: re.Match[str]) -> str:
        cited = _labels(match)
        known = sum(label in labels for label in cited)
        lone_gap = len(cited) == 1 and cited[0].isdecimal() and int(cited[0]) < 1000 and style is BRACKETS
        far = any(label.isdecimal() and int(label) > 2 * len(labels) + 10 for label in cited)
        is_index = not _ascends(cited) and text[match.start() - 1 : match.start()].isalnum()  # rate[9,2]
        if not (lone_gap or (known and (known == len(cited) or not (far or is_index)))):
            return match[0]
        return marks.cite(labels.get(label, f"[{label}]") for label in cited) + "\n" * match[0].count("\n")

    return style.sub(mark, text)


def _ascends(labels: list[str]) -> bool:
    numbers = [int(label) for label in labels if label.isdecimal()]
    return numbers == sorted(numbers)


def _labels(match: re.Match[str]) -> list[str]:
    """Empty if the match is an interval, a power, an equation's number or a program's output."""
    if _NOT_A_CITATION[match.re].search(match.string[max(0, match.start() - 14) : match.start()]):
        return []
    if _PRINTED_VECTOR.match(match.string, match.start()):
        return []
    labels: list[str] = []
    for item in re.split(r"[,;，]|(?<=\d) (?=\d)", match[1]):
        ends = re.split(_DASH, item.strip())
        if len(ends) == 1:
            labels += ends
        elif 0 < int(ends[-1]) - int(ends[0]) <= limits.CITATION_RANGE:
            labels += map(str, range(int(ends[0]), int(ends[-1]) + 1))
        else:
            return []
    return [] if any(label.startswith("0") for label in labels) else labels
