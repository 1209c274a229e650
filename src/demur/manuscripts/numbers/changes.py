"""Do the size and the direction of a change follow from its own two figures?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product, zip_longest

from demur.claims.printed import Figure, plain
from demur.core.evidence import Finding, ProbeResult, Weight
from demur.core.items import Kind
from demur.core.manuscript import Sentence
from demur.manuscripts.numbers.contrasts import misranked, stated_gap
from demur.manuscripts.numbers.derived import misfit_changes
from demur.manuscripts.numbers.directions import (
    BETTER,
    FALL,
    METRIC,
    RISE,
    WORSE,
    Direction,
    better_direction,
    direction_of,
)
from demur.manuscripts.numbers.grid import LineIndex, grids_of, lines_of
from demur.manuscripts.numbers.movements import Movement, movements
from demur.manuscripts.numbers.sizes import ChangeKind, StatedChange
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Scanned

_HEDGE_ROOM = 0.2
_SMALL_SLIP = 0.05
_TWO_FIGURES = re.compile(r"\d[^\d.]+\.?\d")
_TINY = 1e-30
_UNITS = {ChangeKind.POINTS: " points", ChangeKind.FACTOR: "-fold"}
_OF_AVERAGES = re.compile(r"\b(?:mean|median|average[ds]?|adjusted|real terms)\b", re.I)
_COMPOUNDED = re.compile(
    r"""
      % [a-z\s]{0,15} \s (?: (?:per|each|a) \s (?:year|annum|quarter|month) | annually ) \b  # 20% each year
    | \b (?: annual(?:i[sz]ed)? | yearly | compound ) \s
      (?: growth | increase | decline | decrease | reduction ) \b                            # annual growth
    """,
    re.I | re.X,
)
_PHYSICAL_UNIT = re.compile(r"[kcmμn]?[ms]|°|px|pixels|degrees|seconds")
_SIZES_IT_UP = re.compile(r"Th(?:is|at) \D{1,50}[\d.]+\D{1,80}")
_CLAUSE_START = re.compile(r"[,;] (?!$)| (?:while|whereas|but|and) ")
_OBJECT = re.compile(r"\bimprov(?:e[sd]?|ing) (?!(?:on|for|in|by|over|\w+ly)\b)(\w.*)", re.I)
_EVERYWHERE = re.compile(r"\b(?:across|on|in|for) (?:all|every|each)\b", re.I)
_QUALIFIED = re.compile(r"\b(?:not|except|but|almost|nearly|average|apart from|other than)\b", re.I)


@dataclass(frozen=True, slots=True)
class _Setback:
    """A measure that got worse where the text says that it improved."""

    metric: str
    movement: Movement
    sentence: Sentence


@dataclass(frozen=True, slots=True)
class _Stated:
    """Two figures that a sentence compares, and the finding on the size that it claims for the change."""

    sentence: Sentence
    sequel: str
    movement: Movement
    size: Finding | None


class ChangeProbe(ManuscriptProbe):
    name = "change"
    criterion = "A stated change follows from the two figures that it lies between."
    kind = Kind.NUMBER

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        for stated in paper.derive(_stated_changes):
            if stated.size:
                yield CheckedText.whole(stated.sentence, stated.size, against=stated.sequel)
        for grid in paper.derive(grids_of):
            yield from (misfit.checked(self, grid) for misfit in misfit_changes(grid))


class DirectionProbe(ManuscriptProbe):
    name = "direction"
    criterion = "A rise, fall or improvement agrees with the way that its figures move."
    kind = Kind.NUMBER

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        yield from filter(None, map(_check_ranking, paper.sentences))
        setbacks: dict[str, _Setback] = {}
        for stated in paper.derive(_stated_changes):
            movement = stated.movement
            measure = _measure_named(movement, paper.derive(lines_of))
            if turn := _check_way(movement, stated.size) or _check_merit(movement, measure):
                yield CheckedText.whole(stated.sentence, turn, against=stated.sequel)
                if (metric := METRIC.search(measure)) and _way(movement) is not better_direction(measure):
                    setbacks.setdefault(metric[0].lower(), _Setback(metric[0], movement, stated.sentence))
        for sentence in paper.sentences if setbacks else ():
            yield from _check_sweeping(sentence, setbacks)


CHANGE, DIRECTION = ChangeProbe(), DirectionProbe()


def _stated_changes(paper: Paper) -> list[_Stated]:
    stated = []
    for sentence, following in zip_longest(paper.sentences, paper.sentences[1:]):
        if not _TWO_FIGURES.search(sentence.text):
            continue
        # The size may come in the next sentence: "This is a 25% reduction."
        text = plain(sentence.text)
        sequel = plain(following.text) if following and _SIZES_IT_UP.fullmatch(following.text) else ""
        for movement in list(movements(f"{text} {sequel}".strip())) or filter(None, [stated_gap(text)]):
            size = None if _COMPOUNDED.search(text) else movement.size
            finding = _check_size(movement, size, bool(_OF_AVERAGES.search(text))) if size else None
            stated.append(_Stated(sentence, sequel, movement, finding))
    return stated


def _check_ranking(sentence: Sentence) -> CheckedText | None:
    if not _TWO_FIGURES.search(sentence.text) or not (wrong := misranked(plain(sentence.text))):
        return None
    word, first, last = wrong
    message = f'it says "{word}", but {first} is {"below" if first.value < last.value else "above"} {last}'
    finding = DIRECTION.finds(ProbeResult.SUSPECTS, "ranking", message, *wrong, weight=Weight.MAJOR)
    return CheckedText.whole(sentence, finding)


def _check_size(movement: Movement, size: StatedChange, of_averages: bool) -> Finding:
    claimed, unit = size.figure, _UNITS.get(size.kind, "")
    # Beside "A versus B", a percentage is often a model's estimate, which the raw figures only come near.
    rough = size.hedge or (
        not movement.ordered and movement.first.percent and size.kind is not ChangeKind.POINTS
    )
    room = _HEDGE_ROOM * claimed.value if rough else 0
    pairs = _orders(movement)
    for first, last in pairs:
        points = [(first.value, last.value), *product((first.low, first.high), (last.low, last.high))]
        for values in zip(*(_readings(movement, size, *point) for point in points), strict=True):
            if size.allows(min(values) - room, max(values) + room):
                message = f"from {first} to {last} is {claimed.like(values[0])}{unit}"
                return CHANGE.finds(ProbeResult.CONFIRMS, "size", message, first, last, claimed)
    first, last = pairs[0]
    usual = _readings(movement, size, first.value, last.value)[0]
    message = f"from {first} to {last} is {claimed.like(usual)}{unit}, not {claimed}{unit}"
    is_round = claimed.percent and not claimed.value % 10 and abs(usual - claimed.value) < 5
    loose = is_round or size.subject or size.bare or size.kind is ChangeKind.AMOUNT
    # The mean of each case's change need not be the change of the means.
    certain = movement.ordered and _is_one_quantity(movement) and not (rough or of_averages or loose)
    weight = Weight.MINOR if abs(usual - claimed.value) <= _SMALL_SLIP * usual else Weight.MODERATE
    result = ProbeResult.REFUTES if certain else ProbeResult.SUSPECTS
    return CHANGE.finds(result, "size", message, first, last, claimed, weight=weight)


def _orders(movement: Movement) -> list[tuple[Figure, Figure]]:
    """Gives the start and the end. For "A versus B", only a word such as "reduction" tells."""
    if movement.ordered:
        return [(movement.first, movement.last)]
    small, large = sorted((movement.first, movement.last), key=lambda figure: figure.value)
    orders = {Direction.UP: (small, large), Direction.DOWN: (large, small)}
    said = {direction_of(word) for word in movement.words}
    return [order for way, order in orders.items() if way in said] or list(orders.values())


def _readings(movement: Movement, size: StatedChange, first: float, last: float) -> list[float]:
    """Gives each thing that a writer may fairly mean, the usual one first."""
    gap, first, last = abs(last - first), max(first, _TINY), max(last, _TINY)
    largest = max(movement.first.value, movement.last.value)
    whole = 1 if largest <= 1 and not movement.first.percent else 100
    if size.kind is ChangeKind.AMOUNT:
        return [gap, 100 * gap / whole]
    if size.kind is ChangeKind.POINTS:
        return [100 * gap / whole, gap]
    if size.kind is ChangeKind.FACTOR:
        return [max(first / last, last / first), gap / first]
    readings = [100 * gap / first] + [100 * last / first] * size.bare
    if any(re.match("speed|faster", word, re.I) for word in movement.words):
        readings.append(100 * gap / last)
    if movement.first.percent or (largest <= 100 and not movement.unit):
        readings += [100 * gap / whole] * (size.kind is ChangeKind.PERCENT)
        if "error" in movement.lead + size.subject:
            readings.append(100 * gap / max(whole - first, _TINY))
    return readings


def _is_one_quantity(movement: Movement) -> bool:
    """Whole numbers may be a setting that was varied, with the percentage as its effect."""
    return bool(movement.first.percent or movement.first.decimals or movement.first.value >= 100)


def _way(movement: Movement) -> Direction | None:
    first, last = movement.first, movement.last
    if not movement.ordered or first.meets(last.value, last.value) or last.meets(first.value, first.value):
        return None
    return Direction.UP if last.value > first.value else Direction.DOWN


def _check_way(movement: Movement, size: Finding | None) -> Finding | None:
    """One word that fits is enough, since another may have another subject."""
    said = {way: word for word in movement.words if (way := direction_of(word))}
    moved = _way(movement)
    if not moved or not said or moved in said:
        return None
    message = f'it says "{said[moved.opposite]}", but {_describe(movement)}'
    certain = size and size.result is ProbeResult.CONFIRMS and "error" not in movement.lead
    facts = said[moved.opposite], movement.first, movement.last
    return DIRECTION.finds(
        ProbeResult.REFUTES if certain else ProbeResult.SUSPECTS, "rise-or-fall", message, *facts
    )


def _check_merit(movement: Movement, measure: str) -> Finding | None:
    moved, better = _way(movement), better_direction(measure)
    wrong = BETTER if moved is not better else WORSE
    word = next((word for word in movement.words if re.fullmatch(wrong, word, re.I)), None)
    if not (moved and better and word and (metric := METRIC.search(measure))):
        return None
    # An accuracy in metres is the size of an error.
    if better is Direction.UP and _PHYSICAL_UNIT.fullmatch(movement.unit):
        return None
    merit = f"for {metric[0]}, {'higher' if better is Direction.UP else 'lower'} is better"
    message = f'it says "{word}", but {_describe(movement)}, and {merit}'
    facts = word, metric[0], movement.first, movement.last
    return DIRECTION.finds(ProbeResult.SUSPECTS, "better-or-worse", message, *facts, weight=Weight.MAJOR)


def _measure_named(movement: Movement, lines: LineIndex) -> str:
    """Gives what the figures measure, by their own clause, or else by the table that holds both."""
    clause = _CLAUSE_START.split(movement.lead)[-1]
    # In "the new loss improved the score from", it is the score that moved.
    moved = found[1] if (found := _OBJECT.search(clause)) else clause
    return moved if METRIC.search(moved) else " ".join(lines.labels_over(movement.first, movement.last))


def _check_sweeping(sentence: Sentence, setbacks: dict[str, _Setback]) -> Iterator[CheckedText]:
    text = plain(sentence.text)
    if not (everywhere := _EVERYWHERE.search(text)) or _QUALIFIED.search(text):
        return
    claim = text[max(0, everywhere.start() - 80) : everywhere.start()]
    for metric in dict.fromkeys(found[0].lower() for found in METRIC.finditer(claim)):
        gain = rf"\b(?:{BETTER}|{FALL if better_direction(metric) is Direction.DOWN else RISE})\b"
        if (setback := setbacks.get(metric)) and re.search(gain, claim, re.I):
            moved, place = setback.movement, setback.sentence.location
            against = f"{setback.metric} got worse at {place}: {_describe(moved)}"
            message = f'it claims a gain "{everywhere[0]}", but {against}'
            facts = metric, moved.first, moved.last
            finding = DIRECTION.finds(
                ProbeResult.SUSPECTS, "sweeping-claim", message, *facts, weight=Weight.MAJOR
            )
            yield CheckedText.whole(sentence, finding, against=setback.sentence.text)


def _describe(movement: Movement) -> str:
    moved = "rise" if _way(movement) is Direction.UP else "fall"
    return f"from {movement.first} to {movement.last} is a {moved}"
