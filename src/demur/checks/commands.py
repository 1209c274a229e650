"""Runs a command from the config. The item reaches it as data, never as part of the command line."""

import atexit
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from threading import Thread
from typing import IO

from demur.checks.base import Observation
from demur.checks.keys import Keys
from demur.config.checks import CheckConfig
from demur.config.programs import find_program
from demur.core.evidence import Result
from demur.core.excerpts import one_line, without_colour
from demur.core.items import Json, Message, Work

_CHUNK_BYTES = 8192
_TELLING = re.compile(r"error|fail|panic|assert|denied", re.IGNORECASE)


class Command:
    def __init__(self, check: CheckConfig, keys: Keys) -> None:
        self._check = check
        self._keys = keys
        self._words = [find_program(check.run[0], check.folder), *check.run[1:]]
        self._label = f"`{one_line(keys.hide(shlex.join([Path(check.run[0]).name, *check.run[1:]])), 50)}`"
        self.criterion = f"{self._label} exits with status 0 within {check.timeout:g} s."

    def observe(self, work: Work) -> Observation:
        environment = self._keys.environment_without() | {"DEMUR_ID": work.id, "DEMUR_CLASS": work.item_class}
        try:
            status, printed = self._run(json.dumps(_as_json(work)).encode(), environment)
        except subprocess.TimeoutExpired:
            return (
                Result.SUSPECTS,
                f"{self._label} timed out and was stopped after {self._check.timeout:g} s.",
            )
        except (OSError, ValueError) as error:
            return Result.SUSPECTS, f"{self._label} could not start: {one_line(str(error))}"
        if status == 0:
            return Result.CONFIRMS, f"{self._label} exited with status 0."
        ending = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
        cause = _telling_line(self._keys.hide(without_colour(printed)))
        return Result.REFUTES, f"{self._label} {ending}{f': {cause}' if cause else '.'}"

    def _run(self, item: bytes, environment: Mapping[str, str]) -> tuple[int, str]:
        """The exit status, and the end of what was printed."""
        # From a file, the item cannot block us when the command does not read it.
        with TemporaryFile() as stdin:
            stdin.write(item + b"\n")
            stdin.seek(0)
            process = subprocess.Popen(
                self._words,
                cwd=self._check.folder,
                env=environment,
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        # In a session of its own the command does not hear Ctrl-C, and would outlive demur.
        kill = atexit.register(partial(_kill_group, process))
        tail = deque[bytes](maxlen=2)
        reader = Thread(target=_drain, args=(process.stdout, tail), daemon=True)
        reader.start()
        try:
            status = process.wait(self._check.timeout)
        finally:
            kill()
            atexit.unregister(kill)
            # A daemon that left the group may hold the pipe open for ever.
            reader.join(timeout=1)
        return status, b"".join(tail.copy()).decode(errors="replace")


def _drain(pipe: IO[bytes], tail: deque[bytes]) -> None:
    with pipe:
        while chunk := pipe.read(_CHUNK_BYTES):
            tail.append(chunk)


def _kill_group(process: subprocess.Popen[bytes]) -> None:
    if sys.platform == "win32":
        process.kill()
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _telling_line(printed: str) -> str:
    """The last line that speaks of a failure, or else the last line."""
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
