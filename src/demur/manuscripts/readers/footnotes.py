"""The works that a footnote names. In law and the humanities one note often names several."""

import re

from demur.core.location import Location
from demur.core.manuscript import Reference
from demur.references.parsing.freetext import parse_reference

_SIGNAL = re.compile(
    r"\s*(?:(?:and|but|see|also|cf\.|compare|generally|e\.g\.|for example|accord|vgl\.|siehe),?:? )*",
    re.IGNORECASE,
)
"""As in "But see also"."""
_BETWEEN_WORKS = re.compile(r";\s(?![^()]*\))|(?<=[\d)])\.\s(?=(?:See|But see|Cf\.|Compare) )")


def works_in(note: str, key: str, location: Location) -> list[Reference]:
    """Semicolons also part authors, or a year and a volume, so a cut needs a whole work on either side."""
    works: list[str] = []
    pending = ""
    for piece in _BETWEEN_WORKS.split(note):
        pending = f"{pending}; {piece}" if pending else piece
        if _is_whole(_parse(pending, key, location)):
            works.append(pending)
            pending = ""
    if len(works) < 2:
        return [_parse(note, key, location)]
    works[-1] += f"; {pending}" if pending else ""
    return [_parse(work, f"{key}.{place}", location) for place, work in enumerate(works, 1)]


def _parse(text: str, key: str, location: Location) -> Reference:
    return parse_reference(_SIGNAL.sub("", text, count=1), key, location)


def _is_whole(work: Reference) -> bool:
    return bool(work.authors and work.title and work.year)
