"""Numbers that are written as English words."""

import re

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split())} | {
    word: 10 * value for value, word in enumerate(_TENS.split(), 2)
}
_DIGIT = "|".join(_SMALL.split()[1:10])
_BELOW_100 = rf"(?:{_TENS.replace(' ', '|')})[ -](?:{_DIGIT})|{'|'.join(_VALUES)}"
_SPELT = re.compile(
    rf"""
    \b (?: (?P<hundreds> {_DIGIT} ) [ ]hundred                      # two hundred
           (?: (?: [ ]and )? [ ] (?P<rest> {_BELOW_100} ) )?        # and twenty-eight
         | (?P<small> {_BELOW_100} ) )                              # twelve
    (?= \b | fold )
    """,
    re.IGNORECASE | re.ASCII | re.VERBOSE,
)


def in_digits(text: str) -> str:
    """Writes numbers up to 999 in digits: "Twenty-eight of them" becomes "28 of them"."""
    return _SPELT.sub(
        lambda found: str(100 * _sum(found["hundreds"]) + _sum(found["rest"] or found["small"])), text
    )


def _sum(words: str | None) -> int:
    return sum(_VALUES[word] for word in re.findall("[a-z]+", (words or "").lower()))
