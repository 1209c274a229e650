"""Slips in how a BibTeX entry was typed. They say nothing of whether the work exists."""

import re
from collections.abc import Iterator

from demur.core.evidence import Finding, ProbeResult, Weight
from demur.core.manuscript import Reference
from demur.references.matching.authors import people
from demur.references.matching.names import is_placeholder

LINT = "bibtex"
LINT_CRITERION = "A BibTeX entry joins its authors with “and”, and names no template's placeholder."

_NAMES_RUN_TOGETHER = re.compile(
    r"""
    (?: [A-Z]\w+ \  (?: [A-Z][\w.-]* \  )? [A-Z][\w'’-]+   # Ada B. King
        (?: ,\  | \Z ) ){3,}
    """,
    re.VERBOSE,
)


def lint(reference: Reference) -> Iterator[Finding]:
    for author in reference.authors[:3] if reference.location.file.lower().endswith(".bib") else ():
        if is_placeholder(author):
            yield _slip("placeholder-author", f"The author “{author}” looks like a template's placeholder.")
            return
        if _NAMES_RUN_TOGETHER.fullmatch(author) and people([author]):
            message = f"“{author}” would be printed as one garbled name: BibTeX needs “and” between authors."
            yield _slip("commas-between-authors", message)
            return


def _slip(code: str, message: str) -> Finding:
    return Finding(LINT, ProbeResult.SUSPECTS, message, code=code, weight=Weight.MINOR)
