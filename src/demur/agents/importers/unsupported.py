"""Logs that demur knows by sight and does not read. Naming one is better advice than a list of fields."""

from collections.abc import Iterable

from demur.agents.records.messages import inside
from demur.agents.records.text_files import not_read
from demur.core.errors import InputError
from demur.core.importer import Importer, LoggedRun, Record
from demur.core.items import Json

_KEYS = {
    "a ChatGPT export": {"mapping", "current_node"},
    "a Claude.ai export": {"chat_messages", "uuid"},
    "a GitHub Copilot chat": {"requests", "responderUsername"},
    "Cline's or Roo Code's record of its screen": {"ts", "type", "say"},
    "a session of Google's Agent Development Kit": {"events", "state", "appName"},
}
_HOOK_KEYS = {"hook_event_name", "session_id"}


class Unsupported(Importer):
    title = "a log that demur does not read"
    resembles_items = True
    general = True

    def recognises(self, record: Json) -> bool:
        return record.keys() >= _HOOK_KEYS or _title(record) is not None

    def runs(self, records: Iterable[Record]) -> Iterable[LoggedRun]:
        record, location = next(given for given in records if self.recognises(given[0]))
        if title := _title(record):
            raise not_read(title, location)
        raise InputError(
            "this is a hook's payload; pipe it to `demur hook`, or check its transcript_path", location
        )


def _title(record: Json) -> str | None:
    if record.get("type") == "session.start" and "data" in record:
        return "a GitHub Copilot CLI session"
    if "spans" in (record.get("data") or ()) and "info" in record:
        return "an MLflow trace"
    messages = record.get("messages")
    if isinstance(messages, list) and messages and inside(messages[0], "info", "sessionID"):
        return "an OpenCode export"
    return next((title for title, keys in _KEYS.items() if keys <= record.keys()), None)
