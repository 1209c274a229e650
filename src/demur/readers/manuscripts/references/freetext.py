"""A reference as it is printed, in whatever style, to its fields."""

import re
from dataclasses import replace

from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.readers.manuscripts import marks
from demur.readers.manuscripts.references import identifiers as ids
from demur.readers.manuscripts.references.identifiers import LABEL, MONTH, YEAR
from demur.readers.manuscripts.references.names import UPPER, Authors, leading_authors
from demur.readers.manuscripts.references.titles import split_title

_LONGEST = 20_000
_LONGEST_TAIL = 1_000
_EDGES = f" .,;:|–—-{marks.BREAK}"
_TAG = re.compile(r"</?(?:i|b|em|italic|bold|sub|sup)>")
_LINE_HYPHEN = re.compile(r"(?<=[^\W\d_])[-‐] ?\n\s*(?=[a-z])")
_BROKEN_ADDRESS = re.compile(
    r"((?:https?:|www\.|\b10\.\d{4,9}/|\b10\.(?=\s*\n\d{4,9}/))\S*) ?\n\s*(?=(\S+))", re.IGNORECASE
)
_IDENTIFIER = re.compile(
    r"(?:\b(?:URL|Available(?: online)?(?: at| from)?|Retrieved from|doi)\b[: ]{0,3})?[<(]?"
    rf"(?:{ids.URL.pattern}|{ids.DOI.pattern})|\b(?:PMID|PMCID|IS[BS]N):? ?[\w-]+",
    re.IGNORECASE,
)
_ACCESSED = re.compile(
    r"[(\[]?\b(?:(?:last )?accessed|retrieved|cited|viewed|visited|consulté)\b(?: on| le)?:? "
    rf"(?:{MONTH}|[\d\s,./-]|th\b){{4,30}}[)\]]?(?:from\b)?",
    re.IGNORECASE,
)
_DATE = (
    rf"(?:[(\[](?:{MONTH}\.? (?:\d\d?, )?)?(?P<bracketed>\d{{4}}|n\.? ?d\.|in press|forthcoming)[^()\[\]]{{0,30}}[)\]]"
    rf"|(?P<bare>(?:1[5-9]|20)\d\d)[a-z]?(?: ?\[\d{{4}}\])?(?=[.,:; {marks.BREAK}]|$))"
)
_AFTER_AUTHORS = re.compile(
    rf"(?:[.,]? ?(?:\((?:[Ee]d(?:itor)?s?|Hrsg|Hg|dir|[ée]ds?)\.?\)|[Ee]d(?:s?\.|itors?\b)))?"
    rf"[.,:; {marks.BREAK}]*(?:{_DATE})?[.,:; {marks.BREAK}]*"
)
_BODY_AND_DATE = re.compile(
    rf"(?P<body>[^\d“\"]{{2,600}}?)[.,]? (?=\((?:\d{{4}}[a-z]?[,)]|n\.d)|\d{{4}}[a-z]?[.,] )"
)
_BODY = re.compile(
    rf"(?P<body>[{UPPER}][\w&'’-]*(?: (?:[{UPPER}][\w&'’-]*|of|for|and|the|on)){{0,6}})\. (?=\S+ \S+)"
)
_DITTO = re.compile(r"[-–—_]{2,}")
_NO_TITLE = re.compile(
    rf"(?P<venue>(?:(?:[{UPPER}][\w&.]*|of|and|the|&|in|for) ?){{1,7}}+),? ?(?:\(?\d{{4}}\)?[,;] ?)?"
    r"[A-Z]?\d{1,4}(?: ?\(\d+\))?(?:[,:] ?[A-Z]{0,2}\d+(?:[-–]+\w+)?){1,2}(?: \(\d{4}\))?[ .,;]*(?:\[?arXiv.*)?\Z"
)
_VOLUME = re.compile(
    r"\b[Vv](?:ol(?:ume)?)?\.? ?(\d+)\b|(?<![\w.–-])(\d{1,4}) ?(?:\([^()]{1,15}\)|(?=[:,] ?(?:no\. )?[A-Za-z]{0,2}\d))"
)
_PAGES = re.compile(r"(?<![\w./-])([A-Za-z]{0,2}\d{1,6}) ?[-–—]{1,2} ?([A-Za-z]{0,2}\d{1,6})(?![\w/-])")
_FIRST_PAGE = re.compile(r"[:,] ?(?:p\. ?)?([A-Za-z]{0,2}\d+)\b")
_VENUE_END = re.compile(
    rf"[,.;:]? ?\(?\b(?:[Vv]ol(?:ume)?\b|pp?\.|[Pp]ages\b|[Nn]o\.|{MONTH}\.? \d)|[,.;:] ?\(?\d|"
    rf" \(?\d+(?: ?[(:,;)]|\.?$|\. )|{marks.BREAK}|\.? ?(?:arXiv:|abs/)"
)
_EDITORS = re.compile(r".{0,200}?(?:\([Ee]ds?\.?\)|\b[Ee]ditors?\b|, [Ee]ds?\.)[,.:]? ")


def parse_reference(text: str, key: str, location: Location) -> Reference:
    """`text` may keep its line breaks, links and field boundaries; they all help."""
    text = _TAG.sub("", text[:_LONGEST])
    text = text[label.end() :] if (label := LABEL.match(text)) else text
    links = " ".join(marks.ADDRESS.findall(text))
    text = _mend_addresses(text)
    joined = _flatten(_LINE_HYPHEN.sub("", text))
    shown = marks.plain(joined)
    searched = f"{shown} {links}"
    reference = _fields(joined, Reference(key, shown or links, location))
    others = list(reference.other_titles)
    if reference.title and _LINE_HYPHEN.search(text):
        others.insert(0, _fields(_flatten(_LINE_HYPHEN.sub("-", text)), reference).title or "")
    if reference.title:
        others.append(re.sub(r"(?<=[a-z])- (?=[a-z])", "", reference.title))
    return replace(
        reference,
        other_titles=tuple(title for title in dict.fromkeys(others) if title and title != reference.title),
        doi=ids.doi_in(searched),
        arxiv=ids.arxiv_in(searched),
        url=ids.url_in(links) or ids.url_in(shown),
    )


def _mend_addresses(text: str) -> str:
    def mend(match: re.Match[str]) -> str:
        head, tail = match[1], match[2]
        is_word = re.fullmatch(r"[(\[]?[A-Z][a-z]*[.,:]?|PM\w+:?|IS[BS]N:?|doi:.*|https?:.*|[(\[].*", tail)
        broken = head[-1] in "/-_=?&:.(" or re.search(r"[/_=]|\d\.\w", tail)
        return head if broken and not is_word else match[0]

    for _ in range(3):
        text = _BROKEN_ADDRESS.sub(mend, text)
    return text


def _flatten(text: str) -> str:
    text = re.sub(r"(?<=\w[-–])\n\s*", "", text)
    return f" {marks.BREAK}".join(filter(None, map(marks.plain, text.split(marks.BREAK))))


def _fields(text: str, reference: Reference) -> Reference:
    on_web = bool(ids.URL.search(text))
    address_first = bool(ids.URL.match(text))
    text = " ".join(_ACCESSED.sub("", _IDENTIFIER.sub("", text)).split()).lstrip(" .,;:|")
    text = text if _DITTO.match(text) else text.lstrip(_EDGES)
    authors = Authors() if address_first else _authors(text)
    head = _AFTER_AUTHORS.match(text, authors.end)
    assert head, "every part of the pattern is optional"
    rest = text[head.end() :][:_LONGEST_TAIL].rstrip(f" ,;:{marks.BREAK}")
    dated = head["bracketed"] or head["bare"]
    if not (authors.certain or dated) and (not authors.end or (on_web and not (rest and "." in head[0]))):
        return _without_authors(text[:_LONGEST_TAIL], reference)
    if not (rest.strip(_EDGES) or authors.certain or head["bare"]):
        return _without_authors(text[:_LONGEST_TAIL], reference)
    reference = replace(reference, authors=authors.names, et_al=authors.et_al, year=ids.year_in(dated or ""))
    if (untitled := _NO_TITLE.match(rest)) and not re.search(
        r"\w{9}\. \w|\w+ \w{4,}\. \w{7}", untitled["venue"]
    ):
        return _with_imprint(reference, rest)
    if ids.ARXIV.match(rest):
        return reference
    readings = split_title(rest, commas="," in head[0] or (bool(dated) and "." not in head[0]))
    titles = [_tidy(title) for title, _ in readings]
    reference = _with_imprint(replace(reference, title=titles[0], other_titles=()), readings[0][1])
    return replace(
        reference,
        other_titles=tuple(filter(None, titles[1:])),
        year=reference.year or (None if dated else _year(rest)),
    )


def _authors(text: str) -> Authors:
    """People if they can be read; else whatever stands before a date, a field boundary or a full stop."""
    if ditto := _DITTO.match(text):
        return Authors(end=ditto.end(), certain=True)
    people = leading_authors(text)
    end = _end_of_credit(text)
    if end and (end > people.end + 12 or not people.names):
        unread = text[people.end : end]
        if (
            not people.names
            or not re.search(r"\w\w\. |[:(]|\b[a-z]{4,} [a-z]+ ", unread)
            or marks.BREAK in text
        ):
            names = people.names if people.certain else (text[:end].strip(_EDGES),)
            if people.certain and not re.match(r"[,;] | and | &| [a-z]", unread):
                return people
            return Authors(names, end, et_al=people.certain, certain=people.certain or marks.BREAK in text)
    if not people.names and (body := _BODY.match(text)):
        return Authors((body["body"],), body.end("body"))
    return people


def _end_of_credit(text: str) -> int:
    first_field = text.partition(marks.BREAK)[0]
    if match := _BODY_AND_DATE.match(first_field):
        words = match["body"].split()
        if marks.BREAK in text or 2 * sum(word[0].isupper() for word in words) > len(words):
            return match.end("body")
    return len(first_field.rstrip(_EDGES)) if marks.BREAK in text else 0


def _without_authors(text: str, reference: Reference) -> Reference:
    """A web page, mostly: its title, perhaps with the site's name or a year after it."""
    year = re.search(r" ?\((\d{4})\)", text)
    whole = _tidy(text.replace(year[0], "") if year else text)
    if not whole:
        return reference
    shorter = [_tidy(re.split(r" [|–—-] ", whole)[0]), _tidy(split_title(whole, commas=False)[0][0])]
    if not ids.URL.search(reference.text):
        title = shorter[1] if YEAR.search(text) else None
        return replace(reference, title=title, other_titles=(whole,) if title else (), year=_year(text))
    titles = [whole, *shorter] if whole[0] not in '“"' else [shorter[1], whole]
    return replace(
        reference, title=titles[0], other_titles=tuple(filter(None, titles[1:])), year=year and int(year[1])
    )


def _with_imprint(reference: Reference, imprint: str) -> Reference:
    imprint = re.sub(r"^[Ii]n:? ", "", imprint.lstrip(_EDGES + '?!”"('))
    if editors := _EDITORS.match(imprint):
        imprint = imprint[editors.end() :]
    end = _VENUE_END.search(imprint)
    venue = _tidy(imprint[: end.start()] if end else imprint)
    numbers = ids.ARXIV.sub("", imprint[end.start() :] if end else "")
    volume = next((m for m in _VOLUME.finditer(numbers) if m[1] or not YEAR.fullmatch(m[2])), None)
    pages = _PAGES.search(numbers, volume.end() if volume else 0) or _PAGES.search(numbers)
    page = _FIRST_PAGE.match(numbers, volume.end()) if volume else None
    return replace(
        reference,
        venue=venue,
        volume=(volume[1] or volume[2]) if volume else None,
        pages=f"{pages[1]}-{pages[2]}"
        if pages
        else page[1]
        if page and not YEAR.fullmatch(page[1])
        else None,
        year=reference.year or _year(imprint),
    )


def _year(text: str) -> int | None:
    """One in brackets, else the last that is no page number."""
    text = _PAGES.sub("", ids.ARXIV.sub("", text))
    found = re.findall(rf"\({YEAR.pattern}[a-z]?\)", text) or re.findall(
        rf"{YEAR.pattern}(?:;| \w{{3}}\b.{{0,3}};)", text
    )
    found = found[:1] or YEAR.findall(text)
    return int(found[-1]) if found else None


def _tidy(text: str) -> str | None:
    text = marks.plain(text).strip(_EDGES)
    return text if any(map(str.isalpha, text)) else None
