"""The lines that a unified diff removes and adds, by file."""

import re
from dataclasses import dataclass, field


@dataclass(slots=True)
class FileChange:
    path: str
    created: bool = False
    deleted: bool = False
    renamed_from: str = ""
    removed: list[str] = field(default_factory=list)
    added: list[str] = field(default_factory=list)
    additions: list[list[str]] = field(default_factory=list)
    """The added lines again, in the unbroken stretches in which they stand."""

    def add(self, line: str, continues: bool) -> None:
        if not (continues and self.additions):
            self.additions.append([])
        self.additions[-1].append(line)
        self.added.append(line)


def changes_in(diff: str) -> list[FileChange]:
    """Ignores the hunks' line counts. Models get them wrong, and a strict parser would then see nothing."""
    changes: list[FileChange] = []
    lines = diff.splitlines()
    named = False
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if line.startswith("diff --git "):
            changes.append(FileChange(line.rpartition(" b/")[2]))
            named = True
        elif line.startswith("--- ") and after.startswith("+++ "):
            old, new = _path(line), _path(after)
            renamed_from = changes.pop().renamed_from if named else ""
            changes.append(FileChange(new or old, not old, not new, renamed_from))
            named = False
        elif not changes or (line.startswith("+++ ") and before.startswith("--- ")):
            continue
        elif line.startswith("deleted file mode"):
            changes[-1].deleted = True
        elif line.startswith("rename from "):
            changes[-1].renamed_from = line.removeprefix("rename from ")
        elif line.startswith("-"):
            changes[-1].removed.append(line[1:].strip())
        elif line.startswith("+"):
            changes[-1].add(line[1:].strip(), continues=before.startswith("+"))
    return changes


def _path(header: str) -> str:
    path = header[4:].partition("\t")[0].strip('" ')
    return "" if path == "/dev/null" else re.sub("^[ab]/", "", path)
