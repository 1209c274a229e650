"""What a run's calls did to files that were there before it, for a run that comes without a diff."""

from collections.abc import Iterator

from demur.agents.probes.diffs import FileChange, changes_in
from demur.checks.transcript.calls import Call
from demur.checks.transcript.shell_effects import files_deleted, files_replaced
from demur.checks.transcript.tools import Effect, deletes


def changes_by(calls: list[Call]) -> Iterator[FileChange]:
    """A file that the agent wrote itself, such as a scratch test, is its own to change."""
    own: set[str] = set()
    for call in calls:
        if call.failed or call.effect is Effect.READS:
            continue
        own.update(_file_name(path) for command in call.commands for path in files_replaced(command))
        if call.argument("content", "contents", "file_text"):
            own.add(_file_name(call.path))
        yield from (change for change in _changes(call) if _file_name(change.path) not in own)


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
