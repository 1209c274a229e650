"""Batches of items that wait for a worker. Procrastinate keeps them, in the ledger's own database."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence, Set
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from sqlalchemy import URL, inspect, text

from demur.codec import from_json, to_json
from demur.core.errors import InputError
from demur.core.items import Item
from demur.ledger.database import WRITERS_LOCK, Database, LedgerError
from demur.ledger.journal import Journal

TASK = "demur"
SHARED_QUEUE = "demur"
"""Holds the runs that demur 0.1 submitted. They name no checks, so any worker may take them."""
FIRST_MIGRATION = "03.04.00_50"
"""Procrastinate's last migration when demur 0.1, which recorded none, made the job tables."""
HEARTBEAT_SECONDS = 2
DEAD_AFTER_SECONDS = 15
ATTEMPTS = 10

Handler = Callable[[str, int, list[Item]], Awaitable[None]]
"""Given the run, the position of the batch's first item, and the items. It may get a batch twice."""

_UNFINISHED = "FROM procrastinate_jobs WHERE task_name = :task AND status IN ('todo', 'doing')"
_STATES_OF_RUN = text(f"SELECT DISTINCT status {_UNFINISHED} AND starts_with(queueing_lock, :run)")
_WAITING_RUNS = text(f"SELECT DISTINCT queue_name, split_part(queueing_lock, '/', 1) {_UNFINISHED}")
_UNDERWAY = text("SELECT id, attempts FROM procrastinate_jobs WHERE task_name = :task AND status = 'doing'")
_OUR_TURN = text(f"SELECT pg_try_advisory_xact_lock({WRITERS_LOCK + 1})")


class Jobs:
    def __init__(self, database: Database, checks: str = "") -> None:
        """Each digest of checks has a queue of its own, so a job reaches only the workers that share it."""
        if database.is_sqlite:
            raise InputError("workers need a PostgreSQL ledger: add --ledger postgresql://…")
        import procrastinate

        self._database, self._queues = database, [f"{TASK}-{checks}", SHARED_QUEUE]
        connector = procrastinate.PsycopgConnector(conninfo=_conninfo(database.url), min_size=1, max_size=4)
        self._app = procrastinate.App(connector=connector)
        self._ended: set[tuple[int | None, int]] = set()
        for library in ("procrastinate", "psycopg"):  # Their logs would hold the items, with tracebacks.
            logging.getLogger(library).setLevel(logging.CRITICAL)
        self._prepare_tables()

    def _prepare_tables(self) -> None:
        """Creates Procrastinate's tables, or applies the migrations that a newer release has brought."""
        manager, journal = self._app.schema_manager, Journal(self._database)
        scripts = sorted(Path(manager.get_migrations_path()).glob("*.sql"))
        latest = _number_of(scripts[-1])
        with self._database.write() as connection:
            cursor = connection.connection.cursor()
            if not inspect(connection).has_table("procrastinate_jobs"):
                cursor.execute(manager.get_schema())
            else:
                record = journal.latest("ledger", "job-tables")
                applied = record.body["migration"] if record else FIRST_MIGRATION
                if applied >= latest:
                    return
                for script in scripts:
                    if _number_of(script) > applied:
                        cursor.execute(script.read_text(encoding="utf-8"))
            journal.append("ledger", "job-tables", {"migration": latest})

    def add(self, run: str, start: int, items: Sequence[Item]) -> None:
        """It commits with the transaction around it, so that a run is submitted whole or not at all."""
        with self._database.write() as connection:
            job = self._app.configure_task(
                TASK,
                queue=self._queues[0],
                queueing_lock=f"{run}/{start}",
                connection=connection.connection.driver_connection,
            )
            job.defer(run=run, start=start, items=[to_json(item) for item in items])

    def of_run(self, run: str) -> set[str]:
        """Gives the states of a run's unfinished batches, which are "todo" and "doing"."""
        with self._database.read() as connection:
            return set(connection.scalars(_STATES_OF_RUN, {"task": TASK, "run": run}))

    def runs_for_others(self) -> list[str]:
        return sorted(run for queue, run in self._waiting_runs() if queue not in self._queues)

    def _waiting_runs(self) -> list[tuple[str, str]]:
        with self._database.read() as connection:
            return [(queue, run) for queue, run in connection.execute(_WAITING_RUNS, {"task": TASK})]

    async def work(
        self,
        handle: Handler,
        concurrency: int,
        *,
        drain: bool,
        tell: Callable[[str], None],
        refuse: Callable[[str], None],
    ) -> None:
        """Works until it is cancelled or, with `drain`, until no batch is left for it.

        It outlives a restart of the database. `refuse` keeps being told of each run for other workers.
        """
        from procrastinate import JobContext, RetryStrategy

        @self._app.task(name=TASK, pass_context=True, retry=RetryStrategy(max_attempts=ATTEMPTS, wait=2))
        async def batch(context: JobContext, run: str, start: int, items: list[str]) -> None:
            try:
                await handle(run, start, [from_json(Item, item) for item in items])
            except Exception as error:
                tell(f"Run {run}, from item {start + 1}, attempt {context.job.attempts + 1}: {error}")
                raise
            finally:
                self._ended.add((context.job.id, context.job.attempts))

        asyncio.get_running_loop().set_exception_handler(_unless_the_database_was_lost)
        async with self._app.open_async(), asyncio.TaskGroup() as tasks:
            fetching = tasks.create_task(self._fetch(concurrency, tell))
            await self._take_over(drain, refuse)
            fetching.cancel()

    async def _fetch(self, concurrency: int, tell: Callable[[str], None]) -> None:
        from procrastinate.exceptions import ConnectorException

        while True:
            with suppress(ConnectorException):
                await self._app.run_worker_async(
                    queues=self._queues,
                    concurrency=concurrency,
                    delete_jobs="successful",
                    install_signal_handlers=False,
                    fetch_job_polling_interval=1,
                    update_heartbeat_interval=HEARTBEAT_SECONDS,
                    stalled_worker_timeout=DEAD_AFTER_SECONDS,
                    shutdown_graceful_timeout=5,
                )
            if (task := asyncio.current_task()) and task.cancelling():
                return
            tell("Lost the database; connecting again.")
            await asyncio.sleep(1)

    async def _take_over(self, drain: bool, refuse: Callable[[str], None]) -> None:
        from procrastinate.exceptions import ConnectorException

        heard, not_before = time.monotonic(), 0.0
        while True:
            ended = set(self._ended)
            await asyncio.sleep(0.5)
            with suppress(ConnectorException, LedgerError):
                waiting = self._waiting_runs()
                for queue, run in waiting:
                    if queue not in self._queues:
                        refuse(run)
                if drain and not any(queue in self._queues for queue, _ in waiting):
                    return
                heard, before = time.monotonic(), heard
                if heard - before > DEAD_AFTER_SECONDS / 2:
                    # After an outage every heartbeat is old, so the living get time to show themselves.
                    not_before = heard + DEAD_AFTER_SECONDS
                if heard > not_before and await self._requeue(ended):
                    self._ended -= ended

    async def _requeue(self, ended: Set[tuple[int | None, int]]) -> bool:
        """Requeues the batches of dead workers, and our own whose end the database never heard of.

        One worker at a time, or a second would requeue a batch that a third has just taken up.
        """
        manager = self._app.job_manager
        with self._database.read() as connection:
            if not connection.scalar(_OUR_TURN):
                return False
            stalled = await manager.get_stalled_jobs(
                task_name=TASK, seconds_since_heartbeat=DEAD_AFTER_SECONDS
            )
            underway = connection.execute(_UNDERWAY, {"task": TASK})
            lost = [job for job, attempts in underway if (job, attempts) in ended]
            for job_id in {*lost, *(job.id for job in stalled if job.id)}:
                await manager.retry_job_by_id_async(job_id, datetime.now(UTC))
        return True


def _conninfo(url: URL) -> str:
    """Gives the address in libpq's own form. SQLAlchemy's URLs escape a space and a plus in another way."""
    from psycopg.conninfo import make_conninfo

    _, settings = url.get_dialect()().create_connect_args(url)
    return make_conninfo(**{name: value for name, value in settings.items() if name != "context"})


def _number_of(migration: Path) -> str:
    """Gives `03.04.00_50` for `03.04.00_50_post_add_retry.sql`."""
    return "_".join(migration.name.split("_")[:2])


def _unless_the_database_was_lost(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Procrastinate lets that error escape from a batch's task. `_requeue` makes up for it."""
    from procrastinate.exceptions import ConnectorException

    if not isinstance(context.get("exception"), ConnectorException):
        loop.default_exception_handler(context)
