"""Journals and conferences under their long, short and abbreviated names."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from demur.references.matching.aliases import ALIASES, PUBLISHED_UNDER
from demur.references.matching.text import words

_PREPRINT = re.compile(
    r"\b(?:\w*rxiv|corr|ssrn|preprints?|e-?prints?|research square|working paper|submitted|under review)\b",
    re.IGNORECASE,
)
# A publisher, a series or a state of publication stands where a venue should, and claims none.
_NO_VENUE = re.compile(
    r"""
    \W*(?:in\ )?                                                    # In
    (?:pmlr | proceedings\ of\ machine\ learning\ research | lecture\ notes\ in\ .* | lncs  # a series
    # a publisher
    | springer\b.* | ieee | acm | elsevier | wiley | curran\ .* | [\w ]*\ press
    | openreview.* | jmlr\W+(?:org | workshop).*
    | to\ appear | forthcoming | accepted | https?:.* | )[\W\d]*    # to appear, 2020
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SIDE_TRACK = re.compile(
    r"""
    \b(?:workshops? | findings | companion | adjunct | demo\w*ns | demos? | tutorials?  # Findings of ACL
    # Student Research Workshop
    | student | abstracts | industry | tiny | blog\w* | doctoral | late.breaking | challenge | shared\ task)\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_BREAK = re.compile(r"[,;:()\[\]]|\s[-–—]+\s|--|–|(?<=[A-Za-z]{7})\.\s| and (?=the |\d)")
_NOISE = re.compile(r"(?<=[a-z])(?=\d\d)|(?<=ieee )computer society", re.IGNORECASE)
_ACRONYM = re.compile(r"\b[A-Z][A-Za-z]{0,4}[A-Z]+(?![A-Za-z])")
_SHORTEST_STEM = 8
"""A shorter name of one word, such as "Nature" or "ICML", abbreviates nothing."""
_MEETING = {"conference", "conf", "meeting", "meet", "symposium", "symp", "congress", "workshop"}
_INTERNATIONAL = {"international", "int", "intl", "internat"}
_SMALL = {"of", "on", "the", "in", "and", "for", "at", "to", "de", "fur", "der", "und"}
_FILLER = _SMALL | {
    "proceedings",
    "proc",
    "annual",
    "annu",
    "advances",
    "adv",
    "vol",
    "volume",
    "pp",
    "pages",
}
_SPONSORS = {"ieee", "acm", "cvf", "rsj", "poster", "oral", "spotlight"}
_NUMBER = re.compile(
    r"""
    \d+(?:st | nd | rd | th)? | (?:twen | thir | for | fif | six)(?:ty | tieth)  # 34th, thirtieth
    # first, ninth
    | first | second | third | (?:four | fif | six | seven | eigh | nin | ten | eleven | twelf | \w+teen)th
    """,
    re.VERBOSE,
)

_remembered = lru_cache(maxsize=4096)
"""A list of references names the same few venues again and again."""


@dataclass(frozen=True, slots=True)
class _Reading:
    topic: tuple[str, ...]
    meeting: bool
    initials: str


@_remembered
def is_preprint_server(venue: str | None) -> bool:
    return bool(_PREPRINT.search(venue or ""))


@_remembered
def claimed_venue(venue: str | None) -> str | None:
    venue = (venue or "")[:400]
    return None if is_preprint_server(venue) or _NO_VENUE.fullmatch(venue) else venue


@_remembered
def side_track(venue: str) -> str | None:
    """The word that puts a paper outside the main proceedings, such as "workshop"."""
    return found[0].lower().rstrip("s") if (found := _SIDE_TRACK.search(venue)) else None


@_remembered
def is_meeting(venue: str) -> bool:
    names = (venue, *_aliases(venue))
    return any(not _MEETING.isdisjoint(words(name)) for name in names) or "NeurIPS" in names


@_remembered
def same_venue(cited: str, names: tuple[str, ...]) -> bool:
    """Generous, for comparing with a record: one part of the name, or its initials, is enough."""
    if not _aliases(cited).isdisjoint(alias for name in names for alias in _aliases(name)):
        return True
    for name in names:
        if any(_alike(ours, theirs) for ours in _leading(cited) for theirs in _leading(name)):
            return True
        if _goes_by(cited, name) or _goes_by(name, cited):
            return True
    return False


def is_known(venue: str) -> bool:
    return bool(_aliases(venue))


def is_published_under(prefix: str, names: tuple[str, ...]) -> bool:
    known = {word for name in names for word in (*_aliases(name), *_ACRONYM.findall(name))}
    return not known.isdisjoint(PUBLISHED_UNDER.get(prefix, ()))


def spelt_out_in(text: str, names: tuple[str, ...]) -> bool:
    """The words of one of the venue's longer names stand in the text in a row, whatever surrounds them."""
    said = _read(text[:400]).topic
    topics = {reading.topic for reading in _all_readings(names) if len(reading.topic) > 2}
    return any(
        all(_abbreviates(*sorted(pair, key=len)) for pair in zip(said[start:], topic, strict=False))
        for topic in topics
        for start in range(len(said) - len(topic) + 1)
    )


def identify(cited: str, venues: Iterable[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Strict, for coverage: the venues, each given by its names, whose main track the citation names."""
    track = side_track(cited)
    known = {names: _all_readings(names) for names in venues if side_track(names[0]) == track}
    for ours in reversed(_leading(cited)):
        if found := [names for names, theirs in known.items() if any(_alike(ours, one) for one in theirs)]:
            return found
    return []


@_remembered
def _all_readings(names: tuple[str, ...]) -> frozenset[_Reading]:
    return frozenset(
        reading for name in names for alias in (name, *_aliases(name)) for reading in _whole(alias)
    )


@_remembered
def _aliases(venue: str) -> frozenset[str]:
    acronyms = {acronym.lower() for acronym in _ACRONYM.findall(venue)}
    short = {names[0] for names in ALIASES if acronyms.intersection(map(str.lower, names))}
    for ours in reversed(_leading(venue)):
        spelt = {names[0] for names in ALIASES for name in names if _alike(ours, _read(name))}
        if spelt:
            short |= spelt
            break
    return frozenset(name for names in ALIASES if names[0] in short for name in names)


def _goes_by(short: str, long: str) -> bool:
    """The one name is an acronym that the other spells out or mentions."""
    acronyms = {acronym.lower() for acronym in _ACRONYM.findall(long)}
    # Many names have the initials of ICML, and what it stands for is known.
    initials = set() if _aliases(short) else {reading.initials for reading in _leading(long)}
    spellings = ("".join(reading.topic) for reading in _leading(short))
    return any(letters in acronyms or (len(letters) > 1 and letters in initials) for letters in spellings)


@_remembered
def _leading(venue: str) -> tuple[_Reading, ...]:
    """The name cut at each break, since places, dates and publishers follow it."""
    cuts = accumulate(_BREAK.split(venue)[:12], lambda so_far, part: f"{so_far} {part}")
    return tuple(reading for cut in cuts for reading in _whole(cut))


def _whole(name: str) -> list[_Reading]:
    """Gives a name with and without its acronyms, which citations of "ACM SIGIR Conference" often drop."""
    readings = dict.fromkeys([_read(name), _read(_ACRONYM.sub(" ", name))])
    return [reading for reading in readings if reading.topic]


@_remembered
def _read(name: str) -> _Reading:
    parts = [
        word for word in words(_NOISE.sub(" ", name)) if word not in _SPONSORS and not _NUMBER.fullmatch(word)
    ]
    meeting = not _MEETING.isdisjoint(parts)
    dropped = _FILLER | _MEETING | (_INTERNATIONAL if meeting else set())
    initials = "".join(word[0] for word in parts if word not in _SMALL and not (meeting and word in _FILLER))
    return _Reading(tuple(word for word in parts if word not in dropped), meeting, initials)


def _alike(one: _Reading, other: _Reading) -> bool:
    if len(one.topic) != len(other.topic):
        return False
    if len(one.topic) == 1 and min(len(one.topic[0]), len(other.topic[0])) < _SHORTEST_STEM:
        return one.topic == other.topic
    # The journal "Machine Learning" is not the conference on it. A longer topic names only one of the two.
    if one.meeting != other.meeting and len(one.topic) == 2:
        return False
    return all(_abbreviates(*sorted(pair, key=len)) for pair in zip(one.topic, other.topic, strict=True))


def _abbreviates(short: str, long: str) -> bool:
    """A word is shortened by cutting, as "Mach.", or by contraction, as "Natl"."""
    letters = iter(long)
    return long.startswith(short) or (
        len(short) > 2 and short[:2] == long[:2] and all(c in letters for c in short)
    )
