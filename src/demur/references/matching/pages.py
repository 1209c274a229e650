"""What a cited URL can show. That it answers proves only that some page exists."""

from dataclasses import dataclass, replace

from demur.core.evidence import ProbeResult
from demur.core.manuscript import Reference
from demur.core.subjects import ReferenceStatus
from demur.references.matching.comparison import Match
from demur.references.matching.genres import Genre, genre_of
from demur.references.matching.records import Record
from demur.references.matching.rows import FieldMatch, Standing
from demur.references.matching.text import words
from demur.references.matching.titles import grade_title
from demur.references.matching.verdicts import ReferenceVerdict

TITLE_WORDS = 3
"""A shorter label is often the site's name, which its error pages carry too."""


@dataclass(frozen=True, slots=True)
class Visit:
    url: str
    host: str
    titles: tuple[str, ...] = ()
    gone: bool = False
    failure: str | None = None


def with_visit(verdict: ReferenceVerdict, reference: Reference, visit: Visit) -> ReferenceVerdict:
    """A registry's word stands. The page speaks only where no registry could."""
    gone = f"The cited page was not found at {visit.host}."
    if verdict.status is not ReferenceStatus.UNCHECKED or verdict.match:
        return replace(verdict, message=f"{verdict.message} {gone}") if visit.gone else verdict
    if visit.gone:
        return ReferenceVerdict(ReferenceStatus.NOT_FOUND, ProbeResult.SUSPECTS, gone, (visit.host,))
    if visit.failure:
        return replace(verdict, message=f"{verdict.message} The cited page was not read: {visit.failure}.")
    page = Record(visit.host, visit.url, visit.titles, url=visit.url)
    grade = grade_title(reference, page) if len(words(reference.title or "")) >= TITLE_WORDS else None
    if grade is None:
        message = f"Not checked: a page answers at {visit.host}, but there is no title to know it by."
        return ReferenceVerdict(ReferenceStatus.UNCHECKED, ProbeResult.UNKNOWN, message, (visit.host,))
    match = Match(page, (FieldMatch("title", reference.title, page.title, *grade),))
    if grade[0] > Standing.HARMLESS:
        message = f"Not checked: a page answers at {visit.host}, but its title is “{page.title}”."
    elif genre_of(reference) in (Genre.ARTICLE, Genre.CONFERENCE):
        message = f"{verdict.message} The page at {visit.host} has the title, which does not show the venue."
    else:
        message = f"The page at {visit.host} has the cited title. Its authors and date were not compared."
        return ReferenceVerdict(ReferenceStatus.VERIFIED, ProbeResult.CONFIRMS, message, (visit.host,), match)
    return ReferenceVerdict(ReferenceStatus.UNCHECKED, ProbeResult.UNKNOWN, message, (visit.host,), match)
