"""What a sentence or a whole paper declares about how its p-values were found."""

import re
from dataclasses import dataclass

from demur.manuscripts.scanning import Paper
from demur.manuscripts.statistics.symbols import standard_notation

ONE_TAILED = re.compile(
    r"""
    \b (?=\w) (?:
      (?: one | 1 | single ) [\s‐–-]? (?: tail(?:ed)? | sided ) \b     # one-tailed
    | (?<!-) directional \b
    | alternative \s hypothesis: \s (?: less | greater ) \b             # as R prints it
    # These are one-sided tests.
    | TOSTs? \b | equivalence \s (?:test|bound) | non[\s-]?inferiority \b
    )
    """,
    re.I | re.X,
)
_MULTIPLE_TESTS = r"""
    \b (?=\w) (?:
      (?: bonferroni | holm | tukey | [sš]id[aá]k | scheff[eé] | dunnett | hochberg | games.howell
           | fdr | fwer? | false\sdiscovery | family.?wise | benjamini | nemenyi | tamhane
           | dunn(?:['’]s|\stest) | steel.dwass | newman.keuls ) \b                       # Holm-corrected
    | (?: correct | adjust | control ) \w* \s for \s multipl                  # adjusted for multiple tests
    | (?: corrected | adjusted ) \s p \b                                           # adjusted p
    | p (?:[\s-]?values?)? \s? (?: (?:are|were|is|was) \s (?:\w+[\s-])? )? (?: corrected | adjusted ) \b
    )
"""
MULTIPLE_TESTS = re.compile(_MULTIPLE_TESTS, re.I | re.X)
SPHERICITY = re.compile(r"\b(?:greenhouse.{1,3}geisser|huynh)\b", re.I)
OWN_DISTRIBUTION = re.compile(
    r"""
    \b (?=\w) (?:
      (?i: permut\w+ | randomi[sz]ations? \s tests? | monte.carlo | resampl\w+ )  # 999 permutations
    | (?i: permanova | anosim | adonis | pseudo-?[Ft] ) | Mantel (?! .(?:Haensz|Cox) )  # ecology's tests
    | ADF | Dickey | Phillips.Perron | (?i: unit.root | cointegrat\w+ | wild \s (?:cluster\s)? bootstrap )
    ) \b
    """,
    re.X,
)
"""These tests print a t, an F or an r, but do not take their p from its usual distribution."""
AGAINST_A_MARGIN = re.compile(r"non[\s-]?inferior|\bequivalence (?:test|bound|margin|trial)|\bTOST", re.I)
"""Such a p tests the distance from a margin, and not from no effect."""
OTHER_METHOD = re.compile(
    rf"""
      {_MULTIPLE_TESTS}
    | {SPHERICITY.pattern}
    | \b (?: permutation | bootstrap\w* | monte.carlo | yates ) \b
    | \b exact \s (?: [\w-]+ \s ){{1,3}} tests? \b                                    # an exact rank sum test
    | \b exact \s (?: tests? | p | binomial | method ) \b | \b fisher\S* \s exact \b  # Fisher's exact test
    | \b (?: after | with | following | continuity ) \s (?:\S+\s)? corrections? \b    # after correction
    | \b corrected (?= \s? [),;.] | $ )                                               # (p = .02, corrected)
    """,
    re.I | re.X,
)
"""A p that was found in one of these ways does not follow from the statistic."""
_APPROXIMATE_DF = re.compile(r"welch|satterthwaite|kenward|unequal variances?|mixed.(?:effect|model)", re.I)
_STANDARDISED = re.compile(
    r"(?<!un)(?<!non-)standardi[sz]ed (?:\w+ )?(?:coefficient|beta|β|estimate|path)", re.I
)
_SETS_A_LEVEL = re.compile(
    r"""
      \b (?: alpha | α ) \b
    | significan\w+ \s (?: level | threshold | was\s(?:set|defined|accepted) ) | levels? \s of \s significance
    | \b (?: considered | deemed | regarded | defined | taken ) \b .{0,40} significan
    | significant \s at \b
    """,
    re.I | re.X,
)
_LEVEL = re.compile(r"(?<![\d.])(?:(0?\.\d{1,6})|(10?|20)\s?(?:%|per\s?cent))(?!\d)")  # .01 or 10%
_LOOSEST_LEVEL = 0.25


@dataclass(frozen=True, slots=True)
class Declarations:
    """Each text is the first sentence of the paper that declares the matter, or is empty."""

    one_tailed: str
    multiple_tests: str
    sphericity: str
    approximate_df: bool
    """The degrees of freedom may be fractions, which were rounded or cut to whole numbers."""
    standardised: bool
    levels: frozenset[float]
    """The levels of significance that the paper names, and the configured one."""


def declarations_of(paper: Paper) -> Declarations:
    def first(pattern: re.Pattern[str]) -> str:
        if not (found := pattern.search(paper.text)):
            return ""
        start = paper.text.rfind("\n", 0, found.start()) + 1
        return paper.text[start:].partition("\n")[0]

    about_levels = (
        line for line in paper.text.split("\n") if "ignifican" in line or "α" in line or "lpha" in line
    )
    levels = {
        float(share) if share else int(percent) / 100
        for line in about_levels
        if _SETS_A_LEVEL.search(line)
        for share, percent in _LEVEL.findall(standard_notation(line))
    }
    return Declarations(
        first(ONE_TAILED),
        first(MULTIPLE_TESTS),
        first(SPHERICITY),
        approximate_df=bool(_APPROXIMATE_DF.search(paper.text)),
        standardised=bool(_STANDARDISED.search(paper.text)),
        levels=frozenset({paper.alpha, *(level for level in levels if 0 < level <= _LOOSEST_LEVEL)}),
    )
