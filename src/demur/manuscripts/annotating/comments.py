"""Words a finding as a comment for the manuscript's authors."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath

from demur.core.entries import Entry
from demur.core.evidence import Weight
from demur.core.location import Location
from demur.core.routing import Outcome
from demur.core.runs import full_stop
from demur.reports.document_rows import weight_of
from demur.reports.explanations import why
from demur.reports.terminal import one_line

AUTHOR = "demur"

_OPENINGS = {Outcome.REJECT: "Please correct", Outcome.REVIEW: "Please check"}
_QUOTED_CHARS = 300


@dataclass(frozen=True, slots=True)
class MarginComment:
    location: Location
    text: str
    """The words to mark."""
    context: str
    """The sentence around them, or a reference's title. It is marked if the words cannot be found."""
    lines: tuple[str, ...]
    is_rejection: bool

    def body(self, *, is_placed: bool) -> str:
        """A comment that could not be tied to its words quotes them."""
        quotation = () if is_placed else (f"About “{one_line(self.text, _QUOTED_CHARS)}”",)
        return "\n".join((*quotation, *self.lines))


@dataclass(frozen=True, slots=True)
class AnnotatedCopy:
    content: bytes
    summary: str
    """What was done to it, such as "3 comments"."""


def comments_on(entry: Entry) -> Iterator[MarginComment]:
    """Gives one for each place of a fault. What demur could not check is no matter for the authors."""
    if entry.outcome not in _OPENINGS:
        return
    context = (entry.reference.title or "") if entry.reference else entry.sentence
    lines = tuple(map(one_line, _lines(entry)))
    for place in entry.places:
        yield MarginComment(place, entry.text, context, lines, entry.outcome is Outcome.REJECT)


def _lines(entry: Entry) -> Iterator[str]:
    evidence, weight, file = entry.evidence, weight_of(entry), entry.location.file
    yield _OPENINGS[entry.outcome] + ("." if weight is Weight.MODERATE else f" ({weight.name.lower()}).")
    messages = [found.message for found in evidence.complaints if found.speaks_against]
    messages += [advice.message for advice in evidence.advice if advice.objects]
    for message in messages or [why(entry).capitalize()]:
        # The folders on the checker's machine are nothing that the authors should learn.
        yield full_stop(message.replace(file, PurePath(file).name))
    if reference := entry.reference:
        for field in reference.comparison:
            if not field.agrees and field.found and not any(field.found in each for each in messages):
                yield f"The record's {field.field}: {field.found}"
        if reference.record and reference.record.url:
            yield f"Record: {reference.record.url}"
