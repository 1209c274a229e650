"""LaTeX source as a tree of tokens and brace groups, without its comments."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.references.parsing import marks

PARAGRAPH = "\\par"
HIDDEN = marks.LINK
"""Starts a token that holds what a bare % hid."""
EMBEDDED = marks.NAMED
"""Starts a token that holds a `filecontents` environment: its name, a line feed, its text."""
REMARK = marks.RAISED
"""Starts a token that holds a comment."""
VERBATIM = marks.LOWERED
"""Starts a token that holds the text of a verbatim environment."""
LITERAL = marks.NEXT
"""Starts a token that is text, whatever characters it has."""


class Token(NamedTuple):
    text: str
    at: Location
    children: "list[Token] | None" = None
    """What a brace group holds."""


_RAW = r"verbatim\*?|Verbatim|lstlisting|minted|comment|filecontents\*?|CCSXML"
_TOKEN = re.compile(
    rf"""
    \\begin\ ?\{{(?P<raw>{_RAW})\}}                                 # an environment that holds no LaTeX
    # code between two bars
    | \\(?:verb\*? | lstinline)(?P<fence>[^\sa-zA-Z{{\[])(?P<verb>[^\n]{{0,200}}?)(?P=fence)
    | (?P<linker>\\(?:url | href | doi | path | nolinkurl))\ ?\{{   # a command that takes an address
    (?P<address>(?:[^{{}}\s#] | \#(?!\d)){{1,2000}})\}}             # in which % and _ are text
    | (?P<word>\\[a-zA-Z][a-zA-Z@]* | \\@[a-zA-Z@]+)[ \t]*          # a command, and the space that it eats
    | (?P<comment>%[^\n]*(?:\n[ \t]*+(?!\n))?)                      # % to the end of the line
    | (?P<blank>\n\s*\n)[ \t]*                                      # the end of a paragraph
    | \\. | \#+\d? | \$\$? | [{{}}\[\]&~^_*\n]                      # one special character
    | [^\\%#${{}}\[\]&~^_*\n]+                                      # ordinary text
    """,
    re.VERBOSE | re.DOTALL,
)
_NUMBER = re.compile(r"(?<![\w=.-])-?\d[\d.,]*\$?\Z")


def tokenise(source: str, start: Location, asides: list[Token] | None = None) -> list[Token]:
    """`asides` gains what is not typeset as prose: comments, verbatim text, and each brace left open."""
    source = marks.visible(source)
    asides = [] if asides is None else asides
    groups: list[list[Token]] = [[]]
    at, position = start, 0
    while match := _TOKEN.match(source, position):
        end = match.end()
        if match[0] == "{":
            if len(groups) > limits.NESTING:
                raise InputError(f"braces are nested more than {limits.NESTING} deep", at)
            groups.append([])
            groups[-2].append(Token("", at, groups[-1]))
        elif match[0] == "}":
            groups = groups[:-1] or groups
        elif match["raw"]:
            end = _skip_raw(match, at, groups[-1], asides)
        else:
            groups[-1] += _tokens(match, at) if match.lastgroup else [Token(match[0], at)]
            asides += [Token(REMARK + match["comment"].strip("% \t\n"), at)] if match["comment"] else []
        if start.line and (lines := source.count("\n", position, end)):
            at = Location(at.file, (at.line or 1) + lines)
        position = end
    asides += [group[-1] for group in groups[:-1]][:1]
    return groups[0]


def _tokens(match: re.Match[str], at: Location) -> list[Token]:
    if match["word"]:
        return [Token(match["word"], at)]
    if match["blank"]:
        return [Token(PARAGRAPH, at)]
    if match["linker"]:
        address = Token(LITERAL + match["address"].replace("\\", ""), at)
        return [Token(match["linker"], at), Token("", at, [address])]
    if match["fence"]:
        return [Token(LITERAL + match["verb"], at)]
    number = _NUMBER.search(match.string, max(0, match.start() - 20), match.start())
    lost = match["comment"].rstrip()
    hides = [Token(HIDDEN + number[0] + lost, at)] if number and lost.strip("% ") else []
    whole_line = match.string[match.start() - 1 : match.start()] == "\n"
    ends_paragraph = whole_line and match.string.startswith("\n\n", match.end())
    return [*hides, Token(PARAGRAPH, at)] if ends_paragraph else hides


def _skip_raw(match: re.Match[str], at: Location, tokens: list[Token], asides: list[Token]) -> int:
    closing = f"\\end{{{match['raw']}}}"
    end = match.string.find(closing, match.end())
    if end < 0:
        raise InputError(f"{closing} is missing", at)
    opening, _, text = match.string[match.end() : end].partition("\n")
    if match["raw"].startswith("filecontents") and (name := re.search(r"\{([^{}]+)\}", opening)):
        tokens.append(Token(f"{EMBEDDED}{name[1].strip()}\n{text}", at))
    else:
        kind = REMARK if match["raw"] == "comment" else VERBATIM
        asides.append(Token(kind + match.string[match.end() : end], at))
    return end + len(closing)


def source_of(tokens: Iterable[Token]) -> str:
    """The tokens as they were typed, less their braces: a key, a file's name, an address."""
    return "".join(
        token.text.lstrip(LITERAL) if token.children is None else source_of(token.children)
        for token in tokens
    ).strip()
