"""Does a bare % after a number keep the rest of a LaTeX line from the reader?"""

from collections.abc import Iterator

from demur.core.evidence import ProbeResult
from demur.core.items import Kind
from demur.core.manuscript import Sentence
from demur.manuscripts.scanning import CheckedText, ManuscriptProbe, Paper, Scanned


class HiddenTextProbe(ManuscriptProbe):
    name = "hidden-text"
    criterion = "No bare % after a number turns the rest of a LaTeX line into a comment."
    kind = Kind.NUMBER

    def scan(self, paper: Paper) -> Iterator[Scanned]:
        for fragment in paper.manuscript.hidden:
            lost = len(fragment.text.partition("%")[2].split())
            message = (
                f"a bare % hides the next {lost} words from the reader; write \\% if a percentage is meant"
            )
            finding = self.finds(ProbeResult.SUSPECTS, "bare-percent", message, fragment.text)
            yield CheckedText.whole(Sentence(fragment.text, fragment.location), finding)


HIDDEN_TEXT = HiddenTextProbe()
