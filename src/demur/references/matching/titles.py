"""Titles. Spelling and a lost subtitle are harmless; a changed word is not, however alike the rest."""

import re
from itertools import accumulate

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from demur.core.manuscript import Reference
from demur.references.matching.records import Record
from demur.references.matching.rows import SAME, Grade, Standing
from demur.references.matching.text import squash, words

NEAR = 70
"""The likeness, out of 100, from which two titles may be of one work."""
DISTINCTIVE_WORDS = 5
"""Unrelated works often share a title that is shorter than this."""
READ_CHARS = 2_000
_SHORTEST_INNER_KEY = 15
_LOST_SUBTITLE: Grade = (Standing.HARMLESS, "cited without its subtitle")

_EDITORIAL_MARK = re.compile(r"^\W*(?:retracted|withdrawn)(?: article)?\s*[:\]]", re.IGNORECASE)
_SUBTITLE = re.compile(r"[:?!(\[—]|\.\s|\s[-–]+\s")
_PUNCTUATION = re.compile(r"""[.,;:?!()\[\]"“”‘’'«»—–|/]""")
_BRITISH = re.compile(r"(?<=\w\w[iy])s(?=e|ing|ation|abl)|(?<=\w\wo)u(?=r)|(?<=\w\wl)l(?=ed|ing|er)")
_OPENING_ARTICLE = re.compile(r"^(?:an?|the) ", re.IGNORECASE)


def title_key(title: str) -> str:
    return squash(_EDITORIAL_MARK.sub("", title[:READ_CHARS]))


def marked_retracted(title: str) -> bool:
    return bool(_EDITORIAL_MARK.match(title))


def readings(reference: Reference) -> list[str]:
    return [title[:READ_CHARS] for title in (reference.title, *reference.other_titles) if title]


def leading_keys(title: str) -> list[str]:
    """The title's key cut at each punctuation mark, for where a subtitle or a journal may begin."""
    return list(dict.fromkeys(filter(None, accumulate(map(squash, _PUNCTUATION.split(title))))))


def inner_keys(text: str) -> list[str]:
    """Gives where else in free text a title may stand: each short run of the pieces between punctuation."""
    pieces = [piece for piece in map(squash, _PUNCTUATION.split(text[:READ_CHARS])) if piece]
    runs = (accumulate(pieces[start : start + 4]) for start, piece in enumerate(pieces) if len(piece) > 2)
    return [key for run in runs for key in run if len(key) >= _SHORTEST_INNER_KEY]


def is_distinctive(title: str | None) -> bool:
    return len(words(title or "")) >= DISTINCTIVE_WORDS


def grade_title(reference: Reference, record: Record) -> Grade | None:
    """Gives None where one side has no title."""
    titles = [_EDITORIAL_MARK.sub("", title[:READ_CHARS]) for title in record.titles]
    grades = [min(_grade(cited, found) for found in titles) for cited in readings(reference) if titles]
    if grades and grades[0][0] is Standing.DOUBTFUL:
        # Another reading must not make a changed subtitle into a lost one.
        grades = [grade for grade in grades if grade != _LOST_SUBTITLE]
    best = min(grades, default=None)
    if best != SAME and not reference.structured and any(_in_text(t, reference.text) for t in titles):
        return SAME
    return best


def _in_text(title: str, text: str) -> bool:
    """The title stands whole between punctuation marks, wherever the parser took it to be."""
    key, text = squash(title), text[:READ_CHARS]
    ends = [0, *accumulate(len(squash(part)) for part in _PUNCTUATION.split(text))]
    start = squash(text).find(key)
    return len(words(title)) > 2 and start in ends and start + len(key) in ends


def _grade(cited: str, found: str) -> Grade:
    cited_key, found_key = squash(cited), squash(found)
    if cited_key == found_key:
        return SAME
    if cited_key in _without_subtitle(found):
        return _LOST_SUBTITLE
    if found_key in _without_subtitle(cited):
        return Standing.HARMLESS, "the record has no subtitle"
    if fuzz.ratio(cited_key, found_key) < NEAR:
        return Standing.WRONG, "another title"
    if _spelt_alike(cited, found):
        return Standing.HARMLESS, "the spelling differs"
    return Standing.DOUBTFUL, "the wording differs"


def _without_subtitle(title: str) -> list[str]:
    return list(accumulate(map(squash, _SUBTITLE.split(title))))


def _spelt_alike(cited: str, found: str) -> bool:
    ours, theirs = (
        [_BRITISH.sub("", word.replace("z", "s")) for word in words(_OPENING_ARTICLE.sub("", title))]
        for title in (cited, found)
    )
    if "".join(ours) == "".join(theirs):
        return True
    changed = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    return len(ours) == len(theirs) and len(changed) == 1 and _is_typo(*changed[0])


def _is_typo(one: str, other: str) -> bool:
    """A slip inside a long word. At either end, one letter makes another word: "asymmetric"."""
    inside = one[0] == other[0] and one[-1] == other[-1] and (one + other).isalpha()
    return inside and len(one) >= 7 and OSA.distance(one, other) == 1
