"""Records a draft's figures without its words, so that a later draft can be told which of them changed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from demur.core.manuscript import Fragment, Manuscript
from demur.manuscripts.scanning import LONGEST_QUOTE
from demur.manuscripts.statistics.samples import sizes_in
from demur.reports.draft_comparison import ChangedFigures, text_digest

_DIGIT = re.compile(r"\d")
_FIGURE = re.compile(
    r"""
      (?P<label> \b (?: tables? | fig(?:ure)?s? | sections? | eq(?:uation)?s? | appendix )
                 \.? \s? \(? [\d.]*\d )                                 # Table 2, which is only renumbered
    | (?<![\w.]) [-−]? (?: \d{1,3} (?:,\d{3})+ | \d* \.? \d+ ) (?!\w)    # 1,200, −0.5 or .03
    """,
    re.IGNORECASE | re.VERBOSE,
)
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")


@dataclass(frozen=True, slots=True)
class DraftOutline:
    file: str
    figures: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """By a digest of the words around them. Words that stand twice with other figures are left out."""
    sizes: tuple[int, ...] = ()
    """The sample sizes that the text states."""


def outline_of(manuscript: Manuscript) -> DraftOutline:
    readings = defaultdict(set)
    for _, words, figures in _statements(manuscript):
        readings[words].add(figures)
    sizes = {size for each in manuscript.sentences for size in sizes_in(_THOUSANDS.sub("", each.text))}
    single = {words: found.pop() for words, found in readings.items() if len(found) == 1}
    return DraftOutline(manuscript.file, single, tuple(sorted(sizes)))


def changed_figures(earlier: DraftOutline, manuscript: Manuscript) -> Iterator[ChangedFigures]:
    unique = outline_of(manuscript).figures
    for statement, words, figures in _statements(manuscript):
        if words in unique and words in earlier.figures:
            pairs = zip(earlier.figures[words], figures, strict=False)
            if changed := tuple((old, new) for old, new in pairs if _value(old) != _value(new)):
                yield ChangedFigures(statement.location, statement.text[:LONGEST_QUOTE], changed)


def _statements(manuscript: Manuscript) -> Iterator[tuple[Fragment, str, tuple[str, ...]]]:
    """Gives each sentence and row that has figures, with a digest of its words and with those figures."""
    statements = [Fragment(each.text, each.location) for each in manuscript.sentences]
    statements += (
        Fragment(" | ".join(row.cells), row.location) for table in manuscript.tables for row in table.rows
    )
    for statement in (each for each in statements if _DIGIT.search(each.text)):
        figures = tuple(found[0] for found in _FIGURE.finditer(statement.text) if not found["label"])
        words = "".join(_FIGURE.sub("#", statement.text).casefold().split()) if figures else ""
        if any(map(str.isalpha, words)):
            yield statement, text_digest(words), figures


def _value(figure: str) -> float:
    return float(figure.replace(",", "").replace("−", "-"))
