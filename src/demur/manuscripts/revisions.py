"""Follows a manuscript from run to run, so that what a revision no longer holds leaves the queue."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from demur.codec import content_key
from demur.core.entries import Entry
from demur.core.identity import manuscript_lineage
from demur.core.items import Item
from demur.core.manuscript import Manuscript
from demur.ledger import Ledger

_PATH_TOPIC, _ITEMS_TOPIC = "manuscript-path", "manuscript-items"
_SAMPLE = 200
_FEWEST_TO_TELL = 10
"""A text with fewer sentences and references than this may be rewritten whole in one revision."""


def follow_revision(
    manuscript: Manuscript,
    items: Sequence[Item],
    ledger: Ledger,
    run: str,
    *,
    since: str | None,
    idle_probes: Collection[str],
) -> list[Item]:
    """Gives the items their lineage. `idle_probes` did not run, so their silence says nothing."""
    texts = _texts(manuscript)
    texts += [cell for table in manuscript.tables for row in table.rows for cell in row.cells]
    with ledger.database.write():
        lineage = _lineage(manuscript, ledger, run)
        keys = set(ledger.keys.of(items))
        lineages = {lineage}
        if since:
            lineages.add(_known_lineage(str(Path(since).resolve()), ledger))
        whole = "\n".join(texts)
        for entry in ledger.tickets.waiting_in(lineages):
            if entry.item_key in keys or (_was_idle(entry, idle_probes) and entry.text in whole):
                continue
            ledger.tickets.withdraw(entry.item_key, _in_another_manuscript(entry, lineages, ledger))
        ledger.journal.append(_ITEMS_TOPIC, lineage, {"keys": sorted(keys)})
    return [replace(item, lineage=lineage, document=manuscript.file) for item in items]


def _texts(manuscript: Manuscript) -> list[str]:
    return [each.text for each in manuscript.sentences] + [each.text for each in manuscript.references]


def _lineage(manuscript: Manuscript, ledger: Ledger, run: str) -> str:
    """A paper that shares next to nothing with the last one at its path is another paper."""
    path = str(Path(manuscript.file).resolve())
    prints = {content_key(text)[:8] for text in _texts(manuscript)}
    lineage = _known_lineage(path, ledger)
    if record := ledger.journal.latest(_PATH_TOPIC, content_key(path)):
        before = record.body["sample"]
        shared = len(prints.intersection(before))
        if min(len(before), len(prints)) >= _FEWEST_TO_TELL and shared * _FEWEST_TO_TELL < len(before):
            lineage = manuscript_lineage(path, run)
    ledger.journal.append(
        _PATH_TOPIC, content_key(path), {"lineage": lineage, "sample": sorted(prints)[:_SAMPLE]}
    )
    return lineage


def _known_lineage(path: str, ledger: Ledger) -> str:
    record = ledger.journal.latest(_PATH_TOPIC, content_key(path))
    return record.body["lineage"] if record else manuscript_lineage(path)


def _was_idle(entry: Entry, idle_probes: Collection[str]) -> bool:
    """An item's class ends in the name of the probe that brought it up."""
    return entry.item_class.partition("/")[2] in idle_probes


def _in_another_manuscript(entry: Entry, lineages: Collection[str], ledger: Ledger) -> Entry | None:
    """Two papers that cite one work share its item, and it waits for as long as either holds it."""
    for past in reversed(ledger.entries.history(entry.item_key)):
        if past.lineage and past.lineage not in lineages and past.needs_person:
            record = ledger.journal.latest(_ITEMS_TOPIC, past.lineage)
            if record and entry.item_key in record.body["keys"]:
                return past
    return None
