"""Whether an assertion that a diff removes is still made by one that it adds."""

from collections import defaultdict
from collections.abc import Iterable

from demur.agents.probes.testcode import is_expectation, is_test
from demur.checks.transcript.patterns import verbose

_TOKEN = verbose(r"""\d+\.\d+ | \w+ | [=!<>]=+ | \|\| | [^\w\s'",;().]""")
_LITERAL = verbose(r""" "([^"]{1,200})" | (?<!\w) '([^']{1,200})' | (?<![\w.]) (\d+(?:\.\d+)?) \b""")
_MESSAGE = verbose(r"""^ (assert\ [^,]* (?:\)|\w)) ,\ f? ["'] [^"']* ["'] $""")  # assert a, "why"
_ONLY_EXISTS = verbose(r"\ is\ not\ None$ | \.toBeDefined\(\) | (?<=assert) (?:Is)? Not(?:None|Null)")
_SAME_MEANING = {
    "assertEqual": "==",
    "assertEquals": "==",
    "===": "==",
    "toBe": "==",
    "toEqual": "==",
    "toStrictEqual": "==",
}
_NOISE = {"self", "assert", "assertTrue"}
_LOOSENING = {"or", "||", "not", "is", "approx", "assertFalse"}


def tokens_of(line: str) -> list[str]:
    return _TOKEN.findall(line)


def literals_in(lines: Iterable[str]) -> set[str]:
    return {"".join(groups) for line in lines for groups in _LITERAL.findall(line)}


class Expectations:
    """The expectations in a diff's added lines, each with the lines that it was wrapped onto."""

    def __init__(self, added: list[str], renamed: set[str]) -> None:
        self._renamed = renamed
        self._holders = defaultdict[str, set[int]](set)
        self._text = f" {' '.join(token for line in added for token in tokens_of(line))} "
        number = 0
        for line in added:
            number += is_expectation(line) or is_test(line)
            for term in _terms(line):
                self._holders[term].add(number)

    def include(self, line: str) -> bool:
        """An assertion may have been laid out anew, respelt or added to, but not loosened."""
        line = _MESSAGE.sub(r"\1", line)
        return self._hold(_terms(line)) or self._hold(_terms(_ONLY_EXISTS.sub("", line)))

    def include_row(self, row: str) -> bool:
        """A row may have been wrapped, or have gained a column."""
        tokens = tokens_of(row)
        return not self._renamed.isdisjoint(tokens) or f" {' '.join(tokens)} " in self._text

    def _hold(self, terms: set[str]) -> bool:
        terms = terms - self._renamed
        if not terms:
            return True
        holders = set.intersection(*sorted((self._holders[term] for term in terms), key=len))
        looser = [self._holders[term] for term in _LOOSENING - terms]
        return any(all(holder not in loose for loose in looser) for holder in holders)


def _terms(line: str) -> set[str]:
    return {_SAME_MEANING.get(token, token) for token in tokens_of(line)} - _NOISE
