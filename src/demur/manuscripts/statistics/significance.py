"""Does the word "significant" agree with the p-value that follows it?"""

import re
from collections.abc import Iterator
from itertools import pairwise

from demur.core.evidence import Result, Weight
from demur.core.items import Kind
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Scanned
from demur.manuscripts.statistics.declarations import Declarations, declarations_of
from demur.manuscripts.statistics.symbols import P_VALUE, PrintedP, standard_notation

_ROOM = 0.005
"""A p this near the level rounds to it."""
_REACH = 220
_TESTED = r"""(?: differen | effect | interact | associat | correlat | relation | increase | decrease | reduc
    | improve | change | predict | declin | rise | drop | gain | advantage | benefit | variation | impact )"""
_CLAIM = re.compile(
    rf"""
    \b (?P<prefix> non-?\s? | in )? significant
    (?: ly \b                                          # significantly lower
      | (?= (?: \s [\w-]+ ){{0,2}} \s {_TESTED} )      # a significant main effect
      # was significant, but not "significant others"
      | (?= \s? [,(:\[] | \s (?: for | in | between | with ) \b )
    )
    """,
    re.I | re.X,
)
_NEGATION = re.compile(
    r"""
    \b (?: no | not | never | neither | nor | without | none | cannot | unable | fail\w* | lack\w* | absen\w+
         | little | insufficient | hardly | rather \s than | instead ) \b
    | n't \b
    """,
    re.I | re.X,
)
_PLAINLY_NEGATED = re.compile(
    r"""
    (?: \b(?:no|not) | n't ) \s                        # did not differ significantly
    (?: (?!only|and|but|or) [a-z]+ \s ){0,3} $
    """,
    re.I | re.X,
)
_QUALIFIED = re.compile(
    r"""
    \b (?: margin\w+ | trend\w* | tend\w+ | borderline | approach\w* | near(?:ly)? | almost | barely | weakly
         | (?: clinical | biologic | economic | practic ) \w* (?=\ssignif) | nominal\w* | numerical\w*
         | if | whether | unless | would | consider\w* | deemed | defin\w+ | threshold\w* | indicates?
         | denotes? | except\w* | exclu\w+ | apart | unlike | other \s than | respectively
         | longer | lost | los[es]+ | disappear\w* | attenuat\w+ | vanish\w* | abolish\w* | eliminat\w+
         | expect\w* | hypothes\w+ | previous\w* ) \b
    """,
    re.I | re.X,
)
"""A clause with one of these words says something else than that the result is, or is not, significant."""
_NEW_CLAUSE = re.compile(
    r"""
      \b (?: but | while | whilst | whereas | although | though | however | yet | despite | albeit
        | which | whose ) \b
    | ; (?! [^()]* \) )                                # a semicolon outside brackets
    | \. \s (?= [A-Z][a-z] )                           # the end of a sentence that a reader missed
    | ,? \s and \s (?= (?: [\w-]+ \s ){0,5} (?: was | were | is | are | did | had | has | remained
    | showed ) \b )
    """,
    re.X,
)
_ANOTHER_MATTER = re.compile(
    r"""
    \b (?: similar\w* | comparable | unchanged | same | equal\w* | regardless | irrespective | independent\w*
         | heterogen\w+ | homogen\w+ | I\^?2 | Egger\S* | Begg\S* | Hosmer | Shapiro | Levene\S* | Mauchly\S*
         | fit | normal\w* | bias | baseline ) \b
    """,
    re.I | re.X,
)
"""Between the word and the p, these show that the p belongs to another test."""
_LIST_GOES_ON = re.compile(
    r"[^()]{0,40}\)(?:,|,? and)(?: (?!than|vs|versus|compared)[\w-]+){1,6} \([^()]{0,60}"
)
_AFTER_ADJUSTMENT = re.compile(r"\b(?:adjust|correct|controll)\w+|\bmultivari", re.I)
_P = re.compile(rf"(?<!\w) {P_VALUE}", re.X)


class SignificanceProbe(ManuscriptProbe):
    name = "significance"
    criterion = (
        "A result that is called significant, or not significant, has a p-value on that side of the level."
    )
    kind = Kind.STATISTIC

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        for sentence in paper.sentences:
            if "ignificant" not in sentence.text or not _P.search(text := standard_notation(sentence.text)):
                continue
            for clause in _NEW_CLAUSE.split(text):
                for claim, p, level in _contradictions(clause, text, paper.derive(declarations_of)):
                    side = "below" if p.high < level else "above"
                    message = f'it says "{claim}", but gives {p}, {side} the level of {level:g}'
                    code = "called-not-significant" if side == "below" else "called-significant"
                    finding = self.finds(
                        Result.SUSPECTS, code, message, clause.strip(), p, weight=Weight.MAJOR
                    )
                    yield CheckedText.whole(sentence, finding)


SIGNIFICANCE = SignificanceProbe()


def _contradictions(
    clause: str, sentence: str, declared: Declarations
) -> Iterator[tuple[str, PrintedP, float]]:
    """Gives the claim, the p against it and the level, where a clause makes one plain claim."""
    claims = list(_CLAIM.finditer(clause))
    if len(claims) != 1 or clause.lower().count("significan") > 1 or _QUALIFIED.search(clause):
        return
    (claim,) = claims
    negations = len(_NEGATION.findall(clause)) + bool(claim["prefix"])
    negated = _PLAINLY_NEGATED.search(clause, 0, claim.start())
    is_plain = negated or claim["prefix"] if negations else not re.search(r"\bany\b", clause[: claim.start()])
    if negations > 1 or not is_plain:
        return
    words = clause[negated.start() if negated else claim.start() : claim.end()]
    for p in _own_p_values(clause, claim.end()):
        if not negations:
            level = max(declared.levels) * (2 if declared.one_tailed else 1)
            if p.low > level + _ROOM or (p.relation == ">" and p.low >= level):
                yield words, p, level
        elif not (declared.multiple_tests or _AFTER_ADJUSTMENT.search(sentence)):
            # "No significant difference (p < .05)" gives the level, and not the result.
            level = min(declared.levels)
            if p.high < 0.9 * level:
                yield words, p, level


def _own_p_values(clause: str, start: int) -> Iterator[PrintedP]:
    """Gives the first p after the claim, and those of a plain list that goes on from it."""
    found = list(_P.finditer(clause, start))
    if (
        not found
        or found[0].start() - start > _REACH
        or _ANOTHER_MATTER.search(clause, start, found[-1].end())
    ):
        return
    gaps = [clause[one.end() : other.start()] for one, other in pairwise(found)]
    if all(map(_LIST_GOES_ON.fullmatch, gaps)):
        yield from (p for p in map(PrintedP.of, found) if p.is_possible)
