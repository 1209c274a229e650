"""Calls a Python function from the config."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

from demur.checks.base import Observation
from demur.checks.keys import Keys
from demur.config.programs import find_function
from demur.core.evidence import Result
from demur.core.excerpts import one_line
from demur.core.items import Work

_RESULTS = {True: Result.CONFIRMS, False: Result.REFUTES, None: Result.UNKNOWN}


class Function:
    def __init__(self, reference: str, folder: Path, keys: Keys) -> None:
        self._reference = reference
        self._function = find_function(reference, folder)
        self._keys = keys
        self.criterion = f"{reference} returns True."

    def observe(self, work: Work) -> Observation:
        result, message = self._call(work)
        return result, one_line(self._keys.hide(message), 300)

    def _call(self, work: Work) -> Observation:
        try:
            # Standard output is for the report alone.
            with redirect_stdout(sys.stderr):
                answer = self._function(work)
        except AssertionError as error:
            return Result.REFUTES, str(error) or f"An assertion in {self._reference} failed."
        except (Exception, SystemExit) as error:
            return Result.SUSPECTS, f"{self._reference} raised {type(error).__name__}: {error}"
        match answer:
            case True | False | None:
                return _RESULTS[answer], f"{self._reference} returned {answer}."
            case (True | False | None as verdict, str(message)):
                return _RESULTS[verdict], message
        return (
            Result.SUSPECTS,
            f"{self._reference} returned {type(answer).__name__}, not True, False or None.",
        )
