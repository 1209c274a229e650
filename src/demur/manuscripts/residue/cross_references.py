"""Does each table and figure that the text points to exist?"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

from demur.core.evidence import ProbeResult
from demur.core.items import Kind
from demur.core.manuscript import Sentence
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Remark, Scanned

_NUMBER = r"\d{1,2}(?![\d]|[.,-]\d)"
_POINTER = re.compile(
    rf"""
    \b (?: (?P<table> [Tt]ables? | TABLES? ) | [Ff]ig(?:ure)?s?\.? | FIG(?:URE)?S?\.? ) \s?
    (?P<numbers> {_NUMBER} [A-Za-z]? \b
        (?: (?<!\d[A-Za-z]) (?: ,\s | ,?\sand\s | \s?[–-]\s? ) {_NUMBER} \b )* )   # Tables 1, 2 and 4
    """,
    re.X,
)
_ELSEWHERE_BEFORE = re.compile(
    r"""
      (?: \b (?: extended\sdata | source\sdata | online | web | SI | their | his | her | ref\w* | cf
        | insert )
        # Roe (2019, Table 7)
        | \b (?:19|20)\d\d [a-z]? (?: \) | (?! \s\( ) ) | \b pp?\. \s \d+ (?=,)
        | \b et\sal | ['’]s | \be- | \[, ) [\s.,:;(]{0,3} $
    | \b (?: suppl\w* | supp\. | supporting | appendix | additional\sfile | chapter ) [^()]{0,45} $
    """,
    re.I | re.X,
)
_ELSEWHERE_AFTER = re.compile(
    r"""
    # Table 7 of Roe
    \)? ,? \s? \(? (?: (?: of | in | from ) \b (?! \s (?: this | the\s(?:main|present) | Section ) )
                     | [—–-] \s? (?: figure\ssupplement | source )
                     | (?i: supp | online | appendix | therein ) )
    """,
    re.X,
)
_AS_A_CAPTION = re.compile(r"\s?[.:|]|\s[A-Z]|$")
_RUN_IN_CAPTION = re.compile(r"\s?[.:|]?\s[A-Z][a-z]")
_POINTS = re.compile(r"(?:[(\[,;]|\b(?:in|see|and|also|to|from|of))\s?$", re.I)
_HIGHEST = 30
"""A higher number is more likely a line's or a citation's, which a PDF ran into the word."""


class CrossReferenceProbe(ManuscriptProbe):
    name = "cross-reference"
    criterion = "Each table and figure that the text points to exists."
    kind = Kind.TEXT

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        for fragment in paper.manuscript.dangling:
            message = f"it points to {fragment.text}, and nothing has that label"
            finding = self.finds(ProbeResult.SUSPECTS, "no-such-label", message, fragment.text)
            yield CheckedText.whole(Sentence(fragment.text, fragment.location), finding)
        existing, mentions = _survey(paper)
        for kind, mentioned in mentions.items():
            missing = sorted(mentioned.keys() - existing[kind])
            absent = [number for number in missing if _is_absent(number, existing[kind], mentioned)]
            last = max(existing[kind], default=0)
            has = f"the last that was found is {kind} {last}" if last else f"no {kind.lower()} was found"
            for number in absent:
                message = f"it points to {kind} {number}, but {has}"
                finding = self.finds(ProbeResult.SUSPECTS, f"no-such-{kind.lower()}", message, kind, number)
                yield from (CheckedText.whole(sentence, finding) for sentence in mentioned[number])
            if doubtful := ", ".join(str(number) for number in missing if number not in absent):
                yield Remark(f"No caption was found for {kind} {doubtful}, to which the text points")


CROSS_REFERENCE = CrossReferenceProbe()


def _survey(paper: Paper) -> tuple[dict[str, set[int]], dict[str, dict[int, list[Sentence]]]]:
    """Gives, for tables and for figures, the numbers that exist and the sentences that point to each."""
    existing: dict[str, set[int]] = defaultdict(set)
    mentions: dict[str, dict[int, list[Sentence]]] = defaultdict(lambda: defaultdict(list))
    for caption in paper.manuscript.captions:
        if label := re.fullmatch(r"(\d{1,3})[A-Za-z]?", caption.label):
            existing[caption.kind.title()].add(int(label[1]))
    for sentence in paper.sentences:
        text = sentence.text
        for found in _POINTER.finditer(text):
            kind = "Table" if found["table"] else "Figure"
            numbers = [int(number) for number in re.findall(r"\d+", found["numbers"])]
            lead, tail = text[: found.start()][-60:], text[found.end() :]
            if _is_caption(lead, tail):
                existing[kind].add(numbers[0])
            elif not (_ELSEWHERE_BEFORE.search(lead) or _ELSEWHERE_AFTER.match(tail) or _is_example(found)):
                # In "Table 2, 14 patients", only the first number is a table's.
                is_plural = found[0].split()[0].rstrip(".").lower().endswith("s")
                if len(numbers) == 2 and re.search("[–-]", found["numbers"]):
                    numbers[1:] = range(numbers[0] + 1, numbers[1] + 1)
                for number in numbers if is_plural else numbers[:1]:
                    if 0 < number <= _HIGHEST:
                        mentions[kind][number].append(sentence)
    return existing, mentions


def _is_caption(lead: str, tail: str) -> bool:
    """A reader may give a caption as a sentence, or run it into the one before."""
    return bool(
        _RUN_IN_CAPTION.match(tail) and not _POINTS.search(lead) if lead else _AS_A_CAPTION.match(tail)
    )


def _is_example(found: re.Match[str]) -> bool:
    """A quotation speaks of another text's tables."""
    return found.string[: found.start()].endswith(("“", '"', "‘"))


def _is_absent(number: int, existing: set[int], mentioned: dict[int, list[Sentence]]) -> bool:
    """Tells a missing one from one whose caption was not read, or that was sent in a file of its own."""
    if number < max(existing, default=0):
        return False
    if number > 1 and number - 1 not in existing and number - 1 not in mentioned:
        return True
    if not existing or existing != set(range(1, number)) or number + 1 in mentioned:
        return False
    # A PDF may hold its last caption as a picture. A real one is first mentioned after all the others.
    is_in_turn = existing <= set(takewhile(lambda other: other != number, mentioned))
    return not (is_in_turn and mentioned[number][0].location.page)
