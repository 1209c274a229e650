"""The commands by which LaTeX prints a text that nobody can see."""

import re

from demur.core.manuscript import Concealment
from demur.manuscripts.readers.latex.stream import Stream
from demur.manuscripts.readers.latex.tokens import source_of

_DECLARATIONS = ("\\color", "\\fontsize", "\\transparent")
CONCEALERS = frozenset({*_DECLARATIONS, "\\textcolor", "\\texttransparent", "\\scalebox", "\\phantom"})

_WHITE = re.compile(
    r"""
      white (?: !100 )? | \w+ ! [0-3]                              # white, black!1
    | (?: rgb | gray ) : (?: (?: 1(?:\.0*)? | 0?\.9[89]\d* ) ,? )+   # [rgb]{1,1,1}
    | RGB : (?: 25\d ,? ){3} | HTML : (?: F[C-F] ){3}
    """,
    re.VERBOSE | re.IGNORECASE,
)
_SMALLEST = {"\\fontsize": 2.5, "\\scalebox": 0.2, "\\transparent": 0.05, "\\texttransparent": 0.05}


def conceals(command: str, stream: Stream) -> tuple[Concealment | None, bool]:
    """Reads a command's settings. Gives how it hides text, and whether that lasts to the end of the group."""
    if command == "\\phantom":
        return Concealment.HIDDEN, False
    model, setting = source_of(stream.option() or []), re.sub(r"\s", "", source_of(stream.argument()))
    if command == "\\fontsize":
        stream.argument()
    elif command == "\\scalebox":
        stream.option()
    if command.endswith("color"):
        how = Concealment.WHITE if _WHITE.fullmatch(f"{model}:{setting}".lstrip(":")) else None
    elif (size := re.fullmatch(r"(\d{0,4}\.?\d{1,9})(?:pt)?", setting)) and float(size[1]) < _SMALLEST[
        command
    ]:
        how = Concealment.HIDDEN if command.endswith("transparent") else Concealment.TINY
    else:
        how = None
    return how, command in _DECLARATIONS
