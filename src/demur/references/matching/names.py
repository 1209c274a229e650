"""Whether two spellings name one person."""

import re
from dataclasses import dataclass
from functools import lru_cache

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from demur.references.matching.text import plain, words

_TRANSLITERATED = 70
"""The likeness, out of 100, of Aleksandr and Alexander."""
_NICKNAME_LETTERS = 5
_NAME_CHARS = 200
_SUFFIXES = {"jr", "sr", "ii", "iii", "iv"}
_PARTICLES = {
    "van",
    "von",
    "der",
    "den",
    "de",
    "del",
    "della",
    "di",
    "da",
    "dos",
    "du",
    "la",
    "le",
    "al",
    "el",
}
_GROUP = re.compile(
    r"""
    \b(?:team | group | collaborat\w+ | consorti\w+ | committee | project  # Gemini Team
    | institute | organi[sz]ation | association | society | council | network  # Cancer Society
    # SPRINT Investigators
    | investigators | contributors | developers | community | foundation | university | labs? | inc
    # Department of Health
    | congress | parliament | commission | government | agency | ministry | department)\b
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"""
    doe\ j(?:ohn | ane)                                             # Jane Doe
    | (?:firstname | forename)\ (?:lastname | surname) | first\ last  # Firstname Lastname
    | author\d | [a-c1-9]\ author | author\ (?:first | one | name | test)  # Author1, A. Author
    """,
    re.VERBOSE,
)
"""A name's words in alphabetical order."""
_NOBODY = {"anonymous", "anon", "unknown", "author", "authors"}
_ET_AL = re.compile(r"(?:^|[\s,])(?:et\.?\s*al(?:ii|\.)?|(?:and )?others|\.\.\.|…)[.,\s]*$", re.IGNORECASE)
_UMLAUT = re.compile(r"(?<=[aou])e")
_RUN_OF_INITIALS = re.compile(r"\b(?!III?\b)[A-Z]{2,3}\b")
_APOSTROPHE = re.compile(r"['’`´]")


@dataclass(frozen=True, slots=True)
class Name:
    written: str
    family: tuple[str, ...]
    given: tuple[str, ...]

    @property
    def parts(self) -> tuple[str, ...]:
        return self.given + self.family

    @property
    def is_group(self) -> bool:
        return bool(_GROUP.search(self.written))

    @property
    def is_nobody(self) -> bool:
        return _NOBODY.issuperset(self.parts) or is_placeholder(self.written)

    @property
    def keys(self) -> tuple[str, str]:
        """Gives what an index files the name under; and the same had it been written the other way round."""
        given = self.given[0] if self.given else ""
        return f"{self.family[-1]} {given[:1]}", f"{given} {self.family[0][0]}"


def name_words(text: str) -> list[str]:
    """Müller, Mueller and Muller come out the same, as do O'Neil and ONeil."""
    return [
        _UMLAUT.sub("", word) if len(word) > 3 else word for word in words(_APOSTROPHE.sub("", plain(text)))
    ]


def is_placeholder(written: str) -> bool:
    return bool(_PLACEHOLDER.fullmatch(" ".join(sorted(words(written)))))


def _in_order(written: str) -> str:
    """BibTeX takes the "al." of "Ada King et al." for a family name, and puts it first."""
    written = written[:_NAME_CHARS]
    family, _, given = written.partition(", ")
    return f"{given} {family}" if _ET_AL.fullmatch(family) or family in ("al", "al.") else written


def shortens_list(written: str) -> bool:
    return bool(_ET_AL.search(_in_order(written)))


@lru_cache(maxsize=4096)
def parse_name(written: str) -> Name | None:
    text = _ET_AL.sub("", _in_order(written))
    before, _, after = text.partition(",")
    family, given = _words_of(before, text.isupper()), _words_of(after, text.isupper())
    if not given and sum(word.lower() not in _PARTICLES for word in before.split()) > 1:
        # "Ada King" or "King A": the family name is the last word that is no initial.
        last = max((place for place, word in enumerate(family) if len(word) > 1), default=len(family) - 1)
        family, given = family[last : last + 1], family[:last] + family[last + 1 :]
    return Name(written, family, given) if family else None


@lru_cache(maxsize=65_536)
def _words_of(part: str, all_capitals: bool) -> tuple[str, ...]:
    """Family names and given names recur far more often than whole names do."""
    if not all_capitals:
        part = _RUN_OF_INITIALS.sub(lambda run: " ".join(run[0]), part)
    return tuple(word for word in name_words(part) if word not in _SUFFIXES and not word.isdigit())


def same_family(one: Name, other: Name) -> bool:
    """Compound names are split anywhere, so it is enough that either is among the other's words."""
    ours, theirs = "".join(one.family), "".join(other.family)
    if ours == theirs:
        return True
    if min(len(ours), len(theirs)) > 5 and OSA.distance(ours, theirs) == 1:
        return True
    return _has_family_of(one, other) or _has_family_of(other, one)


def has_other_initial(one: Name, other: Name) -> bool:
    """The family names differ in their first letter alone, so a reader would look under the wrong one."""
    ours, theirs = "".join(one.family), "".join(other.family)
    return ours[0] != theirs[0] and ours[1:] == theirs[1:]


def _has_family_of(one: Name, other: Name) -> bool:
    shared = {word for word in other.family if word not in _PARTICLES and len(word) > 1}
    if not shared.isdisjoint(one.family) or "".join(one.parts[-2:]) == "".join(other.family):
        return True
    # In the place of a given name it counts only if the rest fits too: "Wang Li" is not "Li, Bo".
    rest = tuple(word for word in one.parts if word not in shared)
    return not shared.isdisjoint(one.given) and _given_fit(rest, other.given)


def same_person(one: Name, other: Name) -> bool:
    if not same_family(one, other):
        return False
    if sorted(one.parts) == sorted(other.parts) or _given_fit(one.given, other.given):
        return True
    turned = not set(one.family).isdisjoint(other.given) or not set(other.family).isdisjoint(one.given)
    return turned and set(one.family).isdisjoint(other.family)


def _given_fit(ours: tuple[str, ...], theirs: tuple[str, ...]) -> bool:
    """Initials, short forms and the use of a middle name all fit."""
    if not ours or not theirs:
        return True
    pairs = [(ours[0], word) for word in theirs] + [(word, theirs[0]) for word in ours]
    return any(a.startswith(b) or b.startswith(a) or fuzz.ratio(a, b) >= _TRANSLITERATED for a, b in pairs)


def may_be_nickname(one: Name, other: Name) -> bool:
    """Bill for William, or an initial of it. Two long names that differ are two people's."""
    return any(len(name.given[0]) <= _NICKNAME_LETTERS for name in (one, other) if name.given)
