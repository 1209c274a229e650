"""Ways to make a right answer wrong. Each gives every such edit that it can vouch for, perhaps none."""

import re
from collections.abc import Iterator
from decimal import Decimal

SHORT_ANSWER_WORDS = 8
MOST_STEPS = 30

_CODE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE = re.compile(
    r"""(?: [^.!?\n] | [.!?](?=\S) )+  # a stop inside "3.5" does not end it
        [.!?]?""",
    re.VERBOSE,
)
_TERM = re.compile(r"[^\W\d_]{4,}|\d+")
_COMMON_WORD = re.compile(
    "about|also|been|from|have|here|just|more|some|than|that|the(?:m|n|re|y)|this|were|what|when|which|will"
    "|with|your"
)
_NO_FACT = re.compile(
    r"""  \?                                                     # Is it ready?
        | \b(?: if | unless | whether | once | when )\b          # if it is late
        | \b(?: may | might | would | could | should | believe )\b  # it may be late
        | \b(?: please | thanks? | sorry | welcome | glad | happy | hope )\b  # glad it is done
        | \b(?: let\ me | feel\ free | anything\ else | here | also )\b       # here is the list
        | ^\W*have\b                                             # Have a good day""",
    re.IGNORECASE | re.VERBOSE,
)
_NEGATIVE = re.compile(
    r"n['’]t\b|\b(?:not|cannot|never|no|non|none|nothing|neither|nor|only)\b", re.IGNORECASE
)
_DENIAL = re.compile(
    r"""\b(?: (?P<verb> is|are|was|were|has|have|had|do|does|did ) (?: \ not\b | n['’]t )  # is not, didn't
            | (?P<can> can ) (?: not | ['’]t ) )                                           # cannot
        (?! \ only | \ yet )  # "is not yet" does not become "is yet"
    """,
    re.IGNORECASE | re.VERBOSE,
)
_ASSERTION = re.compile(
    r"""\b(?: is | are | was | were | will                               # is refunded
            | (?: has|have|had ) (?= \ been | \ \w+ed\b | \ \w+ly\b ) )  # has been sent; not "has two"
        (?= \ \S )""",
    re.VERBOSE,
)
_BOOLEAN = re.compile(r'(?<=":)\s*(?P<value>true|false)\b')
_ANY_NUMBER = re.compile(r"\d{1,15}(?:,\d{3}){0,4}(?:\.\d{1,9})?")
_NUMBER = re.compile(
    rf"""(?<! [\w.,:/\#-] )       # not the end of v2 or of an order's number
         {_ANY_NUMBER.pattern}    # 1,250.50
         (?! [\w/-] | [.,:]\d )   # not the start of 2024-05-01 or 9:30""",
    re.VERBOSE,
)
_HEDGE = re.compile(
    r"(?:about|around|roughly|nearly|over|under|least|most|than|up to|e\.g\.|~)\W{0,3}$", re.I
)
_STEP = re.compile(
    r"""^(?P<number> \d{1,3} ) [.)] \  .* \n?  # 2. Stop the server
        (?: [ \t]+ \S .* \n? )*                # and the lines indented under it""",
    re.MULTILINE | re.VERBOSE,
)


def negations(answer: str, given: str) -> Iterator[str]:
    """Turns round a statement of fact about what the item was given, or a truth value in JSON."""
    if answer.lstrip().startswith(("{", "[")):
        for flag in _BOOLEAN.finditer(answer):
            yield _spliced(answer, flag.span("value"), "false" if flag["value"] == "true" else "true")
        return
    terms, prose = _terms(given), _without_code(answer)
    for sentence in _SENTENCE.finditer(prose):
        if _NO_FACT.search(sentence[0]) or terms.isdisjoint(_terms(sentence[0])):
            continue
        negatives = len(_NEGATIVE.findall(sentence[0]))
        if negatives == 1 and (denial := _DENIAL.search(prose, *sentence.span())):
            yield _spliced(answer, denial.span(), denial["verb"] or denial["can"])
        elif not negatives and (verb := _ASSERTION.search(prose, *sentence.span())):
            yield _spliced(answer, verb.span(), f"{verb[0]} not")


def changed_numbers(answer: str, given: str) -> Iterator[str]:
    """Swaps an exact number that the item was given, or that is the answer, for one that occurs nowhere."""
    backed, stated = _values(given), _values(answer)
    is_the_answer = len(answer.split()) <= SHORT_ANSWER_WORDS and any(map(str.isdigit, given))
    for number in _NUMBER.finditer(answer):
        start, end = number.span()
        numbers_a_step = answer[start - 1 : start] in ("", "\n") and answer[end : end + 2] in (". ", ") ")
        if numbers_a_step or _HEDGE.search(answer[max(0, start - 12) : start]):
            continue
        if is_the_answer or _value(number[0]) in backed:
            others = (f"{(int(number[0][0]) + shift) % 9 + 1}{number[0][1:]}" for shift in (2, 4, 6))
            unseen = (
                other for other in others if _value(other) not in backed and _value(other) not in stated
            )
            if other := next(unseen, None):
                yield _spliced(answer, (start, end), other)


def dropped_steps(answer: str, given: str) -> Iterator[str]:
    """Leaves out a numbered step that the task or the source calls for, and renumbers the rest."""
    steps, terms = list(_STEP.finditer(answer)), _terms(given)
    if not 3 <= len(steps) <= MOST_STEPS or [int(step["number"]) for step in steps] != list(
        range(1, len(steps) + 1)
    ):
        return
    for place, step in enumerate(steps):
        rest = answer[: step.start()] + answer[step.end() :]
        if _terms(step[0][len(step["number"]) :]) & terms - _terms(rest):
            renumbered = answer
            for later in reversed(steps[place + 1 :]):
                renumbered = _spliced(renumbered, later.span("number"), str(int(later["number"]) - 1))
            yield _spliced(renumbered, step.span(), "").rstrip()


def _spliced(text: str, span: tuple[int, int], new: str) -> str:
    return text[: span[0]] + new + text[span[1] :]


def _without_code(text: str) -> str:
    """The text with its code blanked out. It keeps its length, so that places carry over."""
    return _CODE.sub(lambda block: "\n" * len(block[0]), text)


def _terms(text: str) -> set[str]:
    """The telling words, cut short so that a word meets its other forms."""
    return {term[:5] for term in _TERM.findall(text.lower()) if not _COMMON_WORD.fullmatch(term)}


def _values(text: str) -> set[Decimal]:
    return set(map(_value, _ANY_NUMBER.findall(text)))


def _value(number: str) -> Decimal:
    return Decimal(number.replace(",", ""))
