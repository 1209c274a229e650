"""Does each table and figure that the text points to exist?"""

import re
from collections import defaultdict
from collections.abc import Iterator

from demur.core.evidence import Result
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
    (?: \b (?: supp\w* | extended \s data | online | web | appendix | additional | SI | their | his | her
      | source \s data
             | ref\w* | chapter \s \d+ | cf | insert )
      | \b (?:19|20)\d\d [a-z]? \)? | \b et \s al | ['’]s | \be- )       # Roe (2019, Table 7)
    [\s.,:;(]{0,3} (?: (?: material | information | file | data ) s? (?:\s\d+)? [\s,:;(]{1,3} )? $
    """,
    re.I | re.X,
)
_ELSEWHERE_AFTER = re.compile(
    r"""
    # Table 7 of Roe
    \)? ,? \s? (?: \(? (?: of | in | from ) \b (?! \s (?: this | the \s (?:main|present) | Section ) )
                 | [—–-] \s? (?: figure \s supplement | source ) | \(? (?i: supp | online | appendix
                 | therein ) )
    """,
    re.X,
)
_AS_A_CAPTION = re.compile(r"\s?[.:|]|\s[A-Z]|$")


class CrossReferenceProbe(ManuscriptProbe):
    name = "cross-reference"
    criterion = "Each table and figure that the text points to exists."
    kind = Kind.TEXT

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        for fragment in paper.manuscript.dangling:
            message = f"it points to {fragment.text}, and nothing has that label"
            finding = self.finds(Result.SUSPECTS, "no-such-label", message, fragment.text)
            yield CheckedText.whole(Sentence(fragment.text, fragment.location), finding)
        existing, mentions = _survey(paper)
        for kind, mentioned in mentions.items():
            missing = sorted(mentioned.keys() - existing[kind])
            absent = [number for number in missing if _is_absent(number, existing[kind], set(mentioned))]
            for number in absent:
                has = (
                    f"the last that was found is {kind} {max(existing[kind])}"
                    if existing[kind]
                    else f"no {kind.lower()} was found"
                )
                finding = self.finds(
                    Result.SUSPECTS,
                    f"no-such-{kind.lower()}",
                    f"it points to {kind} {number}, but {has}",
                    kind,
                    number,
                )
                yield from (CheckedText.whole(sentence, finding) for sentence in mentioned[number])
            if doubtful := [str(number) for number in missing if number not in absent]:
                yield Remark(
                    f"No caption was found for {kind} {', '.join(doubtful)}, to which the text points"
                )


CROSS_REFERENCE = CrossReferenceProbe()


def _survey(paper: Paper) -> tuple[dict[str, set[int]], dict[str, dict[int, list[Sentence]]]]:
    """Gives, for tables and for figures, the numbers that exist and the sentences that point to each."""
    existing: dict[str, set[int]] = defaultdict(set)
    mentions: dict[str, dict[int, list[Sentence]]] = defaultdict(lambda: defaultdict(list))
    for caption in paper.manuscript.captions:
        if number := re.fullmatch(r"(\d{1,3})[A-Za-z]?", caption.label):
            existing[caption.kind.title()].add(int(number[1]))
    for sentence in paper.sentences:
        text = sentence.text
        for found in _POINTER.finditer(text):
            kind = "Table" if found["table"] else "Figure"
            numbers = [int(number) for number in re.findall(r"\d+", found["numbers"])]
            if not found.start() and _AS_A_CAPTION.match(text, found.end()):
                existing[kind].add(numbers[0])
            elif not _ELSEWHERE_BEFORE.search(text[: found.start()][-50:]) and not _ELSEWHERE_AFTER.match(
                text, found.end()
            ):
                # In "Table 2, 14 patients", only the first number is a table's.
                is_plural = found[0].split()[0].rstrip(".").lower().endswith("s")
                for number in filter(None, numbers if is_plural else numbers[:1]):
                    mentions[kind][number].append(sentence)
    return existing, mentions


def _is_absent(number: int, existing: set[int], mentioned: set[int]) -> bool:
    """Tells a missing one from one whose caption was not read, or that was sent in a file of its own."""
    if number < max(existing, default=0):
        return False
    if number > 1 and number - 1 not in existing | mentioned:
        return True
    is_complete = existing == set(range(1, number)) and number + 1 not in mentioned
    return bool(existing) and is_complete
