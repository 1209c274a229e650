"""Finds the means and percentages whose scale and n the text gives, and tests their granularity."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from demur.claims.printed import HEDGE_WORDS, plain
from demur.claims.spelt import in_digits
from demur.core.evidence import Finding, Result
from demur.core.manuscript import Manuscript, Part, Sentence, Table
from demur.core.subjects import StatisticSubject
from demur.manuscripts.spots import Criterion, Spot
from demur.manuscripts.statistics.granularity import has_power, mean_is_possible, spread_is_possible
from demur.manuscripts.statistics.samples import (
    NOT_A_PLAIN_MEAN,
    PEOPLE,
    Methods,
    items_averaged,
    sizes_in,
    speaks_of_part,
    whole_sample,
)

GRIM = Criterion("grim", "A mean of whole numbers, or a percentage of people, is possible with its n.")
GRIMMER = Criterion("grimmer", "The standard deviation of whole numbers is possible with their mean and n.")

_OTHER_MEASURE = re.compile(
    r"\b(?:aged?|years|old|times?|latenc\w+|ms|seconds|minutes|hours|kg|cm|BMI|difference)\b", re.I
)
_MEAN = re.compile(
    r"\b(?:(?:M|(?:[Mm]ean|[Aa]verage)(?: [a-z]+){0,4}?) ?(?:=|:|of|was)|mean|averaged) ?"
    r"(?P<mean>\d{1,4}\.\d{1,4})(?!\d| ?%)"
    r"(?:(?:[,; (]{1,3}SD ?[=:]? ?| ?± ?(?=[\d.]+ \(?SD\b))(?P<sd>\d{0,4}\.\d{1,4}))?"
)
_OF_COUNTS = re.compile(r"(?:mean|average) number of (?!.{0,200}\b(?:per|averaged|across)\b)", re.I)
_AGE = re.compile(r"\b(?:mean age|M ?age)\b[^;()]*", re.I)
_SHARE = r"(?<![\d.,(-])(?P<share>\d\d?(?:\.\d{1,3})?) ?%"
_SAMPLE = rf"(?:the |all |our )?(?P<n>\d{{1,5}}) {PEOPLE}\b(?!')"
_PERCENT_OF_PEOPLE = (
    re.compile(rf"{_SHARE} of {_SAMPLE}"),
    re.compile(rf"^(?:Of|Among) {_SAMPLE}, {_SHARE} (?!of\b|\(|in\b)"),
)
_HIGHEST_RATING = 11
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
    methods = Methods([_texts(each) for each in paragraphs.values() if each[0].part is Part.METHODS])
    for sentences in paragraphs.values():
        if any(_MEAN.search(plain(sentence.text)) for sentence in sentences):
            yield from _paragraph_means(sentences, methods)
    for table in manuscript.tables:
        if table.rows and (items := items_averaged(in_digits(plain(table.caption)))):
            yield from _table_means(table, items)


def _texts(sentences: Sequence[Sentence]) -> list[str]:
    return [_AGE.sub("", in_digits(plain(sentence.text))) for sentence in sentences]


def _paragraph_means(sentences: Sequence[Sentence], methods: Methods) -> Iterator[Spot]:
    """The scale and the n are each taken from the nearest place that gives them."""
    texts = _texts(sentences)
    paragraph = " ".join(texts)
    items_here = items_averaged(paragraph)
    n_here = (
        whole_sample(paragraph) if sizes_in(paragraph) else None if speaks_of_part(paragraph) else methods.n
    )
    for sentence, text in zip(sentences, texts, strict=True):
        if _OTHER_MEASURE.search(text) or NOT_A_PLAIN_MEAN.search(text):
            continue
        items_said, items_rated = 1 if _OF_COUNTS.search(text) else items_here, methods.items_for(text)
        for mean, n in _means_with_n(text, n_here):
            items = items_said or (1 <= float(mean["mean"]) <= _HIGHEST_RATING and items_rated)
            if items and (findings := _test(Summary(mean["mean"], mean["sd"], n, items))):
                yield Spot(
                    mean[0], sentence.location, findings, StatisticSubject(mean[0], sentence.text[:1000])
                )


def _means_with_n(text: str, otherwise: int | None) -> Iterator[tuple[re.Match[str], int]]:
    """One of several means needs an n in its own brackets, or in brackets since the mean before it."""
    means = list(_MEAN.finditer(text))
    start = 0
    for mean in means:
        end = text.find(")", mean.end()) + 1 or len(text)
        clause = text if len(means) == 1 else " ".join(re.findall(r"\([^()]*\)", text[start:end]))
        sizes = sizes_in(clause) or ({otherwise} if otherwise and len(means) == 1 else set())
        if len(sizes) == len(_MEAN.findall(clause)) == 1:
            yield mean, sizes.pop()
        start = end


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
    if "%" not in text or _HEDGE.search(text) or NOT_A_PLAIN_MEAN.search(text):
        return
    for found in (found for form in _PERCENT_OF_PEOPLE for found in form.finditer(text)):
        share, n = found["share"], int(found["n"])
        if not n or not has_power(share, n, percent=True):
            continue
        nearest = _nearest(float(share) / 100, n)
        result = Result.CONFIRMS if mean_is_possible(share, n, percent=True) else Result.SUSPECTS
        message = f"{round(nearest * n)} of {n} is {nearest:.2%}"
        message = f"no count of {n} gives {share}%; " * (result is Result.SUSPECTS) + message
        subject = StatisticSubject(found[0], sentence.text[:1000])
        yield Spot(found[0], sentence.location, (GRIM.finds(result, message),), subject)


def _nearest(mean: float, count: int) -> float:
    return round(mean * count) / count
