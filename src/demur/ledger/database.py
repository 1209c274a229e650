"""Connections and transactions: the one place where SQLite and PostgreSQL differ.

Writers take turns, under SQLite's own lock or an advisory one. So rows can be numbered without gaps,
and whatever a writer reads inside its transaction is the latest state.
"""

import sqlite3
import stat
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from sqlalchemy import URL, Connection, Engine, create_engine, inspect, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from demur.core.errors import DemurError
from demur.ledger import migrations
from demur.project import make_state_folder

BUSY_SECONDS = 120
RESTART_SECONDS = 30
WRITERS_LOCK = 0x64656D7572  # "demur"


class LedgerError(DemurError):
    """The database failed. What was committed before is safe."""


class NoLedgerError(LedgerError):
    """The address holds no ledger, and none was to be created."""


class Database:
    def __init__(self, address: str | Path, *, create: bool = True) -> None:
        self.url = ledger_url(str(address))
        self.is_sqlite = self.url.get_backend_name() == "sqlite"
        self.name = str(self.url.database) if self.is_sqlite else str(self.url.set(query={}))
        self._current = threading.local()
        self._reached = False
        if self.is_sqlite and not create and not Path(self.name).exists():
            raise NoLedgerError(f"there is no ledger at {address}")
        try:
            self._engine = self._new_engine()
            with ExitStack() as on_failure:
                on_failure.callback(self.close)
                self._prepare(create)
                on_failure.pop_all()
        except LedgerError:
            raise
        except (DemurError, OSError) as error:
            raise LedgerError(f"cannot open the ledger {self.name}: {error}") from error

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """Inside a transaction of this thread, it joins that one."""
        if connection := getattr(self._current, "connection", None):
            yield connection
            return
        try:
            with self._connection() as connection:
                yield connection
        except DBAPIError as error:
            problem = str(error.orig).strip().partition("\n")[0]
            raise LedgerError(f"the ledger {self.name} failed: {problem}") from error

    @contextmanager
    def write(self, *, flushed: bool = True) -> Iterator[Connection]:
        """All or nothing, and on disk when it ends. Never await inside it: tasks share the thread.

        Unless `flushed`, SQLite does not wait for the disk. Such a write outlives the process at once,
        and a power cut only after the next flushed one.
        """
        opening = (
            (f"PRAGMA synchronous={'FULL' if flushed else 'NORMAL'}", "BEGIN IMMEDIATE")
            if self.is_sqlite
            else (f"SELECT pg_advisory_xact_lock({WRITERS_LOCK})",)
        )
        with self._transaction(*opening) as connection:
            yield connection

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Reads that all see one moment, while writers go on."""
        begin = "BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
        with self._transaction(begin) as connection:
            yield connection

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[Connection]:
        with self.read() as connection:
            if getattr(self._current, "connection", None):
                yield connection
                return
            for statement in opening:
                connection.exec_driver_sql(statement)
            self._current.connection = connection
            try:
                yield connection
                connection.commit()
            finally:
                self._current.connection = None

    def _connection(self) -> Connection:
        """A server that has answered before is given time to restart, so that paid replies are not lost."""
        deadline = time.monotonic() + (RESTART_SECONDS if self._reached and not self.is_sqlite else 0)
        while True:
            try:
                connection = self._engine.connect()
            except DBAPIError:
                if time.monotonic() >= deadline:
                    raise
                time.sleep(0.25)
            else:
                self._reached = True
                return connection

    def _new_engine(self) -> Engine:
        if self.is_sqlite:
            _create_private(Path(self.name))
            return create_engine(self.url, connect_args={"timeout": BUSY_SECONDS, "isolation_level": None})
        try:
            return create_engine(self.url, pool_pre_ping=True, connect_args={"connect_timeout": 10})
        except ImportError as error:
            raise DemurError("PostgreSQL needs demur's `postgres` extra") from error

    def _prepare(self, create: bool) -> None:
        with self.snapshot() as connection:
            current = migrations.is_current(connection)
            if not (current or create or inspect(connection).has_table("demur_format")):
                raise NoLedgerError(f"there is no ledger at {self.name}")
        if self.is_sqlite:
            _close_to_others(Path(self.name))
            self._let_readers_run_beside_writers()
        if not current:
            with self.write() as connection:
                if not migrations.is_current(connection):
                    migrations.migrate(connection)

    def _let_readers_run_beside_writers(self) -> None:
        """SQLite does not wait for a busy file when it changes the journal mode, so we do."""
        deadline = time.monotonic() + BUSY_SECONDS
        with self.read() as connection:
            while True:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode=WAL")
                    return
                except DBAPIError as error:
                    busy = getattr(error.orig, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
                    if not busy or time.monotonic() > deadline:
                        raise
                    time.sleep(0.02)


def _create_private(path: Path) -> None:
    """SQLite would make the file readable by all. Its journals take the mode of this one."""
    make_state_folder(path.parent)
    with suppress(FileExistsError):
        path.touch(mode=0o600, exist_ok=False)


def _close_to_others(path: Path) -> None:
    """An older ledger may be readable by all. A group that may write to it was given that on purpose."""
    for file in (path, Path(f"{path}-wal"), Path(f"{path}-shm")):
        with suppress(OSError):  # It is gone, or it is not ours to change.
            mode = file.stat().st_mode
            if mode & stat.S_IROTH:
                file.chmod(mode & (0o770 if mode & stat.S_IWGRP else 0o700))


def ledger_url(address: str) -> URL:
    if "://" not in address:
        return URL.create("sqlite", database=str(Path(address).expanduser().absolute()))
    try:
        url = make_url(address)
    except (ArgumentError, ValueError) as error:
        raise LedgerError("the ledger's URL cannot be read") from error
    if url.get_backend_name() in ("postgres", "postgresql"):
        return url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() == "sqlite" and url.database:
        return ledger_url(url.database)
    raise LedgerError("a ledger is a file's path, or a URL that starts with postgresql://")
