"""Markup that a reader leaves inside text for `assemble`, spelt with Unicode's noncharacters."""

import re
import unicodedata
from collections.abc import Iterable

CITE, NAMED, LINK, RAISED, LOWERED, NEXT, END, BREAK = map(chr, range(0xFDD0, 0xFDD8))
"""A citation by key; one that is its sentence's noun; a link's address; a superscript; a subscript;
what parts two keys; the end of any of these; a boundary between the fields of a reference."""

ANY = f"{CITE}-{BREAK}"
CITATION = re.compile(f"[{CITE}{NAMED}]([^{CITE}-{LOWERED}{END}]*){END}")
ADDRESS = re.compile(f"{LINK}([^{ANY}]*){END}")
SUPERSCRIPT = re.compile(f"{RAISED}([^{ANY}]*){END}")

_MARK = re.compile(f"[{ANY}]")
_SUBSCRIPT = re.compile(f"{LOWERED}([^{ANY}]*){END}")
_SCRIPT_RUN = re.compile(rf"([{RAISED}{LOWERED}])[^{ANY}]*{END}(?: ?\1[^{ANY}]*{END})+")
_DEGREES_OF_FREEDOM = re.compile(
    rf"((?<![^\W\d])[tFrQ]|χ2|χ{RAISED}2{END}){LOWERED}\s?(\d[\d.,\s]{{0,20}}){END}(?=\s*[=<>])"
)
_UNSEEN = re.compile(f"[{ANY}\x00-\x08\x0e-\x1f\x7f\xad\u200b-\u200d\u2060-\u2064\ufeff\ud800-\udfff]")
_RAISED_DIGITS = re.compile("[⁻]?[⁰¹²³⁴-⁹][⁰¹²³⁴-⁹⁻˒]*")
_EMPTIED_BRACKETS = re.compile(rf" ?[(\[](?: ?[,;–-]? ?{CITE})+ ?[)\]]")
_BEFORE_PUNCTUATION = re.compile(rf" ?{CITE}(?: ?[,;–-]? ?{CITE})*(?: (?=[.,;:)]\B))?")


def cite(keys: Iterable[str], *, named: bool = False) -> str:
    return (NAMED if named else CITE) + NEXT.join(_one_line(key) for key in keys) + END


def link(url: str) -> str:
    return LINK + _one_line(url) + END


def raised(text: str) -> str:
    return text if CITE in text or not text.strip() else RAISED + visible(text) + END


def lowered(text: str) -> str:
    return LOWERED + visible(text) + END


def visible(text: str) -> str:
    return _UNSEEN.sub("", text)


def normalise(text: str) -> str:
    """Ligatures and mathematical letters as ordinary ones; raised digits as a superscript."""
    if text.isascii() or unicodedata.is_normalized("NFKC", text):
        return text
    return unicodedata.normalize(
        "NFKC", _RAISED_DIGITS.sub(lambda run: raised(run[0].replace("˒", ",")), text)
    )


def plain(text: str) -> str:
    """The text as a person would type it, on one line."""
    if text.isascii():
        return " ".join((text if text.isprintable() else visible(text)).split())
    text = normalise(text).replace("−", "-")
    if _MARK.search(text):
        text = _DEGREES_OF_FREEDOM.sub(r"\1(\2)", text)
        text = SUPERSCRIPT.sub(_power, _SUBSCRIPT.sub(r"\1", ADDRESS.sub("", text)))
        text = " ".join(CITATION.sub(CITE, text).split())
        text = _BEFORE_PUNCTUATION.sub("", _EMPTIED_BRACKETS.sub("", text))
    return " ".join(visible(text).split())


def _power(match: re.Match[str]) -> str:
    """χ2 and R2 read well as they are, but 10 to the 3 must not become 103."""
    after_digit = match.string[match.start() - 1 : match.start()].isdigit()
    return f"^{match[1].strip()}" if after_digit and re.match(r"\s*[-−–+]?\d", match[1]) else match[1]


def _one_line(text: str) -> str:
    return " ".join(visible(text).split())


def spaced(formula: str) -> str:
    """Typesetting puts space around a relation, so sources need not."""
    return re.sub("[=<>≤≥≈±]", r" \g<0> ", formula)


def join_scripts(text: str) -> str:
    """Two superscripts that touch are one, and so are two subscripts."""
    return _SCRIPT_RUN.sub(lambda run: run[1] + visible(run[0]) + END, text)
