"""What follows the title in a free-text reference: the venue, volume, pages and year."""

import re
from dataclasses import replace

from demur.core.manuscript import Reference
from demur.references.parsing import marks
from demur.references.parsing.identifiers import ARXIV, MONTH, YEAR

EDGES = f" .,;:|–—-{marks.BREAK}"

_BEFORE_VENUE = re.compile(rf"^(?:{YEAR.pattern}[a-z]?(?:\. |\.?\Z))?(?:[Ii]n:? )?")
_EDITORS = re.compile(r".{0,200}?(?:\([Ee]ds?\.?\)|\b[Ee]ditors?\b|, [Ee]ds?\.)[,.:]? ")
_EDITION = re.compile(r"\(?\w+\.? [Ee]d(?:ition|n)?\b[.,) ]*")
_PROCEEDINGS_OF_YEAR = re.compile(r"Proc\.? \d{4}(?= [A-Z])")
_REMARK = r"(?:(?<!Proc)\.|\ [–—])\ (?=[A-Z][a-z]*\ (?!for|and|the|und|de[rs]|conf|journ)[a-z]{3,}\ [a-z])"
"""A sentence about the work, as in an annotated list."""
_VENUE_END = re.compile(
    rf"""
    # , vol. 3 or , May 2020
    [,.;:]?\ ?\(?\b(?:[Vv]ol(?:ume)?\b | pp?\. | [Pp]ages\b | [Nn]o\. | {MONTH}\.?\ \d)
    | [,.;:]\ ?\(?\d(?!\d?(?:st | nd | rd | th)\b)                  # , 12 but not , 12th
    | \ \(?\d+(?:\ ?[(:,;)] | \.?$ | \.\ )                          # 12(3)
    | {marks.BREAK} | \.?\ ?(?:arXiv: | abs/) | {_REMARK}           # a field's end, an arXiv id or a remark
    """,
    re.VERBOSE,
)
_VOLUME = re.compile(
    r"""
    \b[Vv](?:ol(?:ume)?)?\.?\ ?(\d+)\b                  # vol. 12
    | (?<![\w.–-])(\d{1,4})\ ?(?:\([^()]{1,15}\)        # 12(3)
    | (?=[:,]\ ?(?:no\.\  | pp\.\ ?)?[A-Za-z]{0,2}\d))  # 12: 345
    """,
    re.VERBOSE,
)
_PAGES = re.compile(r"(?<![\w./-])([A-Za-z]{0,2}\d{1,6}) ?[-–—]{1,2} ?([A-Za-z]{0,2}\d{1,6})(?![\w/-])")
_FIRST_PAGE = re.compile(r"[:,]? ?(?:p\. ?)?([A-Za-z]{0,2}\d+)\b")
_PLAIN_YEARS = (
    re.compile(rf"\({YEAR.pattern}[a-z]?\)"),
    re.compile(rf"{YEAR.pattern}(?: \w{{3}}\b.{{0,3}})?;"),
    re.compile(rf"[:.\d ], {YEAR.pattern}[a-z]?\. [A-Z][a-z]+ [a-z]"),
)


def with_imprint(reference: Reference, imprint: str) -> Reference:
    year = reference.year or year_of(imprint)
    imprint = _BEFORE_VENUE.sub("", imprint.lstrip(EDGES + '?!”"(/'))
    if aside := _EDITION.match(imprint) or _EDITORS.match(imprint):
        imprint = imprint[aside.end() :]
    end = _VENUE_END.search(imprint, lead.end() if (lead := _PROCEEDINGS_OF_YEAR.match(imprint)) else 0)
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
        year=year,
    )


def year_of(text: str) -> int | None:
    """One in brackets, before a volume or before a closing remark; else the last that is no page number."""
    text = _PAGES.sub("", ARXIV.sub("", text))
    plain = next(filter(None, (pattern.search(text) for pattern in _PLAIN_YEARS)), None)
    found = [plain[1]] if plain else YEAR.findall(text)
    return int(found[-1]) if found else None


def tidy(text: str) -> str | None:
    text = marks.plain(text).strip(EDGES)
    text = text.removesuffix(")") if "(" not in text else text
    return text if any(map(str.isalpha, text)) else None
