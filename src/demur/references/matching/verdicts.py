"""From every registry's answer to one status. Miscited, absent and unknown are kept apart."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from demur.core.evidence import ProbeResult
from demur.core.manuscript import Reference
from demur.core.subjects import ReferenceStatus
from demur.references.matching.comparison import Cited, Match, compare
from demur.references.matching.genres import Genre, genre_of
from demur.references.matching.identifiers import cited_dois, shown
from demur.references.matching.plausibility import contradiction
from demur.references.matching.records import Answer
from demur.references.matching.rows import FieldMatch, Standing

_QUOTED_CHARS = 20
"""Longer values are left to the comparison that stands beside the message."""


@dataclass(frozen=True, slots=True)
class ReferenceVerdict:
    status: ReferenceStatus
    result: ProbeResult
    message: str
    sources: tuple[str, ...] = ()
    match: Match | None = None


def decide(reference: Reference, answers: Sequence[Answer], this_year: int) -> ReferenceVerdict:
    held = any(answer.holds_venue for answer in answers)
    searched = any(answer.should_hold for answer in answers) and not any(answer.failure for answer in answers)
    cited = Cited(reference, genre_of(reference), cited_dois(reference), held, searched)
    matches = [match for answer in answers for record in answer.records if (match := compare(cited, record))]
    if matches:
        best = min(matches, key=_rank)
        verdict = _weigh(replace(best, rows=_with_identifiers(cited, best, matches, answers)))
    else:
        verdict = _without_record(cited, answers)
    return _with_contradiction(verdict, cited, this_year)


def _with_contradiction(verdict: ReferenceVerdict, cited: Cited, this_year: int) -> ReferenceVerdict:
    record = verdict.match.record if verdict.match and verdict.status is ReferenceStatus.VERIFIED else None
    if not (fault := contradiction(cited, this_year, record)):
        return verdict
    if verdict.result in (ProbeResult.REFUTES, ProbeResult.SUSPECTS):
        return replace(verdict, message=f"{verdict.message} {fault}")
    return replace(verdict, status=ReferenceStatus.MISMATCH, result=ProbeResult.SUSPECTS, message=fault)


def _rank(match: Match) -> tuple[bool, Standing, bool, int]:
    hearsay = match.record.second_hand
    faults = sum(row.standing for row in match.rows)
    return (
        hearsay and match.standing > Standing.HARMLESS,
        max(match.standing, Standing.HARMLESS),
        hearsay,
        faults,
    )


def _with_identifiers(
    cited: Cited, best: Match, matches: list[Match], answers: Sequence[Answer]
) -> tuple[FieldMatch, ...]:
    """A reference can describe one work rightly and carry the identifier of another, or of none."""
    rows = {row.field: row for row in best.rows}
    for doi in cited.dois:
        holders = [match for match in matches if match.record.doi == doi and not match.record.second_hand]
        if doi == best.record.doi:
            continue
        if holders and all(match.is_another_work for match in holders):
            standing, note = Standing.WRONG, f"{shown(doi)} belongs to “{holders[0].record.title}”"
        elif any(answer.unregistered == doi for answer in answers):
            # A line break in a PDF is enough to spoil an identifier.
            standing = Standing.WRONG if cited.reference.structured else Standing.DOUBTFUL
            note = f"{shown(doi)} is not registered"
        elif holders and rows["doi"].cited == doi:
            standing, note = Standing.HARMLESS, "the identifier of another version"
        else:
            continue
        if standing > rows["doi"].standing or rows["doi"].cited == doi:
            rows["doi"] = FieldMatch("doi", doi, best.record.doi, standing, note)
    return tuple(rows.values())


def _weigh(match: Match) -> ReferenceVerdict:
    source, standing = match.record.source, match.standing
    if standing <= Standing.HARMLESS:
        notes = "; ".join(f"{row.field}: {row.note}" for row in match.rows if row.note)
        fields = _joined(row.field for row in match.rows if row.found)
        message = f"Matches a record in {source} on {fields}" + (f" ({notes})." if notes else ".")
        return ReferenceVerdict(ReferenceStatus.VERIFIED, ProbeResult.CONFIRMS, message, (source,), match)
    differences = " ".join(_difference(row) for row in match.rows if not row.agrees)
    if standing is Standing.UNCONFIRMED or match.record.second_hand:
        message = f"The record in {source} neither confirms nor rules out the citation. {differences}"
        return ReferenceVerdict(ReferenceStatus.UNCHECKED, ProbeResult.UNKNOWN, message, (source,), match)
    result = ProbeResult.REFUTES if standing is Standing.WRONG else ProbeResult.SUSPECTS
    return ReferenceVerdict(
        ReferenceStatus.MISMATCH,
        result,
        f"Differs from the record in {source}. {differences}",
        (source,),
        match,
    )


def _difference(row: FieldMatch) -> str:
    field = "DOI" if row.field == "doi" else row.field.capitalize()
    if max(len(row.cited or ""), len(row.found or "")) > _QUOTED_CHARS:
        return f"{field}: {row.note}."
    found = f"“{row.found}”" if row.found else "none"
    return f"{field}: cited “{row.cited}”, found {found} ({row.note})."


def _without_record(cited: Cited, answers: Sequence[Answer]) -> ReferenceVerdict:
    reference = cited.reference
    for answer in answers:
        if answer.unregistered:
            return _not_found(f"{shown(answer.unregistered)} was not found at {answer.source}.", [answer])
    if holders := [answer for answer in answers if answer.holds_venue and reference.title]:
        where = f"{_sources(holders)}, which holds all of {reference.venue} {reference.year}"
        return _not_found(f"Not found in {where}.", holders)
    if cited.searched:
        return _not_found(f"Not found in {_sources(answers)}.", answers)
    failures = dict.fromkeys(f"{answer.source} ({answer.failure})" for answer in answers if answer.failure)
    if failures:
        why = f"the look-up failed at {_joined(failures)}"
    elif not reference.parsed:
        why = "no title, identifier or author could be read from this entry"
    elif cited.genre in (Genre.BOOK, Genre.LEGAL, Genre.WEB):
        why = "no registry lists all books, reports, laws or web pages"
    elif answers:
        why = f"it is not in {_sources(answers)}, but lies outside what is held whole there"
    else:
        why = "no registry was consulted"
    return ReferenceVerdict(
        ReferenceStatus.UNCHECKED, ProbeResult.UNKNOWN, f"Not checked: {why}.", _names(answers)
    )


def _not_found(message: str, answers: Sequence[Answer]) -> ReferenceVerdict:
    return ReferenceVerdict(ReferenceStatus.NOT_FOUND, ProbeResult.SUSPECTS, message, _names(answers))


def _names(answers: Iterable[Answer]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(answer.source for answer in answers))


def _sources(answers: Iterable[Answer]) -> str:
    return _joined(_names(answers), "or")


def _joined(parts: Iterable[str], word: str = "and") -> str:
    *others, last = list(parts) or [""]
    return f"{', '.join(others)} {word} {last}" if others else last
