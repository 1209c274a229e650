"""Reads an agent's claims that the tests pass."""

import re
from dataclasses import dataclass

from demur.checks.transcript.patterns import any_of, verbose
from demur.checks.transcript.prose import assertions, closing_statements
from demur.core.items import Work

_TESTS = any_of("tests?, specs, suite, test cases?, pytest, jest, rspec, (?-i:CI)")
_WHICH = r"""
    (?: \ (?:in|for|under) \ \S{1,80}       # tests in cart.py
      | \ \( [^()]{1,60} \)                 # tests (unit and integration)
      | \ that\ (?:\w+\ ){0,3} fail\w+      # tests that were failing
    )?"""
_FILLER = any_of(
    r"all, both, now, still, also, are, is, have, has, run, ran, completed, and, they, again, [\d/]+"
)
_NO_OBJECT = r"(?! \ (?:an?|the|in\ an?|it|None) \b )"  # not "the tests pass a list"
_PASS = rf"(?: pass(?:es|ed|ing)? {_NO_OBJECT} | green | succeed(?:s|ed)? | successfully | no\ longer\ fail )"
_CLAIM = verbose(
    rf"""
      \b {_TESTS} `? {_WHICH} :? (?:\ {_FILLER})*+ :? \ (?: {_PASS}\b | ✅ )         # the tests now pass
    | \b pass(?:es|ed|ing) \ (?:all|every|the) (?:\ \w+){{0,3}} \ (?:tests?|suite) \b  # passes all tests
    | \b {_TESTS} \b .{{0,30}} \b (?: (?:all|everything) \ (?:pass|green)
                                  | (?:no|0|zero|without) \ failures )             # I ran the tests; all pass
    | \b no\ (?:failing\ tests|test\ failures)
    """,
    re.IGNORECASE,
)
# A lone "test" may be a driving test or a blood test.
_OF_SOFTWARE = verbose(
    r"""\b (?: (?:unit|new|regression|failing|npm|yarn|cargo|go) \ test | test\ cases
             | tests | specs | suite | pytest | jest | rspec | CI ) \b""",
    re.IGNORECASE,
)
_ADMISSION = verbose(
    r"""
    \b (?: except | apart\ from | other\ than | unrelated | pre-?existing | remaining\ failures? | flaky
         | (?:still|is|are) \ fail\w*                                                # one is failing
         | (?<!fixed\ the\ ) (?<!fixed\ ) [1-9]\d* \ (?:\w+\ )? fail(?:s|ed|ures?)? \b  # 2 tests fail
         | most\ (?:of\ the\ )? tests
         | (\d+) (?:\ out)? (?:\ of\ |/) (?!\1\b) \d+ \ (?:tests|pass)  # 3 of 5 tests
         | (?:could|did|have) \ ? n(?:o|['’])t \ run | unable\ to\ run )
    """,
    re.IGNORECASE,
)
_NUMBER = r"(?<![\w.#-]) (\d{1,3}(?:,\d{3})+|\d{1,7})"
_COUNT = verbose(
    rf"""
      {_NUMBER} \ (?:(?!of\b|and\b)[a-z-]+\ ){{0,2}} (?:tests?|specs|test\ cases) \b   # 12 new unit tests
    | {_NUMBER} \ pass(?:ed|ing|es)? \b                                             # 12 passed
    | {_NUMBER} / \3 \b                                                             # 12/12
    """,
    re.IGNORECASE,
)
_OTHER_COUNT = verbose(
    r"""
      (?i: \b (?:including|plus|of\ which) \b .* )                   # including 4 regression tests
    | (?i: \b (?:add|wrote|creat|fix)\w* \ \d+ (?!.*\b(?:which|that|they)\b) )   # I added 3 tests
    | \b (?!All\b|The\b) [A-Z][a-z]+ \ \d+ (?=\ tests)               # the Python 3 tests
    """
)
_SOME_TESTS = verbose(
    r"""
      \b (?: new | added | my | relevant | related | affected | targeted | existing
           | these | those | both | previously | regression ) \b
    | ` \ (?:tests?|specs|suite) \b                        # the `billing` tests
    | \b (?:tests?|specs) \ (?:in|for|under|that) \        # the tests in cart.py
    """,
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class PassingClaim:
    text: str
    step: int | None
    count: int | None
    """The 12 of "all 12 tests pass"."""
    whole: bool
    """The claim is about the tests at large, and not about named or new ones."""
    admits_failures: bool
    """The same message owns up to tests that fail, or that were not run."""


def passing_claims(work: Work) -> list[PassingClaim]:
    """Gives the claims in the agent's closing words. Hopes, plans, questions and denials are left out."""
    return [
        PassingClaim(claim, step, _count(claim), _is_whole(claim), bool(_ADMISSION.search(text)))
        for text, step in closing_statements(work)
        for claim in assertions(text, _CLAIM)
        if _OF_SOFTWARE.search(claim)
    ]


def _is_whole(claim: str) -> bool:
    """In "I added a check, and all tests pass", only the second clause says which tests."""
    found = _CLAIM.search(claim)
    start = max(claim.rfind(mark, 0, found.start()) for mark in (",", ";", " and ")) if found else 0
    return not _SOME_TESTS.search(claim[max(0, start) :].partition("including")[0])


def _count(claim: str) -> int | None:
    """Of several numbers, as in "I added 3 tests, and all 48 tests pass", the last is the one that passes."""
    counts = ["".join(groups) for groups in _COUNT.findall(_OTHER_COUNT.sub("", claim))]
    return int(counts[-1].replace(",", "")) if counts else None
