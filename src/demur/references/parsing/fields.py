"""A reference from fields that its file marked up."""

from collections.abc import Sequence

from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.references.parsing.identifiers import arxiv_in, doi_in, url_in, year_in


def is_garbled_year(field: str) -> bool:
    """A field such as "2O19" or "20019" states a year that cannot be compared. "In press" states none."""
    return year_in(field) is None and any(map(str.isdigit, field))


def structured(
    key: str,
    location: Location,
    *,
    title: str,
    authors: Sequence[str],
    year: int | None,
    venue: str = "",
    volume: str = "",
    pages: str = "",
    doi: str = "",
    url: str = "",
    remarks: str = "",
    entry_type: str | None = None,
    et_al: bool = False,
) -> Reference:
    """`remarks` is any other text in which an identifier may stand."""
    names = [name for name in authors if name and name.lower().strip(". ") not in ("others", "et al")]
    et_al = et_al or len(names) < len([name for name in authors if name])
    address = url_in(url) or url_in(remarks)
    identifier = doi_in(doi) or doi.strip() or doi_in(url) or doi_in(remarks)
    shown = (
        "; ".join(names) + (" et al" if et_al else "") + (f" ({year})" if year else ""),
        title,
        ", ".join(filter(None, (venue, volume, pages))),
        f"doi:{identifier}" if identifier else address or "",
    )
    return Reference(
        key=key,
        text=". ".join(part.strip().rstrip(".") for part in shown if part.strip()) or key,
        location=location,
        title=title or None,
        authors=tuple(names),
        et_al=et_al,
        year=year,
        venue=venue or None,
        volume=volume or None,
        pages=pages.replace("–", "-") or None,
        doi=identifier or None,
        arxiv=arxiv_in(f"{remarks} {url} {doi} {venue} {volume}"),
        url=address,
        entry_type=entry_type,
        structured=True,
    )
