"""Batches notices: a running process tells at most one every so often, and the rest when it ends."""

import logging
import threading
from collections.abc import Iterator

from demur.config.notify import NoticeEvent, NotifyConfig
from demur.core.errors import DemurError, InputError
from demur.gate.notify.delivery import NotifyError, deliver, destination_of, name_of
from demur.workspace import Workspace

_LOG = logging.getLogger("demur")


class Notifier:
    """Sends from timers, so that no item waits for a recipient. A failure is only logged."""

    def __init__(self, workspace: Workspace) -> None:
        self._ledger, self._config = workspace.ledger, workspace.config
        self._timers: dict[NotifyConfig, threading.Timer] = {}
        self._alarms_due: set[NotifyConfig] = set()
        self._warned: set[str] = set()
        self._closed = False
        self._changing, self._sending = threading.Lock(), threading.Lock()

    def schedule(self, workspace: Workspace, events: set[NoticeEvent], *, runs_code: bool) -> None:
        """Consent is settled here, on the caller's thread, where a person can be asked."""
        for recipient in self._config.recipients:
            if events.isdisjoint(recipient.events):
                continue
            try:
                allowed = runs_code if recipient.run else workspace.consent.allows(destination_of(recipient))
            except NotifyError as error:
                self._warn_once(workspace, f"demur {error}.")
                continue
            if allowed:
                self._start_timer(recipient, alarms=NoticeEvent.ALARM in events)
            elif recipient.run and NoticeEvent.WAITING in events:
                self._warn_once(
                    workspace,
                    f"Not running {name_of(recipient)} for a manuscript, since its config was only found. "
                    "To allow it, name the config with --config.",
                )

    def close(self) -> None:
        with self._changing:
            self._closed, due = True, dict(self._timers)
        for recipient, timer in due.items():
            timer.cancel()
            self._send(recipient)
        with self._sending:  # A timer may still be delivering, and needs the ledger.
            pass

    def _warn_once(self, workspace: Workspace, warning: str) -> None:
        if warning not in self._warned:
            self._warned.add(warning)
            workspace.tell(warning)

    def _start_timer(self, recipient: NotifyConfig, *, alarms: bool) -> None:
        with self._changing:
            if alarms:
                self._alarms_due.add(recipient)
            if recipient not in self._timers and not self._closed:
                timer = self._timers[recipient] = threading.Timer(recipient.every, self._send, [recipient])
                timer.daemon = True
                timer.start()

    def _send(self, recipient: NotifyConfig) -> None:
        with self._sending:
            with self._changing:
                if not self._timers.pop(recipient, None):
                    return
                alarms = recipient in self._alarms_due
                self._alarms_due.discard(recipient)
            try:
                deliver(self._ledger, self._config, recipient, alarms=alarms)
            except DemurError as error:
                _LOG.warning("demur %s. The next notice will include this news.", error)
                self._start_timer(recipient, alarms=alarms)


def notify_now(workspace: Workspace, *, everything: bool) -> Iterator[str | NotifyError]:
    """Tells each recipient at once, and gives what became of each."""
    ledger, config = workspace.ledger, workspace.config
    if not config.recipients:
        raise InputError("the config has no [[notify]] table, so there is nobody to tell")
    for recipient in config.recipients:
        try:
            if not (recipient.run or workspace.consent.allows(destination_of(recipient))):
                raise NotifyError(recipient, "no consent")
            text = deliver(ledger, config, recipient, alarms=True, everything=everything)
        except NotifyError as error:
            yield error
        else:
            yield f"Told {name_of(recipient)}: “{text}”" if text else f"No news for {name_of(recipient)}."
