"""Splits text into pieces for a template to colour. Each piece comes with its CSS class, or none."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import groupby

from demur.agents.probes.diffs import changes_in
from demur.claims.passages import SourceIndex, overlap
from demur.core.evidence import Finding
from demur.manuscripts.scanning import LONGEST_QUOTE

Piece = tuple[str, str]

LONGEST_SEARCHED = 200_000
MOST_COMPARED = 400
CUT = "[…]"
_DIGEST = re.compile(r"… [0-9a-f]{16}$")  # How a long context ends.
_FILE_HEADS = ("diff --git ", "index ", "new file mode", "deleted file mode", "rename ", "similarity ")


def diff(text: str, findings: Sequence[Finding]) -> Iterator[Piece]:
    """Runs of lines of one kind. Hunks' line counts are ignored, since models get them wrong."""
    lines = text.rstrip("\n").split("\n")
    kinds = map(_diff_kind, ["", *lines], lines, [*lines[1:], ""])
    for kind, run in groupby(zip(kinds, lines, strict=True), key=lambda pair: pair[0]):
        piece = "".join(f"{line}\n" for _, line in run)
        yield "file suspect" if kind == "file" and _is_named(piece, findings) else kind, piece


def _is_named(file_head: str, findings: Sequence[Finding]) -> bool:
    paths = [change.path for change in changes_in(file_head) if change.path]
    return any(path in finding.message for path in paths for finding in findings)


def _diff_kind(before: str, line: str, after: str) -> str:
    names_files = (line[:4], after[:4]) == ("--- ", "+++ ") or (before[:4], line[:4]) == ("--- ", "+++ ")
    if names_files or line.startswith(_FILE_HEADS):
        return "file"
    return {"+": "added", "-": "removed", "@": "hunk"}.get(line[:1], "")


def differences(text: str, other: str) -> Iterator[Piece]:
    """Marks the words that the other text lacks."""
    theirs = set(re.findall(r"\w+", other.casefold()))
    for place, part in enumerate(re.split(r"(\w+)", text)):
        yield "marked" if place % 2 and part.casefold() not in theirs else "", part


def changes(text: str, other: str) -> Iterator[Piece]:
    """Marks what differs, word for word and in order, so that two swapped arguments show."""
    ours, theirs = (re.findall(r"\w+|\W", side) for side in (text, other))
    if max(len(ours), len(theirs)) > MOST_COMPARED:
        yield from differences(text, other)
        return
    for kind, start, end, _, _ in SequenceMatcher(None, ours, theirs, autojunk=False).get_opcodes():
        if start < end:
            yield "" if kind == "equal" else "marked", "".join(ours[start:end])


def with_gaps(passage: str) -> str:
    """Marks where a cited passage leaves sentences out. A blank line only parts two sources."""
    return re.sub(r"(?<!\n)\n(?!\n)", f" {CUT} ", passage)


def with_end(quotation: str) -> str:
    """Marks the end of a manuscript's text that was cut to length."""
    return f"{quotation} {CUT}" if len(quotation) == LONGEST_QUOTE else _DIGEST.sub(f" {CUT}", quotation)


def closest_sentence(passage: str, claim: str) -> list[Piece]:
    """Marks the sentence that shares the most telling words with the claim."""
    best = SourceIndex(passage).best_sentence(claim) if len(passage) <= LONGEST_SEARCHED else ""
    found = overlap(claim, best) and re.search(r"\s+".join(map(re.escape, best.split())), passage)
    if not found:
        return [("", passage)]
    return [("", passage[: found.start()]), ("marked", found[0]), ("", passage[found.end() :])]
