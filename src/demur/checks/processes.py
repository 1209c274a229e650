"""Child processes that cannot outlive demur."""

import atexit
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

# The pipe closes however demur ends. No signal handler could cover SIGKILL, or be set by a library.
_WATCHDOG = 'read group || exit; read closed; kill -s KILL -- "-$group"'


@contextmanager
def contained(words: Sequence[str], **options: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """Starts a process with Popen's options. It and its descendants end with the block, or with demur."""
    with ExitStack() as stack:
        if sys.platform == "win32":
            process = subprocess.Popen(words, **options)
            stack.callback(atexit.unregister, atexit.register(process.kill))
            stack.callback(process.wait)
            stack.callback(process.kill)
        else:
            watchdog = stack.enter_context(_watchdog())
            stack.callback(watchdog.kill)
            process = subprocess.Popen(words, start_new_session=True, **options)
            stack.callback(process.wait)
            stack.callback(_kill_group, process.pid)
            assert watchdog.stdin
            watchdog.stdin.write(b"%d\n" % process.pid)
        yield process


def exit_status(process: "subprocess.Popen[bytes]", seconds: float) -> int | None:
    """Gives None if it still runs after that time. Popen's own timeout polls, and so loses up to 50 ms."""
    waiter = threading.Thread(target=process.wait, daemon=True)
    waiter.start()
    waiter.join(min(seconds, threading.TIMEOUT_MAX))
    return process.returncode


def _watchdog() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env={},
        start_new_session=True,
    )


def _kill_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
