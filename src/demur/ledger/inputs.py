"""The files that runs have read, so that no report is ever written over one."""

import os
from collections.abc import Iterable
from pathlib import Path

from demur.codec import content_key
from demur.ledger.journal import Journal

TOPIC = "input"


def record_inputs(journal: Journal, paths: Iterable[Path]) -> None:
    """Each file is recorded once, however many runs read it."""
    with journal.database.write():
        for path in sorted({path.resolve() for path in paths if path.is_file()}):
            if not was_an_input(journal, path):
                journal.append(TOPIC, _key(path), {})


def was_an_input(journal: Journal, path: Path) -> bool:
    return journal.latest(TOPIC, _key(path.resolve())) is not None


def _key(path: Path) -> str:
    return content_key(os.path.normcase(path))
