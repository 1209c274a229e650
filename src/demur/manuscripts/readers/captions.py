"""The labels by which a paper's text calls its tables and figures."""

import re

from demur.core.location import Location
from demur.core.manuscript import Caption
from demur.references.parsing import marks

_NAMES = r"""
    (?P<table> Tab(?:le|elle|leau|la)? | TAB(?:LE)? | T\ A\ B\ L\ E )
  | (?P<figure> Fig(?:ure|ura)? | FIG(?:URE)? | F\ I\ G\ U\ R\ E | Abb(?:ildung)? )
"""
_NUMBER = r"(?: [A-Z] [.-]? )? \d{1,3} (?: \.\d{1,2} )? | [IVX]{1,5} | [A-H]"
_CAPTION = re.compile(
    rf"""
    (?P<supplement> (?i: Supplementa\w+ | Suppl?\. | Extended\ Data | Appendix | Online ) \s )?
    (?:
        (?P<before> S\d{{1,2}} ) \s (?: (?P<table_after> Table ) | Fig(?:ure)? )   # S1 Table.
      | (?: {_NAMES} ) \.? \s? (?P<label> {_NUMBER} ) [a-hA-H]?                    # Fig. S1, TABLE IV
    )
    (?: \s? [.:|—–-] (?!\d) | \s (?= [^\sa-z(,;&] | \([Aa]\) | \(?[Cc]ont | [a-z]+[A-Z\d-] | a\s[A-Z] ) | \Z )
    """,
    re.VERBOSE,
)
"""What follows the label is a title, and not the verb of "Table 2 shows"."""


def caption_in(text: str, location: Location) -> Caption | None:
    """The caption that this paragraph is, if it opens as one."""
    if not (match := _CAPTION.match(marks.plain(text[:80]))):
        return None
    label = match["label"] or match["before"]
    if match["supplement"] and label.isdecimal():
        label = f"S{label}"
    is_table = match["table"] or match["table_after"]
    return Caption("table" if is_table else "figure", label, marks.plain(text), location)


def opens_caption(text: str) -> bool:
    return text[:1] in "TFSEAO" and bool(_CAPTION.match(marks.plain(text[:80])))
