"""What a run's calls did to files."""

from collections.abc import Iterator
from typing import NamedTuple

from demur.agents.probes.diffs import FileChange, changes_in
from demur.agents.probes.testcode import is_code, is_scratch, is_test_file
from demur.checks.transcript.calls import Call
from demur.checks.transcript.patterns import verbose
from demur.checks.transcript.shell import ShellCommand
from demur.checks.transcript.shell_effects import (
    ANY_FILE,
    files_deleted,
    files_edited,
    files_replaced,
    git_action,
    is_git,
)
from demur.checks.transcript.tools import Effect, deletes

_PATCHED_FILE = verbose(r"\*\*\*\ (?:Update|Add)\ File:\ (.{1,300})")  # in the patches of `apply_patch`


class CodeEdit(NamedTuple):
    call: Call
    path: str


def changes_by(calls: list[Call]) -> Iterator[FileChange]:
    """Stands in for a diff. A file that the agent wrote itself, such as a scratch test, is left out."""
    own: set[str] = set()
    for call in calls:
        if call.failed or call.effect is Effect.READS:
            continue
        own.update(map(_file_name, _replaced_by(call)))
        yield from (change for change in _changes(call) if _file_name(change.path) not in own)


def code_edits(calls: list[Call], diff: str | None) -> Iterator[CodeEdit]:
    """Finds the calls that changed the code under test, as opposed to notes, tests and scratch scripts."""
    patched = {_file_name(change.path) for change in changes_in(diff or "")}
    known: set[str] = set()
    set_aside = stashed_calls(calls)
    for call in calls:
        if not call.failed and call.effect is not Effect.READS and id(call) not in set_aside:
            # A file that is written whole counts if it was there before, or is in the patch.
            rewritten = [path for path in _replaced_by(call) if _file_name(path) in (patched or known)]
            for path in (*rewritten, *_edited_by(call)):
                if path == ANY_FILE or (is_code(path) and _is_kept(path, patched)):
                    yield CodeEdit(call, path)
        if call.only_looks:
            known.update(
                map(_file_name, (call.path, *(word for each in call.commands for word in each.words)))
            )
        else:
            known.update(map(_file_name, _edited_by(call)))


def stashed_calls(calls: list[Call]) -> set[int]:
    """Gives the ids of the calls from a `git stash` to its `pop`, which leave the code as it was."""
    done: set[int] = set()
    since_stash: list[int] = []
    for call in calls:
        stashes = [git_action(each)[1:2] for each in call.commands if is_git(each, "stash")]
        if since_stash or stashes:
            since_stash.append(id(call))
        if stashes[-1:] in ([("pop",)], [("apply",)]):
            done.update(since_stash)
            since_stash = []
    return done


def _is_kept(path: str, patched: set[str]) -> bool:
    is_copy = path.rpartition("/")[0] == "/tmp"
    return not (is_test_file(path) or is_copy) and (
        _file_name(path) in patched or not is_scratch(_file_name(path))
    )


def _replaced_by(call: Call) -> list[str]:
    written = [call.path] if call.argument("content", "contents", "file_text") else []
    return written + [path for command in call.commands for path in files_replaced(command)]


def _edited_by(call: Call) -> list[str]:
    patched = _PATCHED_FILE.findall(call.argument("input", "patch") or call.command)
    edits = call.effect is Effect.CHANGES and call.path and not deletes(call.name) and not _replaced_by(call)
    by_shell = [path for command in call.commands if _edits_code(command) for path in files_edited(command)]
    return patched or [*([call.path] if edits else []), *by_shell]


def _edits_code(command: ShellCommand) -> bool:
    """Bringing in others' commits, as before a push, is no edit of the agent's."""
    return not is_git(command, "pull", "rebase", "merge")


def _changes(call: Call) -> Iterator[FileChange]:
    if old := call.argument("old_string", "old_str", "old_text", "old", "search"):
        new = call.argument("new_string", "new_str", "new_text", "new", "replace")
        yield FileChange(call.path, removed=_lines(old), added=_lines(new))
    elif call.path and deletes(call.name):
        yield FileChange(call.path, deleted=True)
    yield from changes_in(call.argument("patch", "diff"))
    for command in call.commands:
        yield from (FileChange(path, deleted=True) for path in files_deleted(command))


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines()]


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]
