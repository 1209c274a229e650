"""A paragraph's text, as it reads with every tracked change accepted."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import Element

from demur.core.manuscript import Concealment
from demur.manuscripts.readers.symbols import from_symbol_font
from demur.references.parsing import marks

_UNSEEN = frozenset({"del", "moveFrom", "Fallback", "txbxContent", "rt", "drawing", "pict"})
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val", "")


def is_on(element: Element, path: str) -> bool:
    return value(element, path) not in (None, "0", "false")


def concealment(run: Element, *, on_colour: bool) -> Concealment | None:
    """`on_colour`: the run stands in a table or a shaded paragraph, where white is meant to be seen."""
    if is_on(run, "rPr/vanish"):
        return Concealment.HIDDEN
    if value(run, "rPr/sz") in ("1", "2", "3", "4"):  # In half points.
        return Concealment.TINY
    is_white = re.fullmatch("(?i:F[C-F]){3}", value(run, "rPr/color") or "")
    is_marked = is_shaded(run, "rPr") or value(run, "rPr/highlight") not in (None, "none", "white")
    return Concealment.WHITE if is_white and not (on_colour or is_marked) else None


def is_shaded(element: Element, properties: str) -> bool:
    shading = element.find(f"{properties}/shd")
    return shading is not None and shading.get("fill", "auto").lower() not in ("auto", "ffffff")


class Runs:
    """`on_field` is given each field's code, and `on_pointer` each link or call of a note."""

    def __init__(self, on_field: Callable[[str], str], on_pointer: Callable[[Element], str]) -> None:
        self._on_field, self._on_pointer = on_field, on_pointer
        self._codes: list[list[str]] = []
        self.unseen: list[tuple[str, Concealment]] = []
        self.on_colour = False

    def text(self, element: Element) -> str:
        text = "".join(map(self._child, element))
        # Word cuts a superscript into runs wherever it was edited.
        return marks.join_scripts(text) if element.tag == "p" else text

    def _child(self, element: Element) -> str:
        tag = element.tag
        if tag in _UNSEEN or tag.endswith("Pr"):
            return ""
        match tag:
            case "t":
                return element.text or ""
            case "r":
                return self._run(element)
            case "instrText" | "fldChar" | "fldSimple":
                return self._field(element)
            case "sym":
                return _symbol(element.get("char", ""))
            case "footnoteReference" | "endnoteReference" | "hyperlink":
                return self.text(element) + self._on_pointer(element)
            case "object":
                return "\ufffd"  # An equation of the old editor, whose text is not in the XML.
            case "oMath":
                return marks.spaced(self.text(element))
        return _CHARACTERS.get(tag) or self._equation(element)

    def _run(self, run: Element) -> str:
        text = self.text(run)
        if how := concealment(run, on_colour=self.on_colour):
            self.unseen.append((text, how))
            return " " if text.isspace() else ""
        fonts = run.find("rPr/rFonts")
        if fonts is not None and fonts.get("ascii") == "Symbol":
            text = "".join(map(from_symbol_font, text))
        match value(run, "rPr/vertAlign"):
            case "superscript":
                return marks.raised(text)
            case "subscript":
                return marks.lowered(text)
        return text

    def _field(self, element: Element) -> str:
        if element.tag == "fldSimple":
            return self.text(element) + self._on_field(element.get("instr", ""))
        if element.get("fldCharType") == "begin":
            self._codes.append([])
        elif self._codes and element.tag == "instrText":
            self._codes[-1].append(element.text or "")
        elif self._codes and element.get("fldCharType") == "end":
            return self._on_field("".join(self._codes.pop()))
        return ""

    def _equation(self, element: Element) -> str:
        match element.tag:
            case "sup":
                return marks.raised(self.text(element))
            case "sub":
                return marks.lowered(self.text(element))
            case "den":
                return f"/{self.text(element)}"
            case "sSubSup":
                return "".join(
                    self._child(part) for name in ("e", "sup", "sub") for part in element.findall(name)
                )
            case "d":
                opening, closing = value(element, "dPr/begChr"), value(element, "dPr/endChr")
                inside = (value(element, "dPr/sepChr") or ",").join(map(self.text, element.findall("e")))
                return ("(" if opening is None else opening) + inside + (")" if closing is None else closing)
        return self.text(element)


def _symbol(code: str) -> str:
    try:
        return from_symbol_font(chr(int(code, 16) & 0xFF))
    except ValueError:
        return "\ufffd"
