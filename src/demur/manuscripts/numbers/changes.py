"""Do the size and the direction of a change follow from its own two figures?"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product, zip_longest

from demur.claims.printed import Figure, plain
from demur.core.evidence import Finding, Result
from demur.core.location import Location
from demur.core.manuscript import Sentence
from demur.manuscripts.numbers.contrasts import misranked, stated_gap
from demur.manuscripts.numbers.grid import Lines
from demur.manuscripts.numbers.movements import Movement, movements
from demur.manuscripts.numbers.sizes import Measure, Size
from demur.manuscripts.numbers.wording import BETTER, FALL, METRIC, RISE, WORSE, Way, better_way, way_of
from demur.manuscripts.spots import Criterion, Spot

CHANGE = Criterion("change", "A stated change follows from the two figures that it lies between.")
DIRECTION = Criterion("direction", "A rise, fall or improvement agrees with the way that its figures move.")

_HEDGE_ROOM = 0.2
_TINY = 1e-30
_UNITS = {Measure.POINTS: " points", Measure.FACTOR: "-fold"}
_OF_AVERAGES = re.compile(r"\b(?:mean|median|average[ds]?|adjusted|real terms)\b", re.I)
_COMPOUNDED = re.compile(
    r"%[a-z ]{0,15} (?:(?:per|each|a) (?:year|annum|quarter|month)|annually)\b"
    r"|\b(?:annual(?:i[sz]ed)?|yearly|compound) (?:growth|increase|decline|decrease|reduction)\b",
    re.I,
)
_PHYSICAL_UNIT = re.compile(r"[kcmμn]?[ms]|°|px|pixels|degrees|seconds")
_SIZES_IT_UP = re.compile(r"Th(?:is|at) \D{1,50}[\d.]+\D{1,80}")
_CLAUSE_START = re.compile(r"[,;] (?!$)| (?:while|whereas|but|and) ")
_OBJECT = re.compile(r"\bimprov(?:e[sd]?|ing) (?!(?:on|for|in|by|over|\w+ly)\b)(\w.*)", re.I)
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
    for sentence, following in zip_longest(sentences, sentences[1:]):
        text = plain(sentence.text)
        if not re.search(r"\d", text):
            continue
        of_averages, compounded = bool(_OF_AVERAGES.search(text)), _COMPOUNDED.search(text)
        if problem := misranked(text):
            yield DIRECTION.at(sentence, Result.SUSPECTS, problem)
        for movement in _movements(text, following):
            size = (
                _check_size(movement, movement.size, of_averages)
                if movement.size and not compounded
                else None
            )
            measure = _measure_named(movement, lines)
            turn = _check_way(movement, size) or _check_merit(movement, measure)
            if turn and (metric := METRIC.search(measure)) and _way(movement) is not better_way(measure):
                setbacks.setdefault(metric[0].lower(), Setback(metric[0], movement, sentence.location))
            if findings := tuple(filter(None, (turn, size))):
                yield Spot(sentence.text[:1000], sentence.location, findings)
    if setbacks:
        yield from (spot for sentence in sentences for spot in _check_sweeping(sentence, setbacks))


def _movements(text: str, following: Sentence | None) -> list[Movement]:
    """The size may come in the next sentence: "This is a 25% reduction."."""
    sequel = plain(following.text) if following and _SIZES_IT_UP.fullmatch(following.text) else ""
    found = list(movements(f"{text} {sequel}".strip()))
    return found or list(filter(None, [stated_gap(text)]))


def _check_size(movement: Movement, size: Size, of_averages: bool) -> Finding:
    claimed, unit = size.figure, _UNITS.get(size.measure, "")
    # Beside "A versus B", a percentage is often a model's estimate, which the raw figures only come near.
    rough = size.hedge or (
        not movement.ordered and movement.first.percent and size.measure is not Measure.POINTS
    )
    room = _HEDGE_ROOM * claimed.value if rough else 0
    pairs = _orders(movement)
    for first, last in pairs:
        points = [(first.value, last.value), *product((first.low, first.high), (last.low, last.high))]
        for values in zip(*(_readings(movement, size, *point) for point in points), strict=True):
            if size.allows(min(values) - room, max(values) + room):
                return CHANGE.finds(
                    Result.CONFIRMS, f"from {first} to {last} is {claimed.like(values[0])}{unit}"
                )
    first, last = pairs[0]
    usual = _readings(movement, size, first.value, last.value)[0]
    message = f"from {first} to {last} is {claimed.like(usual)}{unit}, not {claimed}{unit}"
    is_round = claimed.percent and not claimed.value % 10 and abs(usual - claimed.value) < 5
    loose = is_round or size.subject or size.bare or size.measure is Measure.AMOUNT
    # The mean of each case's change need not be the change of the means.
    certain = movement.ordered and _is_one_quantity(movement) and not (rough or of_averages or loose)
    return CHANGE.finds(Result.REFUTES if certain else Result.SUSPECTS, message)


def _orders(movement: Movement) -> list[tuple[Figure, Figure]]:
    """Where it started and ended. For "A versus B", only a word such as "reduction" tells."""
    if movement.ordered:
        return [(movement.first, movement.last)]
    small, large = sorted((movement.first, movement.last), key=lambda figure: figure.value)
    orders = {Way.UP: (small, large), Way.DOWN: (large, small)}
    said = {way_of(word) for word in movement.words}
    return [order for way, order in orders.items() if way in said] or list(orders.values())


def _readings(movement: Movement, size: Size, first: float, last: float) -> list[float]:
    """Each thing that a writer may fairly mean, the usual one first."""
    gap, first, last = abs(last - first), max(first, _TINY), max(last, _TINY)
    largest = max(movement.first.value, movement.last.value)
    whole = 1 if largest <= 1 and not movement.first.percent else 100
    if size.measure is Measure.AMOUNT:
        return [gap, 100 * gap / whole]
    if size.measure is Measure.POINTS:
        return [100 * gap / whole, gap]
    if size.measure is Measure.FACTOR:
        return [max(first / last, last / first), gap / first]
    readings = [100 * gap / first] + [100 * last / first] * size.bare
    if any(re.match("speed|faster", word, re.I) for word in movement.words):
        readings.append(100 * gap / last)
    if movement.first.percent or (largest <= 100 and not movement.unit):
        readings += [100 * gap / whole] * (size.measure is Measure.PERCENT)
        if "error" in movement.lead + size.subject:
            readings.append(100 * gap / max(whole - first, _TINY))
    return readings


def _is_one_quantity(movement: Movement) -> bool:
    """Whole numbers may be a setting that was varied, with the percentage as its effect."""
    return bool(movement.first.percent or movement.first.decimals or movement.first.value >= 100)


def _way(movement: Movement) -> Way | None:
    first, last = movement.first, movement.last
    if not movement.ordered or first.meets(last.value, last.value) or last.meets(first.value, first.value):
        return None
    return Way.UP if last.value > first.value else Way.DOWN


def _check_way(movement: Movement, size: Finding | None) -> Finding | None:
    """One word that fits is enough, since another may have another subject."""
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
    # An accuracy in metres is the size of an error.
    if better is Way.UP and _PHYSICAL_UNIT.fullmatch(movement.unit):
        return None
    merit = f"for {metric[0]}, {'higher' if better is Way.UP else 'lower'} is better"
    return DIRECTION.finds(Result.SUSPECTS, f'it says "{word}", but {_describe(movement)}, and {merit}')


def _measure_named(movement: Movement, lines: Lines) -> str:
    """What the figures measure: by their own clause, or else by the table that holds both."""
    clause = _CLAUSE_START.split(movement.lead)[-1]
    # In "the new loss improved the score from", it is the score that moved.
    moved = found[1] if (found := _OBJECT.search(clause)) else clause
    return moved if METRIC.search(moved) else " ".join(lines.labels_over(movement.first, movement.last))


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
