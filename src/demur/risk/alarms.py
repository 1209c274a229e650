"""Keeps the common-cause alarm in step with the ledger. It stores nothing but people's clearances."""

import time
from collections.abc import Mapping, Sequence

from demur.core.entries import Decision, Entry
from demur.core.errors import InputError
from demur.core.evidence import Evidence
from demur.core.items import Item
from demur.core.names import checked_name
from demur.ledger import Ledger
from demur.ledger.history import History, in_pages
from demur.risk.alarm_wording import alarm_in_words
from demur.risk.clusters import WINDOW, Alarm, Watch, distrusting, folded, sources_of, went_wrong

CLEARANCES = "alarm-cleared"


class Alarms:
    """It reads nothing until it meets an item that rests on a declared source."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._history, self._watch = ledger, History(ledger.database), Watch()
        self._entries_seen = self._actions_seen = 0
        self._raised: dict[str, Alarm] = {}

    def screen(
        self,
        items: Sequence[Item],
        keys: Sequence[str],
        evidence: Sequence[Evidence],
        decisions: Mapping[str, Decision],
    ) -> Sequence[Evidence]:
        """Counts a batch before it is routed, so that a cluster in it already tells against it."""
        sources = [sources_of(item.upstream, found) for item, found in zip(items, evidence, strict=True)]
        if not any(sources):
            return evidence
        self._catch_up()
        now = time.time()
        for place, key in enumerate(keys):
            # The caller holds the write lock, so these become the next entries and need not be read back.
            self._entries_seen += 1
            wrong = went_wrong(evidence[place], decisions.get(key))
            self._watch.see(key, self._entries_seen, now, sources[place], wrong=wrong)
        met = frozenset[str]().union(*sources)
        raised = {alarm.source: alarm for alarm in self._alarms() if alarm.source in met}
        self._raised |= raised
        return [
            distrusting(found, item.upstream, raised) for item, found in zip(items, evidence, strict=True)
        ]

    def standing(self) -> list[Alarm]:
        self._catch_up()
        return self._alarms()

    def notes(self) -> list[str]:
        """The alarms that bore on this run."""
        return [alarm_in_words(alarm) for alarm in self._raised.values()]

    def _alarms(self) -> list[Alarm]:
        cleared = {record.subject: record.at for record in self._ledger.journal.read(CLEARANCES)}
        return self._watch.alarms(time.time(), cleared)

    def _catch_up(self) -> None:
        ledger = self._ledger
        with ledger.database.snapshot():
            last = ledger.entries.last_number()
            news = [
                (entry.at, entry) for entry in ledger.entries.after(max(self._entries_seen, last - WINDOW))
            ]
            decided = self._history.decided_after(self._actions_seen, WINDOW)
            decisions: dict[str, Decision] = {}
            for page in in_pages(list({*decided, *(entry.item_key for _, entry in news)})):
                decisions |= ledger.actions.decisions_on(page)
            # Where a decision was undone, the item is again as the gate last found it.
            for page in in_pages([key for key in decided if key not in decisions]):
                news += [(entry.at, entry) for entry in self._history.last_settled(page).values()]
            news += [(decisions[key].at, decisions[key].entry) for key in decided if key in decisions]
            self._entries_seen, self._actions_seen = last, self._history.last_action()
        for at, entry in sorted(news, key=lambda event: event[0]):
            self._see(entry, at, decisions.get(entry.item_key))

    def _see(self, entry: Entry, at: float, decision: Decision | None) -> None:
        wrong = went_wrong(entry.evidence, decision if decision and decision.at <= at else None)
        self._watch.see(
            entry.item_key, entry.number, at, sources_of(entry.upstream, entry.evidence), wrong=wrong
        )


def clear_alarm(ledger: Ledger, source: str, author: str, note: str = "") -> None:
    """What has gone wrong on the source so far no longer counts against it."""
    checked_name(author, "the reviewer's name")
    (name,) = folded([source.strip()])
    with ledger.database.write():
        if name not in [alarm.source for alarm in Alarms(ledger).standing()]:
            raise InputError(f"no alarm stands on {source!r}; `demur probes` lists those that do")
        ledger.journal.append(CLEARANCES, name, {"author": author, "note": note})
