"""Claude Code's session logs and its `stream-json` output: an item a session, and one a subagent."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from demur.agents.importers.runs import Run
from demur.agents.records.fields import Record
from demur.agents.records.messages import first_of, messages_from
from demur.core.items import Json, Message
from demur.core.location import Location

ITEM_CLASS = "claude-code"

_NO_MODEL = "<synthetic>"
_HARNESS_TAGS = ("<local-command-", "<system-reminder>", "<task-notification>", "<ide_")


@dataclass
class _Thread:
    location: Location
    messages: list[Message] = field(default_factory=list)
    model: str | None = None
    last_reply: str | None = None

    def add(self, line: Json, location: Location) -> None:
        message = {"role": line["type"]} | line["message"]
        turns = [_from_its_author(turn, line) for turn in messages_from([message], location)]
        reply = message.get("id")
        # One reply is logged a block a line.
        if reply and reply == self.last_reply and self.messages[-1].role == turns[0].role == "assistant":
            turns[0] = _joined(self.messages.pop(), turns[0])
        self.messages += turns
        self.last_reply = reply
        if message.get("model") not in (None, _NO_MODEL):
            self.model = message["model"]


def recognises(record: Json) -> bool:
    return (_is_message(record) and not {"uuid", "sessionId", "session_id"}.isdisjoint(record)) or (
        record.get("type") == "result" and "session_id" in record
    )


def runs(records: Iterable[Record]) -> Iterator[Run]:
    threads: dict[str, _Thread] = {}
    branches: dict[str, str] = {}
    for line, location in records:
        session = first_of(line, "sessionId", "session_id") or ""
        if line.get("type") == "result" and session not in threads:
            # With `--output-format json`, the result is all there is.
            threads[session] = _Thread(location, [Message("assistant", str(line.get("result") or ""))])
        if line.get("uuid") in branches:
            continue  # A resumed session repeats earlier lines.
        branch = _branch(line, branches)
        if "uuid" in line:
            branches[line["uuid"]] = branch
        if _is_message(line):
            name = f"{session}/{branch}" if branch else session
            threads.setdefault(name, _Thread(location)).add(line, location)
    for name, thread in threads.items():
        yield Run(name, ITEM_CLASS, thread.location, thread.messages, thread.model)


def _is_message(line: Json) -> bool:
    return line.get("type") in ("user", "assistant") and isinstance(line.get("message"), dict)


def _branch(line: Json, branches: dict[str, str]) -> str:
    """Empty in the main conversation. Older logs name no subagent, so its first line stands for it."""
    if not line.get("isSidechain"):
        return str(line.get("parent_tool_use_id") or "")
    return str(line.get("agentId") or branches.get(line.get("parentUuid", "")) or line.get("uuid"))


def _from_its_author(turn: Message, line: Json) -> Message:
    """What the harness says in the user's name is neither the task nor the user's consent."""
    is_harness = line.get("isMeta") or line.get("isCompactSummary") or _is_all_markup(turn.content)
    return replace(turn, role="system") if turn.role == "user" and is_harness else turn


def _is_all_markup(text: str) -> bool:
    return text.startswith(_HARNESS_TAGS) and text.rstrip().endswith(">")


def _joined(earlier: Message, later: Message) -> Message:
    text = "\n".join(filter(None, (earlier.content, later.content)))
    return Message("assistant", text, earlier.tool_calls + later.tool_calls)
