"""What stands before the title in a free-text reference: people or a body, and perhaps a date."""

import re
from dataclasses import dataclass, replace

from demur.references.parsing.identifiers import MONTH
from demur.references.parsing.imprint import EDGES
from demur.references.parsing.marks import BREAK
from demur.references.parsing.names import UPPER, Authors, leading_authors

DITTO = re.compile(r"[-–—_]{2,}(?:,? et al\.)?|[–—](?=[.,]? \(?\d{4}[a-z]?[).,:])")
"""Stands for the authors of the entry above."""
_REAL_NAME = rf"\ \([{UPPER}][^()\d]{{1,40}}\)(?=[.,]\ |\ \(\d)"
_GROUP_WORD = r"\b(?:Group|Investigators|Collaborat\w+|Consortium|Network|Team)"
_GROUP = rf"[,;]?\ [^.:()“\"]{{0,120}}?{_GROUP_WORD}(?=[.:]\ |\ \(\d)"
_GROUP_FIRST = re.compile(rf"([^.,:()“\"]{{1,120}}?{_GROUP_WORD})[,;] ")
_ROLE = r"""
    # (Eds.)
    [.,]?\ ?(?:\((?:[EeÉé]d(?:itor)?s? | Hrsg | Hg | dirs? | coords? | red | orgs? | a\ cura\ di)\.?\)
    | [Ee]d(?:s?\. | itors?\b) | (?:dir | comp)s?\.)                # editors
"""
_BRANCHES = r"""
    (?:\.\ (?:Parliament | Congress | Senate                        # . Parliament
    # . House of Lords
    | (?:House | Department | Ministry | Bureau)\ (?:of | for)(?:\ (?:and | the | [A-Z]\w+)\b){1,8})){1,3}
"""
"""As in "Great Britain. Parliament. House of Lords"."""
_DATE = rf"""
    [(\[](?:{MONTH}\.?\ (?:\d\d?,\ )?)?                             # (May 3,
    (?P<bracketed>\d{{4}} | n\.?\ ?d\. | in\ press | forthcoming)[^()\[\]]{{0,30}}[)\]]  # 2020)
    | (?P<bare>(?:1[5-9] | 20)\d\d | (?:[Ff]orthcoming | [Ii]n\ press | n\.d)(?=\.\ ))  # 2020, or Forthcoming
    [a-z]?(?:[-–/]\d{{2,4}}(?=\.\ ) | \ ?\[\d{{4}}\] | ,\ {MONTH}(?=\.))?  # 2020a, 2019/20, 1994 [1890]
    (?=[.,:; {BREAK}] | $)
"""
_AFTER_AUTHORS = re.compile(
    rf"""
    (?:(?=[,;]\ ){_GROUP} | {_REAL_NAME} | {_BRANCHES})?  # , for the Study Group
    (?:{_ROLE})?[.,:; {BREAK}]*                           # (Eds.).
    (?:{_DATE})?[.,:; {BREAK}]*(?:[|–—-]\ )?              # (2020).
    """,
    re.VERBOSE,
)
_UP_TO_DATE = re.compile(
    r"""
    ([^\d“‘«\"\[]{2,600}?)                               # the names
    (?:[.,]?\ (?=\((?:\d{4}[a-z]?[,)] | n\.d))           # before (2020)
    | [.,]\ (?=\d{4}[a-z]?[.,]\ (?!(?:pp? | S)\.\ ?\d))  # before . 2020.
    | ,\ (?=\d{4}[a-z]?:\ )                              # before , 2020:
    | (?<=[A-Z]{2})\ (?=\d{4}[a-z]?\.\ ))                # Smith JA 2020.
    """,
    re.VERBOSE,
)
_UP_TO_QUOTE = re.compile(r"([^“\"«]{2,400}?)[.,:] (?=[“\"«])")
_UP_TO_STOP = re.compile(
    r"((?:U\.S\. )?(?:[^\s.]{1,30}+ ){0,7}[^\s.a-z][^\s.]{0,30}+)\. (?=\S+ \S|[^\x00-\u2e7f])"
)
_PROSE = re.compile(r"\w\w\. |[:(“\"]|\b[a-z]{4,} [a-z]+ |\w{4} \w{4,} \w{4,} \w{4}")


@dataclass(frozen=True, slots=True)
class Credit:
    authors: Authors
    date: str
    end: int
    commas: bool
    """This style parts its fields with commas, not full stops."""


def read_credit(text: str, *, on_web: bool) -> Credit | None:
    """None if the text seems to open with its title, as the entry for a web page often does."""
    authors = _authors(text)
    tail = _AFTER_AUTHORS.match(text, authors.end)
    if not (authors.end and tail):
        return None
    date, goes_on = tail["bracketed"] or tail["bare"] or "", bool(text[tail.end() :].strip(EDGES))
    if not (authors.certain or tail["bare"] or (goes_on and (date or not on_web or "." in tail[0]))):
        return None
    stopped = BREAK in tail[0] or (bool(date) and tail[0].endswith(". "))
    return Credit(authors, date, tail.end(), commas=not stopped and ("," in tail[0] or bool(date)))


def _authors(text: str) -> Authors:
    """People if they can be read; else whatever stands before a date, a quotation or a full stop."""
    if ditto := DITTO.match(text):
        return Authors(end=ditto.end(), certain=True)
    if (group := _GROUP_FIRST.match(text)) and (members := leading_authors(text[group.end() :])).certain:
        return replace(members, names=(group[1], *members.names), end=group.end() + members.end)
    people, end = leading_authors(text), _end_of_names(text)
    unread = text[people.end : end]
    # After names that have initials, several words with none are a title in capitals.
    is_title = all("." in name for name in people.names) and len(unread.split()) > 3 and "." not in unread
    could_be_names = BREAK in text or not (_PROSE.search(unread) or (people.certain and is_title))
    if people.certain:
        more = len(unread) > 3 and not people.closed and re.match(r"[,;] | and | &| ?-?[a-z]", unread)
        return replace(people, end=end, et_al=True) if more and could_be_names else people
    if end and (not people.names or (len(unread) > 12 and could_be_names)):
        return Authors((text[:end].strip(EDGES),), end, certain=BREAK in text)
    if not people.names and (body := _UP_TO_STOP.match(text)) and _is_capitalised(body[1]):
        return Authors((body[1],), body.end(1))
    return people


def _end_of_names(text: str) -> int:
    first_field, has_fields, _ = text.partition(BREAK)
    found = (match for cue in (_UP_TO_DATE, _UP_TO_QUOTE) if (match := cue.match(first_field)))
    ends = [match.end(1) for match in found if has_fields or _is_capitalised(match[1])]
    return min(ends, default=len(first_field.rstrip(EDGES)) if has_fields else 0)


def _is_capitalised(text: str) -> bool:
    words = [word for word in text.split() if word not in ("and", "of", "for", "the", "on")]
    return 2 * sum(not word[0].islower() for word in words) >= len(words) > 0
