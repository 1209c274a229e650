"""What a caller may choose about one run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from demur.gate.probing import Prober
from demur.judges.functions import JudgeFunction

Progress = Callable[[int], Callable[[], None]]
"""Told the number of items, it gives what to call after each."""


@dataclass(frozen=True, slots=True)
class CheckOptions:
    since: str | None = None
    judge: str | None = None
    """The cross-model for references."""
    fresh: bool = False
    """Ask the judges again, though their votes are in the ledger."""
    progress: Progress = lambda total: lambda: None
    prober: Prober | None = None
    """The probes of a gate that stays open. By default the config's are loaded."""
    judges: Sequence[JudgeFunction] = ()
    task: str | None = None
    item_class: str | None = None
    """This and `task` take the place of each run's own."""
    uploaded: bool = False
    """The files were sent to a server. Its config did not come with them, and they reach no other file."""
    in_processes: bool = False
    """Several manuscripts may be read in further processes, which not every program that calls us allows."""
    waivers: Sequence[Path] = ()
    """The files of waivers that the user has named. No other counts."""


PLAIN = CheckOptions()
