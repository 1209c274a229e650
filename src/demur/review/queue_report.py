"""The queue, and what a reviewer's action came to."""

from collections.abc import Sequence

from demur.core.entries import Entry
from demur.core.items import Json
from demur.core.queue import Act, Acted, State, Ticket
from demur.core.reasons import Reason
from demur.core.reversals import ReversalChange
from demur.reports.explanations import telling_findings
from demur.reports.terminal import Page
from demur.reports.times import age, moment
from demur.review.decisions import named


def draw_queue(page: Page, waiting: Sequence[tuple[Ticket, Entry]], total: int, now: float) -> None:
    if not waiting:
        page.line("The queue is empty.")
        return
    rows = [
        (entry.id, entry.item_class, _cause(ticket, entry, now), age(now - ticket.opened_at))
        for ticket, entry in waiting
    ]
    page.table(("id", "class", "cause", "waiting"), rows, text_columns=3)
    page.blank()
    shown = f"The first {len(waiting):,} of {total:,}" if total > len(waiting) else f"{total:,} waiting"
    page.line(f"{shown}, riskiest first, with audits among them. `demur review` works through them.")


def _cause(ticket: Ticket, entry: Entry, now: float) -> str:
    probes = dict.fromkeys(finding.probe for finding in telling_findings(entry))
    reasons = (
        ["audit"] if entry.audit else [reason for reason in entry.route.reasons if reason != Reason.SUSPECTED]
    )
    marks = ["skipped"] if ticket.state is State.SKIPPED else []
    if holder := ticket.held_by(now):
        marks.append(f"held by {holder}")
    return ", ".join((*probes, *reasons)) + "".join(f" ({mark})" for mark in marks)


def acted_in_words(acted: Acted) -> str:
    entry, ticket, act = acted.entry, acted.ticket, acted.action.act
    if act in (Act.GOOD, Act.BAD):
        sentences = [f"{entry.id} is {act}."]
    elif ticket.holder:
        sentences = [f"{ticket.holder} holds {entry.id} until {moment(ticket.held_until)}."]
    else:
        sentences = [f"{entry.id} is {ticket.state}."]
    sentences.append(f"It stands at {named(entry)}")
    if earlier := acted.superseded:
        sentences.append(f"This supersedes {earlier.author}'s “{earlier.act}” of {moment(earlier.at)}.")
    if acted.reversal is ReversalChange.ADD:
        sentences.append(f"It had been accepted, so the class {entry.item_class} is now a known reversal.")
    elif acted.reversal is ReversalChange.WITHDRAW:
        sentences.append(f"It no longer counts against the class {entry.item_class}.")
    return " ".join(sentences)


def acted_json(acted: Acted) -> Json:
    earlier = acted.superseded
    return {
        "id": acted.entry.id,
        "run": acted.entry.run,
        "file": acted.entry.location.file,
        "line": acted.entry.location.line,
        "text": acted.entry.text,
        "class": acted.entry.item_class,
        "action": acted.action.act,
        "author": acted.action.author,
        "state": acted.ticket.state,
        "held_by": acted.ticket.holder,
        "reversal": acted.reversal is ReversalChange.ADD,
        "supersedes": {"action": earlier.act, "author": earlier.author} if earlier else None,
    }
