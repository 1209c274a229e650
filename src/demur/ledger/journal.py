"""Records by topic and subject: runs, checkpoints, bakeoffs, drills."""

import json
from dataclasses import dataclass

from sqlalchemy import func, select

from demur.codec import to_json
from demur.core.items import Json
from demur.ledger.logs import Store, append, storable
from demur.ledger.tables import journal


@dataclass(frozen=True, slots=True)
class JournalRecord:
    number: int
    at: float
    subject: str
    body: Json


class Journal(Store):
    def append(self, topic: str, subject: str, body: object) -> None:
        """The body is a dictionary or a dataclass. It is on disk when this returns."""
        with self.database.write() as connection:
            append(
                connection, journal, [{"topic": topic, "subject": storable(subject), "body": to_json(body)}]
            )

    def read(self, topic: str, subject: str | None = None, last: int | None = None) -> list[JournalRecord]:
        """Gives the records, the oldest first."""
        query = select(journal).where(journal.c.topic == topic).order_by(journal.c.number.desc()).limit(last)
        if subject is not None:
            query = query.where(journal.c.subject == storable(subject))
        rows = reversed(self._rows(query))
        return [JournalRecord(row.number, row.at, row.subject, json.loads(row.body)) for row in rows]

    def subjects(self, topic: str, last: int) -> list[str]:
        """Gives the subjects that were last written about, the latest first."""
        query = select(journal.c.subject).where(journal.c.topic == topic).group_by(journal.c.subject)
        return [
            row.subject for row in self._rows(query.order_by(func.max(journal.c.number).desc()).limit(last))
        ]

    def latest(self, topic: str, subject: str | None = None) -> JournalRecord | None:
        return next(iter(self.read(topic, subject, last=1)), None)
