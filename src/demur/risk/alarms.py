"""Keeps the common-cause alarm in step with the ledger."""

import time
from collections.abc import Collection, Mapping, Sequence

from demur.core.entries import Decision, Entry
from demur.core.errors import InputError
from demur.core.evidence import Evidence
from demur.core.items import Item
from demur.core.names import checked_name
from demur.ledger import Ledger
from demur.ledger.history import History, in_pages
from demur.risk.clusters import (
    WINDOW,
    Alarm,
    ClusterDetector,
    Observation,
    distrusting,
    folded,
    sources_of,
    went_wrong,
)

CLEARANCES = "alarm-cleared"
DIGESTS = ("risk", "observations")
DIGEST_SIZE = 50
"""Observations are saved in digests of at least this many, so that a new process reads few whole entries."""
KEY_CHARS = 12
"""This much of a key tells the items of one window apart."""


class AlarmMonitor:
    """Watches the ledger for clusters. It reads nothing until it meets an item with a declared source."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._history, self._detector = ledger, History(ledger.database), ClusterDetector()
        self._seen: tuple[int, int] | None = None
        """The latest entry and the latest action that the detector has been shown."""
        self._digested = 0
        self._raised: dict[str, Alarm] = {}

    def screen(
        self,
        items: Sequence[Item],
        keys: Sequence[str],
        evidence: Sequence[Evidence],
        decisions: Mapping[str, Decision],
    ) -> Sequence[Evidence]:
        """Counts a batch before it is routed, so that a cluster in it already tells against it.

        The caller holds the write lock.
        """
        sources = [sources_of(item.upstream, found) for item, found in zip(items, evidence, strict=True)]
        if not any(sources):
            return evidence
        last_entry, last_action = self._catch_up()
        if last_entry - self._digested >= DIGEST_SIZE:
            self._save_digests(last_entry, last_action)
        now = time.time()
        for place, key in enumerate(keys):
            wrong = went_wrong(evidence[place], decisions.get(key))
            self._detector.observe(
                Observation(last_entry + place + 1, key[:KEY_CHARS], now, sources[place], wrong)
            )
        # These become the next entries, and need not be read back.
        self._seen = last_entry + len(keys), last_action
        raised = {alarm.source: alarm for alarm in self._alarms(frozenset[str]().union(*sources))}
        self._raised |= raised
        return [
            distrusting(found, item.upstream, raised) for item, found in zip(items, evidence, strict=True)
        ]

    def standing(self) -> list[Alarm]:
        self._catch_up()
        return self._alarms()

    def notes(self) -> list[str]:
        """The alarms that have borne on a batch since this was last called."""
        raised, self._raised = self._raised, {}
        return [str(alarm) for alarm in raised.values()]

    def _alarms(self, among: Collection[str] | None = None) -> list[Alarm]:
        now = time.time()
        cleared = {record.subject: record.at for record in self._ledger.journal.read(CLEARANCES)}
        return self._detector.alarms(now, cleared, among)

    def _catch_up(self) -> tuple[int, int]:
        with self._ledger.database.snapshot():
            seen, last = self._seen or self._load_digests(), self._history.last_numbers()
            for observation in self._observations(*seen) if seen != last else ():
                self._detector.observe(observation)
        self._seen = last
        return last

    def _load_digests(self) -> tuple[int, int]:
        """Digests are only a short cut: the entries and actions alone give the same."""
        digests = [record.body for record in self._ledger.journal.read(*DIGESTS, last=WINDOW // DIGEST_SIZE)]
        rows = [row for digest in digests for row in digest["observations"]]
        for entry, key, at, sources, wrong in rows[-WINDOW:]:
            self._detector.observe(Observation(entry, key, at, tuple(sources), wrong))
        self._digested = digests[-1]["entry"] if digests else 0
        return (self._digested, digests[-1]["action"]) if digests else (0, 0)

    def _save_digests(self, last_entry: int, last_action: int) -> None:
        """Another process may have saved some, so it goes on from the ledger's latest digest."""
        saved = self._ledger.journal.latest(*DIGESTS)
        self._digested, action = (saved.body["entry"], saved.body["action"]) if saved else (0, 0)
        if last_entry - self._digested < DIGEST_SIZE:
            return
        news = self._observations(self._digested, action)[-WINDOW:]
        count = len(news) // DIGEST_SIZE
        for part in range(count):
            observations = news[part * len(news) // count : (part + 1) * len(news) // count]
            self._ledger.journal.append(
                *DIGESTS, {"entry": last_entry, "action": last_action, "observations": observations}
            )
        self._digested = last_entry

    def _observations(self, after_entry: int, after_action: int) -> list[Observation]:
        """Gives what the later entries and decisions show, oldest first."""
        ledger = self._ledger
        first = max(after_entry, ledger.entries.last_number() - WINDOW)
        news = [(entry.at, entry) for entry in ledger.entries.after(first)]
        decided = self._history.decided_after(after_action, WINDOW)
        decisions: dict[str, Decision] = {}
        for page in in_pages(list({*decided, *(entry.item_key for _, entry in news)})):
            decisions |= ledger.actions.decisions_on(page)
        # Where a decision was undone, the item is again as the gate last found it.
        for page in in_pages([key for key in decided if key not in decisions]):
            news += [(entry.at, entry) for entry in self._history.last_settled(page).values()]
        news += [(decisions[key].at, decisions[key].entry) for key in decided if key in decisions]
        news.sort(key=lambda event: event[0])
        return [_observation(entry, at, decisions.get(entry.item_key)) for at, entry in news]


def _observation(entry: Entry, at: float, decision: Decision | None) -> Observation:
    wrong = went_wrong(entry.evidence, decision if decision and decision.at <= at else None)
    sources = sources_of(entry.upstream, entry.evidence)
    return Observation(entry.number, entry.item_key[:KEY_CHARS], at, sources, wrong)


def clear_alarm(ledger: Ledger, source: str, author: str, note: str = "") -> None:
    """What has gone wrong on the source so far no longer counts against it."""
    checked_name(author, "the reviewer's name")
    (name,) = folded([source.strip()])
    with ledger.database.write():
        if name not in [alarm.source for alarm in AlarmMonitor(ledger).standing()]:
            raise InputError(f"no alarm stands on {source!r}; `demur probes` lists those that do")
        ledger.journal.append(CLEARANCES, name, {"author": author, "note": note})
