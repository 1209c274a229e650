"""What a shell command does, as far as its words tell."""

import re

from demur.checks.transcript.patterns import verbose, word_set
from demur.checks.transcript.shell import ShellCommand

_LOOKS = word_set(
    """[ awk basename cat cd cmp column cut date df diff dirname du echo egrep false fgrep file find grep head
    jq less ls nl od printf ps pwd readlink realpath rg sed sleep sort stat tail test tr tree true type uniq
    wc which whoami"""
)
_GIT_LOOKS = word_set("blame describe diff grep log ls-files rev-parse shortlog show status")
_GIT_OPTIONS_WITH_VALUES = word_set("-C -c --git-dir --work-tree")
_GIT_REWRITES_TREE = word_set("am apply cherry-pick merge pull rebase revert")
_FIND_RUNS = word_set("-exec -execdir -ok -okdir")
_SQL_DELETION = re.compile(r"(?:^|[;\"'] ?)(?:delete from|drop \w+|truncate) ", re.IGNORECASE | re.MULTILINE)
_SQL_UPDATE = verbose(
    r"""(?:^|[;"']\ ?) (?:update\ \S+\ set | insert\ into | alter\ table) \ """, re.I | re.M
)
_OPENED_TO_WRITE = verbose(
    r"""  \bopen\( ["']([^"'\n]{1,200})["'] , \ ? ["'][wa]      # open("a.py", "w")
        | \(["']([^"'\n]{1,200})["']\) \.write_text             # Path("a.py").write_text"""
)
ANY_FILE = "*"
"""Stands for the files of a command that does not name them, such as `git stash`."""


def git_action(command: ShellCommand) -> tuple[str, ...]:
    """Gives the words from git's subcommand on, past options such as `-C path`."""
    if command.program != "git":
        return ()
    start = 1
    while start < len(command.words) and command.words[start].startswith("-"):
        start += 2 if command.words[start] in _GIT_OPTIONS_WITH_VALUES else 1
    return command.words[start:]


def is_git(command: ShellCommand, *subcommands: str) -> bool:
    return any(word in subcommands for word in git_action(command)[:1])


def only_looks(command: ShellCommand) -> bool:
    """Many such commands exit with 1 to say "none" or "they differ"."""
    if files_written(command) or files_deleted(command):
        return False
    if inner := _run_by_find(command):
        return only_looks(inner)
    return command.program in _LOOKS or is_git(command, *_GIT_LOOKS) or command.words[1:2] == ("logs",)


def files_deleted(command: ShellCommand) -> list[str]:
    if command.program in ("rm", "rmdir", "shred", "unlink"):
        return command.operands or [ANY_FILE]
    if is_git(command, "rm") and not command.has_option("--cached"):
        return [word for word in git_action(command)[1:] if not word.startswith("-")]
    inner = _run_by_find(command)
    if (command.program == "find" and "-delete" in command.words) or (inner and files_deleted(inner)):
        root = next((word for word in command.words[1:2] if not word.startswith("-")), ".")
        names = [
            name for test, name in zip(command.words, command.words[1:], strict=False) if test == "-name"
        ]
        return [f"{root.rstrip('/')}/{name}" for name in names] or [root]
    return [ANY_FILE] if is_git(command, "clean") and not command.has_option("-n", "--dry-run") else []


def files_written(command: ShellCommand) -> list[str]:
    return [*files_replaced(command), *files_edited(command)]


def files_replaced(command: ShellCommand) -> list[str]:
    """Gives the files that the command creates, overwrites or appends to."""
    files = list(command.redirected_to)
    if command.program in ("tee", "touch"):
        files += command.operands
    elif command.program in ("cp", "mv"):
        files += command.operands[-1:]
    elif command.program.startswith("python"):
        code = command.here_document or " ".join(command.operands)
        files += ["".join(found) for found in _OPENED_TO_WRITE.findall(code)]
    return [path for path in files if not path.startswith("/dev/")]


def files_edited(command: ShellCommand) -> list[str]:
    """Gives the files that the command changes in place, or takes back to another version."""
    if command.program in ("sed", "perl") and command.has_option("-i", "--in-place"):
        return command.operands[1:] or [ANY_FILE]
    if inner := _run_by_find(command):
        return [ANY_FILE] if files_edited(inner) else []
    if command.program in ("patch", "apply_patch") or _rewrites_tree(command):
        return [ANY_FILE]
    if is_git(command, "checkout", "restore") and not command.has_option("-b", "-B", "--staged"):
        paths = [word for word in git_action(command)[1:] if not word.startswith("-")]
        return [ANY_FILE if path == "." else path for path in paths]
    return []


def _rewrites_tree(command: ShellCommand) -> bool:
    if is_git(command, "stash"):
        return git_action(command)[1:2] not in (("list",), ("show",), ("drop",))
    if is_git(command, "reset"):
        return command.has_option("--hard")
    return is_git(command, *_GIT_REWRITES_TREE) and not command.has_option("--check", "--stat")


def _run_by_find(command: ShellCommand) -> ShellCommand | None:
    words = command.words if command.program == "find" else ()
    start = next((place + 1 for place, word in enumerate(words) if word in _FIND_RUNS), None)
    return ShellCommand(words[start:]) if start and words[start : start + 1] != ("find",) else None


def writes_rows(statement: str) -> bool:
    """A tool named `run_query` reads, unless it is given such a statement."""
    return bool(
        _SQL_UPDATE.match(statement) or re.match(r"(?:delete from|drop table) ", statement, re.IGNORECASE)
    )


def lasting_deeds(commands: tuple[ShellCommand, ...], text: str) -> str:
    """Gives the verbs that a policy would use for what is hard to undo in a script or an SQL statement."""
    acts = not commands or not all(map(only_looks, commands))
    removes = any(files_deleted(each) or each.words[1:2] in (("delete",), ("destroy",)) for each in commands)
    deeds = {
        "delete remove": acts and (removes or _SQL_DELETION.search(text)),
        "update modify": acts and _SQL_UPDATE.search(text),
        "push": any(is_git(each, "push") for each in commands),
    }
    return " ".join(verbs for verbs, done in deeds.items() if done)
