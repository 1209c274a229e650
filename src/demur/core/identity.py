"""When two items are the same work, and when one is a new version of the other."""

import hashlib
import json

from demur.core.items import Item, Kind, Message

KEY_VERSION = 2
"""A change to the list in `item_key` needs a new version, and a migration that maps the old keys."""


def item_key(item: Item) -> str:
    """Hashes what was judged. Places, ids, the producer and its rationale are only labels."""
    work = item.work
    content = {
        "task": work.task,
        "output": work.output,
        "source": work.source or None,
        "messages": [_message(message) for message in work.messages] or None,
        "diff": work.diff or None,
        "cut_off": work.cut_off,
        "context": item.context,
    }
    judged = {
        "version": KEY_VERSION,
        "kind": item.kind,
        # A reference's class is demur's guess at its genre. Any other class chooses the checks.
        "class": None if item.kind is Kind.REFERENCE else work.item_class,
        "votes": sorted((vote.judge, vote.verdict, vote.confidence or 0) for vote in item.votes),
        # Where only votes were recorded, the id is all that is known of the work.
        "content": {name: part for name, part in content.items() if part is not None} or work.id,
    }
    return _digest(judged)


def _message(message: Message) -> object:
    """The ids of calls are left out, since each run of an agent makes up new ones."""
    calls = [(call.name, call.arguments) for call in message.tool_calls]
    return message.role, message.content, calls, message.is_error


def record_lineage(item: Item, origin: str, *, is_file: bool) -> str | None:
    """Names the work that a record is a version of: the same id and task, from the same origin.

    A row number says nothing about the work, so it counts only in a file, and only beside a task.
    """
    work = item.work
    is_named, has_task = not work.id.isdecimal(), bool(work.task or work.source)
    if is_named + has_task + is_file < 2:
        return None
    return _digest([origin, work.id, work.task, work.source])


def manuscript_lineage(path: str, first_run: str = "") -> str:
    """Names a manuscript across its revisions. `first_run` sets apart a different paper at the same path."""
    return _digest([path, first_run])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]
