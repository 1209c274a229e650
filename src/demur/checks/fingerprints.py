"""Tells one failure of a check from another, while ignoring what differs each time that it runs."""

import hashlib
import re

_VOLATILE = re.compile(
    r"""
      \d{4}[-/]\d\d[-/]\d\d [T\ ] \d\d:\d\d:\d\d [.,\d]* (?:Z|[+-]\d\d:?\d\d)?   # 2024-05-15T15:00:00.1Z
    | \d{1,2}:\d\d (?: :\d\d (?:[.,]\d+)? | \.\d+ )                            # 15:00:07, 00:01.25
    | (?<![\w.]) (?: \d{1,12} (?:[.,]\d{1,12})? \ ?
        (?:[nµμum]?s|m|h|min(?:ute)?s?|(?:milli)?sec(?:ond)?s?) (?![a-z]) \ ? ){1,3}   # 0.31s, 1m 4s, 12 ms
    | (?<![a-z]) (?:duration|elapsed|time|took) (?:_m?s)? \W{1,3} \d[\d.]*     # duration_ms: 12.5
    | (?<![a-z]) (?:pid|seed) \W{1,3} \d+                                      # pid=4312, seed 7
    | (?<=at\ ) 0x[\da-f]{6,16}                                                # <Order at 0x7f3a2c>
    | (?<=[/\\]) (?: pytest-\d+ | tmp\.?\w{6,12} )                             # /tmp/tmpa81kq0_z
    | (?P<rule>[-=_]) (?P=rule){2,}                                            # ====, padded around a timing
    """,
    re.VERBOSE | re.IGNORECASE,
)
# In such a line a time is what was tested: "expected 30s, got 45s".
_COMPARISON = re.compile(r"assert|expected|\bwant|\bgot\b|received|actual|[!=]=\s(?<!===\s)", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_ADDRESS = re.compile(r"(?<=at )0x[\da-fA-F]{6,16}|(?<=[/\\])(?:pytest-\d+|tmp\.?\w{6,12})")
_CLOSING_TIME = re.compile(r"(?: in |[(\[])[\d.]+ ?m?s(?:econds)?[)\]]?\W*$")  # "… failed in 0.3s"
_OPENING_TIME = re.compile(r"^\W{0,2}(?:\d{4}[-/]\d\d[-/]\d\d[T ])?\d\d:\d\d:\d\d[.,\d]*")  # "[12:00:01] …"


class Fingerprint:
    """A digest of text that is given in whole lines."""

    def __init__(self) -> None:
        self._digest = hashlib.sha256()

    def add(self, text: str) -> None:
        for line in text.splitlines():
            self._digest.update(f"{_steady(line)}\n".encode(errors="replace"))

    def __str__(self) -> str:
        return self._digest.hexdigest()[:16]


def fingerprint(text: str) -> str:
    digest = Fingerprint()
    digest.add(text)
    return str(digest)


def _steady(line: str) -> str:
    if not _DIGIT.search(line):
        return line
    if _COMPARISON.search(line):
        return _CLOSING_TIME.sub("", _OPENING_TIME.sub("", _ADDRESS.sub("", line))).strip("= ")
    return " ".join(_VOLATILE.sub(" ", line).split())
