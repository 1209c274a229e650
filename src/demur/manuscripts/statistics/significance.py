"""Does the word "significant" agree with the p-value that follows it?"""

import re
from collections.abc import Iterator
from itertools import pairwise

from demur.core.evidence import ProbeResult, Weight
from demur.core.items import Kind
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Scanned
from demur.manuscripts.statistics.declarations import Declarations, declarations_of
from demur.manuscripts.statistics.symbols import P_VALUE, PrintedP, standard_notation

_ROOM = 0.005
"""A p this near the level rounds to it."""
_REACH = 220
_TESTED = r"""(?: differen | effect | interact | associat | correlat | relation | increase | decrease | reduc
    | improve | change | predict | declin | trend | rise | drop | gain | advantage | benefit | variation
    | impact )"""
_CLAIM = re.compile(
    rf"""
    \b (?: reach | achiev | attain ) \w* \s (?:statistical\s)? significance \b (?! \s (?:at|level|thresh) )
    | \b (?P<prefix> non-?\s? | in )? significant
    (?: ly \b                                          # significantly lower
      # a significant main effect
      | (?= (?: \s [\w×-]+ ){{0,2}} \s {_TESTED} | [^,;()]{{0,50}} \s interaction )
      # was significant, but not "significant others"
      | (?= \s? [,(:\[] | \s (?: for | in | between | with ) \b )
    )
    """,
    re.I | re.X,
)
_NEGATION = re.compile(
    r"""
    \b (?: no | not | never | neither | nor | without | none | cannot | unable | fail\w* | lack\w* | absen\w+
         | little | insufficient | hardly | rather \s than | instead | far \s from ) \b
    | n't \b
    """,
    re.I | re.X,
)
_PLAINLY_NEGATED = re.compile(
    r"""
    (?: \b(?:no|not) | n't ) \s                        # did not differ significantly
    (?: (?!only|and|but|or) [a-z]+ \s ){0,3} $
    | \b (?: unable | failed ) \s to \s (?: detect | find | identify | observe | show | reach ) \s
      (?: any\s | an?\s )? (?: \w+ \s that \s were \s )? (?:statistically\s)? $
    """,
    re.I | re.X,
)
_QUALIFIED = re.compile(
    r"""
    \b (?: margin\w+ | (?:a|significant)\strends?\s(?:towards?|to|for) | trend.level | tend\w+
      | borderline | approach\w* | near(?:ly)? | almost | barely | weakly
         | (?: clinical | biologic | economic | practic ) \w* (?=\ssignif) | nominal\w* | numerical\w*
         | if | whether | unless | would | consider\w* | deemed | defin\w+ | threshold\w* | indicates?
         | denotes? | respectively
         | longer | lost | los[es]+ | disappear\w* | attenuat\w+ | vanish\w* | abolish\w* | eliminat\w+
         | expect\w*\s(?:that|to|an?) | hypothes\w+ | previous\w* ) \b
    """,
    re.I | re.X,
)
"""A clause with one of these words says something else than that the result is, or is not, significant."""
_NEW_CLAUSE = re.compile(
    r"""
      \b (?: but | while | whilst | whereas | (?:al)?though | however | yet | despite | albeit | which | whose
           | except\w* | excluding | apart | unlike | other \s than ) \b
    | ; (?! [^()]* \) )                                # a semicolon outside brackets
    | \. \s (?= [A-Z][a-z] )                           # the end of a sentence that a reader missed
    | ,? \s and \s (?= an? \s | no \s                  # and a significant effect
        | (?: [\w-]+ \s ){0,5} (?: was | were | is | are | did | had | has | remained | showed | tended ) \b )
    """,
    re.X,
)
_NAMES_A_GROUP = re.compile(r"\b(?:who|that) \w+ not\b|\bwithout\b")  # higher than in those who did not
_ANOTHER_MATTER = re.compile(
    r"""
    \b (?: similar\w* | comparable | unchanged | same | equal\w* | regardless | irrespective | independent\w*
         | heterogen\w+ | homogen\w+ | I\^?2 | Egger\S* | Begg\S* | Hosmer | Shapiro | Levene\S* | Mauchly\S*
         | (?:of|model|good) [\s-] fit | normality | publication \s bias ) \b
    """,
    re.I | re.X,
)
"""Between the word and the p, these show that the p belongs to another test."""
_LIST_GOES_ON = re.compile(
    r"""
    [^()]{0,40} \) (?: , | ,?\sand )                   # (p = .01) and sex (p = .31)
    (?: \s (?! (?: than|vs|versus|compared|only|with|not?|similar|\w+ed ) \b ) [\w-]+ ){1,5}
    \s \( [^()]{0,60}
    """,
    re.X,
)
_BETWEEN_AND = re.compile(r"(\bbetween(?: [\w-]+){1,5}) and ")
_SAYS_MORE = re.compile(r", (?:with|both|all|\w+ing)\b")
"""After "no significant difference", this may begin a claim that something else did differ."""
_AFTER_ADJUSTMENT = re.compile(r"\b(?:adjust|correct|controll)\w+|\bmultivari", re.I)
_SELECTS = re.compile(r"\b(?:dropp|remov|exclud|retain|enter)\w+")
"""Where terms are chosen for a model, a bound on p is the rule for the choice."""
_P = re.compile(rf"(?<!\w) {P_VALUE}", re.X)


class SignificanceProbe(ManuscriptProbe):
    name = "significance"
    criterion = (
        "A result that is called significant, or not significant, has a p-value on that side of the level."
    )
    kind = Kind.STATISTIC

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        for sentence in paper.sentences:
            if "ignifican" not in sentence.text or not _P.search(text := standard_notation(sentence.text)):
                continue
            for clause in _NEW_CLAUSE.split(_BETWEEN_AND.sub(r"\1 & ", text)):
                for claim, p, level in _contradictions(clause, text, paper.derive(declarations_of)):
                    side = "below" if p.high < level else "above"
                    message = f'it says "{claim}", but gives {p}, {side} the level of {level:g}'
                    code = "called-not-significant" if side == "below" else "called-significant"
                    finding = self.finds(
                        ProbeResult.SUSPECTS, code, message, clause.strip(), p, weight=Weight.MAJOR
                    )
                    yield CheckedText.whole(sentence, finding)


SIGNIFICANCE = SignificanceProbe()


def _contradictions(
    clause: str, sentence: str, declared: Declarations
) -> Iterator[tuple[str, PrintedP, float]]:
    """Gives the claim, the p against it and the level, where a clause makes one plain claim."""
    claim = _CLAIM.search(clause)
    if not claim or not (found := _own_p_values(clause, claim.end())):
        return
    lead, between = clause[: claim.start()], clause[claim.end() : found[0].start()]
    said = clause[: found[-1].end()]
    if said.lower().count("significan") > 1 or _QUALIFIED.search(said):
        return
    if _NEGATION.search(_NAMES_A_GROUP.sub("", between)):
        return
    negations, negated = len(_NEGATION.findall(lead)) + bool(claim["prefix"]), _PLAINLY_NEGATED.search(lead)
    is_plain = negated or claim["prefix"] if negations else not re.search(r"\bany\b", lead)
    if negations > 1 or not is_plain:
        return
    words = clause[negated.start() if negated else claim.start() : claim.end()]
    for p in (p for p in map(PrintedP.of, found) if p.is_possible):
        if not negations:
            level = max(declared.levels) * (2 if declared.one_tailed else 1)
            if p.low > level + _ROOM or (p.relation == ">" and p.low >= level):
                yield words, p, level
        elif not (_AFTER_ADJUSTMENT.search(sentence) or _SAYS_MORE.search(between)):
            # "No significant difference (p < .05)" gives the level, and a correction lowers the level.
            level = min(declared.levels)
            is_a_level = p.relation == "<" and _SELECTS.search(clause)
            if not is_a_level and p.high < level * (0.1 if declared.multiple_tests else 0.9):
                yield words, p, level


def _own_p_values(clause: str, start: int) -> list[re.Match[str]]:
    """Gives the first p after the claim, and those of a plain list that goes on from it."""
    found = list(_P.finditer(clause, start))
    if not found or found[0].start() - start > _REACH:
        return []
    gaps = [clause[one.end() : other.start()] for one, other in pairwise(found)]
    # In "higher in men (p = .02) than in women (p = .27)", neither p is that of the claim.
    own = found if all(map(_LIST_GOES_ON.fullmatch, gaps)) else found[:1]
    is_a_contrast = len(own) < len(found) and re.search(r"\b(?:than|vs|versus|compared)\b", gaps[0])
    return [] if is_a_contrast or _ANOTHER_MATTER.search(clause, start, own[-1].end()) else own
