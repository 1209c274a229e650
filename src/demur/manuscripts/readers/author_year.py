"""Citations by name and year: Smith et al. (2020), (Smith & Jones, 2019a, 2021; Lee 2018).

MLA gives no year: (Smith and Jones 23).
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

from demur.core.manuscript import Reference
from demur.references.parsing.identifiers import MONTH, YEAR
from demur.references.parsing.names import PARTICLE, UPPER

_NAME = rf"(?:{PARTICLE}\s){{0,2}}[{UPPER}][\w'’-]{{1,30}}"
_YEAR = r"(?:1[6-9]|20)\d\d[a-z]?\b"
_CITATION = re.compile(
    rf"""
    (?<![\w'’-])(?P<names>{_NAME}                                   # Smith
    (?:(?:,?\s(?:and | und | et | y | &)\s | ,?\s | (?<=[A-Z]{{2}})\s?;\s){_NAME}){{0,7}})  # , Jones and Lee
    (?P<others>,?\s(?:et\.?\sal\.? | u\.\s?a\. | and\s(?:colleagues | co-?workers))(?:['’]s)?)?  # et al.
    (?P<gap>,?\s[(\[]? | [(\[])                                     # the bracket or comma before the year
    (?P<years>{_YEAR}(?:[,;]\s?(?:{_YEAR} | [a-h]\b(?=[,;)]))){{0,8}})  # 2019a, 2021
    (?![-–/]\d)                                                     # and no span of years
    """,
    re.VERBOSE,
)
_FOUR_DIGITS = re.compile(r"[12]\d{3}")
"""Far quicker to find than a citation."""
_NAME_AND_PAGE = re.compile(
    rf"""
    (?:\( | ;\s)(?P<names>{_NAME}(?:\sand\s{_NAME})?)  # (Smith and Jones
    (?P<others>,?\set\sal\.)?                          # et al.
    (?:\s\d{{1,3}}(?:[-–]\d{{1,3}})?)?(?=[;)])         # 23-25)
    """,
    re.VERBOSE,
)
_NOT_A_NAME = re.compile(rf"(?:{MONTH}|Spring|Summer|Fall|Autumn|Winter|In|Since|From|Table|Figure)\Z")
_MANY_NAMES = 8
_MOST_NAMESAKES = 20
_MOST_OF_A_YEAR = 500
_ANY_YEAR = -1
_SPECIES = re.compile(
    r"""
    (?: \b [A-Z]\. | \b [A-Z][a-z]+ (?: us | a | um | is | on | es | ps | x | o | as | ys | r ) )   # Lutjanus
    \s [a-z]{3,} (?: us | a | um | is | i | ae | ns | or | es | x | o | er | on | e )              # analis
    (?: \s [a-z]{4,} )? \s \(? \Z
    """,
    re.VERBOSE,
)
_IMPRINT = re.compile(r"\)?[,;]? ?\d+ ?[:(] ?\w?\d")
"""A volume and a page after the year, as in "EMBO Reports (2021) 22: e54000"."""
_OWN_CITATION = re.compile(r"\bCitation:|\b[Cc]ite this\b|\bcite as\b|©|\bCopyright\b|doi\.org/|\bDOI:")
_OLDEST_MODERN_NAME = 1990


class NamesAndYears:
    def __init__(self, references: Sequence[Reference]) -> None:
        self._works: dict[tuple[str, int], list[Reference]] = defaultdict(list)
        self._by_year: dict[int, list[Reference]] = defaultdict(list)
        self._undated: dict[str, Reference] = {}
        """By their first authors. The line that had the year may have been lost in reading."""
        for reference in references:
            for year in dict.fromkeys(YEAR.findall(reference.text)):
                self._by_year[int(year)].append(reference)
            if reference.year is None and reference.authors:
                self._undated.setdefault(_family(reference.authors[0]), reference)
            keys = [(name, reference.year or 0) for name in _known_as(reference)]
            family, _, given = next(iter(reference.authors), "").partition(", ")
            if len(given) > 2 and "." not in given[:3] and not reference.structured:
                keys.append((_fold(family), _ANY_YEAR))  # MLA spells given names out.
            for key in keys:
                works = self._works[key]
                if len(works) < _MOST_NAMESAKES:
                    works.append(reference)

    def cited_in(self, sentence: str) -> tuple[list[str], list[str]]:
        """The keys cited, and what reads as a citation but has no entry."""
        keys, unmatched = [], []
        for match in _CITATION.finditer(sentence) if _FOUR_DIGITS.search(sentence) else ():
            names = [_fold(re.sub(r"['’]s\Z", "", name)) for name in re.findall(_NAME, match["names"])]
            for year, letter in _years(match["years"]):
                if work := self._find(names, year, letter, shortened=bool(match["others"])):
                    keys.append(work.key)
                elif not _is_surely_citation(match):
                    continue
                elif work := self._find_as_printed(match, names, year):
                    keys.append(work.key)
                elif not _is_no_citation(match, year):
                    unmatched.append(f"{match['names']}{match['others'] or ''} {year}{letter}")
        return keys, unmatched

    def cited_without_year(self, sentence: str) -> list[str]:
        keys = []
        for match in _NAME_AND_PAGE.finditer(sentence):
            names = [_fold(name) for name in re.findall(_NAME, match["names"])]
            if work := self._find(names, _ANY_YEAR, "", shortened=bool(match["others"])):
                keys.append(work.key)
        return keys

    def _find_as_printed(self, match: re.Match[str], names: list[str], year: int) -> Reference | None:
        """Either side may have been misparsed, so the letters of each are sought in the other."""
        before = re.split(r"[(;\[]|\d{4}", match.string[max(0, match.start() - 60) : match.start()])[-1]
        cited = _letters(before + match["names"])
        for work in self._by_year.get(year, ())[:_MOST_OF_A_YEAR]:
            lead = _letters((work.authors[0] if work.authors else work.text[:60]).partition(",")[0])
            # Each initial puts the family name a word further on.
            opening = _letters(" ".join(work.text.split(maxsplit=7)[: 3 + work.text[:12].count(".")]))
            # An entry that swallowed the next one has that one's name after its own year.
            rest = _letters(YEAR.split(work.text, maxsplit=1)[-1].rpartition(str(year))[0])
            if (len(lead) > 2 and lead in cited) or (len(names[0]) > 3 and names[0] in f"{opening} {rest}"):
                return work
            if len(names) > 1 and _letters(work.text[:200]).startswith(_letters(match["names"])):
                return work
            # Of a citation that names many authors, only the last were read.
            if len(names) >= _MANY_NAMES and all(name in _letters(work.text[:2000]) for name in names):
                return work
            # The earlier names of a citation that opens its text may be in another cell, or on another page.
            if not (match.start() or match["others"]) and names[-1] == _last_family(work):
                return work
        return next(filter(None, map(self._undated.get, names)), None)

    def _find(self, names: list[str], year: int, letter: str, *, shortened: bool) -> Reference | None:
        """The capitalised words may begin before the first author's name, so each is tried."""
        for index, name in enumerate(names):
            if works := self._works.get((name, year)):
                return max(works, key=lambda work: _fit(work, names[index:], f"{year}{letter}", shortened))
        return None


def _fit(work: Reference, names: list[str], year: str, shortened: bool) -> tuple[bool, int, bool]:
    families = set(map(_family, work.authors))
    as_many = len(work.authors) > 2 or work.et_al if shortened else len(work.authors) == len(names)
    return year in work.text, len(families.intersection(names)), as_many


def _family(author: str) -> str:
    return _fold(author.split(",")[0])


def _last_family(work: Reference) -> str:
    return _family(work.authors[-1]) if work.authors else ""


def _years(text: str) -> Iterator[tuple[int, str]]:
    year = 0
    for digits, letter in re.findall(r"(?=\w)(\d{4})?([a-z]?)", text):
        year = int(digits or year)
        yield year, letter


def _is_surely_citation(match: re.Match[str]) -> bool:
    if match["others"]:
        return True
    if _NOT_A_NAME.search(match["names"]) or match["names"].isupper():
        return False
    before = match.string[max(0, match.start() - 2) : match.start()]
    after = match.string[match.end() : match.end() + 1]
    in_brackets = before.endswith(("(", "; ")) and ("," in match["gap"] or "&" in match["names"])
    return after in (")", ";") and (in_brackets or "(" in match["gap"])


def _is_no_citation(match: re.Match[str], year: int) -> bool:
    """A paper prints its own name and year, and biologists name who first described a species, and when."""
    sentence = match.string
    if _IMPRINT.match(sentence, match.end()) or _OWN_CITATION.search(sentence):
        return True
    before = sentence[max(0, match.start() - 60) : match.start()]
    return not match["others"] and (
        year < 1900 or (year < _OLDEST_MODERN_NAME and bool(_SPECIES.search(before)))
    )


def _letters(text: str) -> str:
    return "".join(filter(str.isalpha, unicodedata.normalize("NFKD", text.replace("ı", "i")))).casefold()


def _known_as(reference: Reference) -> set[str]:
    """The first author's family name; for a body, also each word of its name and its initials."""
    first = reference.authors[0] if reference.authors else reference.text[:60].split(".")[0]
    words = re.findall(r"[^\W\d][\w'’-]*", first.split(",")[0])
    initials = "".join(
        word[0] for word in re.findall(r"\w+", reference.text[:80].split(".")[0]) if word.istitle()
    )
    return {_fold(name) for name in [*words, *reference.text.split()[:1], initials]} - {""}


def _fold(name: str) -> str:
    return _letters("".join(name.split()[-1:]))
