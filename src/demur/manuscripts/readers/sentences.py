"""Sentence boundaries in one pass. A marker after the full stop stays with the sentence that it ends."""

import re
from collections.abc import Iterator

from demur.references.parsing.marks import ANY, CITE, END, LINK, NAMED, NEXT, RAISED

_MARKER = rf"[(\[]?[{CITE}{LINK}](?:[^{ANY}]|{NEXT})*+{END}[)\],;–-]?"
_SOURCE_LINK = rf"\([^()\n{ANY}]{{0,200}}{LINK}[^{ANY}]*+{END}\)"
_FOOTNOTE = rf"{RAISED}[^{ANY}]*+{END}"
_TRAILERS = rf"""["'”’)\]]{{0,3}}(?:\s{{0,3}}(?:{_MARKER}|{_SOURCE_LINK})|{_FOOTNOTE}){{0,60}}+"""
_STEP = re.compile(
    rf"""
    (?=[.!?(。！？{CITE}{NAMED}{LINK}])(?:                        # Looking ahead first saves time.
    (?P<whole>[{CITE}{NAMED}{LINK}](?:[^{ANY}] | {NEXT})*+{END}  # a citation or a link
    | \([^()]{{0,200}}[^().!?]\))                                # (an aside)
    | (?P<stop>[.!?]){_TRAILERS}\s+(?=(?P<next>\S\S?))           # a stop, and what follows it
    | [。！？]{_TRAILERS}                                           # a Chinese stop
    )
    """,
    re.VERBOSE,
)
_LAST_WORD = re.compile(r"[\w.]{1,12}\Z")
_NEVER_LAST = re.compile(
    r"""
    e\.g | i\.e | cf | vs? | viz | figs? | eqs? | eqn | tab | secs? | sect  # e.g., Fig., Eq.
    | refs? | ch | chap | vol | pp | approx | ca | resp | incl      # Ref., vol., approx.
    | dr | prof | mrs? | st | suppl? | exp | thm | alg | appx? | w\.r\.t  # Dr., Suppl.
    """,
    re.VERBOSE | re.IGNORECASE,
)
_NOT_BEFORE_NUMBER = re.compile(
    r"al|nos?|p|art|est|max|min|avg|jan|feb|mar|apr|aug|sept?|oct|nov|dec|etc|inc", re.IGNORECASE
)
_INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]|[A-Z]")
_OPENER = re.compile(r"(?:The|This|These|We|It|In|For|A|An|As|To|However|Our|Thus|If|There|They)\b[ ,]")


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for step in _STEP.finditer(text):
        if not step["whole"] and _ends_sentence(step, start):
            yield start, step.end()
            start = step.end()
    if text[start:].strip():
        yield start, len(text)


def _ends_sentence(step: re.Match[str], start: int) -> bool:
    if not step["stop"]:
        return True
    following = step["next"]
    if following[0] in "=<>,;:)±" or (following[0].islower() and following.isascii() and following.islower()):
        return False
    before = _LAST_WORD.search(step.string, max(start, step.start() - 12), step.start())
    if step["stop"] != "." or not before:
        return not (following[0].isdigit() and step.string[step.start() - 1] in " =<>")
    word = before[0]
    if _NEVER_LAST.fullmatch(word) or (word.isdigit() and before.start() == start):
        return False
    if word == "al" or _INITIALS.fullmatch(word):
        return bool(_OPENER.match(step.string, step.end()))
    if word.lower() in ("no", "nos") and (following[0] == "[" or following.isupper()):  # grant no. R01
        return len(following) == 1  # "I said no. A nurse left."
    return not (_NOT_BEFORE_NUMBER.fullmatch(word) and (following[0].isdigit() or following[0] == "("))
