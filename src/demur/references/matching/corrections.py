"""The values that may be written into a user's bibliography in place of wrong ones."""

from demur.references.matching.comparison import Match
from demur.references.matching.rows import Standing


def corrections(match: Match) -> dict[str, tuple[str, ...]]:
    """Gives, by field, the record's value for each that is certainly wrong. Authors come one a name.

    There are none unless the record is surely of the work that was meant, in its published version.
    """
    record = match.record
    agreeing = {row.field for row in match.rows if row.agrees}
    if record.second_hand or record.preprint or "title" not in agreeing:
        return {}
    differing = {row.field for row in match.rows} - agreeing
    if "authors" in differing and differing & {"venue", "year"}:
        return {}  # It joins the title of one work to the rest of another, and either may be meant.
    is_identified = bool((doi := match.row("doi")) and doi.standing is Standing.SAME)
    by_these_authors = is_identified or "authors" in agreeing
    in_this_place = is_identified or {"venue", "year"} <= agreeing
    values = {
        "authors": (*record.authors, *["others"] * record.et_al) if in_this_place else (),
        "year": tuple(map(str, record.years[:1])) if by_these_authors else (),
        # With another year too, the record may be of another version, such as the journal's.
        "venue": record.venues[:1] if is_identified or {"authors", "year"} <= agreeing else (),
        "doi": (record.doi,) if record.doi and "authors" in agreeing and in_this_place else (),
    }
    return {
        row.field: values[row.field]
        for row in match.rows
        if row.standing is Standing.WRONG and values.get(row.field)
    }
