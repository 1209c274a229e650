"""Runs a command from the config. The item reaches it as data, never as part of the command line."""

import json
import re
import shlex
import subprocess
from collections import deque
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread
from typing import IO

from demur.checks.declared import CheckOutcome
from demur.checks.fingerprints import Fingerprint
from demur.checks.processes import contained
from demur.config.checks import CheckConfig
from demur.config.programs import find_program
from demur.core.evidence import ProbeResult
from demur.core.excerpts import one_line, without_colour
from demur.core.items import Json, Message, Work
from demur.masking import Masker

_CHUNK_BYTES = 8192
_TELLING = re.compile(r"error|fail|panic|assert|denied", re.IGNORECASE)


class _Printed:
    """The end of a command's output, and a fingerprint of all of it."""

    def __init__(self) -> None:
        self.fingerprint = Fingerprint()
        self._tail = deque[str](maxlen=2)

    def drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            # A chunk ends with a line, so that no timing is cut in two.
            while chunk := pipe.read(_CHUNK_BYTES) + pipe.readline(_CHUNK_BYTES):
                text = without_colour(chunk.decode(errors="replace"))
                self._tail.append(text)
                self.fingerprint.add(text)

    @property
    def ending(self) -> str:
        return "".join(self._tail.copy())


class CommandTest:
    def __init__(self, check: CheckConfig, masker: Masker) -> None:
        self._check = check
        self._masker = masker
        self._words = [find_program(check.run[0], check.folder), *check.run[1:]]
        self._line = masker.mask(shlex.join([Path(check.run[0]).name, *check.run[1:]]))
        self._label = f"`{one_line(self._line, 50)}`"
        self.criterion = f"{self._label} exits with status 0 within {check.timeout:g} s."

    def run(self, work: Work) -> CheckOutcome:
        environment = self._masker.environment_without_keys() | {
            "DEMUR_ID": work.id,
            "DEMUR_CLASS": work.item_class,
        }
        printed = _Printed()
        try:
            status = self._wait_for(json.dumps(_as_json(work)).encode(), environment, printed)
        except subprocess.TimeoutExpired:
            message = f"{self._label} timed out and was stopped after {self._check.timeout:g} s."
            return CheckOutcome(ProbeResult.SUSPECTS, "timed-out", message, self._line)
        except (OSError, ValueError) as error:
            message = f"{self._label} could not start: {one_line(str(error))}"
            return CheckOutcome(ProbeResult.SUSPECTS, "not-started", message)
        if status == 0:
            return CheckOutcome(ProbeResult.CONFIRMS, "succeeded", f"{self._label} exited with status 0.")
        ending = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
        cause = _telling_line(self._masker.mask(printed.ending))
        message = f"{self._label} {ending}{f': {cause}' if cause else '.'}"
        return CheckOutcome(
            ProbeResult.REFUTES, "failed", message, f"{self._line} {status} {printed.fingerprint}"
        )

    def _wait_for(self, item: bytes, environment: Mapping[str, str], printed: _Printed) -> int:
        # From a file, the item cannot block us when the command does not read it.
        with TemporaryFile() as stdin:
            stdin.write(item + b"\n")
            stdin.seek(0)
            pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            with contained(self._words, cwd=self._check.folder, env=environment, **pipes) as process:
                reader = Thread(target=printed.drain, args=(process.stdout,), daemon=True)
                reader.start()
                status = process.wait(self._check.timeout)
        # A daemon that left the group may hold the pipe open for ever.
        reader.join(timeout=1)
        return status


def _telling_line(printed: str) -> str:
    """Picks the last line that speaks of a failure, or else the last line."""
    lines = [line for line in printed.splitlines() if line.strip()] or [""]
    return one_line(next(filter(_TELLING.search, reversed(lines)), lines[-1]).strip("= "), 160)


def _as_json(work: Work) -> Json:
    return {
        "id": work.id,
        "class": work.item_class,
        "task": work.task,
        "output": work.output,
        "source": work.source,
        "diff": work.diff,
        "messages": [_in_chat_format(message) for message in work.messages],
    }


def _in_chat_format(message: Message) -> Json:
    calls = [
        {
            "id": call.id,
            "type": "function",
            "function": {
                "name": call.name,
                "arguments": call.arguments
                if isinstance(call.arguments, str)
                else json.dumps(call.arguments),
            },
        }
        for call in message.tool_calls
    ]
    optional = {"tool_calls": calls, "tool_call_id": message.tool_call_id, "is_error": message.is_error}
    return {"role": message.role, "content": message.content} | {k: v for k, v in optional.items() if v}
