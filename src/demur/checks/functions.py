"""Calls a Python function from the config, in a process of its own so that its time limit can hold."""

import json
import os
import pickle
import subprocess
import sys
import weakref
from contextlib import ExitStack, suppress
from functools import lru_cache
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Lock, Thread
from typing import IO, Any

from demur.checks.declared import CheckOutcome
from demur.checks.fingerprints import fingerprint
from demur.checks.processes import contained
from demur.config.checks import CheckConfig
from demur.config.programs import split_reference
from demur.core.errors import InputError
from demur.core.evidence import ProbeResult
from demur.core.excerpts import one_line
from demur.core.items import Work
from demur.core.location import Location
from demur.masking import Masker

_START = (
    "import json, sys; sys.path[:] = json.loads(sys.argv.pop()); "
    "from demur.checks.function_host import serve; serve(*sys.argv[1:])"
)
LOADING_SECONDS = 10.0
"""Starting Python and importing the module may take this long beyond the check's own limit."""


class _HostProcess:
    """Keeps one function loaded between items, and starts afresh after a crash or a timeout."""

    def __init__(self, folder: Path, source: str, name: str) -> None:
        self._arguments = [str(folder), source, name]
        self._lock = Lock()
        self._running = ExitStack()
        self._requests: IO[bytes] | None = None
        self._answers = SimpleQueue[bytes]()
        weakref.finalize(self, self._running.close)

    def ask(self, work: Work, timeout: float) -> Any:
        """Raises ImportError, TimeoutError, or EOFError if the process died."""
        with self._lock:
            try:
                requests = self._requests or self._start(timeout + LOADING_SECONDS)
                with suppress(BrokenPipeError):
                    pickle.dump(work, requests)
                    requests.flush()
                return self._answer(timeout)
            except BaseException:
                self._requests = None
                self._running.close()
                raise

    def _start(self, timeout: float) -> IO[bytes]:
        words = [sys.executable, "-P", "-c", _START, *self._arguments, json.dumps(list(map(str, sys.path)))]
        process = self._running.enter_context(contained(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
        assert process.stdin
        self._running.callback(_close, process.stdin)
        self._answers = SimpleQueue()
        Thread(target=_forward, args=(process.stdout, self._answers), daemon=True).start()
        if problem := self._answer(timeout):
            raise ImportError(problem)
        self._requests = process.stdin
        return process.stdin

    def _answer(self, timeout: float) -> Any:
        try:
            line = self._answers.get(timeout=timeout)
        except Empty:
            raise TimeoutError from None
        if not line.endswith(b"\n"):
            raise EOFError
        return json.loads(line)


def _forward(pipe: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    with pipe:
        for line in pipe:
            lines.put(line)
    lines.put(b"")


def _close(pipe: IO[bytes]) -> None:
    with suppress(BrokenPipeError):
        pipe.close()


@lru_cache(maxsize=4)
def _shared_host(folder: Path, source: str, name: str, surroundings: object) -> _HostProcess:
    """A program that calls `demur.check` in a loop loads its function once, unless `surroundings` change."""
    return _HostProcess(folder, source, name)


class FunctionTest:
    def __init__(
        self, reference: str, check: CheckConfig, masker: Masker, declared_at: Location | None
    ) -> None:
        self._reference = reference
        self._check = check
        self._masker = masker
        self._declared_at = declared_at
        self._host: _HostProcess | None = None
        self.criterion = f"{reference} returns True within {check.timeout:g} s."

    def run(self, work: Work) -> CheckOutcome:
        try:
            result, code, said = self._hosted().ask(work, self._check.timeout)
        except ImportError as error:
            raise InputError(f"check.python: {self._masker.mask(str(error))}", self._declared_at) from None
        except TimeoutError:
            message = f"{self._reference} timed out and was stopped after {self._check.timeout:g} s."
            return CheckOutcome(ProbeResult.SUSPECTS, "timed-out", message, self._reference)
        except EOFError:
            return CheckOutcome(ProbeResult.SUSPECTS, "crashed", f"{self._reference} ended its process.")
        message = one_line(self._masker.mask(said), 300)
        return CheckOutcome(ProbeResult(result), code, message, f"{self._reference} {fingerprint(said)}")

    def _hosted(self) -> _HostProcess:
        if self._host is None:
            folder = self._check.folder
            surroundings = Path.cwd(), frozenset(os.environ.items()), tuple(sys.path)
            self._host = _shared_host(folder, *split_reference(self._reference, folder), surroundings)
        return self._host
