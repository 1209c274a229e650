"""The child process in which a check's Python function runs. It reads pickled work and writes JSON lines."""

import inspect
import json
import os
import pickle
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType

from demur.core.evidence import ProbeResult
from demur.core.items import Work

_RESULTS = {True: ProbeResult.CONFIRMS, False: ProbeResult.REFUTES, None: ProbeResult.UNKNOWN}
_CODES = {True: "succeeded", False: "failed", None: "no-opinion"}


def serve(folder: str, source: str, name: str) -> None:
    """Writes why the function cannot be loaded, or null, and then an answer for each piece of work."""
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    # The function's own input and output must stay out of those pipes.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def send(answer: object) -> None:
        sys.stdout.flush()
        print(json.dumps(answer), file=answers, flush=True)

    sys.path.insert(0, folder)
    try:
        module = _load_file(Path(folder, source)) if source.endswith(".py") else import_module(source)
    except (Exception, SystemExit) as error:
        send(f"{source} cannot be loaded: {type(error).__name__}: {error}")
        return
    if not callable(function := getattr(module, name, None)):
        send(f"{source} has no function called {name!r}")
        return
    send(None)
    while requests.peek(1):
        send(_call(function, f"{source}:{name}", pickle.load(requests)))


def _load_file(path: Path) -> ModuleType:
    loader = SourceFileLoader(f"demur_check_{path.stem}", str(path))
    module = sys.modules[loader.name] = ModuleType(loader.name)
    module.__file__ = loader.path
    loader.exec_module(module)
    return module


def _call(function: Callable[[Work], object], label: str, work: Work) -> tuple[ProbeResult, str, str]:
    try:
        answer = function(work)
    except AssertionError as error:
        line = inspect.trace()[-1].code_context or [""]
        return (
            ProbeResult.REFUTES,
            "failed",
            str(error) or f"An assertion in {label} failed. {line[0].strip()}",
        )
    except (Exception, SystemExit) as error:
        return ProbeResult.SUSPECTS, "crashed", f"{label} raised {type(error).__name__}: {error}"
    match answer:
        case True | False | None:
            return _RESULTS[answer], _CODES[answer], f"{label} returned {answer}."
        case (True | False | None as verdict, str(message)):
            return _RESULTS[verdict], _CODES[verdict], message
    return (
        ProbeResult.SUSPECTS,
        "odd-answer",
        f"{label} returned {type(answer).__name__}, not True, False or None.",
    )
