"""Do the size and the direction of a change follow from its own two figures?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from demur.core.evidence import Finding, Result
from demur.core.location import Location
from demur.core.manuscript import Sentence
from demur.probes.numbers.grid import Lines
from demur.probes.numbers.movements import Measure, Movement, Size, movements
from demur.probes.numbers.wording import BETTER, FALL, METRIC, RISE, WORSE, Way, better_way, way_of
from demur.probes.printed import plain
from demur.probes.spots import Criterion, Spot

CHANGE = Criterion("change", "A stated change follows from the two figures that it lies between.")
DIRECTION = Criterion("direction", "A rise, fall or improvement agrees with the way that its figures move.")

_HEDGE_ROOM = 0.2
_OF_AVERAGES = re.compile(r"\b(?:mean|median|average[ds]?|adjusted|annual\w*|per year|real terms)\b", re.I)
_EVERYWHERE = re.compile(r"\b(?:across|on|in|for) (?:all|every|each)\b", re.I)
_QUALIFIED = re.compile(r"\b(?:not|except|but|almost|nearly|average|apart from|other than)\b", re.I)


@dataclass(frozen=True, slots=True)
class Setback:
    """A measure that got worse where the text says that it improved."""

    metric: str
    movement: Movement
    location: Location


def check_changes(sentences: Sequence[Sentence], lines: Lines) -> Iterator[Spot]:
    setbacks: dict[str, Setback] = {}
    for sentence in sentences:
        text = plain(sentence.text)
        of_averages = bool(_OF_AVERAGES.search(text))
        for movement in movements(text):
            size = _check_size(movement, movement.size, of_averages) if movement.size else None
            measure = _measure_named(movement, lines)
            turn = _check_way(movement, size) or _check_merit(movement, measure)
            if turn and (metric := METRIC.search(measure)) and _way(movement) is not better_way(measure):
                setbacks.setdefault(metric[0].lower(), Setback(metric[0], movement, sentence.location))
            if findings := tuple(filter(None, (turn, size))):
                yield Spot(sentence.text[:1000], sentence.location, findings)
    if setbacks:
        yield from (spot for sentence in sentences for spot in _check_sweeping(sentence, setbacks))


def _check_size(movement: Movement, size: Size, of_averages: bool) -> Finding | None:
    first, last, claimed = movement.first, movement.last, size.figure
    corners = [
        _readings(movement, size, *ends) for ends in product((first.low, first.high), (last.low, last.high))
    ]
    exact = _readings(movement, size, first.value, last.value)
    room = _HEDGE_ROOM * claimed.value if size.hedged else 0
    unit = {Measure.PERCENT: "", Measure.POINTS: " points", Measure.FACTOR: "-fold"}[size.measure]
    for value, *ends in zip(exact, *corners, strict=True):
        if claimed.meets(min(value, *ends) - room, max(value, *ends) + room):
            return CHANGE.finds(Result.CONFIRMS, f"from {first} to {last} is {claimed.like(value)}{unit}")
    message = f"from {first} to {last} is {claimed.like(exact[0])}{unit}, not {claimed}{unit}"
    # The mean of each case's change need not be the change of the means.
    loose = size.hedged or of_averages or not _is_one_quantity(movement)
    return CHANGE.finds(Result.SUSPECTS if loose else Result.REFUTES, message)


def _readings(movement: Movement, size: Size, first: float, last: float) -> list[float]:
    """Each thing that a writer may fairly mean, the usual one first."""
    gap, last = abs(last - first), max(last, 1e-300)
    shares = max(movement.first.value, movement.last.value) <= 1 and not movement.first.percent
    points = [100 * gap, gap] if shares else [gap]
    if size.measure is Measure.POINTS:
        return points
    if size.measure is Measure.FACTOR:
        return [max(first / last, last / first), gap / first]
    readings = [100 * gap / first]
    if any(re.match("speed|faster", word, re.I) for word in movement.words):
        readings.append(100 * gap / last)
    if shares or movement.first.percent or better_way(movement.lead) is Way.UP:
        readings.append(points[0])
        if "error" in movement.lead or last > first:
            readings.append(100 * gap / max((1 if shares else 100) - first, 1e-300))
    return readings


def _is_one_quantity(movement: Movement) -> bool:
    """Whole numbers may be a setting that was varied, with the percentage as its effect."""
    return bool(movement.first.percent or movement.first.decimals or movement.first.value >= 100)


def _way(movement: Movement) -> Way | None:
    first, last = movement.first, movement.last
    return (
        None
        if first.meets(last.value, last.value) or last.meets(first.value, first.value)
        else Way.UP
        if last.value > first.value
        else Way.DOWN
    )


def _check_way(movement: Movement, size: Finding | None) -> Finding | None:
    """One word that fits is enough: in "rose, a 20% reduction in error" the other has another subject."""
    said = {way: word for word in movement.words if (way := way_of(word))}
    moved = _way(movement)
    if not moved or not said or moved in said:
        return None
    message = f'it says "{said[moved.opposite]}", but {_describe(movement)}'
    certain = size and size.result is Result.CONFIRMS and "error" not in movement.lead
    return DIRECTION.finds(Result.REFUTES if certain else Result.SUSPECTS, message)


def _check_merit(movement: Movement, measure: str) -> Finding | None:
    moved, better = _way(movement), better_way(measure)
    wrong = BETTER if moved is not better else WORSE
    word = next((word for word in movement.words if re.fullmatch(wrong, word, re.I)), None)
    if not (moved and better and word and (metric := METRIC.search(measure))):
        return None
    merit = f"for {metric[0]}, {'higher' if better is Way.UP else 'lower'} is better"
    return DIRECTION.finds(Result.SUSPECTS, f'it says "{word}", but {_describe(movement)}, and {merit}')


def _measure_named(movement: Movement, lines: Lines) -> str:
    """What the figures measure: by their own clause, or else by the table that holds both."""
    if METRIC.search(movement.lead):
        return movement.lead
    return " ".join(lines.labels_over(movement.first, movement.last))


def _check_sweeping(sentence: Sentence, setbacks: dict[str, Setback]) -> Iterator[Spot]:
    text = plain(sentence.text)
    if not (everywhere := _EVERYWHERE.search(text)) or _QUALIFIED.search(text):
        return
    claim = text[max(0, everywhere.start() - 80) : everywhere.start()]
    for metric in dict.fromkeys(found[0].lower() for found in METRIC.finditer(claim)):
        gain = rf"\b(?:{BETTER}|{FALL if better_way(metric) is Way.DOWN else RISE})\b"
        if (setback := setbacks.get(metric)) and re.search(gain, claim, re.I):
            against = f"{setback.metric} got worse at {setback.location}: {_describe(setback.movement)}"
            yield DIRECTION.at(
                sentence, Result.SUSPECTS, f'it claims a gain "{everywhere[0]}", but {against}'
            )


def _describe(movement: Movement) -> str:
    return f"from {movement.first} to {movement.last} is a {'rise' if _way(movement) is Way.UP else 'fall'}"
