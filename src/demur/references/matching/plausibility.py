"""What a reference says against itself. It needs no registry, and only ever calls for review."""

import re

from demur.references.matching.aliases import MEETING_YEARS
from demur.references.matching.comparison import PREPRINT_LEAD, Cited
from demur.references.matching.genres import Genre
from demur.references.matching.identifiers import arxiv_year, is_arxiv, shown
from demur.references.matching.records import Record
from demur.references.matching.text import words
from demur.references.matching.venues import identify

# IEEE and the ACL Anthology write a meeting's year into its papers' DOIs.
_PROCEEDINGS_DOI = re.compile(r"10\.1109/[a-z]+\d*\.20(\d\d)\.|10\.18653/v1/(?:20|[a-z])(\d\d)[.-]")


def contradiction(cited: Cited, this_year: int, matched: Record | None) -> str | None:
    """What the `matched` record says too is no fault, however odd."""
    year = cited.reference.year
    # Issues are dated ahead, so next year is possible.
    if year and year > this_year + 1 and not (matched and year in matched.years):
        return f"The year {year} is in the future."
    unconfirmed = (doi for doi in cited.dois if not (matched and doi == matched.doi))
    faults = [_against_identifier(cited, doi, this_year) for doi in unconfirmed]
    if not matched:
        faults += [_against_calendar(cited), _against_authors(cited)]
    return next(filter(None, faults), None)


def _against_identifier(cited: Cited, doi: str, this_year: int) -> str | None:
    year = cited.reference.year
    if is_arxiv(doi):
        submitted = arxiv_year(doi)
        if submitted is None or submitted > this_year:
            return f"{shown(doi)} is not a possible arXiv id."
        # A published paper may be posted at any time, before or after.
        if year and not cited.venue and not -1 <= year - submitted <= PREPRINT_LEAD:
            return f"The year is given as {year}, but {shown(doi)} was submitted in {submitted}."
    elif year and cited.genre is Genre.CONFERENCE and (found := _PROCEEDINGS_DOI.match(doi)):
        held = 2000 + int(found[1] or found[2])
        if abs(year - held) > 1:
            return f"The year is given as {year}, but {doi} is from the proceedings of {held}."
    return None


def _against_calendar(cited: Cited) -> str | None:
    reference = cited.reference
    # A numbered volume may be printed in the year after its meeting.
    if not (cited.venue and reference.year) or reference.volume or reference.pages:
        return None
    for (name,) in identify(cited.venue, [(name,) for name in MEETING_YEARS]):
        if reference.year not in MEETING_YEARS[name]:
            return f"{name} did not meet in {reference.year}."
    return None


def _against_authors(cited: Cited) -> str | None:
    is_anonymous = any("anonymous" in words(author) for author in cited.reference.authors[:3])
    on_arxiv = "arxiv" in words(cited.reference.venue or "")
    return "The author is anonymous, which arXiv does not allow." if is_anonymous and on_arxiv else None
