"""The list of authors at the head of a free-text reference.

A list keeps to one way of writing names, so each way is tried and the one that reads furthest wins.
"""

import re
from dataclasses import dataclass
from functools import lru_cache

from demur.references.parsing.marks import BREAK

UPPER = "A-ZÀ-ÖØ-ÞΆ-ΫЀ-Я" + "".join(filter(str.isupper, map(chr, range(0x100, 0x180)))) + "Ɓ-ɏѠ-ԯḀ-ỿ"
"""Capitals, for a character class. Rare blocks are taken whole, since a long class is slow to compile."""
PARTICLE = r"(?:v[ao]n|de[lnrs]?|della|d[aiou]s?|l[ae]|te[nr]|el|al|bin|zu|St\.)"

_WORD = rf"(?:d['’]|al-|el-)?[{UPPER}](?:[^\W\d_]|['’-](?=[^\W\d_])){{1,30}}+"
_ONE_FAMILY = rf"(?:{PARTICLE}\ ){{0,3}}{_WORD}"
_FAMILY = rf"{_ONE_FAMILY}(?:\ (?:{PARTICLE}\ ){{0,2}}{_WORD}){{0,2}}"
_ENDS = rf"(?=[,.:;)/]|\ [:;/|–—]\ |\ and\ |\ &|\ et\ |\ ?[(\[“\"{BREAK}]|\ \d|$)"
_SHORT_FAMILY = rf"{_ONE_FAMILY}(?:\ (?:{PARTICLE}\ ){{0,2}}{_WORD}{_ENDS})?"
_INITIAL = rf"(?:[{UPPER}]{{1,3}}|Y[aeu]|[TCP]h|Md|[{UPPER}]-[{UPPER}])\.(?:-[a-z]\.)?"
_DOTTED = rf"(?:{_INITIAL}\ ?-?){{0,4}}{_INITIAL}"
_BARE = rf"[{UPPER}](?:-?[{UPPER}]){{0,3}}(?![\w'’-])"
_LAST_UNDOTTED = rf"(?:\ ?[{UPPER}](?=[,;]|\ \(|\ and\ |\ &))?"
_JUNIOR = r"(?:,?\ (?:Jr|Sr|II|III|IV|2nd|3rd)\b\.?)?"
_MIDDLE_NAME = rf"""
    (?<=,\ [{UPPER}]\.)\ {_WORD}                                    # Wright
    (?=\.\ [“\"] | \.?\ \(?\d{{4}}\)?\.\ \D{{9}}[^.]*\.\ \w         # before a quoted title, or a year
    # before a title and a place
    | \.\ (?!Ed | Trans | Vol | In\b | \w+\ ed)\D[^.]{{5,200}}\.\ [^.:\d]{{2,30}}:\ )
"""
"""As in "Mills, C. Wright". What follows shows that it is not a title of one word."""
_GIVEN = rf"""
    (?: {_WORD} | [{UPPER}]\.? )                                    # Ada
    (?: [ -]?[{UPPER}]\. | \ [{UPPER}]\b                            # B.
      | (?<!\.)\ {_WORD} | \ {_WORD}(?=,\ (?:et\ al|and\ )) ){{0,3}}   # Augusta
"""
_TRAILING = rf"""
    (?: (?:\ {PARTICLE}){{1,2}} (?= [,.:;] | \ \( | \ et\  | \ and\  | \ & )   # van der
      | -\ ?[a-z]{{2,6}} (?= [,.] | \ \( )                                     # -hui
      | \ ?\({_WORD}\)\.? (?= [,;]\  ) )?                                      # (Bill)
"""
"""After the initials: a particle, the rest of a hyphenated given name, or a nickname."""

_INVERTED = re.compile(
    rf"""
    (?P<family>{_FAMILY}){_JUNIOR}(?:,\ ? | \ )                     # King Jr.,
    (?P<given>{_DOTTED}(?:{_MIDDLE_NAME})?{_LAST_UNDOTTED} | {_BARE}{_ENDS})  # A. B.
    {_TRAILING}{_JUNIOR}                                            # van der
    """,
    re.VERBOSE,
)
_VANCOUVER = re.compile(
    rf"""
    (?P<family>{_FAMILY}) ,?\                # King
    (?P<given>{_BARE}(?:\ {_BARE})?)         # AB
    {_TRAILING}{_JUNIOR}{_ENDS}
    """,
    re.VERBOSE,
)
_INITIALS_FIRST = re.compile(
    rf"""
    (?![A-Z]{{3}}\.\ )(?P<given>{_DOTTED}(?:(?<=\.)[{UPPER}](?=\ {_WORD}))?  # A. B.
    | {_BARE}(?=\ {_SHORT_FAMILY}{_ENDS}))                          # AB
    \ ?(?P<family>{_SHORT_FAMILY}){_JUNIOR}                         # King
    """,
    re.VERBOSE,
)
_INVERTED_IN_FULL = re.compile(
    rf"""
    (?P<family>{_ONE_FAMILY}                                        # King
    (?:\ {_WORD}(?=,\ {_WORD}(?:\ {_WORD} | \ [{UPPER}])?(?:[.;] | \ \(\d)))?)  # Lovelace
    (?:\ [JS]r\.)?,\                                                # Jr.,
    (?P<given>{_GIVEN}){_TRAILING}{_JUNIOR}(?:(?<=\.) | {_ENDS})    # Ada B.
    """,
    re.VERBOSE,
)
_GIVEN_IN_BRACKETS = re.compile(
    rf"(?P<family>{_ONE_FAMILY}) \((?P<given>[{UPPER}](?![A-Z]{{2}})[^()\d]{{1,30}})\)(?=,| et | and | \()"
)
_IN_FULL = re.compile(
    rf"""
    (?P<given>(?:{_WORD}\  | (?:[{UPPER}] | Md)\.[ -]? | [{UPPER}]\  | \({_WORD}\)\ ){{1,4}}?)  # Ada B.
    (?P<family>{_ONE_FAMILY}){_JUNIOR}{_ENDS}                       # King
    """,
    re.VERBOSE,
)
_FAMILIES_ALONE = re.compile(
    rf"""
    {_ONE_FAMILY}(?:(?=,?\ et\.?\ ?al\b)                            # He et al.
    | (?:,\ (?!{_BARE}){_ONE_FAMILY}){{0,8}},?\ (?:and | &)\ {_ONE_FAMILY}  # Kingma & Ba
    (?=,?\ (?:\(?\d{{4}} | [“\"{BREAK}]) | ,\ [\w-]+\ \d{{4}}))     # before a year or a title
    """,
    re.VERBOSE,
)
"""As in running text: "He et al." or "Kingma & Ba (2015)"."""
_STYLES = (
    (_INVERTED, (_INVERTED, _INITIALS_FIRST)),
    (_VANCOUVER, (_VANCOUVER,)),
    (_INITIALS_FIRST, (_INITIALS_FIRST,)),
    (_IN_FULL, (_IN_FULL,)),
    (_GIVEN_IN_BRACKETS, (_GIVEN_IN_BRACKETS,)),
    (_INVERTED_IN_FULL, (_IN_FULL,)),
    (_INVERTED_IN_FULL, (_INVERTED_IN_FULL,)),
)
_FAMILY_FIRST = (_INVERTED, _VANCOUVER)
_SEPARATOR = re.compile(
    r"""
    [,;]?\ ?(?P<last>(?:and | und | et | AND | ET | y | e)\  | &\ ? | (?:… | \.\ ?\.\ ?\.)\ ?&?\ ?)  # , and
    | \ ?[,;/]{1,2}\ ?                                              # a comma alone
    | (?<=[A-Z]\.)\ –\ (?=[\w-]+,\ [A-Z]\.)                         # King, A. – Li, B.
    | (?<=[a-z])\.\ (?=[A-Z]{3,},\ )                                # KING, Ada. LI, Bo
    """,
    re.VERBOSE,
)
_ET_AL = re.compile(
    r"""
    [,;.]?\ ?(?:\[et\ al\.\] | (?:&\ )?et\.?\ ?(?:all? | alii | coll)\b\.?  # et al.
    | and\ (?:\d+\ )?others | u\.\ ?a\. | (?-i:e\.a\.) | y\ otros | и\ др\. | 等)  # and 12 others, u. a.
    """,
    re.VERBOSE | re.IGNORECASE,
)
_ODD_NAME = re.compile(r"(?!(?:[^\s,]+ ){4})((?:[^\W\d]|[ '’-]|\.(?! \w\w)){2,32}), (?:and |& )?")
_PLAIN_END = re.compile(rf"\. |,? ?\(?\d{{4}}|, [“\"«]| ?{BREAK}")
_DATE_OR_QUOTE = re.compile(rf"[.,]? (?:\(?\d{{4}}[a-z]?\)?[.,:]? \D|[“\"«{BREAK}])")
_TITLE_NEXT = re.compile(
    r"""
    [.,]\ (?![^,.]*\b                                  # no venue follows,
    (?:Journal | Annals | Press | University | Proceedings | Transactions
    | Review | Notes | Sons | Society)\b)
    (?=[^,.]*\ [a-z])[A-Z][^\s,.]*(?:\ [^\s,.\d]+){3}  # but four words: Tidy data made easy
    """,
    re.VERBOSE,
)
_IMPRINT_NEXT = re.compile(r"(?:, [^,]+)?, \d{4}\.?\Z")
_TITLE_WORD = re.compile(
    r"\b(?:The|Of|For|In|On|With|Journal|Proceedings|University|Press|Conference|Department)\b|^U\.S\. "
)
BODY = re.compile(
    r"""
    # R Core Team
    \b(?:Team | Organi[sz]ation | Association | Institutes? | Group | Consortium | Collaboration
    | Committee | Council | Society | Agency | Foundation | Commission | Bank  # Research Council
    | Nations | Office | Bureau | Developers | Cent(?:er | re)s? | Ministry | Inc | Ltd)\b  # Census Bureau
    """,
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Authors:
    names: tuple[str, ...] = ()
    end: int = 0
    et_al: bool = False
    certain: bool = False
    """They have initials or form a list, so they are hardly the first words of a title."""
    closed: bool = False
    """The last name follows an "and"."""


@lru_cache(maxsize=512)  # Each way of cutting a list, and then the parser, asks about the same lines.
def leading_authors(text: str) -> Authors:
    if families := _FAMILIES_ALONE.match(text):
        et_al = _ET_AL.match(text, families.end())
        names = tuple(re.split(r",? (?:and|&) |, ", families[0]))
        return Authors(names, (et_al or families).end(), bool(et_al), certain=True)
    initialled, in_full = (
        max((_read(text, *style) for style in styles), key=lambda authors: (len(authors.names), authors.end))
        for styles in (_STYLES[:3], _STYLES[3:])
    )
    reads_further = in_full.end > initialled.end and (
        not initialled.names or _goes_on(text, initialled, in_full)
    )
    return in_full if reads_further else initialled


def _goes_on(text: str, initialled: Authors, in_full: Authors) -> bool:
    """In "Smith J. Tidy data" the name ends at the initial; in "Jo A. Smith, Tidy data" it does not."""
    further = in_full.names[len(initialled.names) :]
    list_ends = any(cue.match(text, in_full.end) for cue in (_DATE_OR_QUOTE, _TITLE_NEXT))
    is_list = in_full.closed or in_full.et_al or (len(initialled.names) == 1 and list_ends)
    if further and not is_list and ("." not in "".join(further) or len(further) == 1 < len(initialled.names)):
        return False  # After names with initials, those without are a short title and its publisher.
    longer = bool(further)
    if "," in text[: initialled.end]:
        return in_full.et_al or (longer and (in_full.closed or " " in text.partition(",")[0]))
    one_more_word = " " not in text[initialled.end : in_full.end].strip()
    one_more_word &= not text.startswith((", a ", ", an ", ", the "), in_full.end)
    return (
        longer
        or in_full.et_al
        or (one_more_word and text.startswith((",", ".", " (", f" {BREAK}"), in_full.end))
    )


def _read(text: str, first: re.Pattern[str], later: tuple[re.Pattern[str], ...]) -> Authors:
    match = first.match(text)
    names: list[str] = []
    last, closed = None, False
    while match and (match.re in _FAMILY_FIRST or not _TITLE_WORD.search(match[0])):
        names.append(_name(match))
        last, separator = match, _SEPARATOR.match(text, match.end())
        if closed or not separator:
            break
        match = next(filter(None, (style.match(text, separator.end()) for style in later)), None)
        if (
            match
            and match.re is _INVERTED_IN_FULL
            and separator[0] == ", "
            and _IMPRINT_NEXT.match(text, match.end())
        ):
            break  # "Leviathan, London" is a title and a place.
        may_skip = later == (first,) and first is not _INITIALS_FIRST and len(names) > 1
        odd = _ODD_NAME.match(text, separator.end()) if may_skip and not match else None
        if odd and (match := first.match(text, odd.end())):
            names.append(odd[1])
        # Some lists have "and" between all names.
        joined = odd[0].endswith(("and ", "& ")) if odd else separator["last"]
        closed = bool(match and joined and not text.startswith(" and ", match.end()))
    if not last:
        return Authors()
    et_al = _ET_AL.match(text, last.end())
    if last.re is _IN_FULL and len(names) in (2, 3) and not (closed or et_al) and _is_title(text, last):
        return _read(text, first, ())
    elided = any(dots in text[: last.start()] for dots in ("…", "...", ". . ."))
    certain = bool(et_al) or len(names) > 1 or "." in last["given"] or last["given"].isupper()
    return Authors(tuple(names), (et_al or last).end(), bool(et_al) or elided, certain, closed)


def _is_title(text: str, second: re.Match[str]) -> bool:
    """A few full names are joined by "and". After a comma alone, they are mostly a short title."""
    return not (_PLAIN_END.match(text, second.end()) or _TITLE_NEXT.match(text, second.end()))


def _name(match: re.Match[str]) -> str:
    return match[0] if BODY.search(match[0]) else f"{match['family']}, {match['given'].strip()}"
