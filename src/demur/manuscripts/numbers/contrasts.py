"""Reads two things that a sentence sets against each other: A (88.0%) is 8 points higher than B (80.0%)."""

import re

from demur.claims.printed import Figure, after, before, figures, is_pointer
from demur.manuscripts.numbers.directions import METRIC, Direction, better_direction, direction_of
from demur.manuscripts.numbers.movements import Movement
from demur.manuscripts.numbers.sizes import KIND_OF_CHANGE, SIZE, ChangeKind, StatedChange

_AHEAD = r"(?:outperform(?:s|ed|ing)?|surpass(?:es|ed|ing)?|beat(?:s|ing)?)"
_GAP = r"(?:improvement|gain|increase|reduction|decrease|drop|difference|margin)"
_STATED_GAPS = tuple(
    re.compile(form, re.I | re.X)
    for form in (
        # outperforms B (80.0%) by 8 points
        rf"\b (?: {_AHEAD} | exceed\w* ) \b [^,;]{{1,80}}? \sby\s {SIZE} (?= \s?[(,.] | $ )",
        # 8 points higher than
        rf"""{SIZE} \s {KIND_OF_CHANGE} (?P<word> {_GAP} | higher | lower | better )
            (?= \sthan | \sover | \scompared | \s?[(),.] | $ )""",
        # a margin of 8 points
        rf"""\b {KIND_OF_CHANGE} (?P<word> {_GAP} ) (?: \sof | , ) \s {SIZE}
            (?= \sover | \scompared | \s?[(),.;] | $ )""",
    )
)
_AGAINST = re.compile(rf"\b(?:than|over|compared|versus|vs|against|{_AHEAD}|exceed\w*)\b", re.I)
_OTHER_MATTER = re.compile(r"\b(?:while|whereas|despite|although)\b", re.I)
_PAIRED = re.compile(r" (?:with|in|for) [\w -]{1,30} and ")
_ASIDE = re.compile(r"(?:[,;] )?(?:±|\b(?:SD|SE|SEM|[Nnp]) ?[=<>]?) ?[\d.]+ ?%?")
_RANKS = re.compile(
    rf"\b(?:(?P<size>higher|lower)\b(?=[^,;]{{0,80}} than\b)|(?P<merit>{_AHEAD})\b(?! by \D))", re.I
)
_NAMES_A_GROUP = re.compile(r"(?:^|\b(?:with|the|of|in|at|for|among) )$", re.I)
"""This stands before "lower" in "those with lower incomes"."""
_OTHER_ORDER = re.compile(
    r"^(?:compared|relative|in comparison)\b|\bthan (?:before|expected|at baseline|pre)|\brespectively", re.I
)
_RESULT_BEFORE = re.compile(r"(?:\((?:M ?= ?|mean ?=? ?)?|'s |\bvs\.? |\bversus |[a-z] of )$")
_RESULT_AFTER = re.compile(rf" ?[),;]|\.?$| vs\b| versus\b| (?:is|was) | {METRIC.pattern}", re.I)
_NEGATED = re.compile(
    r"\b(?:not?|never|nor|fail\w*|if|whether|when|only|despite|although|but|rank\w*)\b|n't", re.I
)


def stated_gap(plain_text: str) -> Movement | None:
    """Gives a gap where the sentence has just two other figures, so that it must lie between them."""
    text = _ASIDE.sub("", plain_text)
    if not (_AGAINST.search(text) or "absolute" in text):
        return None
    if not (found := next(filter(None, (form.search(text) for form in _STATED_GAPS)), None)):
        return None
    size = StatedChange.of(found)
    pair = [figure for figure in _measurements(text) if figure.start != found.start("size")]
    if len(pair) != 2 or pair[0].percent != pair[1].percent or size.kind is ChangeKind.FACTOR:
        return None
    first, last = pair
    between = text[first.end : last.start]
    if not (_AGAINST.search(between) or (_PAIRED.fullmatch(between) and "absolute" in found[0])):
        return None
    if not all(figure.percent or figure.decimals for figure in pair) or _OTHER_MATTER.search(text):
        return None
    return Movement(first, last, "", ordered=False, size=size, words=(), lead=text[: first.start])


def misranked(plain_text: str) -> tuple[str, Figure, Figure] | None:
    """Gives the word and the two figures, if they disagree as in "higher in A (4.1) than in B (5.2)"."""
    text = _ASIDE.sub("", plain_text)
    ranks = list(_RANKS.finditer(text))
    pair = _measurements(text) if len(ranks) == 1 and not _NEGATED.search(text) else []
    if len(pair) != 2 or not all(_is_result(text, figure) for figure in pair):
        return None
    (rank,), (first, last) = ranks, pair
    if _OTHER_ORDER.search(text) or _NAMES_A_GROUP.search(text, 0, rank.start()):
        return None
    way = direction_of(rank["size"]) if rank["size"] else better_direction(text.replace("%", ""))
    if not way or first.percent != last.percent or first.agrees(last):
        return None
    if not _AGAINST.search(text, first.end, last.start) or (first.value > last.value) == (
        way is Direction.UP
    ):
        return None
    return rank[0], first, last


def _measurements(text: str) -> list[Figure]:
    return [figure for figure in figures(text) if not (figure.could_be_year or is_pointer(text, figure))]


def _is_result(text: str, figure: Figure) -> bool:
    """A whole number or one with a unit more often names a group, as in "older adults (70 years)"."""
    framed = _RESULT_BEFORE.search(before(text, figure, 12)) and _RESULT_AFTER.match(after(text, figure, 30))
    return bool(framed and figure.decimals and figure.value > 0)
