"""Finds the means and percentages whose scale and n the text gives, and tests their granularity."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from demur.core.evidence import Finding, Result
from demur.core.manuscript import Manuscript, Sentence, Table
from demur.probes.printed import HEDGE_WORDS, plain
from demur.probes.spots import Criterion, Spot
from demur.probes.statistics.granularity import has_power, mean_is_possible, spread_is_possible

GRIM = Criterion("grim", "A mean of whole numbers, or a percentage of people, is possible with its n.")
GRIMMER = Criterion("grimmer", "The standard deviation of whole numbers is possible with their mean and n.")

_COUNT_WORDS = ("single", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNT = rf"(?:\d{{1,2}}|one|{'|'.join(_COUNT_WORDS)})"
_WHOLE_NUMBERS = re.compile(
    rf"\blikert|\b{_COUNT}[ -]point (?:\w+ )?(?:scale|item|rating)|\bwhole.numbers?\b|\binteger"
    r"|\bscale (?:ranging )?(?:from|of) \d (?:\([^()]{1,40}\) )?to \d{1,2}\b|\b\d ?(?:-|to) ?\d{1,2} scale",
    re.I,
)
_ITEMS = re.compile(rf"\b({_COUNT})[ -](?:(?:\d+-point |likert\S* ){{0,2}})(?:item|question)s?\b", re.I)
_UNKNOWN_ITEMS = re.compile(r"\b(?:items|questions|scales|subscales?|questionnaire|inventory|index)\b", re.I)
_NOT_A_PLAIN_MEAN = re.compile(
    r"\b(?:adjusted|weighted|marginal|imputed|composite|averag(?:ed|ing)|slider|analog(?:ue)?|trials)\b", re.I
)
_OTHER_MEASURE = re.compile(r"\b(?:aged?|years|old|times?|latenc\w+|ms|seconds|minutes|hours|kg|cm)\b", re.I)
_MEAN = re.compile(
    r"\b(?:M|[Mm]ean(?: [a-z]+){0,2}?) ?(?:=|of|was) ?(?P<mean>\d{1,4}\.\d{1,4})(?!\d| ?%)"
    r"(?:[,; (]{1,3}SD ?= ?(?P<sd>\d{0,4}\.\d{1,4}))?"
)
_PEOPLE = (
    r"(?:participants|respondents|patients|subjects|students|children|adults|women|men|people|volunteers)"
)
_SIZE = re.compile(rf"\b[Nn] ?= ?(\d{{1,6}})(?![.,]?\d)|(?<![\d.,])(\d{{1,6}}) {_PEOPLE}\b")
_PERCENT_OF_PEOPLE = re.compile(
    rf"(?<![\d.,(-])(?P<share>\d\d?(?:\.\d{{1,3}})?) ?% of (?:the |all |our )?(?P<n>\d{{1,5}}) {_PEOPLE}\b"
)
_HEDGE = re.compile(rf"\b{HEDGE_WORDS} |~", re.I)
_HEADERS = {"n": "n", "m": "mean", "mean": "mean", "sd": "sd", "m (sd)": "mean", "mean (sd)": "mean"}


@dataclass(frozen=True, slots=True)
class Summary:
    mean: str
    sd: str | None
    n: int
    items: int


def check_means(manuscript: Manuscript) -> Iterator[Spot]:
    paragraphs = defaultdict(list)
    for sentence in manuscript.sentences:
        paragraphs[sentence.paragraph].append(sentence)
        yield from _percentages(sentence)
    for sentences in paragraphs.values():
        if items := _items_averaged(plain(" ".join(sentence.text for sentence in sentences))):
            for sentence in sentences:
                yield from _means(sentence, items)
    for table in manuscript.tables:
        if table.rows and (items := _items_averaged(plain(table.caption))):
            yield from _table_means(table, items)


def _items_averaged(text: str) -> int | None:
    """How many whole numbers each person gave; None unless the text makes that clear."""
    if not _WHOLE_NUMBERS.search(text):
        return None
    words = {word.lower().replace("one", "single") for word in _ITEMS.findall(text)}
    counts = {int(word) if word.isdigit() else _COUNT_WORDS.index(word) + 1 for word in words}
    if _NOT_A_PLAIN_MEAN.search(re.sub(r"(?i)averag(?:ed|ing)|composite", "", text) if counts else text):
        return None
    if counts:
        return counts.pop() if len(counts) == 1 else None
    return None if _UNKNOWN_ITEMS.search(text) else 1


def _means(sentence: Sentence, items: int) -> Iterator[Spot]:
    text = plain(sentence.text)
    if _OTHER_MEASURE.search(text):
        return
    # A mean takes the n in its own brackets, or else the sentence's one n if it is the one mean.
    clauses = [text] if len(_MEAN.findall(text)) == 1 else re.findall(r"\([^()]*\)", text)
    for clause in clauses:
        means, sizes = list(_MEAN.finditer(clause)), {a or b for a, b in _SIZE.findall(clause)}
        if len(means) == len(sizes) == 1:
            summary = Summary(means[0]["mean"], means[0]["sd"], int(sizes.pop()), items)
            if findings := _test(summary):
                yield Spot(means[0][0], sentence.location, findings, {"sentence": sentence.text[:1000]})


def _table_means(table: Table, items: int) -> Iterator[Spot]:
    columns = [_HEADERS.get(plain(cell).lower()) for cell in table.rows[0].cells]
    if columns.count("n") != 1 or columns.count("mean") != 1:
        return
    for row in table.rows[1:]:
        cells = dict(zip(columns, map(plain, row.cells), strict=False))
        spelt = f"{cells.get('n')} {cells.get('mean')} {cells.get('sd', '')}"
        found = re.fullmatch(r"(\d{1,6}) (\d{1,4}\.\d{1,4}) \(?(\d{0,4}\.\d{1,4})?\)? ?", spelt)
        if not found or _OTHER_MEASURE.search(row.cells[0]):
            continue
        if findings := _test(Summary(found[2], found[3], int(found[1]), items)):
            yield Spot(" | ".join(row.cells), row.location, findings)


def _test(summary: Summary) -> tuple[Finding, ...]:
    """Only ever a suspicion: that the n and the scale belong to this mean was read from prose."""
    mean, count = summary.mean, summary.n * summary.items
    if summary.n < 2 or not has_power(mean, count):
        return ()
    values = f"{count} whole numbers" + f" ({summary.n} × {summary.items} items)" * (summary.items > 1)
    if not mean_is_possible(mean, count):
        message = f"no {values} have a mean of {mean}; the nearest is {_nearest(float(mean), count):.3f}"
        return (GRIM.finds(Result.SUSPECTS, message),)
    possible = GRIM.finds(Result.CONFIRMS, f"{values} can have a mean of {mean}")
    if summary.sd is None or summary.items > 1:
        return (possible,)
    if spread_is_possible(mean, summary.sd, count):
        return possible, GRIMMER.finds(Result.CONFIRMS, f"an SD of {summary.sd} is not ruled out")
    message = f"no {values} with a mean of {mean} have an SD of {summary.sd}"
    return possible, GRIMMER.finds(Result.SUSPECTS, message)


def _percentages(sentence: Sentence) -> Iterator[Spot]:
    text = plain(sentence.text)
    if "%" not in text or _HEDGE.search(text) or _NOT_A_PLAIN_MEAN.search(text):
        return
    for found in _PERCENT_OF_PEOPLE.finditer(text):
        share, n = found["share"], int(found["n"])
        if not n or not has_power(share, n, percent=True):
            continue
        nearest = _nearest(float(share) / 100, n)
        result = Result.CONFIRMS if mean_is_possible(share, n, percent=True) else Result.SUSPECTS
        message = f"{round(nearest * n)} of {n} is {nearest:.2%}"
        message = f"no count of {n} gives {share}%; " * (result is Result.SUSPECTS) + message
        details = {"sentence": sentence.text[:1000]}
        yield Spot(found[0], sentence.location, (GRIM.finds(result, message),), details)


def _nearest(mean: float, count: int) -> float:
    return round(mean * count) / count
