"""Do the sizes of a study's groups add up to its total?"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, zip_longest

from demur.claims.printed import Figure, figures, plain
from demur.claims.spelt import in_digits
from demur.core.evidence import Finding, ProbeResult
from demur.core.items import Kind
from demur.core.manuscript import Sentence
from demur.manuscripts.numbers.derived import GROUP_SIZE
from demur.manuscripts.numbers.grid import Grid, grids_of
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Scanned

_NEAR = 0.2
"""Groups whose sum is further from the total than this share of it are some other count."""
_MOST_GROUPS = 8
_UNITS = r"""(?: (?: participant | respondent | patient | subject | undergraduate | student | adult
    | volunteer | individual | infant | adolescent | person | case | rat | animal | cluster | school ) s
    | children | (?:wo)?men | people | mice )"""
_WHOLE = r"(?:\d{1,3}(?:,\d{3})+|\d{1,7})(?![.,]?\d|\s?%|[:/-]\w)"
_COUNT = rf"(?<![\w.,:/-])(?<!\d\s){_WHOLE}"
_TOTAL = re.compile(rf"(?P<total>{_COUNT}) \s (?:[a-z-]+\s){{0,3}}? {_UNITS} \b", re.X)  # 212 older patients
_SHARE = r"(?:\s[(\[][\d.]+\s?%[)\]])?"
_ALLOCATED = re.compile(
    r"\b(?:randomi[sz]|randomly|assign|allocat|divided|split|categori[sz]ed|classified)", re.I
)
_SEX = r"(?:(?P<female>females?|women|girls)|males?|men|boys)\b"
_BY_SEX = re.compile(rf"(?P<size>{_COUNT}) {_SHARE} \s (?:were\s)? {_SEX}", re.X)  # 60 (50%) women
_BY_ARM = re.compile(
    rf"""
      (?: (?<=[(,;:]\s) | (?<=\() | (?<=and\s) | (?<=with\s) ) (?P<size> {_COUNT} ) {_SHARE} (?: \s{_UNITS} )?
      (?: \s (?:were\s)? (?:randomly\s)? (?: assigned | allocated | randomi[sz]ed ) )?
      \s (?: to | in ) \s (?= [A-Za-z] )                                 # 110 to the drug
    | [(\[,;] \s? [nN] \s? = \s? (?P<named> {_WHOLE} ) (?= [)\],;] )     # the drug (n = 110)
    """,
    re.X,
)
_NOT_A_PARTITION = re.compile(
    r"\b(?:each|per|both|including|of (?:whom|which|these)|respectively|subgroups?)\b"
)
_LOSSES = re.compile(
    r"""
    \b (?: exclu\w+ | withdr\w+ | dropped | lost | died | declined | missing | remain\w+ | complet\w+
         | analy[sz]\w+ | other | unknown | non-?binary | diverse | disclos\w+ | prefer\w*
         | (?:un|not\s)(?:specif|report)\w+ | did\snot | eligible | screened | final ) \b
    """,
    re.I | re.X,
)
"""Where one of these stands, the groups may rightly fall short of the total."""
_WHOLE_SAMPLE = re.compile(r"\W*(?:total|overall|all|entire|whole|full)\b", re.I)


class GroupSizeProbe(ManuscriptProbe):
    name = "group-sizes"
    criterion = "The sizes of a study's groups add up to its total."
    kind = Kind.NUMBER

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        for sentence, following in zip_longest(paper.sentences, paper.sentences[1:]):
            if len(re.findall(r"\d+", sentence.text)) > 1:
                yield from _check_sentence(sentence, following.text if following else "")
        for grid in paper.derive(grids_of):
            yield from _check_header(grid)


GROUP_SIZES = GroupSizeProbe()


def _check_sentence(sentence: Sentence, following: str) -> Iterator[CheckedText]:
    if not re.search(r"males?\b|men\b|boys|girls", sentence.text) and not _ALLOCATED.search(sentence.text):
        return
    text = in_digits(plain(sentence.text))
    counts = [figure.value for figure in figures(text) if not (figure.decimals or figure.percent)]
    may_fall_short = bool(_LOSSES.search(f"{text} {following}"))
    totals = list(_TOTAL.finditer(text))[:_MOST_GROUPS]
    for found in totals:
        total = Figure.of(found["total"]).value
        for sizes in _partitions(text, found.end()):
            # The sum or the remainder may be another count that the sentence gives.
            is_explained = sum(sizes) != total and {sum(sizes), abs(total - sum(sizes))} & {*counts} - {
                *sizes
            }
            if not is_explained and (finding := _check(total, sizes, may_fall_short)):
                yield CheckedText.whole(sentence, finding)


def _partitions(text: str, start: int) -> Iterator[list[float]]:
    """Gives the lists of sizes that, by their wording, should hold everyone once."""
    sexes = list(_BY_SEX.finditer(text, start))[:2]
    if len(sexes) == 2 and bool(sexes[0]["female"]) != bool(sexes[1]["female"]):
        is_a_pair = re.fullmatch(rf"{_SHARE}(?:,? and |[,;] | ?/ ?)", text[sexes[0].end() : sexes[1].start()])
        if is_a_pair and not re.search(r"\d", text[start : sexes[0].start()]):
            yield [Figure.of(found["size"]).value for found in sexes]
    if _ALLOCATED.search(text) and not _NOT_A_PARTITION.search(text, start):
        yield [Figure.of(found["size"] or found["named"]).value for found in _BY_ARM.finditer(text, start)]


def _check_header(grid: Grid) -> Iterator[CheckedText]:
    """Checks a header such as "Total (n = 212) | Drug (n = 110) | Placebo (n = 102)"."""
    labels = dict.fromkeys(plain(" ".join(column[0].header)) for column in grid.columns())
    sized = [(label, Figure.of(found[1]).value) for label in labels if (found := GROUP_SIZE.search(label))]
    totals = [size for label, size in sized if _WHOLE_SAMPLE.match(label)]
    sizes = [size for label, size in sized if not _WHOLE_SAMPLE.match(label)]
    # A table often leaves out those whose group is unknown, and says so in a footnote.
    if len(totals) == 1 and (finding := _check(totals[0], sizes, may_fall_short=True)):
        yield CheckedText(" | ".join(label for label, _ in sized), grid.location, (finding,), grid.context)


def _check(total: float, sizes: Sequence[float], may_fall_short: bool) -> Finding | None:
    if not 1 < len(sizes) <= _MOST_GROUPS or max(sizes) >= total:
        return None
    working, facts = f"{' + '.join(f'{size:.0f}' for size in sizes)} is {sum(sizes):.0f}", (total, *sizes)
    if sum(sizes) == total:
        return GROUP_SIZES.finds(ProbeResult.CONFIRMS, "sum", working, *facts)
    some_add_up = any(
        sum(some) == total for count in range(2, len(sizes)) for some in combinations(sizes, count)
    )
    if some_add_up or abs(sum(sizes) - total) > _NEAR * total or (may_fall_short and sum(sizes) < total):
        return None
    return GROUP_SIZES.finds(
        ProbeResult.SUSPECTS, "sum", f"{working}, but the total is given as {total:.0f}", *facts
    )
