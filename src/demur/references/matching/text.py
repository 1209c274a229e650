"""Spelling that should not matter: case, accents, markup and punctuation."""

import html
import re
import unicodedata

_GREEK = {
    chr(code): unicodedata.name(chr(code)).split()[-1].lower() for code in range(ord("α"), ord("ω") + 1)
}
# These letters have no decomposition that would leave a plain one.
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "λ": "lambda"}
_PLAIN_LETTERS = str.maketrans(_GREEK | _LETTERS)
_TAG = re.compile(r"</?(?:[a-z]+:[\w-]+|i|b|u|p|em|tt|scp?|su[bp]|span|strong|italic|bold)\b[^<>]{0,200}>")
_LATEX_STYLE = re.compile(
    r"\\(?:math|text|emph|bold|operatorname)[a-z]*|\\(?:bf|it|rm|sc|tt|cal|em)\b|var(?=epsilon|phi|theta)"
)
_WORD = re.compile(r"[^\W_]+")


def plain(markup: str) -> str:
    """Registries leave tags, entities and line breaks in their text."""
    if "&" in markup or "<" in markup:
        markup = _TAG.sub("", html.unescape(html.unescape(markup)))
    return " ".join(markup.split())


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text).casefold().translate(_PLAIN_LETTERS)
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words(text: str) -> list[str]:
    if "&" in text or "<" in text:
        text = plain(text).replace("&", " and ")
    if "\\" in text or "var" in text:
        text = _LATEX_STYLE.sub("", text)
    return _WORD.findall(fold(text))


def squash(text: str) -> str:
    """Letters and digits alone, so that a hyphen or a space kept or lost changes nothing."""
    return "".join(words(text))
