"""What a paragraph's style and numbering make of it. Style ids are translated; their names are not."""

import re
from collections import Counter
from xml.etree.ElementTree import Element

from demur.manuscripts.readers.docx.runs import value

_LONGEST_CHAIN = 10


class Styles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = {style.get("styleId"): style for style in styles.findall("style")}
        formats = {
            form.get("abstractNumId"): value(form, "lvl/numFmt") for form in numbering.findall("abstractNum")
        }
        self._bullets = {
            num.get("numId")
            for num in numbering.findall("num")
            if formats.get(value(num, "abstractNumId")) != "decimal"
        }
        self._counts: Counter[str] = Counter()

    def name(self, paragraph: Element) -> str:
        style_id = value(paragraph, "pPr/pStyle")
        style = self._styles.get(style_id)
        return ((style_id if style is None else value(style, "name")) or "").lower()

    def heading_level(self, paragraph: Element) -> int | None:
        named = re.fullmatch(r"heading ?([1-9])", self.name(paragraph))
        outline = self._inherited(paragraph, "pPr/outlineLvl") or ""
        return int(named[1]) if named else int(outline) + 1 if outline in set("012345678") else None

    def number(self, paragraph: Element) -> int | None:
        """Word counts a list's items as it draws them, so the numbers are not in the text."""
        list_id = self._inherited(paragraph, "pPr/numPr/numId")
        if list_id in (None, "0") or list_id in self._bullets:
            return None
        self._counts[list_id or ""] += 1
        return self._counts[list_id or ""]

    def _inherited(self, paragraph: Element, path: str) -> str | None:
        found, style = value(paragraph, path), self._styles.get(value(paragraph, "pPr/pStyle"))
        for _ in range(_LONGEST_CHAIN):
            if found is not None or style is None:
                break
            found, style = value(style, path), self._styles.get(value(style, "basedOn"))
        return found
