"""Parses a shell script into its simple commands, with tree-sitter."""

import re
import shlex
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from demur.checks.transcript.patterns import word_set

if TYPE_CHECKING:
    from tree_sitter import Language, Node

_SCRIPT_KEYS = ("command", "cmd", "commands", "command_line", "script", "keystrokes")
_SHELLS = word_set("sh bash zsh dash ksh")
# Programs that run the rest of their words as a command, each with its options that take a value.
_WRAPPERS = {
    "sudo": word_set("-u -g"),
    "doas": word_set("-u"),
    "env": word_set("-u -C"),
    "nice": word_set("-n"),
    "timeout": word_set("-s -k"),
    "xargs": word_set("-I -n -P -d -L -a"),
    **dict.fromkeys(word_set("time nohup exec command stdbuf xvfb-run npx bunx uvx"), frozenset()),
}
_SETTING = re.compile(r"-.*|\w+=.*|[\d.]+[smhd]?", re.DOTALL)  # -v, CI=1, 30s
_SEQUENCES = word_set("program subshell compound_statement")
_MOST_NESTED_SHELLS = 4


class ShellCommand(NamedTuple):
    words: tuple[str, ...]
    """The program and its arguments, without quotes and without wrappers such as `sudo` or `timeout 60`."""
    redirected_to: tuple[str, ...] = ()
    """The files that its standard output goes to."""
    piped: bool = False
    """Its output goes into another command."""
    decides_status: bool = True
    """The script cannot exit with 0 unless this command did."""
    here_document: str = ""

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""

    @property
    def operands(self) -> list[str]:
        return [word for word in self.words[1:] if not word.startswith("-")]

    def has_option(self, *options: str) -> bool:
        """A one-letter option counts in a cluster too, as `-r` does in `-rf`."""
        given = {word.partition("=")[0] for word in self.words[1:] if word.startswith("-")}
        given |= {f"-{letter}" for word in given if not word.startswith("--") for letter in word[1:]}
        return not given.isdisjoint(options)

    def __str__(self) -> str:
        return " ".join(self.words)


def script_of(arguments: Any) -> str:
    """Gives what a call passes to a shell, whether as a line, as a list of words or as a list of lines."""
    if not isinstance(arguments, dict):
        return arguments if isinstance(arguments, str) else ""
    key = next((key for key in _SCRIPT_KEYS if key in arguments), "")
    script = arguments.get(key) if key else None
    if isinstance(script, list):
        words = list(map(str, script))
        return "\n".join(words) if key == "commands" or len(words) == 1 else shlex.join(words)
    return script if isinstance(script, str) else ""


@lru_cache(maxsize=512)
def commands_in(script: str) -> tuple[ShellCommand, ...]:
    """Gives them in their written order, with those inside `$(…)`, loops and `bash -c '…'`."""
    return tuple(_commands(script, ShellCommand(()), 0)) if script.strip() else ()


@cache
def _bash() -> "Language":
    import tree_sitter_bash
    from tree_sitter import Language

    return Language(tree_sitter_bash.language())


def _commands(script: str, setting: ShellCommand, depth: int) -> Iterator[ShellCommand]:
    """`setting` is a command without words: it holds what the surroundings do to output and status."""
    from tree_sitter import Parser

    to_visit = [(Parser(_bash()).parse(script.encode(errors="replace")).root_node, setting)]
    while to_visit:
        node, setting = to_visit.pop()
        if node.type == "command":
            command = setting._replace(words=_unwrapped(_words(node)))
            if (inner := _inner_script(command)) and depth < _MOST_NESTED_SHELLS:
                yield from _commands(inner, setting._replace(here_document=""), depth + 1)
            elif command.words:
                yield command
        to_visit += reversed(list(_parts(node, setting)))


def _parts(node: "Node", setting: ShellCommand) -> Iterator[tuple["Node", ShellCommand]]:
    parts = [child for child in node.named_children if child.type != "comment"]
    aside = ShellCommand((), decides_status=False)
    if node.type == "redirected_statement" and (body := node.child_by_field_name("body")):
        yield body, _redirected(node, setting)
        yield from ((part, aside) for part in parts if part != body)
    elif node.type == "pipeline":
        yield from ((part, aside._replace(piped=True)) for part in parts[:-1])
        yield from ((part, setting) for part in parts[-1:])
    elif node.type == "list":
        decides = setting.decides_status and not any(child.type == "||" for child in node.children)
        # The grammar hangs a redirection on the whole list, where the shell gives it to the last command.
        yield from ((part, ShellCommand((), decides_status=decides)) for part in parts[:-1])
        yield from ((part, setting._replace(decides_status=decides)) for part in parts[-1:])
    elif node.type in _SEQUENCES:
        in_background = bool(parts) and node.children[-1].type == "&"
        yield from ((part, setting._replace(decides_status=False)) for part in parts[:-1])
        yield from ((part, aside if in_background else setting) for part in parts[-1:])
    else:
        yield from ((part, aside) for part in parts)


def _redirected(statement: "Node", setting: ShellCommand) -> ShellCommand:
    redirects = [child for child in statement.named_children if child.type.endswith("_redirect")]
    inside = [child for each in redirects if each.type == "heredoc_redirect" for child in each.named_children]
    targets = tuple(
        _unquoted(target)
        for redirect in (*redirects, *inside)
        if redirect.type == "file_redirect" and re.match(r"[1&]?>[>|]?(?!&)", _text(redirect))
        for target in redirect.children_by_field_name("destination")[:1]
    )
    document = "".join(_text(child) for child in inside if child.type == "heredoc_body")
    return setting._replace(redirected_to=targets or setting.redirected_to, here_document=document)


def _words(command: "Node") -> list[str]:
    named = [*command.children_by_field_name("name"), *command.children_by_field_name("argument")]
    return list(map(_unquoted, named))


def _unquoted(word: "Node") -> str:
    match word.type:
        case "raw_string":
            return _text(word)[1:-1]
        case "string":
            return re.sub(r'\\(["\\$`])', r"\1", _text(word)[1:-1])
        case "concatenation" | "command_name":
            return "".join(map(_unquoted, word.children))
    return re.sub(r"\\(.)", r"\1", _text(word))


def _text(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def _unwrapped(words: list[str]) -> tuple[str, ...]:
    start = 0
    while start < len(words) and (valued := _WRAPPERS.get(words[start].rpartition("/")[2])) is not None:
        if words[start : start + 2] == ["command", "-v"]:
            break
        start += 1
        while start < len(words) and _SETTING.fullmatch(words[start]):
            start += 2 if words[start] in valued else 1
    return tuple(words[start:] or words)


def _inner_script(command: ShellCommand) -> str:
    if command.program == "eval":
        return " ".join(command.words[1:])
    if command.program not in _SHELLS:
        return ""
    if command.has_option("-c"):
        return next((word for word in command.operands if word != "pipefail"), "")
    return "" if command.operands else command.here_document
