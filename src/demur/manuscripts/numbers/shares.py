"""Does a percentage follow from the counts beside it, as in 12 of 40 (30%)?"""

import re
from collections.abc import Iterator, Sequence

from demur.claims.printed import DIGITS, HEDGE_WORDS, PERCENT, Figure, figures, plain
from demur.claims.spelt import in_digits
from demur.core.evidence import Finding, ProbeResult, Weight
from demur.core.items import Kind
from demur.core.manuscript import Sentence, Table
from demur.manuscripts.numbers.derived import misfit_shares
from demur.manuscripts.numbers.grid import grids_of
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Remark, Scanned, table_context

_WHOLE = r"(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,12})(?![.,]?\d)"  # 1,200
_PART = rf"(?<![\w.,/-])(?<!\d\s)(?P<part>{_WHOLE})"
_TOTAL = rf"(?P<total>{_WHOLE})(?![/%-]|\s\d|\s(?:million|billion|thousand))"
_OF = r"\s(?:out\s)?of\s(?:the\s|these\s|those\s|all\s|a\stotal\sof\s)?"
_COUNTS = rf"{_PART}(?:\s?/\s?|(?:\s[a-z]+s(?=\sout))?{_OF}){_TOTAL}"  # 12/40, 12 cases out of 40
_WORD = r"(?:\s(?!(?:and|or|in|with|at|to|for|by|of|than|were|was|had|is|are)\b)[A-Za-z-]{2,20})"
_NOUN = rf"(?P<noun>{_WORD}{{0,2}})"  # older patients
_PLACED_NOUN = (
    rf"(?P<noun>{_WORD}{{0,2}}\s(?P<place>in|on)(?:\sthe)?{_WORD}{{1,2}})"  # patients in the drug arm
)
_SHARE = rf"(?P<hedge>(?:{HEDGE_WORDS}\s|[~≈]\s?))?(?<![\d.,<>-])(?P<share>{DIGITS}){PERCENT}"  # about 30%
_OPEN, _CLOSE = r"[(\[]", r"(?:\s?[)\]]|(?=\s?[,;]))"
_RATE = r"(?:accuracy|(?:success|pass|response|completion)\srate)"
_FORMS = tuple(
    re.compile(form, re.X)
    for form in (
        # 12 of 40 patients (30%)
        rf"{_COUNTS} {_NOUN} \s? {_OPEN} (?:i\.e\.,?\s)? {_SHARE} (?:\s{_RATE})? {_CLOSE}",
        # 12 of 40 in the drug arm (30%)
        rf"{_COUNTS} {_PLACED_NOUN} \s {_OPEN} {_SHARE} {_CLOSE}",
        # 12 of 40 patients with available data (30%)
        rf"""{_COUNTS} (?P<noun> {_WORD}{{0,2}} \swith {_WORD}? \s (?:data|results) (?:\savailable)? )
            \s {_OPEN} {_SHARE} {_CLOSE}""",
        # 12 of 40, or 30%
        rf"{_COUNTS} {_NOUN} (?: ,\sor\s | \s?=\s? | \s?—\s? | ,\s(?=[\d.]+%,) ) {_SHARE}",
        # 12 of 40, giving a rate of 30%
        rf"""{_COUNTS} {_NOUN} ,\s (?:(?:for|giving|yielding)\s)?
            an?\s (?:{_RATE}|rate|prevalence) \sof\s {_SHARE}""",
        # (12/40; 30%)
        rf"{_OPEN} (?:n\s?=\s?)? {_COUNTS} {_NOUN} [,;]\s {_SHARE} {_CLOSE}",
        # (30%; 12/40)
        rf"{_OPEN} {_SHARE} [,;]\s (?:n\s?=\s?)? {_COUNTS} {_NOUN} [)\]]",
        # 30% of patients (12 of 40)
        rf"""{_SHARE} (?:\sof(?:\sthe)?)? {_NOUN} \s?
            {_OPEN} (?:(?:n/)?[Nn]\s?=\s?)? {_COUNTS} (?:\s[a-z]+)? {_CLOSE}""",
        # 30% in the drug arm (12/40)
        rf"{_SHARE} {_PLACED_NOUN} \s {_OPEN} {_COUNTS} {_CLOSE}",
        # 30%, or 12 of 40
        rf"{_SHARE} ,\sor\s {_COUNTS} {_NOUN}",
        # 12 (30%) of the 40
        rf"{_PART} {_NOUN} \s? {_OPEN} {_SHARE} [)\]] {_OF} {_TOTAL}",
    )
)
_TOTAL_FIRST = re.compile(
    rf"""
      # Of 40 men,
      \b (?:[Oo]f|Among) \s (?:the\s|these\s|all\s)? {_TOTAL} [a-zA-Z\s-]{{0,60}} ,\s (?=(?:only\s)?\d)
    # 40 men, of whom
    | (?<![\d.,]) (?P<group> {_WHOLE} ) \s [a-z]+ (?:\swere\s[a-z]+ed)? ,\sof\swh(?:om|ich)\s (?=\d)
    """,
    re.X,
)
_LISTED = re.compile(rf"{_PART} {_NOUN} \s? {_OPEN} {_SHARE} {_CLOSE}", re.X)  # 12 (30%)
_LISTED_SHARE_FIRST = re.compile(
    rf"{_SHARE} {_NOUN} \s \( [Nn]\s?=\s? (?P<part>{_WHOLE}) \)", re.X
)  # 30% (n = 12)
_HAS_COUNTS = re.compile(r"\d ?/ ?\d|\b(?:[Oo]f|Among) (?:[a-z]+ ){0,3}\d")
_NEW_TOTAL = re.compile(
    r"\b(?:of|among|groups?|arms?|respectively|versus|vs|compared|lost|excluded|withdrew|remaining)\b|[;/]"
)
_OTHER_BASE = re.compile(
    r"\b(?:weighted|adjusted|standardi[sz]ed|estimated|kaplan|missing|cumulative)\b", re.I
)
_NOT_FROM_COUNTS = re.compile(
    r"""
    \b (?: weight(?:ed|ing) | Kaplan.Meier | actuarial | cumulative \s incidence
         | (?:age|sex) [\s-] (?: adjusted | standardi[sz]ed ) ) \b
    """,
    re.I | re.X,
)
"""A percentage that was found in one of these ways is not meant to follow from its counts."""
_FRACTION = re.compile(r"(?P<part>\d{1,9}) ?/ ?(?P<total>[1-9]\d{0,8}) ?\((?P<share>\d{1,3}(?:\.\d{1,9})?)\)")
_FROM_COUNTS = re.compile(r"\bfrom \d+(?: of |/)\d+ to $")
"""After two counts of which the first has no percentage, one percentage may be the change."""
_MOST_MISFITS = 0.25
_NUMBERED = re.compile(r"\b(?:stage|grade|phase|(?:geno|sero)?type|class|level|day|week|cycle)s? $", re.I)
_RATED = re.compile(r"\b(?:scor\w+|rat(?:ed|ings?)|acuity|vision)\b", re.I)
_NO_SHARE = re.compile(
    r"\b(?:by|below|above|at least|(?:threshold|cut-?off) of"
    r"|(?:mean|median|average)(?: \w+){1,2} (?:was|of)) $"
)
_TOPS_OF_SCALES = (5, 7, 10)
_SNELLEN = "20/"
_LIST_GOES_ON = re.compile(r"[,;] (?:\d+ ?/ ?\d|[\d.]+ ?%(?! ?(?:CI|conf)))")
_COUNTS_FAILURES = re.compile(r"\b(?:fail|miss|misclassif|error|wrong|incorrect)", re.I)
_SPACED_THOUSANDS = re.compile(r"(?<=\b\d) (?=\d{3}\b)|(?<=\b\d\d) (?=\d{3}\b)")
_MOST_TOTALS = 30
_SMALL_SLIP = 1.5
"""It is in percentage points."""
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d? ?%)")


class PercentageProbe(ManuscriptProbe):
    name = "percentage"
    criterion = "A percentage follows from the count and the total printed with it."
    kind = Kind.NUMBER

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        for sentence in paper.statements:
            yield from _check_sentence(sentence)
        for grid in paper.derive(grids_of):
            yield from (misfit.checked(self, grid) for misfit in misfit_shares(grid))
        for table in paper.manuscript.tables:
            yield from _check_fractions(table)


PERCENTAGE = PercentageProbe()


def _check_fractions(table: Table) -> Iterator[CheckedText]:
    """Checks cells such as "66/240 (27.5)", where most of them show that the brackets hold a percentage."""
    cells = [
        (row, found, 100 * int(found["part"]) / int(found["total"]))
        for row in table.rows
        for cell in dict.fromkeys(row.cells)
        if "/" in cell and (found := _FRACTION.fullmatch(plain(cell)))
    ]
    # Authors round twice and cut digits short.
    misfits = [
        (row, found, exact)
        for row, found, exact in cells
        if abs((share := Figure.of(found["share"])).value - exact) > 2 * share.half_unit
    ]
    for row, found, exact in misfits if len(misfits) <= _MOST_MISFITS * len(cells) else ():
        part, total, share = found["part"], found["total"], Figure.of(found["share"], percent=True)
        message = f"{part} of {total} is {share.like(exact)}, not {share}"
        weight = Weight.MINOR if abs(exact - share.value) < _SMALL_SLIP else Weight.MODERATE
        finding = PERCENTAGE.finds(ProbeResult.SUSPECTS, "counts", message, part, total, share, weight=weight)
        yield CheckedText(" | ".join(row.cells), row.location, (finding,), table_context(table))


def _check_sentence(sentence: Sentence) -> Iterator[Scanned]:
    if "%" not in sentence.text and "cent" not in sentence.text:
        return
    text = in_digits(_DECIMAL_COMMA.sub(".", _SPACED_THOUSANDS.sub(",", plain(sentence.text))))
    if not _HAS_COUNTS.search(text):
        return
    other_base = bool(_OTHER_BASE.search(text))
    beside = ((found, found["total"]) for form in _FORMS for found in form.finditer(text))
    seen = set()
    for found, total in (*beside, *_listed(text)):
        if found.start("part") in seen or found.start("share") in seen:
            continue
        seen |= {found.start("part"), found.start("share")}
        finding = _check(found, Figure.of(total), other_base or "total" not in found.groupdict())
        if finding and finding.speaks_against and (method := _NOT_FROM_COUNTS.search(text)):
            problem = f'not checked, since the sentence says "{method[0]}": {found[0]}'
            yield Remark(problem, sentence.location)
        elif finding:
            yield CheckedText.within(sentence, found[0], finding)


def _listed(text: str) -> Iterator[tuple[re.Match[str], str]]:
    """Reads "Of 200 patients, 60 (30%) relapsed and 20 (10%) died", unless another total comes into play."""
    if not (opening := _TOTAL_FIRST.search(text)) or _NEW_TOTAL.search(text, opening.end()):
        return
    total = opening["total"] or opening["group"]
    counts = [
        figure.value for figure in figures(text)[:_MOST_TOTALS] if figure.value and figure.text != total
    ]
    for form in (_LISTED, _LISTED_SHARE_FIRST):
        listed = list(form.finditer(text, opening.end()))
        for found in () if _bases_add_up(listed, Figure.of(total).value) else listed:
            part, share = Figure.of(found["part"]).value, Figure.of(found["share"])
            if not any(share.meets(100 * part / count, 100 * part / count) for count in counts):
                yield found, total


def _bases_add_up(listed: Sequence[re.Match[str]], total: float) -> bool:
    """In "Of 1,000 adults, 120 (30%) men and 200 (33%) women", each share is of its own part of the total."""
    pairs = [(100 * Figure.of(found["part"]).value, Figure.of(found["share"])) for found in listed]
    if len(pairs) < 2 or any(share.low <= 0 for _, share in pairs):
        return False
    least, most = (
        sum(part / share.high for part, share in pairs),
        sum(part / share.low for part, share in pairs),
    )
    return least <= total <= most


def _check(found: re.Match[str], total: Figure, other_base: bool) -> Finding | None:
    part, share = Figure.of(found["part"]), Figure.of(found["share"], percent=True)
    if not 0 <= part.value <= total.value or not total.value or (total.could_be_year and part.could_be_year):
        return None
    exact = 100 * part.value / total.value
    message = f"{part} of {total} is {share.like(exact)}"
    if share.meets(exact, exact):
        return PERCENTAGE.finds(ProbeResult.CONFIRMS, "counts", message, part, total, share)
    if 0 < exact - share.value < 2 * share.half_unit:
        return PERCENTAGE.finds(
            ProbeResult.CONFIRMS, "counts", f"{message}; it was cut short, not rounded", part, total, share
        )
    if 0 < share.low - exact <= share.half_unit / 10:
        return PERCENTAGE.finds(
            ProbeResult.CONFIRMS, "counts", f"{message}; it was rounded twice", part, total, share
        )
    is_near = found["hedge"] and abs(exact - share.value) <= 5
    is_the_rest = share.meets(100 - exact, 100 - exact)
    if (
        is_near
        or (is_the_rest and _COUNTS_FAILURES.search(found.string))
        or _is_unrelated(found, part, total)
    ):
        return None
    loose = found["hedge"] or found["noun"] or other_base or is_the_rest
    result = ProbeResult.SUSPECTS if loose else ProbeResult.REFUTES
    weight = Weight.MINOR if abs(exact - share.value) < _SMALL_SLIP else Weight.MODERATE
    return PERCENTAGE.finds(result, "counts", f"{message}, not {share}", part, total, share, weight=weight)


def _is_unrelated(found: re.Match[str], part: Figure, total: Figure) -> bool:
    """Knows "an 80/20 split", "grade 3/4 (12%)", "scored 4 out of 5 (62%)" and "30% and 20% (3/10, 2/10)"."""
    lead = found.string[max(0, found.start("part") - 60) : found.start("part")]
    is_scale = total.value in _TOPS_OF_SCALES or _SNELLEN in found[0]
    return bool(
        ("/" in found[0] and part.value + total.value == 100)
        or (found.groupdict().get("place") and total.value < 10)
        or (total.value < 100 and _NUMBERED.search(lead))
        or _NO_SHARE.search(found.string, max(0, found.start("share") - 50), found.start("share"))
        or _FROM_COUNTS.search(lead)
        or (is_scale and _RATED.search(lead))
        or (
            found[0].rfind("(") > 0 and found[0][-1] != ")" and _LIST_GOES_ON.match(found.string, found.end())
        )
    )
