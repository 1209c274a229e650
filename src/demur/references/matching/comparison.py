"""A reference beside one record: is it the same work, and field by field, is it described rightly?"""

import re
from dataclasses import dataclass, replace

from demur.core.manuscript import Reference
from demur.references.matching.authors import grade_authors
from demur.references.matching.genres import Genre, genre_of
from demur.references.matching.identifiers import clean_doi, is_arxiv, prefix_of
from demur.references.matching.printed import around_title
from demur.references.matching.records import Record
from demur.references.matching.rows import SAME, FieldMatch, Grade, Standing
from demur.references.matching.text import squash
from demur.references.matching.titles import READ_CHARS, grade_title, is_distinctive
from demur.references.matching.venues import (
    claimed_venue,
    is_known,
    is_meeting,
    is_published_under,
    same_venue,
    side_track,
    spelt_out_in,
)

PREPRINT_LEAD = 4
"""The years by which a preprint may come before publication."""
SHOWN_AUTHORS = 20

_PERIODICAL = re.compile(
    r"""
    \b (?: J | Journal | Trans(?:actions)? | Proc(?:eedings)? | Lett(?:ers)? | Rev(?:iews?)?   # Phys Rev Lett
         | Annals | Bulletin | Advances | Nature | Science | Cell | Lancet
         | [A-Z]{3,} ) \b                                                                     # JAMA
    """,
    re.VERBOSE,
)
_LINK = re.compile(r"(?:https?://|\b10\.\d{4,9}/)\S+")
_FIELD_BREAK = re.compile(r"\b[Ii]n:|\bIn\b|[,.] (?=\w{4}|[A-Z]{3})|//|:\]? | [–—] ")


@dataclass(frozen=True, slots=True)
class Cited:
    """A reference, with what is worked out once for all its candidates."""

    reference: Reference
    genre: Genre
    dois: tuple[str, ...]
    venue_held: bool
    """Some registry holds the cited venue and year whole."""
    searched: bool
    """A registry that should list it was searched, and no look-up failed."""

    @property
    def venue(self) -> str | None:
        return claimed_venue(self.reference.venue)


@dataclass(frozen=True, slots=True)
class Match:
    record: Record
    rows: tuple[FieldMatch, ...]

    @property
    def standing(self) -> Standing:
        return max((row.standing for row in self.rows), default=Standing.SAME)

    @property
    def is_another_work(self) -> bool:
        """Only a cited identifier leads to it."""
        title = self.row("title")
        return title is not None and title.standing is Standing.WRONG

    def row(self, field: str) -> FieldMatch | None:
        return next((row for row in self.rows if row.field == field), None)


def first_page(pages: str | None) -> str | None:
    return found[0].lower() if (found := re.search(r"[A-Za-z]?\d+", pages or "")) else None


def compare(cited: Cited, record: Record) -> Match | None:
    """None if the record is of some other work, and the reference does not point to it."""
    reference = cited.reference
    if not (reread := around_title(reference, record)):
        return _compare(cited, record)
    held = cited.venue_held and reread.venue == reference.venue
    again = replace(cited, reference=reread, genre=genre_of(reread), venue_held=held)
    parsed = squash(reference.title or "")
    if not parsed.startswith((squash(reread.title or "")[:20], squash(record.title or "")[:20])):
        return _compare(again, record)  # The parser missed the title, so its other fields are no guide.
    match = _compare(cited, record)
    if match and match.standing <= Standing.HARMLESS:
        return match
    # A difference counts only if it is there however the text is read.
    return min(filter(None, (match, _compare(again, record))), key=lambda each: each.standing, default=None)


def _compare(cited: Cited, record: Record) -> Match | None:
    reference = cited.reference
    identified = record.doi in cited.dois
    located = _same_place(reference, record)
    title = grade_title(reference, record)
    if not (identified or (title[0] < Standing.WRONG if title else located)):
        return None
    other_version = record.preprint != (cited.genre is Genre.PREPRINT)
    authors = grade_authors(reference, record, other_version=other_version)
    venue = SAME if located and cited.venue else _grade_venue(cited, record, identified)
    year = _grade_year(cited, record, venue, identified)
    # That both are on arXiv, or that a preprint was published, does not tie a short title to this record.
    is_specific = cited.venue or is_distinctive(reference.title)
    anchored = identified or bool(_agrees(venue) and _agrees(year) and is_specific)
    if not identified and not _same_work(cited, record, title, authors, anchored):
        return None
    if title and title[0] is Standing.WRONG:
        title = _grade_other_title(reference, authors)
    elif title and title[0] is Standing.DOUBTFUL:
        title = _grade_other_wording(cited, record, identified) or title
    if authors and authors[0] is Standing.WRONG and not anchored:
        authors = Standing.DOUBTFUL, f"{authors[1]}; this may be another work of the same title"
    doi = clean_doi(reference.doi) or next(iter(cited.dois), None)
    fields = [
        ("title", reference.title, record.title, title),
        (
            "authors",
            _names(reference.authors, reference.et_al),
            _names(record.authors, record.et_al),
            authors,
        ),
        ("year", str(reference.year), ", ".join(map(str, record.years)), year),
        ("venue", reference.venue, next(iter(record.venues), None), venue),
        ("doi", doi, record.doi, _grade_doi(cited, record, doi, venue)),
    ]
    return Match(
        record,
        tuple(FieldMatch(field, ours, theirs, *grade) for field, ours, theirs, grade in fields if grade),
    )


def _agrees(grade: Grade | None) -> bool:
    return grade is not None and grade[0] <= Standing.HARMLESS


def _same_place(reference: Reference, record: Record) -> bool:
    page = first_page(reference.pages)
    return bool(page and reference.volume) and (reference.volume, page) == (
        record.volume,
        first_page(record.pages),
    )


def _same_work(
    cited: Cited, record: Record, title: Grade | None, authors: Grade | None, anchored: bool
) -> bool:
    reference = cited.reference
    posted_later = reference.year and record.years and min(record.years) > reference.year + 1
    if record.preprint and posted_later and (cited.venue or not is_arxiv(record.doi)):
        return False  # Well-known papers are posted again years later, often by strangers.
    shares_authors = authors is not None and authors[0] not in (Standing.WRONG, Standing.UNCONFIRMED)
    if title is None:
        return shares_authors and anchored
    if title[0] is Standing.DOUBTFUL:
        # Authors write several papers with like titles, and rename a preprint when it is published.
        return shares_authors and (anchored or cited.genre is Genre.OTHER)
    if shares_authors or anchored:
        return cited.genre is not Genre.LEGAL
    is_paper = cited.genre not in (Genre.BOOK, Genre.LEGAL, Genre.WEB)
    return is_paper and title == SAME and is_distinctive(record.title)


def _grade_other_title(reference: Reference, authors: Grade | None) -> Grade | None:
    """The identifier leads to a record of another title."""
    if not reference.structured and not is_distinctive(reference.title):
        return None  # A link's label, or a scrap that the parser took for a title.
    if _agrees(authors):
        return Standing.DOUBTFUL, "another title by the same authors; it may have been renamed or translated"
    certain = reference.structured or authors is not None
    return (
        Standing.WRONG if certain else Standing.DOUBTFUL,
        "the identifier belongs to a work of another title",
    )


def _grade_other_wording(cited: Cited, record: Record, identified: bool) -> Grade | None:
    if cited.genre is Genre.PREPRINT and not (record.preprint or identified):
        return Standing.UNCONFIRMED, "the record is of the published paper, which may have been renamed"
    if "\ufffd" in (cited.reference.title or ""):
        return Standing.UNCONFIRMED, "some of its letters could not be read"
    return None


def _grade_venue(cited: Cited, record: Record, identified: bool) -> Grade | None:
    venue = cited.venue
    if not venue:
        published = cited.genre is Genre.PREPRINT and not record.preprint and record.venues
        return (Standing.HARMLESS, "cited as a preprint; it has been published") if published else None
    if record.preprint:
        under_its_doi = record.doi is not None and clean_doi(cited.reference.doi) == record.doi
        doubtful = cited.venue_held or cited.searched or under_its_doi
        return Standing.DOUBTFUL if doubtful else Standing.UNCONFIRMED, "only a preprint was found"
    if not record.venues:
        return None
    if same_venue(venue, record.venues):
        same_track = side_track(venue) == side_track(record.venues[0])
        return SAME if same_track else (Standing.HARMLESS, "another track of the same meeting")
    if _text_names_venue(cited.reference, record):
        return SAME
    if cited.venue_held:
        return Standing.WRONG, "it is not among that venue's papers of that year"
    if not identified and _may_be_another_version(cited, venue, record):
        return Standing.UNCONFIRMED, "the record may be of another version"
    if not (cited.reference.structured or _reads_as_venue(venue, cited.reference)):
        return Standing.UNCONFIRMED, "the words after the title may name no venue"
    return Standing.DOUBTFUL, "another venue"


def _reads_as_venue(venue: str, reference: Reference) -> bool:
    """A company's name or a remark may follow a title too."""
    is_placed = bool(
        reference.volume or reference.pages or f"In {venue}" in reference.text.replace("In:", "In")
    )
    return is_placed or is_meeting(venue) or is_known(venue) or bool(_PERIODICAL.search(venue))


def _text_names_venue(reference: Reference, record: Record) -> bool:
    """The parser may have taken other words for the venue, or left it at the end of the title."""
    if reference.structured or not reference.title:
        return False
    text = _without_links(reference)
    title_end = " ".join((record.title or reference.title).lower().split()[-2:])
    start = text.lower().find(title_end)
    after_title = text[start + len(title_end) :] if start >= 0 else text.partition(reference.title)[2]
    parts = [*_FIELD_BREAK.split(after_title)[:12], after_title.partition(" In ")[2]]
    if any(same_venue(part.strip(), record.venues) for part in parts):
        return True
    return not is_known(reference.venue or "") and spelt_out_in(after_title, record.venues)


def _without_links(reference: Reference) -> str:
    """A DOI often spells out the true venue and year, which is not the citation's doing."""
    return _LINK.sub("", reference.text[:READ_CHARS])


def _may_be_another_version(cited: Cited, venue: str, record: Record) -> bool:
    """A workshop paper grows into a conference paper, and that into an article or a chapter."""
    if not cited.reference.year or not record.years:
        return False
    if cited.genre is Genre.BOOK:
        return True
    if cited.reference.year > record.years[0]:
        return not is_meeting(venue) and is_meeting(record.venues[0])
    return cited.reference.year < record.years[0] and (
        side_track(venue) is not None or (is_meeting(venue) and not is_meeting(record.venues[0]))
    )


def _grade_year(cited: Cited, record: Record, venue: Grade | None, identified: bool) -> Grade | None:
    reference = cited.reference
    if not reference.year or not record.years:
        return None
    if reference.year in record.years:
        return SAME
    late = reference.year - record.years[0]
    # Numbered volumes of proceedings are often printed the year after the meeting.
    if late == 1 and venue == SAME and cited.genre is Genre.CONFERENCE and not _gives_volume(reference):
        return Standing.DOUBTFUL, "it is among that meeting's papers of the year before"
    if abs(late) == 1 or min(record.years) < reference.year < max(record.years):
        return Standing.HARMLESS, "a year apart, as preprint, online and print dates often are"
    if not reference.structured and re.search(rf"\b{record.years[0]}\b(?!\.\d)", _without_links(reference)):
        return Standing.HARMLESS, "the text gives the record's year too"
    before_publication = not record.preprint and not cited.venue and -PREPRINT_LEAD <= late < 0
    if before_publication or (record.preprint and 0 < late <= PREPRINT_LEAD and not cited.venue):
        return Standing.HARMLESS, "versions of a paper differ in year"
    if not identified and (cited.genre is Genre.BOOK or (venue and venue[0] is Standing.UNCONFIRMED)):
        return Standing.UNCONFIRMED, "the record may be of another version or edition"
    if record.preprint and late > 0:
        return Standing.DOUBTFUL if not cited.venue else Standing.UNCONFIRMED, "later than the preprint"
    # Software and data have no venue, and their DOI may lead to the latest release.
    certain = venue == SAME or (identified and bool(record.venues))
    return Standing.WRONG if certain else Standing.DOUBTFUL, "another year"


def _gives_volume(reference: Reference) -> bool:
    venue = reference.venue or ""
    numbered = re.search(r"\b\d{1,2}\b", venue) or re.match(r",? \d\d?\b", reference.text.partition(venue)[2])
    return bool(reference.volume or reference.pages or numbered)


def _grade_doi(cited: Cited, record: Record, doi: str | None, venue: Grade | None) -> Grade | None:
    if doi is None:
        return None
    if doi == record.doi:
        return SAME
    if is_arxiv(doi) and not is_arxiv(record.doi):
        return Standing.HARMLESS, "the preprint's identifier, which the record cannot confirm"
    if venue and venue[0] is Standing.UNCONFIRMED:
        return Standing.UNCONFIRMED, "the record may be of another version"
    if record.doi:
        return Standing.DOUBTFUL, "the record has another DOI"
    if _is_foreign_prefix(prefix_of(doi), record):
        return Standing.DOUBTFUL, "no record of this venue has a DOI with this prefix"
    return Standing.HARMLESS, "the record has no DOI to confirm it"


def _is_foreign_prefix(prefix: str, record: Record) -> bool:
    """A registry may list no DOI at all for a venue whose publisher gives them."""
    if record.venue_prefixes is None or not (record.venue_prefixes or any(map(is_known, record.venues))):
        return False
    return prefix not in record.venue_prefixes and not is_published_under(prefix, record.venues)


def _names(authors: tuple[str, ...], et_al: bool) -> str:
    return "; ".join(authors[:SHOWN_AUTHORS]) + (" et al." if et_al or len(authors) > SHOWN_AUTHORS else "")
