"""The part of the queue that a reviewer keeps to. It travels from page to page as the parameter `only`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from demur.core.entries import Entry
from demur.core.items import Kind
from demur.ledger import Ledger
from demur.ledger.tickets import Selection
from demur.web.rendering import link

MOST_COUNTED = 1000
MOST_CHOICES = 200
MOST_RUNS = 30

_PAPER = re.compile(r"(?P<run>[\w-]+):(?P<first>[0-9]{1,9}):(?P<last>[0-9]{1,9}):(?P<file>.+)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class QueueFilter:
    """One facet applies at a time, so that an index always has the queue's order."""

    selection: Selection = field(default_factory=Selection)
    label: str = ""
    paper_page: str | None = None
    """Where a reviewer who works one paper goes back to."""

    @classmethod
    def parse(cls, only: str) -> "QueueFilter":
        facet, _, name = only.partition(":")
        if facet == "paper" and (paper := _PAPER.fullmatch(name)):
            span = Selection(part_of_run=(paper["run"], int(paper["first"]), int(paper["last"])))
            return cls(span, PurePath(paper["file"]).name, paper_link(paper["run"], paper["file"]))
        selections = {
            "class": Selection(item_class=name),
            "kind": Selection(kind=name),
            "file": Selection(document=name),
            "run": Selection(run=name),
        }
        return cls(selections[facet], f"{facet} {name}") if facet in selections and name else cls()


def only_paper(run: str, file: str, entries: Sequence[Entry]) -> str:
    """A paper is told by its stretch of the run, since another paper may hold the ticket of a shared item."""
    return f"paper:{run}:{entries[0].position}:{entries[-1].position}:{file}"


def paper_link(run: str, file: str) -> str:
    return link(f"/papers/{run}/paper", file=file)


def choices(ledger: Ledger) -> dict[str, list[tuple[str, str]]]:
    """Gives, under each heading, the values for `only` with their names."""
    facets = {
        ("Manuscript or file", "file"): ledger.tickets.documents(MOST_CHOICES),
        ("Run", "run"): ledger.tickets.runs(MOST_RUNS),
        ("Kind", "kind"): [kind.value for kind in Kind],
        ("Class", "class"): sorted(ledger.tickets.classes(MOST_CHOICES)),
    }
    return {title: [(f"{facet}:{name}", name) for name in names] for (title, facet), names in facets.items()}


def count(ledger: Ledger, selection: Selection) -> int:
    return ledger.tickets.count(selection, MOST_COUNTED + 1)


def count_in_words(number: int) -> str:
    return f"{MOST_COUNTED:,}+" if number > MOST_COUNTED else f"{number:,}"
