"""A file that is one conversation: a list of messages in any form that demur reads, or a message a line."""

from collections.abc import Iterable, Iterator

from demur.agents.importers.sessions import Session
from demur.agents.records.dialects import is_message
from demur.agents.records.endings import early_stop, open_loop
from demur.agents.records.exchanges import is_reply_body
from demur.agents.records.fields import NEEDS_CONTENT, has_content
from demur.agents.records.leftovers import others
from demur.agents.records.messages import first_of
from demur.core.errors import InputError
from demur.core.importer import Importer, LoggedRun, Record
from demur.core.items import Json

_OWN_RECORD = frozenset({"choices", "done", "custom_id", "task", "class"})
"""A reply of an API, or the user's own record, is an item by itself."""


class Conversation(Importer):
    title = "a conversation"
    resembles_items = True
    general = True

    def recognises(self, record: Json) -> bool:
        """Replies of Anthropic's API alone are an item each."""
        is_reply = is_reply_body(record) and not _is_output_item(record)
        if has_content(record) and {"call_id", "callId", "arguments"}.isdisjoint(record):
            return False  # Of all messages, only a tool's has an output.
        return (is_message(record) and not is_reply) or _is_wrapped(record)

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun]:
        lines = list(records)
        session, is_log = Session(lines[0][1]), any(_is_wrapped(line) for line, _ in lines)
        for line, location in lines:
            if is_log and not _is_wrapped(line):
                session.skip(line, location)
                continue
            message = line["message"] if is_log else line
            if is_log:
                session.skipped.append((others(line, "type", "message"), location))
            if not is_message(message) and "type" not in message and "role" not in message:
                raise InputError(
                    f"this is no message, as the others in the file are. {NEEDS_CONTENT}", location
                )
            session.add(*session.read(message, location))
            session.model = first_of(message, "model", "model_name") or session.model
            session.cut_off = early_stop(message)
        # A chat that people or a simulator wrote may well end in the user's goodbye.
        roles = [turn.role for turn in session.messages]
        is_frameworks = session.translated or any(_is_output_item(line) for line, _ in lines)
        if is_frameworks or roles[-1:] == ["tool"] or "assistant" not in roles:
            session.cut_off = session.cut_off or open_loop(session.messages)
        yield session.as_run(None, None, ends_in_text=False)


def _is_wrapped(record: Json) -> bool:
    """Several agents log lines such as {"type": "message", "message": {…}} between lines of other types."""
    return is_message(record.get("message")) and _OWN_RECORD.isdisjoint(record)


def _is_output_item(record: Json) -> bool:
    return "model" not in record and "status" in record
