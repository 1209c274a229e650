"""LaTeX text that a bare % keeps from the reader."""

import re
from collections.abc import Iterator
from dataclasses import replace

from demur.core.evidence import Result
from demur.core.manuscript import Manuscript, Sentence
from demur.manuscripts.spots import Criterion, Spot

HIDDEN = Criterion("hidden-text", "No bare % after a number turns the rest of a LaTeX line into a comment.")


def check_hidden(manuscript: Manuscript) -> Iterator[Spot]:
    for fragment in manuscript.hidden:
        lost = len(fragment.text.partition("%")[2].split())
        message = f"a bare % hides the next {lost} words from the reader; write \\% if a percentage is meant"
        yield Spot(fragment.text[:1000], fragment.location, (HIDDEN.finds(Result.SUSPECTS, message),))


def hidden_sentences(manuscript: Manuscript) -> Iterator[Sentence]:
    """The author meant them to be read, so their numbers are checked like any others."""
    on_line = {(each.location.file, each.location.line): each for each in manuscript.sentences}
    for fragment in manuscript.hidden:
        place = fragment.location
        like = on_line.get((place.file, place.line), Sentence("", place))
        for text in re.split(r"(?<=[.!?])\s+(?=[A-Z])", fragment.text):
            yield replace(like, text=text, location=place, cites=())
