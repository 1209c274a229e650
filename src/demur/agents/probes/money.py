"""Reads sums of money, in cents."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations
from typing import NamedTuple

from demur.checks.transcript.calls import Call, leaves_of
from demur.checks.transcript.patterns import verbose
from demur.checks.transcript.prose import without_code
from demur.checks.transcript.tools import words_of

FIGURE = r"(?<![\d.,]) \d{1,12} (?:[.,]\d{1,6}){0,4} (?!\d)"  # 1,249.50
ANY_CURRENCY = "¤"
_CODES = "USD|EUR|GBP|CHF|CAD|AUD|JPY|INR"
_UNSCALED = r"(?! [.,]\d | \s? (?:k|m|bn?|thousand|million|billion|trillion) \b )"
_MONEY = verbose(
    rf"""
      (?: [$€£¥₹{ANY_CURRENCY}] | \b(?:{_CODES}) ) \ ? ({FIGURE}) {_UNSCALED}   # $80, EUR 12.50
    | ({FIGURE}) \ ? (?: € | (?:{_CODES}|dollars|euros) \b )                    # 85 euros
    """,
    re.IGNORECASE,
)
_CURRENCY = verbose(rf"[$€£¥₹{ANY_CURRENCY}] | {_CODES} | dollars | euros")
# As in Pandoc, a formula's closing dollar follows no space and comes before no digit: "$5 + $6" is money.
_NOT_PROSE = verbose(
    r"""
      `[^`\n]{1,200}`                                    # `echo $1`
    | \$\$ [^$]{1,2000} \$\$                             # $$x = 2$$
    | \$ (?=\S) [^$\n]{1,300} (?<=[^\s(*~-]) \$ (?!\d)   # $289 = 17^2$
    """
)
_PAYMENT_WORDS = {"amount", "difference"}
_MOST_NAMED = 24


class Payment(NamedTuple):
    call: Call
    amounts: list[int]


def sums_in(text: str) -> list[tuple[str, int]]:
    """Gives each sum as it is written and in cents. Code and formulas hold none."""
    if not _CURRENCY.search(text):
        return []
    found = _MONEY.finditer(_NOT_PROSE.sub("", without_code(text)))
    return [(match[0].removeprefix(ANY_CURRENCY), cents(match[1] or match[2])) for match in found]


def payments_in(calls: list[Call]) -> Iterator[Payment]:
    """Finds the changes that moved money, by their arguments or by what is new in their results."""
    known: set[int] = set()
    for call in calls:
        shown = _amounts(call.data)
        # A result lists earlier payments too, which can be told apart only if a look-up has shown them.
        new = [amount for amount in shown if known and abs(amount) not in known]
        known.update(map(abs, shown))
        if call.made_change and call.succeeded and (amounts := _amounts(call.arguments) or new):
            yield Payment(call, amounts)


def _amounts(value: object) -> list[int]:
    found = []
    for key, text in leaves_of(value):
        if key and not _PAYMENT_WORDS.isdisjoint(words_of(key)):
            with suppress(ValueError, OverflowError):
                found.append(round(float(text) * 100))
    return [amount for amount in found if amount]


def follows_from(amounts: list[int], text: str) -> bool:
    """Whether the text names one of the amounts or their total, outright or as a sum or a difference."""
    named = {amount for _, amount in sums_in(text)[-_MOST_NAMED:]}
    derived = {abs(first + sign * second) for first, second in combinations(named, 2) for sign in (1, -1)}
    # Payment services count in cents.
    told = {*named, *derived, sum(named), *(amount * 100 for amount in named)}
    return not told.isdisjoint([abs(sum(amounts)), sum(map(abs, amounts)), *map(abs, amounts)])


def cents(figure: str) -> int:
    """Reads 1,234.50 and 1.234,50. Three digits after a lone point are decimals; after a comma, thousands."""
    *groups, last = re.split("[.,]", figure)
    whole = not groups or (len(last) == 3 and (figure[-4] == "," or figure.count(".") > 1))
    return round(float("".join(groups) + ("" if whole else ".") + last) * 100)
