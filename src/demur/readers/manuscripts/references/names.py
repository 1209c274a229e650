"""The list of authors at the head of a free-text reference.

A list keeps to one way of writing names, so each way is tried and the one that reads furthest wins.
"""

import re
from dataclasses import dataclass

UPPER = "".join(filter(str.isupper, map(chr, [*range(0x41, 0x530), *range(0x1E00, 0x1F00)])))
PARTICLE = r"(?:v[ao]n|de[lnrs]?|della|d[aiou]s?|l[ae]|te[nr]|el|al|bin|zu|St\.)"

_WORD = rf"(?:d['’]|al-|el-)?[{UPPER}](?:[^\W\d_]|['’-](?=[^\W\d_])){{1,30}}+"
_FAMILY = rf"(?:{PARTICLE} ){{0,3}}{_WORD}(?: (?:{PARTICLE} ){{0,2}}{_WORD}){{0,2}}"
_SHORT_FAMILY = (
    rf"(?:{PARTICLE} ){{0,3}}{_WORD}(?: (?:{PARTICLE} ){{0,2}}{_WORD}(?=[,.:;]| and | &| et | ?\(|$))?"
)
_DOTTED = rf"(?:(?:[{UPPER}]{{1,2}}|Yu|Th|Ch|Ph|[{UPPER}]-[{UPPER}])\.(?:-[a-z]\.)? ?-?){{0,4}}(?:[{UPPER}]{{1,3}}|[{UPPER}]-[{UPPER}])\."
_BARE = rf"[{UPPER}](?:-?[{UPPER}]){{0,3}}(?![\w'’-])"
_LAST_UNDOTTED = rf"(?: ?[{UPPER}](?=[,;]| \(| and | &))?"
_JUNIOR = r"(?:,? (?:Jr|Sr|II|III|2nd|3rd)\b\.?)?"
_GIVEN = rf"(?:{_WORD}|[{UPPER}]\.?)(?:[ -]?[{UPPER}]\.| [{UPPER}]\b|(?<!\.) {_WORD}){{0,3}}"
_ENDS = r"(?=[,.:;]| and | &| et | ?[(\[“\"]| \d|$)"

_INVERTED = re.compile(
    rf"(?P<family>{_FAMILY}){_JUNIOR}(?:, ?| )(?P<given>{_DOTTED}{_LAST_UNDOTTED}|{_BARE}{_ENDS})"
    rf"(?: {PARTICLE}(?=[,.]| \())?{_JUNIOR}"
)
_VANCOUVER = re.compile(rf"(?P<family>{_FAMILY}),? (?P<given>{_BARE}(?: {_BARE})?){_JUNIOR}{_ENDS}")
_INITIALS_FIRST = re.compile(rf"(?P<given>{_DOTTED}|{_BARE}) ?(?P<family>{_SHORT_FAMILY}){_JUNIOR}")
_INVERTED_IN_FULL = re.compile(rf"(?P<family>{_FAMILY}), (?P<given>{_GIVEN}){_JUNIOR}(?:(?<=\.)|{_ENDS})")
_IN_FULL = re.compile(
    rf"(?P<given>(?:{_WORD} |[{UPPER}]\.[ -]?|[{UPPER}] ){{1,4}}?)(?P<family>(?:{PARTICLE} ){{0,3}}{_WORD})"
    rf"{_JUNIOR}{_ENDS}"
)
_STYLES = (
    (_INVERTED, (_INVERTED, _INITIALS_FIRST)),
    (_VANCOUVER, (_VANCOUVER,)),
    (_INITIALS_FIRST, (_INITIALS_FIRST,)),
    (_INVERTED_IN_FULL, (_IN_FULL,)),
    (_INVERTED_IN_FULL, (_INVERTED_IN_FULL,)),
    (_IN_FULL, (_IN_FULL,)),
)
_SEPARATOR = re.compile(r"[,;]? ?(?P<last>(?:and|und|et|AND|y|e) |& ?|(?:…|\. ?\. ?\.) ?&? ?)| ?[,;/] ?")
_ET_AL = re.compile(r"[,;.]? ?(?:(?:& )?et\.? ?all?\b\.?|and (?:\d+ )?others|u\. ?a\.)", re.IGNORECASE)
_TITLE_WORD = re.compile(r"\b(?:The|Of|For|In|On|With|Journal|Proceedings|University|Press|Conference)\b")
_BODY = re.compile(
    r"\b(?:Team|Organi[sz]ation|Association|Institutes?|Group|Consortium|Collaboration|Committee|Council|"
    r"Society|Agency|Foundation|Commission|Bank|Nations|Office|Bureau|Developers|Inc|Ltd)\b"
)


@dataclass(frozen=True, slots=True)
class Authors:
    names: tuple[str, ...] = ()
    end: int = 0
    et_al: bool = False
    certain: bool = False
    """They have initials or form a list, so they are hardly the first words of a title."""


def leading_authors(text: str) -> Authors:
    readings = [_read(text, first, later) for first, later in _STYLES]
    initialled, in_full = readings[:3], readings[3:]
    best = max(initialled, key=lambda authors: (len(authors.names), authors.end))
    other = max(in_full, key=lambda authors: authors.end)
    return other if other.end > best.end and (not best.names or _goes_on(text, best, other)) else best


def _goes_on(text: str, initialled: Authors, in_full: Authors) -> bool:
    """ "Smith, J. Title" must not be read as a person called J. Title, but "Jo A. Smith" is one name."""
    return len(in_full.names) > len(initialled.names) or (
        "," not in text[: initialled.end] and text[in_full.end :][:1] in ",." and in_full.certain
    )


def _read(text: str, first: re.Pattern[str], later: tuple[re.Pattern[str], ...]) -> Authors:
    match = first.match(text)
    found: list[re.Match[str]] = []
    closed = False
    while match and not _TITLE_WORD.search(match[0]):
        found.append(match)
        separator = None if closed else _SEPARATOR.match(text, match.end())
        if not separator:
            break
        # Some lists have "and" between all names.
        match = next(filter(None, (style.match(text, separator.end()) for style in later)), None)
        closed = bool(match and separator["last"] and not text.startswith(" and ", match.end()))
    if not found:
        return Authors()
    et_al = _ET_AL.match(text, found[-1].end())
    if later == (_IN_FULL,) and len(found) == 2 and not (closed or et_al) and _is_title(text, found[1]):
        found.pop()
    elided = any(dots in text[: found[-1].start()] for dots in ("…", "...", ". . ."))
    return Authors(
        names=tuple(map(_name, found)),
        end=(et_al or found[-1]).end(),
        et_al=bool(et_al) or elided,
        certain=bool(et_al) or len(found) > 1 or "." in found[0]["given"] or found[0]["given"].isupper(),
    )


def _is_title(text: str, second: re.Match[str]) -> bool:
    """Two full names are joined by "and". After a comma alone, the second is mostly a short title."""
    return not re.match(r"\. |,? ?[(“\"]\d{0,4}\w|, [“\"«]", text[second.end() :]) or bool(
        re.match(r" ?\(\D", text[second.end() :])
    )


def _name(match: re.Match[str]) -> str:
    return match[0] if _BODY.search(match[0]) else f"{match['family']}, {match['given'].strip()}"
