"""Finds estimates in text, each with the interval, standard error, statistic and p that follow it.

The text is cut into labelled figures. Those that only punctuation or a unit parts belong to one estimate.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto

from demur.claims.printed import DIGITS, NUMBER, PERCENT, POWER, Figure
from demur.manuscripts.statistics.symbols import P_VALUE, RELATION, PrintedP


class Quantity(Enum):
    RATIO = auto()
    DIFFERENCE = auto()
    COEFFICIENT = auto()
    BETA = auto()
    """A coefficient that may be standardised, while its error and its interval are not."""
    EFFECT_SIZE = auto()
    CORRELATION = auto()
    CENTRE = auto()
    """A mean or a median."""
    UNNAMED = auto()
    STANDARD_ERROR = auto()
    T_OR_Z = auto()
    ASIDE = auto()
    """A figure that often stands among an estimate's own, such as an SD, an n or an F."""


@dataclass(frozen=True, slots=True)
class PrintedInterval:
    first: Figure
    last: Figure
    level: float | None
    """The confidence, such as 0.95. It is None for a range, quartiles or a credible interval."""
    is_named: bool
    is_range: bool

    def __str__(self) -> str:
        return f"{self.first} to {self.last}"

    @property
    def ends(self) -> list[Figure]:
        return sorted((self.first, self.last), key=lambda end: end.value)

    def holds(self, low: float, high: float) -> bool:
        """Tells whether any value from `low` to `high` lies inside, with room for the ends' rounding."""
        lower, upper = self.ends
        return lower.low <= high and low <= upper.high


@dataclass(slots=True)
class ReportedEstimate:
    source: str = field(repr=False)
    start: int
    end: int
    quantity: Quantity
    value: Figure
    earlier: list[Figure]
    """The figures since the last interval, any of which the interval might belong to instead."""
    interval: PrintedInterval | None = None
    standard_error: Figure | None = None
    statistic: Figure | None = None
    df: float | None = None
    p: PrintedP | None = None

    @property
    def text(self) -> str:
        text = self.source[self.start : self.end]
        if re.match(r"\w+[)\]]", text):  # It began inside "hazard ratio [HR]".
            text = self.source[self.start - 1 : self.end]
        closer = self.source[self.end : self.end + 1]
        is_open = text.count("(") + text.count("[") > text.count(")") + text.count("]")
        return text + closer if is_open and closer in (")", "]") else text

    @property
    def lead(self) -> str:
        return self.source[max(0, self.start - 80) : self.start]

    @property
    def tail(self) -> str:
        return self.source[self.end : self.end + 40]


_SYMBOLS = {
    Quantity.RATIO: r"(?:[aAcCs]|adj\.?\s?)?(?:OR|HR|RR|IRR|PR|SIR|SMR|SHR)(?:s|\s?adj)?|Exp\s?\([Bbβ]\)",
    Quantity.DIFFERENCE: r"[SW]?MD|RD|ARR|Mdiff",
    Quantity.COEFFICIENT: r"[bB]|γ\d{0,2}|[Ee]st\.?|[Cc]oeff?\.?",
    Quantity.BETA: r"[βß]\s?\w{0,12}(?=\s?=)|[βß]|[Bb]eta",
    Quantity.EFFECT_SIZE: r"d[sz]?|g|η\^?2?p?\^?2?|R\^?2",
    Quantity.CORRELATION: r"rs?|ρ|rho",
    Quantity.CENTRE: r"M|Mdn",
    Quantity.STANDARD_ERROR: r"SE\s?[bB]?|S\.E\.?|s\.e\.?|se|[Ss](?:tandard|td\.?)\s[Ee]rr(?:or|\.)?",
    Quantity.T_OR_Z: r"[tzZ](?:[\s-](?:value|score|statistic|ratio))?",
    Quantity.ASIDE: r"S\.?D\.?|SEM|[nN]|df|F|Wald|[Bb]ias|[χX]\^?2",
}
_PHRASES = {
    Quantity.RATIO: r"(?:odds|hazards?|risk|rate|prevalence|incidence)[\s-]ratios?|relative\srisks?",
    Quantity.DIFFERENCE: r"differences?",
    Quantity.COEFFICIENT: (
        r"(?<!correlation\s)coefficients?|estimates?|slope|(?:(?:in)?direct|treatment)\seffect"
    ),
    Quantity.EFFECT_SIZE: r"effect\ssize",
    Quantity.CORRELATION: r"correlation(?:\scoefficient)?",
    Quantity.CENTRE: r"means?|medians?|average",
}


def _named_groups(patterns: dict[Quantity, str]) -> str:
    return "|".join(f"(?P<{quantity.name}>{pattern})" for quantity, pattern in patterns.items())


_SYMBOL_BEFORE = re.compile(
    rf"""
    (?<![^\s(\[,;:/]) (?: {_named_groups(_SYMBOLS)} ) [)\]]?                # OR, or the end of "[OR]"
    (?: \s? [(\[] (?P<df> [\d.]+ ) (?: [,;] [^()]{{1,15}} )? [)\]] )?       # t(28)
    (?: \s? [(\[] (?: 9\d\s?%\s?CI | SE ) [)\]] | \s? ± \s? SE )?           # OR (95% CI)
    (?: (?<=R) \s per \s (?: [A-Za-z-]+ \s? ){{1,3}}? )?                    # OR per SD increase
    (?P<link> \s? [=:,] \s? | \s (?: of | was | is ) \s | \s ) $
    """,
    re.X,
)
_PHRASE_BEFORE = re.compile(rf"\b(?:{_named_groups(_PHRASES)})\b", re.I)
_STILL_ITS_VALUE = re.compile(r"(?:(?!\b(?:and|but|while|with\san?|than|at|per|by|from)\s$)[^;.]){0,70}")
_LOGARITHM = re.compile(r"\b(?:log|ln)[\s(-]{0,2}$", re.I)

_LEVEL = r"(?P<level>[89]\d(?:\.\d+)?)\s?(?:%|percent)[\s-]?"  # 95%
_INTERVAL_NAME = rf"""
    (?: {_LEVEL} (?: [A-Za-z][a-z-]+ \s | BCa \s ){{0,2}}? )?   # 95% profile likelihood
    (?: (?P<confidence> CIs? | C\.I\. | CL | (?<=[%\s])Cl(?=[\s:,]) | IC(?=\s?9)
                       | (?i:confidence\s(?:interval|limit)s?) )
        (?: \s? (?P<late_level> 9[059] ) (?: \s?% | (?<=CI9\d) ) (?= [\s:=]+ [(\[]? [-.\d] ) )?   # CI95%
      | CrI | HDI | HPDI? (?:\sinterval)? | UI | (?i: (?:credible|uncertainty) \s intervals? )
      | (?P<range> IQR | Q1\s?-\s?Q3 | (?i: (?:inter-?quartile\s)? range ) )
    )
    (?: \s? [(\[] (?: (?:9\d\s?%\s?)? CI | IQR ) [)\]] )?                   # confidence interval (CI)
    \s? (?: [=:,] | of | from | was | (?P<range_words> between ) )? \s?
"""
_END = rf"[-+]?{DIGITS}{POWER}?"
_ENDS = rf"""
    (?P<first> {_END} ) (?: {PERCENT} | \s? [^\W\d][\w/]{{0,9}} (?:\sHg)? (?=\sto\s) )?   # 2.9 kg to
    (?P<between> \s?[,;~]\s? | \s?-\s?(?=[-+]) | \s?-\s? | \s(?:to|through)\s
               | (?(range_words) \sand\s | (?!) ) | \s?—\s? )
    (?P<last> {_END} ) (?![.,]?\d) (?: {PERCENT} )?
"""
_TOKEN = re.compile(
    rf"""
      (?: (?<!\w) (?P<name> {_INTERVAL_NAME} ) [(\[]? \s? | (?P<bracket> [(\[] ) )   # 95% CI 1.1 to 2.1
      {_ENDS} (?(bracket) (?= (?:\s[a-z]{{1,8}})? \s? [)\];] | ,\s[pP] ) )           # or just (1.1 to 2.1)
      (?! \s?[-,]\s?\d{{1,3}}\.\d | \s\d )
    | (?<!\w) {P_VALUE}
    | (?P<in_label> [(\[] 9\d\s?%\s?CI [)\]]                                         # OR (95% CI) = 1.5
        | (?<=[tzFr2]) \s? [(\[] [\d.,;\sN=]{{1,20}} [)\]] (?=\s?=) )                # t(28) = 2.2
    | ± \s? (?P<spread> {DIGITS} ) (?:{PERCENT})? (?P<is_error> \s \(? SE \b (?!\s?[=:]) )?  # ± 0.6 SE
    | (?<=\d\s) \( (?P<bracketed> \d*\.\d+ ) \)                                      # b (SE) = 0.2 (0.1)
    | (?P<denominator> /1\.73 \s? m\^?2                                              # mL/min/1.73 m2
        | (?: \bper\s | / ) \d (?:[\d,]|\s\d){{0,9}} )                               # per 100,000
    | (?P<number> {NUMBER} ) (?P<percent> {PERCENT} )?
    """,
    re.X,
)
_NO_UNIT = r"(?:and|or|in|at|for|to|of|vs|versus|with|than|but|the|was|were|is|are|from|by|on|after)\b"
_TIMES = re.compile(r"\stimes\s(?:the\s(?:odds|risk|hazard)|as\slikely)\b")
_JOINT = re.compile(
    rf"""
    (?: {_TIMES.pattern} (?: \s [a-z-]+ ){{0,4}} (?= \s\( )                 # times the odds of referral
      | (?: [\s-]? (?!{_NO_UNIT}) [^\W\d][\w/-]{{0,15}} ){{0,2}} )          # a unit, such as "mm Hg"
    [\s,;:()\[\]]{{0,5}}
    (?: (?: with | and ) \s (?: an?\s )? )?
    # How the figure was found, as in "robust SE". Other words may name another test, as in "Egger's p".
    (?: (?: two-(?:sided|tailed) | log-rank | Wald | exact | robust | cluster(?:ed|-robust)
          | bootstrap(?:ped)? | profile(?:[\s-]likelihood)? ) \s ){{0,2}}
    """,
    re.X,
)
_WORTH_READING = re.compile(
    r"""
    \d .{0,30}?
    (?: [(\[] -? [\d.]                                                           # (1.1 to 2.1)
      | C[IL] | %\s?Cl | IC\s?9 | C\.I | nterval | CrI | HDI | HPD | UI          # 95% CI
      | IQR | Q3 | ange                                                          # range
      | [sS]\.?[eE]\b | rror | ± )                                               # SE
    """,
    re.X,
)
_ANNOUNCES_ERROR = re.compile(r"(?:± ?|\()(?:SE|S\.E\.|s\.e\.)\)?\W*$")  # b (SE) =
_ANNOUNCES_RANGE = re.compile(
    r"[(\[](?:IQR|(?:inter-?quartile )?range)[)\]][^\d;]*$"
)  # median (IQR) stay was
_HAS_RELATION = re.compile(RELATION)
_DEFAULT_LEVEL = 0.95


def reported_estimates(text: str) -> Iterator[ReportedEstimate]:
    """Gives the estimates that have an interval or a standard error, from a text in standard notation."""
    if not _WORTH_READING.search(text):
        return
    reader = _Reader(text)
    for token in _TOKEN.finditer(text):
        if not token["in_label"]:
            reader.take(token)
    yield from (each for each in reader.estimates if each.interval or each.standard_error)


def quantity_named(label: str) -> Quantity | None:
    """Gives what a column's heading, such as "Adjusted OR (95% CI)", says that its figures are."""
    bare = re.sub(r"\s?[(\[,]\s?(?:9\d\s?%.*|[A-Z]{2,3}[)\]]|range[)\]])$|\s9\d\s?%.*|\^.*", "", label)
    bare = re.sub(r"(?<=\w)\s?±\s?S\.?E\.?$", "", bare)
    # The letter of "Group B" names no coefficient.
    bare = bare if re.search("tandardi|oeffic", bare) else re.sub(r"(?<=[a-z]) [A-Z]$", "", bare)
    quantity, _, _ = _label(f"{bare} = ")
    return None if quantity is Quantity.UNNAMED else quantity


class _Reader:
    def __init__(self, text: str) -> None:
        self.estimates: list[ReportedEstimate] = []
        self._text, self._end = text, 0
        self._open: ReportedEstimate | None = None
        self._earlier: list[Figure] = []
        self._level: float | None = None
        self._has_named_interval = False
        self._opening_p: PrintedP | None = None
        self._label = ""
        """The words before the open estimate, which may say what the brackets after it hold."""

    def take(self, token: re.Match[str]) -> None:
        gap, self._end = self._text[self._end : token.start()], token.end()
        quantity, df, joint = _label(gap) if token["number"] else (Quantity.ASIDE, None, gap)
        is_joined = bool(_JOINT.fullmatch(joint))
        opening_p, self._opening_p = self._opening_p, None
        if quantity in (Quantity.STANDARD_ERROR, Quantity.T_OR_Z, Quantity.ASIDE):
            if self._open and is_joined and self._attach(self._open, token, quantity, df):
                self._open.end = token.end()
            else:
                self._open = None
                self._opening_p = PrintedP.of(token) if token["p"] and gap.endswith("(") else None
            return
        if quantity is Quantity.UNNAMED and _TIMES.match(self._text, token.end()):
            quantity = Quantity.RATIO
        value = Figure.of(token["number"], bool(token["percent"]))
        start = token.start() - len(gap) + len(joint)
        self._open = ReportedEstimate(self._text, start, token.end(), quantity, value, self._earlier[-6:])
        self._open.p = opening_p if is_joined and quantity is not Quantity.UNNAMED else None
        self._label = gap
        self._earlier.append(value)
        self.estimates.append(self._open)

    def _attach(
        self, estimate: ReportedEstimate, token: re.Match[str], quantity: Quantity, df: str | None
    ) -> bool:
        """Gives False if the estimate has such a figure already, so that this one is another's."""
        if token["first"]:
            if estimate.interval or not (interval := self._interval(token, estimate)):
                return False
            estimate.interval, self._earlier = interval, []
        elif token["p"]:
            if estimate.p:
                return False
            estimate.p = PrintedP.of(token)
        elif spread := token["spread"] or token["bracketed"]:
            if not (token["is_error"] or _ANNOUNCES_ERROR.search(self._label)):
                return not token["bracketed"]
            estimate.standard_error = Figure.of(spread)
        elif quantity is Quantity.STANDARD_ERROR:
            if estimate.standard_error:
                return False
            estimate.standard_error = Figure.of(token["number"])
        elif quantity is Quantity.T_OR_Z:
            if estimate.statistic:
                return False
            estimate.statistic = Figure.of(token["number"])
            estimate.df = float(df) if df and re.fullmatch(r"\d+(?:\.\d+)?", df) else None
        return True

    def _interval(self, token: re.Match[str], estimate: ReportedEstimate) -> PrintedInterval | None:
        """Two figures in bare brackets are an interval after a ratio, or once the sentence has named one."""
        percent = bool(re.search(PERCENT, self._text[token.start("first") : token.end()]))
        first, last = (Figure.of(token[end].lstrip("+"), percent) for end in ("first", "last"))
        if token["name"]:
            stated = token["level"] or token["late_level"]
            level = float(stated) / 100 if stated else _DEFAULT_LEVEL
            self._level, self._has_named_interval = level if token["confidence"] else None, not token["range"]
            # In "-0.5 -0.3" the second dash may be a minus, and only a space parts the ends.
            if token["between"] == " -" and first.value < -last.value:
                last = Figure.of(f"-{last.text}", percent)
            return PrintedInterval(first, last, self._level, is_named=True, is_range=bool(token["range"]))
        if estimate.quantity is Quantity.CENTRE and _ANNOUNCES_RANGE.search(self._label):
            return PrintedInterval(first, last, None, is_named=False, is_range=True)
        is_ratio = estimate.quantity is Quantity.RATIO and first.decimals
        if not (is_ratio or self._has_named_interval) or first.could_be_year:
            return None
        implied = self._level if self._has_named_interval else _DEFAULT_LEVEL
        return PrintedInterval(first, last, implied, is_named=False, is_range=False)


def _label(gap: str) -> tuple[Quantity, str | None, str]:
    """Gives what the words before a figure call it, its df if any, and the text before that label."""
    reach = max(0, len(gap) - 100)
    symbol = _SYMBOL_BEFORE.search(gap, max(0, len(gap) - 50))
    phrase = [*_PHRASE_BEFORE.finditer(gap, reach)][-1:]
    # A lone letter names a figure only with a sign between them: "group B, 12" names none.
    if symbol and (_HAS_RELATION.search(symbol["link"]) or re.match(r"[^\s(,:]{2}|[βßρ]", symbol[0])):
        found = symbol
    elif phrase and _STILL_ITS_VALUE.fullmatch(gap, phrase[0].end()):
        found = phrase[0]
    else:
        return Quantity.UNNAMED, None, gap
    quantity = next(each for each in Quantity if found.groupdict().get(each.name))
    if quantity is Quantity.RATIO and _LOGARITHM.search(gap, 0, found.start()):
        quantity = Quantity.COEFFICIENT
    return quantity, found.groupdict().get("df"), gap[: found.start()]
