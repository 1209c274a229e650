"""Splits a transcript that is too long for a judge into overlapping parts, and joins the votes on them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from demur.core.evidence import CriterionVote, Verdict, Vote
from demur.judges.fencing import FIRST_LINE_CHARS, fenced_size

LEAST_ROOM = 600
"""A part with less room for the transcript would show a judge nothing."""

_SLICES_A_PART = 5
_OVERLAP = 1 / 8
_EXCERPT = "-excerpt"


@dataclass(frozen=True, slots=True)
class _Slice:
    block: str
    text: str


def split(blocks: Mapping[str, str], room: int) -> list[dict[str, str]]:
    """Gives parts that each fit in `room` characters once fenced, or none if the room is too small.

    Every character is in some part, and each part starts with the end of the one before.
    """
    room -= FIRST_LINE_CHARS
    shared = _shared(blocks, min(room // 2, room - LEAST_ROOM))
    room -= sum(fenced_size(name, blocks[name]) for name in shared)
    if room < LEAST_ROOM:
        return []
    step = room // _SLICES_A_PART
    slices = [
        _Slice(name, text[start : start + step])
        for name, text in blocks.items()
        if name not in shared
        for start in range(0, len(text) or 1, step)
    ]
    order = {name: place for place, name in enumerate(blocks)}
    parts = []
    for window in _windows(slices, room):
        texts = {name: blocks[name] for name in shared}
        for name, run in groupby(window, lambda one: one.block):
            texts[name] = "".join(one.text for one in run)
        parts.append(
            {
                name + _EXCERPT * (len(texts[name]) < len(blocks[name])): texts[name]
                for name in sorted(texts, key=order.__getitem__)
            }
        )
    return parts


def _shared(blocks: Mapping[str, str], room: int) -> list[str]:
    """Every part holds what was asked, the rules and the answer, as far as these fit."""
    opening = [name for name in blocks if name.endswith("-user")][:1]
    rules = [name for name in blocks if name.endswith("-system")]
    shared = []
    for name in ("task", *opening, *rules, "output", "source"):
        if name in blocks and (size := fenced_size(name, blocks[name])) <= room:
            shared.append(name)
            room -= size
    return shared


def _windows(slices: Sequence[_Slice], room: int) -> Iterator[Sequence[_Slice]]:
    def size(place: int, start: int) -> int:
        one = slices[place]
        opens_block = place == start or slices[place - 1].block != one.block
        return fenced_size(one.block + _EXCERPT, one.text) if opens_block else len(one.text)

    start = 0
    while True:
        end, used = start, 0
        while end < len(slices) and (used := used + size(end, start)) <= room:
            end += 1
        yield slices[start:end]
        if end == len(slices):
            return
        first, start, overlap = start, end, 0
        while overlap < _OVERLAP * room and start > first + 1:
            start -= 1
            overlap += size(start, first)


def joined(votes: Sequence[Vote]) -> Vote:
    """A fault in any part fails the whole. A pass needs every part, and every criterion met in some part."""
    criteria = tuple(
        map(_joined_criterion, zip(*(vote.criteria for vote in votes if vote.criteria), strict=True))
    )
    for verdict in (Verdict.FAIL, Verdict.ABSTAIN):
        if places := [place for place, vote in enumerate(votes) if vote.verdict is verdict]:
            place = max(places, key=lambda at: votes[at].confidence or 0)
            reason = f"Part {place + 1} of {len(votes)}: {votes[place].reason}"
            criteria = criteria if verdict is Verdict.FAIL else ()
            return replace(votes[place], reason=reason, criteria=criteria, parts=len(votes))
    vote = replace(min(votes, key=lambda one: one.confidence or 0), criteria=criteria, parts=len(votes))
    if unseen := next((one for one in criteria if one.verdict is Verdict.ABSTAIN), None):
        reason = f"no part showed whether this is met: {unseen.criterion}"
        return replace(vote, verdict=Verdict.ABSTAIN, confidence=None, reason=reason, cause="undecided")
    return vote


def _joined_criterion(answers: Sequence[CriterionVote]) -> CriterionVote:
    rank = (Verdict.FAIL, Verdict.PASS, Verdict.ABSTAIN).index
    return min(answers, key=lambda one: (rank(one.verdict), not one.quotation))
