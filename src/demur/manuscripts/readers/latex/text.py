"""Running text and mathematics, from tokens to marked-up plain text."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.manuscripts.readers.latex import vocabulary
from demur.manuscripts.readers.latex.stream import ORIGINAL, Macro, Macros, Stream
from demur.manuscripts.readers.latex.tokens import LITERAL, PARAGRAPH, Token, source_of, tokenise
from demur.references.parsing import marks

Handler = Callable[[Token, Stream], None]

_LIGATURES = {"---": "—", "--": "–", "``": "“", "''": "”", "`": "‘"}
_LIGATURE = re.compile("|".join(_LIGATURES))
_MARKUP = re.compile(r"[\\{}$~`]|--|''")
_DIMENSION = re.compile(r"^\s?=?\s?-?[\d.]+ ?(?:pt|em|ex|cm|mm|in|mu)\b(?: (?:plus|minus) ?[\d.]+\w+)*")
_REVTEX_REMARK = re.compile(r"\[[^\[\]]*\]|\*(?=[\w\[])")
"""Among the keys, as in \\cite{[See ]one,*two}."""
_MATH_SWITCHES = {"$": None, "$$": None, "\\(": True, "\\[": True, "\\)": False, "\\]": False}


def plain_text(source: str, location: Location) -> str:
    """A field of a .bib file or a formula in Markdown. There, % starts no comment."""
    if not _MARKUP.search(source):
        return marks.plain(source)
    typesetter = Typesetter()
    typesetter.macros.allow_for(source)
    return marks.plain(typesetter.text(tokenise(re.sub(r"(?<!\\)([%&#])", r"\\\1", source), location)))


@cache
def _prelude() -> dict[str, Macro]:
    macros = Macros({})
    stream = Stream(tokenise(vocabulary.PRELUDE, Location("prelude")))
    while stream.pending:
        if (command := stream.pending.pop().text) in vocabulary.DEFINERS:
            macros.define(command, stream)
    return macros.known


class Typesetter:
    """Writes to `output`. A command that it does not know prints nothing, and its arguments print as text."""

    def __init__(self) -> None:
        self.macros = Macros(dict(_prelude()))
        self.output: list[tuple[str, Location]] = []
        self.depth = 0
        self.in_math = False
        self.handlers: dict[str, Handler] = {
            **dict.fromkeys(_MATH_SWITCHES, self._switch_math),
            **dict.fromkeys(("^", "_"), self._script),
            **dict.fromkeys(("~", "&", "\n", PARAGRAPH), lambda token, _: self.write(" ", token)),
            **dict.fromkeys(
                ("\\ref", "\\eqref", "\\autoref", "\\cref", "\\Cref", "\\pageref"), self.cross_refer
            ),
            **dict.fromkeys(
                ("\\hskip", "\\vskip", "\\kern", "\\tabcolsep", "\\itemsep"), self._drop_dimension
            ),
            **dict.fromkeys(("\\begin", "\\end"), lambda _, stream: stream.skip(1)),
            "\\\\": self._break_line,
            "\\href": self._link,
            "\\ensuremath": self._ensure_math,
            "\\newblock": lambda token, _: self.write(marks.BREAK, token),
        }

    def write(self, text: str, token: Token) -> None:
        self.output.append((text, token.at))

    def text(self, tokens: Sequence[Token]) -> str:
        """What the tokens print, kept out of the output."""
        if tokens and self.depth >= limits.NESTING:
            raise InputError(f"commands are nested more than {limits.NESTING} deep", tokens[0].at)
        outer, self.output, in_math = self.output, [], self.in_math
        self.depth += 1
        self.run(Stream(tokens))
        self.depth -= 1
        inner, self.output, self.in_math = self.output, outer, in_math
        return "".join(text for text, _ in inner)

    def run(self, stream: Stream) -> None:
        while stream.pending:
            token = stream.pending.pop()
            if token.children is not None:
                self.group(token, stream)
            elif handler := self.handlers.get(token.text):
                handler(token, stream)
            elif token.text.startswith("\\"):
                self._command(token, stream)
            else:
                self.characters(token)

    def group(self, token: Token, stream: Stream) -> None:
        stream.push(token.children or [])

    def characters(self, token: Token) -> None:
        if token.text.startswith(LITERAL):
            self.write(token.text[1:], token)
        elif self.in_math:
            self.write(marks.spaced(token.text), token)
        else:
            self.write(_LIGATURE.sub(lambda match: _LIGATURES[match[0]], token.text), token)

    def _command(self, token: Token, stream: Stream) -> None:
        name = token.text.removeprefix(ORIGINAL)
        if name in self.handlers:
            self.handlers[name](Token(name, token.at), stream)
        elif name in vocabulary.DEFINERS:
            self.macros.define(name, stream)
        elif name in vocabulary.DROPPED_ARGUMENTS:
            stream.skip(vocabulary.DROPPED_ARGUMENTS[name])
        elif token.text in self.macros.known and name not in vocabulary.STANDARD_CITES:
            self._expand(token, stream)
        elif vocabulary.CITE.fullmatch(name):
            self._cite(Token(name, token.at), stream)
        elif name[1:] in vocabulary.ACCENTS:
            letters = self.text(stream.argument()).replace("ı", "i")
            self.write(letters[:1] + vocabulary.ACCENTS[name[1:]] + letters[1:] if letters else "", token)
        elif (printed := vocabulary.symbol(name[1:])) is not None:
            self.write(marks.spaced(printed), token)
        elif stream.pending and stream.pending[-1].text == "[" and not self.in_math:
            stream.option()

    def _expand(self, token: Token, stream: Stream) -> None:
        """TeX eats the space after a command, and \\xspace gives it back."""
        body = self.macros.known[token.text].body
        if body and body[-1].text == "\\xspace" and stream.pending:
            following = stream.pending[-1].text[:1]
            if following.isalnum() or following in ("\\", "(", "$"):
                stream.push([Token(" ", token.at)])
        self.macros.expand(token, stream)

    def _cite(self, token: Token, stream: Stream) -> None:
        keys: list[str] = []
        stream.take("*")
        while True:
            while stream.option() is not None:
                pass
            if not (stream.at_group() or (not keys and (stream.take(" ") or stream.take("\n")))):
                break
            keys += self._keys(stream.argument())
            if not token.text.endswith("cites"):
                break
        named = bool(vocabulary.NAMED_CITE.fullmatch(token.text))
        self.write(marks.cite(filter(None, keys), named=named), token)

    def _keys(self, argument: list[Token]) -> list[str]:
        has_macro = any(token.text in self.macros.known for token in argument)
        keys = _REVTEX_REMARK.sub("", self.text(argument) if has_macro else source_of(argument))
        return [key.strip() for key in keys.split(",")]

    def _switch_math(self, token: Token, _: Stream) -> None:
        wanted = _MATH_SWITCHES[token.text]
        self.in_math = not self.in_math if wanted is None else wanted

    def _ensure_math(self, token: Token, stream: Stream) -> None:
        switch = [] if self.in_math else [Token("$", token.at)]
        stream.push([*switch, *stream.argument(), *switch])

    def _script(self, token: Token, stream: Stream) -> None:
        if not self.in_math:
            self.write(token.text, token)
            return
        argument = stream.argument()
        if len(argument) == 1 and argument[0].text.startswith("\\") and stream.at_group():
            argument = [*argument, stream.pending.pop()]
        script = self.text(argument)
        self.write(marks.raised(script) if token.text == "^" else marks.lowered(script), token)

    def _link(self, token: Token, stream: Stream) -> None:
        address = source_of(stream.argument())
        stream.push([*stream.argument(), Token(LITERAL + marks.link(address), token.at)])

    def cross_refer(self, token: Token, stream: Stream) -> None:
        """Only a full run of LaTeX would know the number."""
        stream.skip(1)
        self.write("§", token)

    def _break_line(self, token: Token, stream: Stream) -> None:
        stream.take("*")
        if stream.pending and stream.pending[-1].text == "[":
            stream.option()
        self.write(" ", token)

    def _drop_dimension(self, token: Token, stream: Stream) -> None:
        if stream.pending and stream.pending[-1].children is None:
            following = stream.pending.pop()
            stream.push([Token(_DIMENSION.sub(" ", following.text, 1), following.at)])
