"""Every reply that was paid for, by a hash of what was asked."""

import asyncio
import json
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from sqlalchemy import select

from demur.codec import to_json
from demur.core.items import Json
from demur.ledger.database import Database
from demur.ledger.logs import Store, append
from demur.ledger.tables import replies


class Replies(Store):
    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._arriving: dict[
            asyncio.AbstractEventLoop, list[tuple[dict[str, Any], asyncio.Future[None]]]
        ] = {}

    def reusable(self, keys: Collection[str]) -> dict[str, Json]:
        """The latest reusable reply for each key that has one."""
        query = select(replies.c.key, replies.c.body).where(replies.c.key.in_(keys), replies.c.reusable)
        return {row.key: json.loads(row.body) for row in self._rows(query.order_by(replies.c.number))}

    async def keep(self, key: str, body: object, *, reusable: bool = True) -> None:
        """Returns once the reply would outlive a kill. Replies that arrive together share one commit."""
        loop = asyncio.get_running_loop()
        if loop not in self._arriving:
            self._arriving[loop] = []
            loop.call_soon(self._commit, loop)
        stored: asyncio.Future[None] = loop.create_future()
        self._arriving[loop].append(({"key": key, "body": to_json(body), "reusable": reusable}, stored))
        await stored

    def _commit(self, loop: asyncio.AbstractEventLoop) -> None:
        batch = self._arriving.pop(loop)
        fault = None
        try:
            with self.database.write(flushed=False) as connection:
                append(connection, replies, [row for row, _ in batch])
        except Exception as error:
            fault = error
        for _, stored in batch:
            with suppress(asyncio.InvalidStateError):  # Ctrl-C can cancel its waiter at any moment.
                if fault:
                    stored.set_exception(fault)
                else:
                    stored.set_result(None)
