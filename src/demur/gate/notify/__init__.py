"""Telling people that something has started to wait, or that an alarm has risen."""

from collections.abc import Sequence

from demur.config.notify import NoticeEvent
from demur.core.entries import Entry
from demur.core.queue import Act
from demur.core.subjects import ManuscriptSubject
from demur.risk.clusters import sources_of
from demur.workspace import Workspace


def announce_entries(workspace: Workspace, entries: Sequence[Entry]) -> None:
    """To check an agent's work is to trust the project's config. A manuscript may have brought its own."""
    if not workspace.config.recipients:
        return
    happened = {
        NoticeEvent.WAITING: any(entry.needs_person for entry in entries),
        NoticeEvent.ALARM: any(sources_of(entry.upstream, entry.evidence) for entry in entries),
    }
    agents_work = any(
        entry.kind.takes_judgement and not isinstance(entry.subject, ManuscriptSubject) for entry in entries
    )
    events = {event for event in happened if happened[event]}
    _announce(workspace, events, runs_code=workspace.config.named or agents_work)


def announce_decision(workspace: Workspace, act: Act) -> None:
    """Calling an item bad can raise an alarm. Reviewing runs no code of a config that was merely found."""
    if act is Act.BAD:
        _announce(workspace, {NoticeEvent.ALARM}, runs_code=workspace.config.named)


def _announce(workspace: Workspace, events: set[NoticeEvent], *, runs_code: bool) -> None:
    if events and workspace.config.recipients and not workspace.dry_run:
        from demur.gate.notify.notifier import Notifier

        notifier = workspace.shared(Notifier, lambda: Notifier(workspace), Notifier.close)
        notifier.schedule(workspace, events, runs_code=runs_code)
