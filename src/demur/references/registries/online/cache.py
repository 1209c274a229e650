"""Answers already had. A failure is never kept, and nothing is kept long: papers get retracted."""

import hashlib
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path

from demur.references.matching.records import Record
from demur.references.registries.storage import LAYOUT, pack, unpack, unwritable

DAY = 24 * 3600
FOUND_SECONDS = 7 * DAY
ABSENT_SECONDS = DAY


class AnswerCache:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(folder / "look-ups.db", timeout=30, isolation_level=None)
            self._database.execute(
                "CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, until, records)"
            )
            self._database.execute("DELETE FROM answers WHERE until < ?", (time.time(),))
        except (OSError, sqlite3.Error) as error:
            raise unwritable(folder, error) from error

    def close(self) -> None:
        self._database.close()

    def get(self, question: str) -> list[Record] | None:
        row = self._database.execute(
            "SELECT records FROM answers WHERE key = ?", (_key(question),)
        ).fetchone()
        return None if row is None else [unpack(line) for line in row[0].splitlines()]

    def put(self, question: str, records: Sequence[Record]) -> None:
        until = time.time() + (FOUND_SECONDS if records else ABSENT_SECONDS)
        row = (_key(question), until, b"\n".join(map(pack, records)))
        try:
            self._database.execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?)", row)
        except sqlite3.Error as error:
            raise unwritable(self._folder, error) from error


def _key(question: str) -> bytes:
    return hashlib.sha256(f"{LAYOUT} {question}".encode()).digest()
