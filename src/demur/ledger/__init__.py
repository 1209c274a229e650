"""The record of every vote, outcome and decision, on SQLite or PostgreSQL."""

import secrets
from functools import cached_property
from pathlib import Path

from sqlalchemy import select

from demur.ledger import tables
from demur.ledger.actions import Actions
from demur.ledger.cases import Cases
from demur.ledger.database import Database
from demur.ledger.entries import Entries
from demur.ledger.journal import Journal
from demur.ledger.keys import ItemKeys
from demur.ledger.meter import SharedMeter
from demur.ledger.replies import Replies
from demur.ledger.reversals import Reversals
from demur.ledger.tickets import Tickets


class Ledger:
    """Calls made inside `with ledger.database.write():` commit together."""

    def __init__(self, address: str | Path, *, create: bool = True) -> None:
        self.database = Database(address, create=create)
        self.journal = Journal(self.database)
        self.replies = Replies(self.database)
        self.entries = Entries(self.database)
        self.keys = ItemKeys(self.database)
        self.actions = Actions(self.database)
        self.cases = Cases(self.database)
        self.reversals = Reversals(self.database)
        self.tickets = Tickets(self.database)
        self.meter = SharedMeter(self.database)

    @cached_property
    def audit_seed(self) -> str:
        """Kept here so that whoever produces the items cannot tell which will be audited."""
        with self.database.write():
            if kept := self.journal.latest("ledger", "audit-seed"):
                return str(kept.body["seed"])
            seed = secrets.token_hex(16)
            self.journal.append("ledger", "audit-seed", {"seed": seed})
            return seed

    def holds_verdicts(self) -> bool:
        """Says whether a person has acted on an item, or a model has replied."""
        with self.database.read() as connection:
            firsts = (select(table.c.number).limit(1) for table in (tables.actions, tables.replies))
            return any(connection.execute(first).first() for first in firsts)

    def close(self) -> None:
        self.database.close()
