"""The Symbol font, whose letters Word and PDF files store under their Latin or private-use codes."""

_LETTERS = dict(zip("abcdehlmpqrstwDS\xb1\xa3\xb3\xb4\xb7\xb0\xbb", "αβχδεηλμπθρστωΔΣ±≤≥×•°≈", strict=True))
_THEMSELVES = frozenset(" -=<>+()[]%,./:;0123456789")


def from_symbol_font(character: str) -> str:
    """U+FFFD where the symbol is not one that the checks need."""
    if character > "\xff" and not "\uf000" <= character <= "\uf0ff":
        return character
    code = chr(ord(character) & 0xFF)
    return code if code in _THEMSELVES else _LETTERS.get(code, "\ufffd")
