"""Calls a recipient's command or webhook with what is new."""

import json
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryFile

from demur.checks.processes import contained
from demur.config import Config
from demur.config.judges import is_loopback
from demur.config.notify import NotifyConfig, checked_webhook
from demur.config.programs import find_program
from demur.core.errors import DemurError
from demur.gate.notify.notices import claim_notice, give_back
from demur.ledger import Ledger
from demur.masking.variables import environment_without_keys
from demur.outbound.consent import Destination, host_of
from demur.outbound.webhook import WebhookError, post_json


class NotifyError(DemurError):
    """A recipient was not told. Its news is kept for the next notice."""

    def __init__(self, recipient: NotifyConfig, problem: object) -> None:
        super().__init__(f"could not notify {name_of(recipient)}: {problem}")


def name_of(recipient: NotifyConfig) -> str:
    if recipient.run:
        return f"the command {Path(recipient.run[0]).name}"
    return (
        f"the webhook at {host_of(recipient.url)}" if recipient.url else f"the webhook in {recipient.url_env}"
    )


def destination_of(recipient: NotifyConfig) -> Destination:
    url = _address(recipient)
    content = "ids, classes and text" if recipient.include_text else "ids and classes"
    local = recipient.local and is_loopback(url)
    return Destination(host_of(url), "a webhook", f"alarms and the {content} of waiting items", local)


def deliver(
    ledger: Ledger, config: Config, recipient: NotifyConfig, *, alarms: bool, everything: bool = False
) -> str | None:
    """Gives the notice's text, or None if there was no news. The caller has seen to consent and trust."""
    notice = claim_notice(ledger, recipient, alarms=alarms, everything=everything)
    if notice is None:
        return None
    body, text = json.dumps(notice.body).encode(), str(notice.body["text"])
    try:
        if recipient.run:
            _run(recipient, config, body, text)
        else:
            post_json(_address(recipient), body, recipient.timeout, local=destination_of(recipient).local)
    except BaseException as error:
        give_back(ledger, recipient, notice)
        if isinstance(error, WebhookError | OSError | ValueError):
            raise NotifyError(recipient, error) from None
        raise
    return text


def _address(recipient: NotifyConfig) -> str:
    url = recipient.url or os.environ.get(recipient.url_env or "")
    if not url:
        raise NotifyError(recipient, "that variable is not set")
    try:
        return checked_webhook(url)
    except ValueError:
        raise NotifyError(recipient, "that variable holds no http or https address") from None


def _run(recipient: NotifyConfig, config: Config, body: bytes, text: str) -> None:
    """The notice reaches the command as data. Its output is dropped, since demur's may be a protocol."""
    words = [find_program(recipient.run[0], recipient.folder), *recipient.run[1:]]
    environment = environment_without_keys(config) | {"DEMUR_NOTICE": text}
    with TemporaryFile() as stdin:
        stdin.write(body + b"\n")
        stdin.seek(0)
        pipes = {"stdin": stdin, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with contained(words, cwd=recipient.folder, env=environment, **pipes) as process:
            try:
                status = process.wait(recipient.timeout)
            except subprocess.TimeoutExpired:
                raise NotifyError(recipient, f"it was stopped after {recipient.timeout:g} s") from None
    if status:
        raise NotifyError(recipient, f"it exited with status {status}")
