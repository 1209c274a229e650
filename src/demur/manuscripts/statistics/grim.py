"""GRIM and GRIMMER: can whole numbers have this mean and this standard deviation?"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from demur.claims.printed import HEDGE_WORDS, plain
from demur.claims.spelt import in_digits
from demur.core.evidence import Finding, ProbeResult
from demur.core.items import Kind
from demur.core.manuscript import Part, Sentence, Table
from demur.manuscripts.scanning import (
    OUTSIDE_PARAGRAPHS,
    CheckedText,
    ManuscriptProbe,
    Paper,
    Scanned,
    table_context,
)
from demur.manuscripts.statistics.samples import (
    NOT_A_PLAIN_MEAN,
    PEOPLE,
    DescribedScales,
    items_averaged,
    sizes_in,
    speaks_of_part,
    whole_sample,
)

_OTHER_MEASURE = re.compile(
    r"\b(?:aged?|years|old|times?|latenc\w+|ms|seconds|minutes|hours|kg|cm|BMI|difference)\b", re.I
)
_MEAN = re.compile(
    r"""
    \b (?: (?: M | (?:[Mm]ean|[Aa]verage) (?:\s[a-z]+){0,4}? ) \s? (?: = | : | of | was )  # a mean rating of
         | mean | averaged ) \s?
    (?P<mean> \d{1,4} \. \d{1,4} ) (?! \d | \s?% )
    (?: (?: [,;\s(]{1,3} SD \s? [=:]? \s?                     # , SD = 1.20
          | \s? ± \s? (?= [\d.]+ \s \(? SD\b ) )              # ± 1.20 (SD)
        (?P<sd> \d{0,4} \. \d{1,4} ) )?
    """,
    re.X,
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
class _ReportedMean:
    text: str
    sentence: Sentence
    mean: str
    sd: str | None
    n: int
    items: int
    table: str = ""

    @property
    def count(self) -> int:
        return self.n * self.items

    @property
    def values(self) -> str:
        return f"{self.count} whole numbers" + f" ({self.n} × {self.items} items)" * (self.items > 1)

    def checked(self, finding: Finding) -> CheckedText:
        against = self.table or f"n = {self.n}, items = {self.items}"
        return CheckedText.within(self.sentence, self.text, finding, against=against)


class GrimProbe(ManuscriptProbe):
    """It only ever suspects, because it is read from prose that the n and the scale belong to a mean."""

    name = "grim"
    criterion = "A mean of whole numbers, or a percentage of people, is possible with its n."
    kind = Kind.STATISTIC

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        for sentence in paper.sentences:
            yield from _percentages(sentence)
        for each in paper.derive(_testable_means):
            if mean_is_possible(each.mean, each.count):
                result, message = ProbeResult.CONFIRMS, f"{each.values} can have a mean of {each.mean}"
            else:
                nearest = _nearest(float(each.mean), each.count)
                result = ProbeResult.SUSPECTS
                message = f"no {each.values} have a mean of {each.mean}; the nearest is {nearest:.3f}"
            yield each.checked(self.finds(result, "mean", message, each.mean, each.n, each.items))


class GrimmerProbe(ManuscriptProbe):
    name = "grimmer"
    criterion = "The standard deviation of whole numbers is possible with their mean and n."
    kind = Kind.STATISTIC

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        for each in paper.derive(_testable_means):
            if each.sd is None or each.items > 1 or not mean_is_possible(each.mean, each.n):
                continue
            if spread_is_possible(each.mean, each.sd, each.n):
                result, message = ProbeResult.CONFIRMS, f"an SD of {each.sd} is not ruled out"
            else:
                result = ProbeResult.SUSPECTS
                message = f"no {each.values} with a mean of {each.mean} have an SD of {each.sd}"
            yield each.checked(self.finds(result, "spread", message, each.mean, each.sd, each.n))


GRIM, GRIMMER = GrimProbe(), GrimmerProbe()


def has_power(mean: str, count: int, percent: bool = False) -> bool:
    """Tells whether some means are ruled out. With many values, every mean is possible."""
    return bool(count < 10 ** (_decimals(mean) + 2 * percent))


def mean_is_possible(mean: str, count: int, percent: bool = False) -> bool:
    """`count` is the number of whole numbers averaged: people times items."""
    return bool(_totals(mean, Fraction(count, 100 if percent else 1)))


def spread_is_possible(mean: str, sd: str, n: int) -> bool:
    """Tells whether some total, and a whole sum of squares of its parity, give the mean and the sample SD."""
    least, most = _rounds_to(sd)
    for total in _totals(mean, Fraction(n)):
        low, high = ((n - 1) * end**2 + Fraction(total**2, n) for end in (max(least, Fraction()), most))
        first = math.ceil(low)
        if first + (first - total) % 2 <= high:
            return True
    return False


def _testable_means(paper: Paper) -> list[_ReportedMean]:
    paragraphs = defaultdict(list)
    for sentence in paper.manuscript.sentences:
        paragraphs[sentence.paragraph].append(sentence)
    means: list[_ReportedMean] = []
    if with_means := [each for each in paragraphs.values() if any(map(_has_mean, each))]:
        scales = DescribedScales(
            [_texts(each) for each in paragraphs.values() if each[0].part is Part.METHODS]
        )
        means += (mean for sentences in with_means for mean in _paragraph_means(sentences, scales))
    for table in paper.manuscript.tables:
        if table.rows and (items := items_averaged(in_digits(plain(table.caption)))):
            means += _table_means(table, items)
    return [each for each in means if each.n > 1 and has_power(each.mean, each.count)]


def _has_mean(sentence: Sentence) -> bool:
    return bool(re.search(r"\d[.·]\d", sentence.text) and _MEAN.search(plain(sentence.text)))


def _texts(sentences: Sequence[Sentence]) -> list[str]:
    return [_AGE.sub("", in_digits(plain(sentence.text))) for sentence in sentences]


def _paragraph_means(sentences: Sequence[Sentence], scales: DescribedScales) -> Iterator[_ReportedMean]:
    """The scale and the n are each taken from the nearest place that gives them."""
    texts = _texts(sentences)
    paragraph = " ".join(texts)
    items_here = items_averaged(paragraph)
    n_here = (
        whole_sample(paragraph) if sizes_in(paragraph) else None if speaks_of_part(paragraph) else scales.n
    )
    for sentence, text in zip(sentences, texts, strict=True):
        if _OTHER_MEASURE.search(text) or NOT_A_PLAIN_MEAN.search(text):
            continue
        items_said, items_rated = 1 if _OF_COUNTS.search(text) else items_here, scales.items_for(text)
        for mean, n in _means_with_n(text, n_here):
            items = items_said or (1 <= float(mean["mean"]) <= _HIGHEST_RATING and items_rated)
            if items:
                yield _ReportedMean(mean[0], sentence, mean["mean"], mean["sd"], n, items)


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


def _table_means(table: Table, items: int) -> Iterator[_ReportedMean]:
    columns = [_HEADERS.get(plain(cell).lower()) for cell in table.rows[0].cells]
    if columns.count("n") != 1 or columns.count("mean") != 1:
        return
    context = table_context(table)
    for row in table.rows[1:]:
        cells = dict(zip(columns, map(plain, row.cells), strict=False))
        spelt = f"{cells.get('n')} {cells.get('mean')} {cells.get('sd', '')}"
        found = re.fullmatch(r"(\d{1,6}) (\d{1,4}\.\d{1,4}) \(?(\d{0,4}\.\d{1,4})?\)? ?", spelt)
        if not found or _OTHER_MEASURE.search(row.cells[0]):
            continue
        whole = Sentence(" | ".join(row.cells), row.location, paragraph=OUTSIDE_PARAGRAPHS)
        yield _ReportedMean(whole.text, whole, found[2], found[3], int(found[1]), items, context)


def _percentages(sentence: Sentence) -> Iterator[CheckedText]:
    if "%" not in sentence.text:
        return
    text = plain(sentence.text)
    if _HEDGE.search(text) or NOT_A_PLAIN_MEAN.search(text):
        return
    for found in (found for form in _PERCENT_OF_PEOPLE for found in form.finditer(text)):
        share, n = found["share"], int(found["n"])
        if not n or not has_power(share, n, percent=True):
            continue
        nearest = _nearest(float(share) / 100, n)
        result = ProbeResult.CONFIRMS if mean_is_possible(share, n, percent=True) else ProbeResult.SUSPECTS
        message = f"{round(nearest * n)} of {n} is {nearest:.2%}"
        message = f"no count of {n} gives {share}%; " * (result is ProbeResult.SUSPECTS) + message
        yield CheckedText.within(sentence, found[0], GRIM.finds(result, "percentage", message, share, n))


def _nearest(mean: float, count: int) -> float:
    return round(mean * count) / count


def _totals(mean: str, count: Fraction) -> range:
    low, high = _rounds_to(mean)
    return range(math.ceil(low * count), math.floor(high * count) + 1)


def _rounds_to(printed: str) -> tuple[Fraction, Fraction]:
    half_unit = Fraction(1, 2 * 10 ** _decimals(printed))
    return Fraction(printed) - half_unit, Fraction(printed) + half_unit


def _decimals(printed: str) -> int:
    return len(printed.partition(".")[2])
