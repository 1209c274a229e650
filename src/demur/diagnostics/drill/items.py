"""The items of a drill: a seeded sample of good ones, and the user's own bad ones."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import TypeVar

from demur.agents.records import read_items
from demur.codec import content_key
from demur.core.entries import Entry
from demur.core.evidence import Truth
from demur.core.items import Item
from demur.core.routing import Outcome
from demur.ledger import Ledger
from demur.workspace import Workspace

RECENT_ENTRIES = 5000

Drawn = TypeVar("Drawn", Item, Entry)


def items_in_file(path: Path, workspace: Workspace, size: int, seed: int) -> tuple[list[Item], list[Item]]:
    """A sample of the items that are good or unlabelled, and all those that are bad."""
    bad: list[Item] = []

    def not_bad() -> Iterator[Item]:
        for item in read_items(path, workspace.config.fields, truths=True):
            if item.truth is Truth.BAD:
                bad.append(item)
            else:
                yield item

    return _spread(not_bad(), size, seed), bad


def items_in_ledger(ledger: Ledger, size: int, seed: int) -> tuple[list[Item], list[Item]]:
    """A sample of the recent passes and the items decided good, and one of the items decided bad."""
    recent = ledger.entries.after(max(0, ledger.entries.last_number() - RECENT_ENTRIES))
    latest = {entry.item_key: entry for entry in recent}
    truths = {key: Truth.GOOD for key, entry in latest.items() if entry.outcome is Outcome.PASS}
    for decision in ledger.actions.decisions():
        latest[decision.entry.item_key], truths[decision.entry.item_key] = decision.entry, decision.truth

    def sample(truth: Truth) -> list[Item]:
        entries = (latest[key] for key in truths if truths[key] is truth and latest[key].kind.takes_judgement)
        return [replace(ledger.entries.item(entry), truth=truth) for entry in _spread(entries, size, seed)]

    return sample(Truth.GOOD), sample(Truth.BAD)


def _spread(candidates: Iterable[Drawn], size: int, seed: int) -> list[Drawn]:
    """The classes take turns, so that a small one is drilled too."""

    def lot(candidate: Drawn) -> str:
        return content_key(str(seed), candidate.id)

    by_class: defaultdict[str, list[Drawn]] = defaultdict(list)
    for candidate in candidates:
        held = by_class[candidate.item_class]
        held.append(candidate)
        if len(held) > 2 * size:
            held[:] = sorted(held, key=lot)[:size]
    queues = sorted((sorted(held, key=lot) for held in by_class.values()), key=lambda held: lot(held[0]))
    return list(islice(filter(None, chain.from_iterable(zip_longest(*queues))), size))
