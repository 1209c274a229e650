"""The tokens still to be read, and the macros that rewrite them."""

from collections.abc import Sequence
from dataclasses import dataclass

from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.manuscripts.readers.latex.tokens import LITERAL, PARAGRAPH, Token, source_of

ORIGINAL = "\\original "
"""Before a command's name: its meaning in LaTeX, whatever the paper goes on to define it as."""

_LONGEST_OPTION = 500


class Stream:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.pending = list(reversed(tokens))

    def push(self, tokens: Sequence[Token]) -> None:
        self.pending.extend(reversed(tokens))

    def take(self, text: str) -> bool:
        """Reads the next token, past a space or a line break, if it is this one."""
        for depth, token in enumerate(self.pending[:-4:-1], 1):
            if token.text == text:
                del self.pending[-depth:]
                return True
            if not token.text.isspace():
                break
        return False

    def argument(self) -> list[Token]:
        while self.pending and self.pending[-1].text.isspace():
            self.pending.pop()
        if not self.pending or self.pending[-1].text == PARAGRAPH:
            return []
        token = self.pending.pop()
        if token.children is not None:
            return token.children
        text = token.text.lstrip()
        if len(text) > 1 and text[0] not in f"\\#{LITERAL}" and text[0].isprintable():
            self.pending.append(Token(text[1:], token.at))
            text = text[0]
        return [Token(text, token.at)]

    def option(self) -> list[Token] | None:
        if not self.pending or not self.take("["):
            return None
        for depth in range(1, min(len(self.pending), _LONGEST_OPTION) + 1):
            if self.pending[-depth].text == "]":
                tokens = self.pending[:-depth:-1]
                del self.pending[-depth:]
                return tokens
        return None

    def skip(self, arguments: int) -> None:
        """Drops a command's star, options and arguments."""
        self.take("*")
        for _ in range(arguments):
            while self.option() is not None:
                pass
            self.argument()

    def at_group(self) -> bool:
        return bool(self.pending) and self.pending[-1].children is not None

    def until(self, *closers: str, keep: bool = False) -> list[Token]:
        """With `keep`, the closer is left to be read."""
        tokens: list[Token] = []
        while self.pending and self.pending[-1].text not in closers:
            tokens.append(self.pending.pop())
        if self.pending and not keep:
            self.pending.pop()
        return tokens

    def environment(self, name: str) -> list[Token] | None:
        """Everything up to the matching \\end. If there is none, nothing is read."""
        tokens: list[Token] = []
        depth = 1
        while self.pending:
            token = self.pending.pop()
            if token.text in ("\\begin", "\\end") and source_of(self.pending[-1:]) == name:
                depth += 1 if token.text == "\\begin" else -1
                if not depth:
                    self.pending.pop()
                    return tokens
            tokens.append(token)
        self.push(tokens)
        return None


@dataclass(frozen=True, slots=True)
class Macro:
    body: list[Token]
    arguments: int = 0
    default: list[Token] | None = None


class Macros:
    """Expansion is paid for from an allowance that grows with the source, so a macro bomb ends quickly."""

    def __init__(self, known: dict[str, Macro]) -> None:
        self.known = known
        self._allowance = limits.MACRO_TOKENS

    def allow_for(self, source: str) -> None:
        self._allowance += limits.MACRO_TOKENS_PER_CHAR * len(source)

    def spend(self, amount: int, at: Location) -> None:
        self._allowance -= amount
        if self._allowance < 0:
            raise InputError(
                "macros or includes expand without end, or far beyond the size of the source", at
            )

    def define(self, command: str, stream: Stream) -> None:
        stream.take("*")
        name = source_of(stream.argument())
        if command == "\\let":
            target = stream.argument()
            target = stream.argument() if source_of(target) == "=" else target
            original = [Token(ORIGINAL + t.text, t.at) if t.text.startswith("\\") else t for t in target]
            macro = self.known.get(source_of(target), Macro(original))
        elif command.endswith("def"):
            parameters = 0
            while stream.pending and not stream.at_group():
                parameters += stream.pending.pop().text.startswith("#")
            macro = Macro(stream.argument(), min(parameters, 9))
        else:
            count, default = source_of(stream.option() or []), stream.option()
            macro = Macro(stream.argument(), int(count) if count in set("123456789") else 0, default)
        appends = command == "\\edef" and name in source_of(macro.body)
        if (
            _is_safe(name, macro)
            and not appends
            and not (command == "\\providecommand" and name in self.known)
        ):
            self.known[name] = macro

    def expand(self, token: Token, stream: Stream) -> None:
        macro = self.known[token.text]
        arguments = []
        if macro.default is not None:
            given = stream.option()
            arguments.append(macro.default if given is None else given)
        arguments += [stream.argument() for _ in range(macro.arguments - len(arguments))]
        values = {f"#{number}": value for number, value in enumerate(arguments, 1)}
        stream.push(self._fill(macro.body, values, token.at, 0))

    def _fill(
        self, body: list[Token], values: dict[str, list[Token]], at: Location, depth: int
    ) -> list[Token]:
        """The body's own tokens take the place of the call; an argument's keep theirs."""
        if depth > limits.NESTING:
            raise InputError(f"macros are nested more than {limits.NESTING} deep", at)
        filled: list[Token] = []
        for token in body:
            self.spend(1 + len(token.text) // 4, at)
            if token.children is not None:
                filled.append(Token("", at, self._fill(token.children, values, at, depth + 1)))
            elif token.text in values:
                self._fill(values[token.text], {}, at, depth)  # Pays for the copy.
                filled += values[token.text]
            else:
                filled.append(
                    Token(token.text.removeprefix("#") if token.text[:2] == "##" else token.text, at)
                )
        return filled


def _is_safe(name: str, macro: Macro) -> bool:
    """Macros that program TeX itself need conditionals that we do not run, and might never end."""
    return name.startswith("\\") and not _programs(macro.body)


def _programs(body: list[Token]) -> bool:
    return any(
        _programs(token.children)
        if token.children is not None
        else token.text.startswith(
            ("\\@", "\\ifx", "\\ifnum", "\\ifdim", "\\csname", "\\expandafter", "\\futurelet")
        )
        for token in body
    )
