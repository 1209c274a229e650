"""Reads a session from a log that is still being written, and picks out the turn that has just ended."""

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from pkgutil import resolve_name

from demur.agents.importers.codex_calls import SHELL
from demur.agents.importers.sessions import SENT_BACK, last_turn
from demur.agents.records import LOOK_AHEAD, read_items, read_parts
from demur.agents.records.fields import EmptyFileError, Fields
from demur.agents.records.logs import logged_items
from demur.agents.records.messages import inside
from demur.agents.records.options import ReadOptions
from demur.core import limits
from demur.core.excerpts import one_line
from demur.core.items import Item, Kind, Message, Work
from demur.core.location import Location
from demur.hook.protocols import CODEX, Agent, HookError, HookEvent

LAG_SECONDS = (0.1, 0.3, 0.6)
CONTEXT_CHARS = 2000


def read_session(event: HookEvent, item_class: str) -> Item:
    """Gives the main conversation as far as the log has it, without demur's own feedback."""
    session = _logged(event, item_class)
    messages = _without_feedback(session.work.messages)
    return _with_messages(session, _before_the_call(messages, event) if event.agent is CODEX else messages)


def finished_session(event: HookEvent, item_class: str) -> Item:
    """An agent writes its log in the background, so the last words are taken from the payload."""
    session = _logged(event, item_class)
    for seconds in LAG_SECONDS:
        if _has_caught_up(session.work.messages, event.last_message):
            break
        time.sleep(seconds)
        session = _logged(event, item_class)
    return with_last_words(session, event)


def empty_session(event: HookEvent, item_class: str) -> Item:
    return Item(Work(event.session, item_class), Location(str(event.transcript or "<hook>")))


def with_last_words(session: Item, event: HookEvent) -> Item:
    messages, said = list(session.work.messages), event.last_message.strip()
    if not messages and event.request:
        messages.append(Message("user", event.request))
    if said and not _ends_in_reply(messages):
        messages.append(Message("assistant", said))
    elif said and said not in (reply := messages[_last_step(messages)]).content:
        whole = said if reply.content.strip() in said else f"{reply.content}\n\n{said}"
        messages[_last_step(messages)] = replace(reply, content=whole)
    session = _with_messages(session, _without_feedback(tuple(messages)))
    if not _ends_in_reply(messages):
        return session
    unread = tuple(part for part in session.unread if part.code != "cut-short")
    return replace(session, work=replace(session.work, cut_off=None), unread=unread)


def latest_turn(session: Item) -> Item:
    """Its id stays the same when the agent is sent back, so a new try replaces the last in the queue."""
    turn = last_turn(session)
    earlier = session.work.messages[: len(session.work.messages) - len(turn.work.messages)]
    number = 1 + sum(message.role == "user" for message in earlier)
    task = turn.work.task or next((each.content for each in turn.work.messages if each.role == "user"), None)
    if reply := next((each.content for each in reversed(earlier) if each.role == "assistant"), ""):
        # A request such as "yes, do that" tells a judge nothing on its own.
        task = (
            f"{task}\n\n(The session began with: {one_line(session.work.task or '', CONTEXT_CHARS)}\n"
            f"The agent had last said: {one_line(reply, CONTEXT_CHARS)})"
        )
    name = f"{session.id[: limits.NAME_CHARS // 2]}/turn-{number}"
    return replace(turn, work=replace(turn.work, id=name, task=task))


def _logged(event: HookEvent, item_class: str) -> Item:
    if event.transcript is None:
        raise HookError(f"{event.agent.title} gave no log of the session")
    try:
        items = list(_items_in(event.transcript, event.agent, ReadOptions(item_class=item_class)))
    except EmptyFileError:
        items = []
    # A half-written last line is an item of its own, and so is a subagent.
    runs = [item for item in items if item.kind is Kind.OUTPUT]
    main = [run for run in runs if run.id == event.session] or [run for run in runs if "/" not in run.id]
    return main[-1] if main else empty_session(event, item_class)


def _items_in(log: Path, agent: Agent, options: ReadOptions) -> Iterator[Item]:
    """Tries the agent's own importer first, since loading all of them takes longer than reading the log."""
    importer, parts = resolve_name(f"demur.agents.importers.{agent.importer}")(), read_parts(log, Fields({}))
    head = list(islice(parts, LOOK_AHEAD))
    with suppress(LookupError, TypeError):
        if any(importer.recognises(part[0]) for part in head if isinstance(part, tuple)):
            return logged_items(importer, chain(head, parts), options)
    return read_items(log, options=options)


def _before_the_call(messages: tuple[Message, ...], event: HookEvent) -> tuple[Message, ...]:
    """Codex logs the pending call under another name, and a script shows the calls that are to follow it.

    Left in, they would count as calls already made.
    """
    name = SHELL if event.tool == "Bash" else event.tool
    commands = (None, inside(event.arguments, "command"))
    since = max((step for step, turn in enumerate(messages) if turn.role in ("user", "tool")), default=0)
    for step, turn in enumerate(messages[since:], since):
        if any(
            call.name == name and inside(call.arguments, "command") in commands for call in turn.tool_calls
        ):
            return messages[:step]
    return messages


def _has_caught_up(messages: tuple[Message, ...], last_message: str) -> bool:
    """With the last words in hand, only the result of a call is worth waiting for."""
    awaits_result = not messages or bool(messages[_last_step(messages)].tool_calls)
    return not awaits_result if last_message else _ends_in_reply(messages)


def _last_step(messages: Sequence[Message]) -> int:
    """The harness's own notes do not count, but demur's feedback does: what follows it is a new reply."""
    steps = reversed(range(len(messages)))
    return next(
        (step for step in steps if messages[step].role != "system" or _is_feedback(messages[step])), -1
    )


def _ends_in_reply(messages: Sequence[Message]) -> bool:
    last = messages[_last_step(messages)] if messages else None
    return last is not None and last.role == "assistant" and not last.tool_calls


def _is_feedback(message: Message) -> bool:
    return message.role in ("user", "system") and SENT_BACK in message.content[:200]


def _without_feedback(messages: tuple[Message, ...]) -> tuple[Message, ...]:
    """A reply that was sent back goes too once the agent goes on, or it could never be corrected."""
    kept: list[Message] = []
    was_sent_back = False
    for message in messages:
        if _is_feedback(message):
            was_sent_back = _ends_in_reply(kept)
            continue
        if was_sent_back and message.role == "assistant":
            del kept[_last_step(kept)]
        was_sent_back &= message.role == "system"
        kept.append(message)
    return tuple(kept)


def _with_messages(session: Item, messages: tuple[Message, ...]) -> Item:
    said = (each.content for each in reversed(messages) if each.role == "assistant" and each.content)
    return replace(session, work=replace(session.work, messages=messages, output=next(said, None)))
