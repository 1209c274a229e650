"""The base of the probes that read a whole manuscript, and the view of it that they share."""

import hashlib
import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias, TypeVar

from demur.claims.printed import plain
from demur.core import limits
from demur.core.evidence import Finding, ProbeResult, Weight
from demur.core.items import Kind, Work
from demur.core.location import Location
from demur.core.manuscript import Manuscript, Row, Sentence, Table
from demur.core.probe import Probe
from demur.core.subjects import FigureTrace
from demur.core.unread import Unread

T = TypeVar("T")

LONGEST_QUOTE = 1000
LONG_SENTENCE = "long-sentence"
OUTSIDE_PARAGRAPHS = -1
"""The `paragraph` of a text that comes from a table."""

_DIGIT, _LETTER = re.compile(r"\d"), re.compile(r"[^\W\d]|\ufffd|=")
_TABLE_NUMBER = re.compile(r"^tab(?:le|\.)\s?[A-Z]?[\dIVX]+\b[.:|]?\s?", re.I)


@dataclass(frozen=True, slots=True)
class CheckedText:
    """A statistic, a sentence or a table row, with what a probe found there. It becomes an item."""

    text: str
    location: Location
    findings: tuple[Finding, ...]
    context: str
    """The table, the n or the sentence that it was held against, without any place.

    It is part of the item's identity, so a person's decision lapses when it changes.
    """
    sentence: str = ""
    """The sentence around the text, where the text is only a part of one."""
    consistency: str | None = None
    recomputed_p: float | None = None
    repeats: tuple[Location, ...] = ()
    """The further places at which the same fault stands."""
    traces: tuple[FigureTrace, ...] = ()

    @classmethod
    def within(cls, sentence: Sentence, text: str, *findings: Finding, against: str = "") -> "CheckedText":
        """Gives a part of a sentence, held against that sentence and whatever `against` adds."""
        around = "" if text == sentence.text else sentence.text[:LONGEST_QUOTE]
        context = context_of(sentence.text, against)
        return cls(text[:LONGEST_QUOTE], sentence.location, findings, context, around)

    @classmethod
    def whole(cls, sentence: Sentence, *findings: Finding, against: str = "") -> "CheckedText":
        return cls.within(sentence, sentence.text, *findings, against=against)


@dataclass(frozen=True, slots=True)
class Remark:
    """A note for the end of the report. It changes no outcome."""

    text: str
    location: Location | None = None
    unchecked_statistics: int = 0

    def __str__(self) -> str:
        return f"{self.location}: {self.text}" if self.location else self.text


Scanned: TypeAlias = CheckedText | Remark | Unread


@dataclass(frozen=True, slots=True)
class Recorded:
    """All that one result file holds under one name, such as the loss at each step."""

    file: str
    names: tuple[str, ...]
    """Outermost first: folders, the file, then keys or a row's labels and column."""
    values: Sequence[float]
    lines: Sequence[int]
    """The line of each value, or 0 where the format gives none."""


class Paper:
    """A manuscript with the user's settings. It keeps what several probes derive from it."""

    def __init__(
        self, manuscript: Manuscript, alpha: float = 0.05, recorded: Sequence[Recorded] = ()
    ) -> None:
        self.unread: list[Unread] = []
        """The ends of the sentences and cells that are too long to probe."""
        self.manuscript, self.alpha, self.recorded = self._within_limit(manuscript), alpha, recorded
        self._derived: dict[object, Any] = {}

    def _within_limit(self, manuscript: Manuscript) -> Manuscript:
        def cut(text: str, location: Location) -> str:
            if len(text) <= limits.SENTENCE_CHARS:
                return text
            # It ends between two words, so that no figure loses its last digits.
            kept = text[: limits.SENTENCE_CHARS].rpartition(" ")[0]
            problem = f"a sentence or cell runs past the limit of {limits.SENTENCE_CHARS:,} characters"
            rest = context_of(text[len(kept) :])
            self.unread.append(Unread(LONG_SENTENCE, problem, "read its end yourself", location, rest))
            return kept

        def cut_row(row: Row) -> Row:
            return replace(row, cells=tuple(cut(cell, row.location) for cell in row.cells))

        return replace(
            manuscript,
            sentences=tuple(replace(one, text=cut(one.text, one.location)) for one in manuscript.sentences),
            tables=tuple(replace(table, rows=tuple(map(cut_row, table.rows))) for table in manuscript.tables),
        )

    def derive(self, work_out: "Callable[[Paper], T]") -> T:
        """Calls the function on this paper, once."""
        if work_out not in self._derived:
            self._derived[work_out] = work_out(self)
        result: T = self._derived[work_out]
        return result

    @cached_property
    def sentences(self) -> list[Sentence]:
        """The sentences, then the text behind LaTeX's bare % signs, which its author meant to be read."""
        manuscript = self.manuscript
        on_line = {(each.location.file, each.location.line): each for each in manuscript.sentences}
        sentences = list(manuscript.sentences)
        for fragment in manuscript.hidden:
            place = fragment.location
            like = on_line.get((place.file, place.line), Sentence("", place))
            texts = re.split(r"(?<=[.!?])\s+(?=[A-Z])", fragment.text)
            sentences += (replace(like, text=text, location=place, cites=()) for text in texts)
        return sentences

    @cached_property
    def statements(self) -> list[Sentence]:
        """The sentences and the tables' cells, since a cell may spell out a result as a sentence does."""
        return [*self.sentences, *(cell for table in self.manuscript.tables for cell in _cells(table))]

    @cached_property
    def with_figures(self) -> list[Sentence]:
        """The statements that hold a digit and a letter or a relation. Only these can state a test."""
        return [each for each in self.statements if _DIGIT.search(each.text) and _LETTER.search(each.text)]

    @cached_property
    def text(self) -> str:
        """All the prose and the captions, a sentence a line."""
        captions = (table.caption for table in self.manuscript.tables)
        return "\n".join((*(each.text for each in self.sentences), *captions))


class ManuscriptProbe(Probe):
    """A probe that finds its own items in a paper. Set `name`, `criterion` and `kind`, and write `scan`."""

    kind: Kind
    merges_repeats: bool = True
    """True if findings with one code and basis are one fault, to be reported once with all its places."""

    @abstractmethod
    def scan(self, paper: Paper) -> Iterable[Scanned]:
        """Gives what the probe checked, its notes, and the parts that it could not read."""

    def examine(self, work: Work) -> Iterable[Finding]:
        """Gives nothing further: an item of a manuscript brings the findings of `scan` with it."""
        return ()

    def finds(
        self, result: ProbeResult, code: str, message: str, *facts: object, weight: Weight = Weight.MODERATE
    ) -> Finding:
        """Gives a finding whose basis is these facts, which must hold no place."""
        basis = " | ".join(map(str, facts))
        return Finding(self.name, result, message, code=code, basis=basis, weight=weight)


def context_of(*texts: str) -> str:
    """Joins the texts. A long context ends in a digest of the whole, so that any change still shows."""
    whole = "\n".join(" ".join(text.split()) for text in dict.fromkeys(texts) if text)
    if len(whole) <= 2 * LONGEST_QUOTE:
        return whole
    return f"{whole[:LONGEST_QUOTE]}… {hashlib.sha256(whole.encode(errors='replace')).hexdigest()[:16]}"


def table_context(table: Table) -> str:
    """Gives a table's caption and cells, without the number that changes when the table moves."""
    caption = _TABLE_NUMBER.sub("", plain(table.caption))
    return context_of(caption, *(" | ".join(row.cells) for row in table.rows))


def _cells(table: Table) -> Iterator[Sentence]:
    """Gives a cell that spans rows or columns once."""
    above: tuple[str, ...] = ()
    for row in table.rows:
        for cell in dict.fromkeys(row.cells):
            if cell and cell not in above:
                yield Sentence(cell, row.location, paragraph=OUTSIDE_PARAGRAPHS)
        above = row.cells[:100]
