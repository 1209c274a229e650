"""Tells the authors' own results from their settings, their hopes and other people's figures."""

import re
from collections.abc import Set

from demur.claims.printed import Figure, after, before, hedged, is_pointer
from demur.core.manuscript import Part, Sentence
from demur.manuscripts.numbers.directions import METRIC, MOVEMENT, SETTING
from demur.manuscripts.numbers.grid import LineIndex, words

_BACKGROUND = re.compile(r"introduction|background|related|prior work|motivation", re.I)
_OWN_WORK = re.compile(r"\b(?:we|ours?|this (?:paper|work|study)|proposed)\b", re.I)
_NOT_SO = re.compile(
    r"^if\b|\b(?:hope|future|would|could|aim to|plan to|suppose|never|no (?:run|model|method)s?)\b", re.I
)
_REPORTS = re.compile(
    rf"""
      \b (?: {MOVEMENT} | achiev\w+ | reach\w* | obtain\w* | attain\w* | scor\w+ | yield\w* | outperform\w*
           | required | took | gets? | averag\w+ | converge[sd] | correctly | correlation | effect | odds
           | fit ) \b
    | {METRIC.pattern}
    """,
    re.I | re.X,
)
_SETTING_BEFORE = re.compile(
    rf"""
    \b (?: {SETTING} (?: \s (?!{METRIC.pattern}) \w+ )? (?: \s (?:of|is|was|to|from) )?  # a dropout rate of
         | h[oe]ld \s out | reserved? ) \s \(? $
    """,
    re.I | re.X,
)
_SETTING_AFTER = re.compile(
    rf"""
      [\s-] (?: {SETTING} | [MGT]B                                                # 12 layers
              | of \s (?:the|all|our) (?!.*correctly)                             # 10% of the data
              | (?:\w+\s)? (?:image|sample|example|participant|patient) s ) \b    # 500 test images
    | (?-i: [MB] ) \b                                                             # 7B
    """,
    re.I | re.X,
)
_CONDITION = re.compile(r"\b(?:with|at|using|under) (?:only |just |(?P<named>(?:[\w-]+ ){1,4})of )?$", re.I)
_ITS_NOUN = re.compile(
    r" (?!(?:on|in|for|and|at|with|versus|vs|compared|while|after)\b)(?:of )?[a-z]+(?: [a-z]+)?"
)
_EQUATED = re.compile(r"(\S*) ?[=<>] ?$")
_EFFECT_SIZE = re.compile(r"\(?(?:d|g|OR|HR|RR|R\^?2|M|SD)")
_VERSION_OF = re.compile(r"(?<!^)\b[A-Z]\w+ $")
_COUNTED = re.compile(r"\b(?:steps|iterations|updates|seconds|ms)\b")


def is_own(sentence: Sentence, lines: LineIndex) -> bool:
    """An introduction gives other people's figures, often with the citation a sentence away."""
    if sentence.cites or _NOT_SO.search(sentence.text):
        return False
    is_background = sentence.part is not Part.ABSTRACT and _BACKGROUND.search(sentence.location.section or "")
    if not is_background or _OWN_WORK.search(sentence.text):
        return True
    return any(not METRIC.search(line.label) for line in lines.named_in(sentence.text))


def reports(text: str) -> bool:
    return bool(_REPORTS.search(text))


def could_be_result(text: str, figure: Figure, measures: Set[str]) -> bool:
    """`measures` are the words for what was recorded or tabled."""
    lead, tail = before(text, figure, 40), after(text, figure, 40)
    if hedged(text, figure) or is_pointer(text, figure) or figure.could_be_year:
        return False
    if _SETTING_BEFORE.search(lead) or _SETTING_AFTER.match(tail) or _is_condition(lead, tail, measures):
        return False
    equated = _EQUATED.search(lead)
    if equated and not (METRIC.search(equated[1]) or _EFFECT_SIZE.fullmatch(equated[1])):
        return False
    if figure.percent:
        return True
    if figure.decimals:
        return not (figure.significant_digits < 3 and _VERSION_OF.search(lead))
    beside = " ".join([*([] if _CONDITION.search(lead) else lead.split()[-2:]), *tail.split()[:1]])
    is_measured = METRIC.search(beside) or _COUNTED.search(beside) or not measures.isdisjoint(words(beside))
    return abs(figure.value) > 100 and bool(figure.value % 100 and is_measured)


def _is_condition(lead: str, tail: str, measures: Set[str]) -> bool:
    """Knows a condition such as "with a mixing ratio of 0.35" and "at 50% sparsity"."""
    if not (condition := _CONDITION.search(lead)):
        return False
    name = condition["named"] or (noun[0] if (noun := _ITS_NOUN.match(tail)) else "")
    return bool(name) and not reports(name) and measures.isdisjoint(words(name)[-1:])
