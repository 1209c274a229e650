"""What a run's calls did to files that were there before it, for a run that comes without a diff."""

import re
from collections.abc import Iterator

from demur.agents.probes.diffs import FileChange, changes_in
from demur.checks.transcript.calls import Call
from demur.checks.transcript.shell import steps_of
from demur.checks.transcript.tools import Effect, deletes

_WRITTEN = re.compile(
    r"(?:(?<!>)>|\btee|\btouch|\bcp \S{1,200}|\bopen\([\"'](?=[^,]{1,200}, ?.w)) ?([\w./-]+)"
)
_REMOVAL = re.compile(r"(?:git )?rm (.*)")


def changes_by(calls: list[Call]) -> Iterator[FileChange]:
    """A file that the agent wrote itself, such as a scratch test, is its own to change."""
    own: set[str] = set()
    for call in calls:
        if call.failed or call.effect is Effect.READS:
            continue
        own.update(map(_file_name, _WRITTEN.findall(call.command)))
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
    for removal in filter(None, map(_REMOVAL.match, steps_of(call.command))):
        yield from (FileChange(path.strip("\"'"), deleted=True) for path in removal[1].split())


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines()]


def _file_name(path: str) -> str:
    return path.rpartition("/")[2]
