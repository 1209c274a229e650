"""Batches of items that wait for a worker. Procrastinate keeps them, in the ledger's own database."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Sequence, Set
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import inspect, text

from demur.codec import from_json, to_json
from demur.core.errors import InputError
from demur.core.items import Item
from demur.ledger.database import WRITERS_LOCK, Database, LedgerError

QUEUE = "demur"
HEARTBEAT_SECONDS = 2
DEAD_AFTER_SECONDS = 15
ATTEMPTS = 10

Handler = Callable[[str, int, list[Item]], Awaitable[None]]
"""Given the run, the position of the batch's first item, and the items. It may get a batch twice."""

_UNFINISHED = text(
    "SELECT count(*) FROM procrastinate_jobs "
    "WHERE queue_name = :queue AND status IN ('todo', 'doing') AND starts_with(queueing_lock, :run)"
)
_UNDERWAY = text("SELECT id, attempts FROM procrastinate_jobs WHERE queue_name = :queue AND status = 'doing'")
_OUR_TURN = text(f"SELECT pg_try_advisory_xact_lock({WRITERS_LOCK + 1})")


class Jobs:
    def __init__(self, database: Database) -> None:
        if database.is_sqlite:
            raise InputError("workers need a PostgreSQL ledger: add --ledger postgresql://…")
        import procrastinate

        address = database.url.set(drivername="postgresql").render_as_string(hide_password=False)
        self._database = database
        self._app = procrastinate.App(
            connector=procrastinate.PsycopgConnector(conninfo=address, min_size=1, max_size=4)
        )
        self._ended: set[tuple[int | None, int]] = set()
        for library in ("procrastinate", "psycopg"):  # Their logs would hold the items, with tracebacks.
            logging.getLogger(library).setLevel(logging.CRITICAL)
        with database.write() as connection:
            if not inspect(connection).has_table("procrastinate_jobs"):
                connection.connection.cursor().execute(self._app.schema_manager.get_schema())

    def add(self, run: str, start: int, items: Sequence[Item]) -> None:
        """It commits with the transaction around it, so that a run is submitted whole or not at all."""
        with self._database.write() as connection:
            job = self._app.configure_task(
                QUEUE,
                queue=QUEUE,
                queueing_lock=f"{run}/{start}",
                connection=connection.connection.driver_connection,
            )
            job.defer(run=run, start=start, items=[to_json(item) for item in items])

    def unfinished(self, run: str = "") -> int:
        with self._database.read() as connection:
            return int(connection.scalar(_UNFINISHED, {"queue": QUEUE, "run": run}))

    async def work(
        self, handle: Handler, concurrency: int, *, drain: bool, tell: Callable[[str], None]
    ) -> None:
        """Until it is cancelled or, with `drain`, until no batch is left. It outlives a database restart."""
        from procrastinate import JobContext, RetryStrategy

        @self._app.task(name=QUEUE, pass_context=True, retry=RetryStrategy(max_attempts=ATTEMPTS, wait=2))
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
            await self._take_over(drain)
            fetching.cancel()

    async def _fetch(self, concurrency: int, tell: Callable[[str], None]) -> None:
        from procrastinate.exceptions import ConnectorException

        while True:
            with suppress(ConnectorException):
                await self._app.run_worker_async(
                    queues=[QUEUE],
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

    async def _take_over(self, drain: bool) -> None:
        from procrastinate.exceptions import ConnectorException

        heard, not_before = time.monotonic(), 0.0
        while True:
            ended = set(self._ended)
            await asyncio.sleep(0.5)
            with suppress(ConnectorException, LedgerError):
                if not self.unfinished() and drain:
                    return
                heard, before = time.monotonic(), heard
                if heard - before > DEAD_AFTER_SECONDS / 2:
                    # After an outage every heartbeat is old, so the living get time to show themselves.
                    not_before = heard + DEAD_AFTER_SECONDS
                if heard > not_before and await self._requeue(ended):
                    self._ended -= ended

    async def _requeue(self, ended: Set[tuple[int | None, int]]) -> bool:
        """The batches of dead workers, and our own whose end the database never heard of.

        One worker at a time, or a second would requeue a batch that a third has just taken up.
        """
        manager = self._app.job_manager
        with self._database.read() as connection:
            if not connection.scalar(_OUR_TURN):
                return False
            stalled = await manager.get_stalled_jobs(queue=QUEUE, seconds_since_heartbeat=DEAD_AFTER_SECONDS)
            underway = connection.execute(_UNDERWAY, {"queue": QUEUE})
            lost = [job for job, attempts in underway if (job, attempts) in ended]
            for job_id in {*lost, *(job.id for job in stalled if job.id)}:
                await manager.retry_job_by_id_async(job_id, datetime.now(UTC))
        return True


def _unless_the_database_was_lost(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """Procrastinate lets that error escape from a batch's task. `_requeue` makes up for it."""
    from procrastinate.exceptions import ConnectorException

    if not isinstance(context.get("exception"), ConnectorException):
        loop.default_exception_handler(context)
