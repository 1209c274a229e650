"""What the probes of a whole manuscript have in common. Each finds its own spots to check."""

from collections.abc import Iterator
from dataclasses import dataclass

from demur.core.evidence import Finding, Result
from demur.core.location import Location
from demur.core.manuscript import Manuscript, Sentence
from demur.core.subjects import ClaimSubject, NumberSubject, StatisticSubject


@dataclass(frozen=True, slots=True)
class Spot:
    """A statistic, a sentence or a table row, and what one probe found there."""

    text: str
    location: Location
    findings: tuple[Finding, ...]
    subject: ClaimSubject | StatisticSubject | NumberSubject | None = None
    """By default it is a number."""
    context: str | None = None
    """The table, the n or the sentence that it was held against. It is part of the item's identity."""


@dataclass(frozen=True, slots=True)
class Criterion:
    name: str
    statement: str

    def finds(self, result: Result, message: str) -> Finding:
        return Finding(self.name, result, message)

    def at(self, sentence: Sentence, result: Result, message: str) -> Spot:
        return Spot(sentence.text, sentence.location, (self.finds(result, message),))


def sentences_and_cells(manuscript: Manuscript) -> Iterator[Sentence]:
    """Some tables spell a result out in a cell, just as a sentence would."""
    yield from manuscript.sentences
    for table in manuscript.tables:
        above: tuple[str, ...] = ()
        for row in table.rows:
            for cell in dict.fromkeys(row.cells):
                if cell not in above:
                    yield Sentence(cell, row.location, paragraph=-1)
            above = row.cells[:100]
