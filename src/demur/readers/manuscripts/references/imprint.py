"""What follows the title in a free-text reference: the venue, volume, pages and year."""

import re
from dataclasses import replace

from demur.core.manuscript import Reference
from demur.readers.manuscripts import marks
from demur.readers.manuscripts.references.identifiers import ARXIV, MONTH, YEAR

EDGES = f" .,;:|–—-{marks.BREAK}"

_EDITORS = re.compile(r".{0,200}?(?:\([Ee]ds?\.?\)|\b[Ee]ditors?\b|, [Ee]ds?\.)[,.:]? ")
_EDITION = re.compile(r"\(?\w+\.? [Ee]d(?:ition|n)?\b[.,) ]*")
_VENUE_END = re.compile(
    rf"[,.;:]? ?\(?\b(?:[Vv]ol(?:ume)?\b|pp?\.|[Pp]ages\b|[Nn]o\.|{MONTH}\.? \d)|[,.;:] ?\(?\d|"
    rf" \(?\d+(?: ?[(:,;)]|\.?$|\. )|{marks.BREAK}|\.? ?(?:arXiv:|abs/)"
)
_VOLUME = re.compile(
    r"\b[Vv](?:ol(?:ume)?)?\.? ?(\d+)\b|"
    r"(?<![\w.–-])(\d{1,4}) ?(?:\([^()]{1,15}\)|(?=[:,] ?(?:no\. )?[A-Za-z]{0,2}\d))"
)
_PAGES = re.compile(r"(?<![\w./-])([A-Za-z]{0,2}\d{1,6}) ?[-–—]{1,2} ?([A-Za-z]{0,2}\d{1,6})(?![\w/-])")
_FIRST_PAGE = re.compile(r"[:,]? ?(?:p\. ?)?([A-Za-z]{0,2}\d+)\b")
_PLAIN_YEARS = (
    re.compile(rf"\({YEAR.pattern}[a-z]?\)"),
    re.compile(rf"{YEAR.pattern}(?: \w{{3}}\b.{{0,3}})?;"),
)


def with_imprint(reference: Reference, imprint: str) -> Reference:
    imprint = re.sub(r"^[Ii]n:? ", "", imprint.lstrip(EDGES + '?!”"('))
    if aside := _EDITION.match(imprint) or _EDITORS.match(imprint):
        imprint = imprint[aside.end() :]
    end = _VENUE_END.search(imprint)
    numbers = ARXIV.sub("", imprint[end.start() :] if end else "")
    volume = next((m for m in _VOLUME.finditer(numbers) if m[1] or not YEAR.fullmatch(m[2])), None)
    pages = _PAGES.search(numbers, volume.end() if volume else 0) or _PAGES.search(numbers)
    page = _FIRST_PAGE.match(numbers, volume.end()) if volume else None
    first_page = page[1] if page and not YEAR.fullmatch(page[1]) else None
    return replace(
        reference,
        venue=tidy(imprint[: end.start()] if end else imprint),
        volume=(volume[1] or volume[2]) if volume else None,
        pages=f"{pages[1]}-{pages[2]}" if pages else first_page,
        year=reference.year or year_of(imprint),
    )


def year_of(text: str) -> int | None:
    """One in brackets or before a volume, else the last that is no page number."""
    text = _PAGES.sub("", ARXIV.sub("", text))
    plain = next(filter(None, (pattern.search(text) for pattern in _PLAIN_YEARS)), None)
    found = [plain[1]] if plain else YEAR.findall(text)
    return int(found[-1]) if found else None


def tidy(text: str) -> str | None:
    text = marks.plain(text).strip(EDGES)
    return text if any(map(str.isalpha, text)) else None
