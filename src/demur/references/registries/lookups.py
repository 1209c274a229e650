"""One reference, and all that has been learnt about it so far."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from demur.core.manuscript import Reference
from demur.core.subjects import ReferenceStatus
from demur.references.matching.identifiers import cited_dois
from demur.references.matching.notices import with_notices
from demur.references.matching.pages import Visit, with_visit
from demur.references.matching.records import Answer, Nature, Notice, Record
from demur.references.matching.verdicts import ReferenceVerdict, decide


@dataclass(slots=True)
class ReferenceLookup:
    reference: Reference
    this_year: int
    answers: list[Answer] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    """Beyond those on the records in `answers`."""
    searched_for_notices: list[str] = field(default_factory=list)
    visit: Visit | None = None
    page: tuple[str, bytes] | None = None
    """The cited page's content type and body."""
    _verdict: ReferenceVerdict | None = None

    def add(self, answer: Answer) -> None:
        self.answers.append(answer)
        self._verdict = None

    def add_if_new(self, answer: Answer) -> None:
        """Adds a second look in one registry, which mostly finds the same records."""
        seen = [record for earlier in self.answers for record in earlier.records]
        if new := tuple(record for record in answer.records if record not in seen):
            self.add(replace(answer, records=new))

    @property
    def verdict(self) -> ReferenceVerdict:
        """This verdict rests on the match alone."""
        self._verdict = self._verdict or decide(self.reference, self.answers, self.this_year)
        return self._verdict

    @property
    def settled(self) -> bool:
        return bool(self.answers) and self.verdict.status is ReferenceStatus.VERIFIED

    @property
    def record(self) -> Record | None:
        """This is the record of the cited work, or None where its identifier led to another's."""
        match = self.verdict.match
        return match.record if match and not match.is_another_work else None

    @property
    def dois(self) -> tuple[str, ...]:
        """A notice about the work would be filed under these DOIs."""
        if not self.verdict.match:
            return cited_dois(self.reference)
        if not self.record:
            return ()
        row = self.verdict.match.row("doi")
        cited = cited_dois(self.reference) if row and row.agrees else ()
        return tuple(dict.fromkeys(filter(None, (self.record.doi, *cited))))

    def versions(self) -> Iterator[Record]:
        """Gives the matched record, and what other registries hold under the same DOIs."""
        if self.record:
            dois = self.dois
            yield self.record
            yield from (record for answer in self.answers for record in answer.records if record.doi in dois)

    def all_notices(self) -> list[Notice]:
        return [*self.notices, *(notice for record in self.versions() for notice in record.notices)]

    def basis(self) -> str:
        """Gives the facts that speak against the reference, whichever registries showed them."""
        rows = self.verdict.match.rows if self.verdict.match else ()
        facts = {f"{row.field}: {row.found or 'none'}" for row in rows if not row.agrees}
        facts |= {f"unregistered: {answer.unregistered}" for answer in self.answers if answer.unregistered}
        facts |= {notice.nature for notice in self.all_notices() if notice.nature is Nature.RETRACTION}
        facts |= {"page gone"} if self.visit and self.visit.gone else set()
        return "; ".join(sorted(facts))

    def conclude(self) -> ReferenceVerdict:
        notices = self.all_notices()
        verdict = with_visit(self.verdict, self.reference, self.visit) if self.visit else self.verdict
        return with_notices(verdict, notices, list(dict.fromkeys(self.searched_for_notices)))

    def source(self) -> tuple[str, bytes] | None:
        """Gives what a claim that cites the work can be checked against."""
        abstracts = (record.abstract for record in self.versions() if record.abstract)
        abstract = next(abstracts, None) if self.settled else None
        return ("text/plain", abstract.encode()) if abstract else self.page
