"""Backups, moves and exports. Each copies one moment of a ledger that may be in use."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO

from sqlalchemy import select

from demur.ledger.database import Database, LedgerError, ledger_url
from demur.ledger.logs import PAGE, rows_of
from demur.ledger.migrations import FORMAT
from demur.ledger.tables import LOGS, metadata
from demur.ledger.verifying import verify


def copy(source: Database, address: str) -> dict[str, int]:
    """Into a new file or an empty database, whole and verified or not at all. Gives the rows copied."""
    with _empty(address) as target, source.snapshot() as reading, target.write() as writing:
        if any(writing.execute(select(table).limit(1)).first() for table in LOGS):
            raise LedgerError(f"{target.name} already holds a ledger; nothing was copied")
        for table in metadata.sorted_tables:
            rows = rows_of(reading, table)
            while page := [dict(row) for row in islice(rows, PAGE)]:
                writing.execute(table.insert(), page)
        counts, problems = verify(target)
        if problems:
            raise LedgerError(f"nothing was copied, because the ledger is damaged: {problems[0]}")
    return counts


def export(source: Database, file: IO[str]) -> None:
    """JSON Lines: the format, then every row with the name of its table."""
    with source.snapshot() as connection:
        file.write(json.dumps({"table": "format", "version": int(FORMAT)}) + "\n")
        for table in metadata.sorted_tables:
            for row in rows_of(connection, table):
                body = {"body": json.loads(row["body"])} if "body" in row else {}
                file.write(json.dumps({"table": table.name, **row, **body}) + "\n")


@contextmanager
def _empty(address: str) -> Iterator[Database]:
    url = ledger_url(address)
    if url.get_backend_name() != "sqlite":
        with closing(Database(address)) as database:
            yield database
        return
    path = Path(str(url.database))
    if path.exists():
        raise LedgerError(f"{address} exists already; nothing was copied")
    path.parent.mkdir(parents=True, exist_ok=True)
    # The name appears only once the copy is complete.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".demur-") as folder:
        with closing(Database(Path(folder, path.name))) as database:
            yield database
        Path(folder, path.name).rename(path)
