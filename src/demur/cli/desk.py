"""The queue, one item at a time, in the terminal."""

from contextlib import suppress

from demur.core.entries import Entry
from demur.core.errors import ConflictError
from demur.core.queue import Act, State, Ticket
from demur.flows.review import act, queue
from demur.ledger import Ledger
from demur.ledger.tickets import Selection
from demur.reports.queue import acted_in_words
from demur.reports.terminal import Page
from demur.reports.text import draw_grounds, draw_heading
from demur.reports.wording import finding_in_words, telling_findings, votes_in_words, why
from demur.reports.work import draw_work

PROMPT = "[g]ood  [b]ad  [s]kip  [d]ismiss  [u]ndo  [m]ore  [q]uit; a note may follow > "
ANSWERS = ("good", "bad", "skip", "dismiss", "undo", "more", "quit")


def work_the_queue(ledger: Ledger, author: str, item_class: str | None) -> None:
    page = Page()
    done: list[Entry] = []
    while found := _next(ledger, author, item_class, done):
        ticket, entry = found
        try:
            act(ledger, entry, Act.CLAIM, author, version=ticket.version)
            answer, note = _ask(page, ledger, entry, can_undo=bool(done))
            if answer == "quit":
                return
            if answer == "undo":
                page.line(acted_in_words(act(ledger, done.pop(), Act.UNDO, author)))
                continue
            page.line(
                acted_in_words(act(ledger, entry, Act(answer), author, note=note, version=ticket.version))
            )
            done.append(entry)
            if answer in (Act.GOOD, Act.BAD):
                _reveal(page, entry)
        except ConflictError as conflict:
            page.line(f"Not recorded: {conflict}.", style="yellow")
        finally:
            if (
                ledger.tickets.of([entry.item_key])[entry.item_key].holder == author
                and ticket.holder != author
            ):
                with suppress(ConflictError):
                    act(ledger, entry, Act.RELEASE, author)
    page.line("Nothing else waits for you.")


def _next(
    ledger: Ledger, author: str, item_class: str | None, done: list[Entry]
) -> tuple[Ticket, Entry] | None:
    """What was skipped in this sitting does not come round again."""
    seen = {entry.item_key for entry in done}
    for state, limit in ((State.OPEN, 1), (State.SKIPPED, len(seen) + 1)):
        for ticket, entry in queue(ledger, Selection((state,), item_class, free_for=author), limit):
            if state is State.OPEN or entry.item_key not in seen:
                return ticket, entry
    return None


def _ask(page: Page, ledger: Ledger, entry: Entry, *, can_undo: bool) -> tuple[str, str]:
    item = ledger.entries.item(entry)
    steps = {finding.step for finding in entry.evidence.findings if finding.step is not None}
    page.blank()
    page.line("─" * page.width, style="dim")
    draw_work(page, item, steps)
    page.blank()
    # The votes, and why it is in the queue, would anchor the reviewer.
    draw_heading(page, entry)
    draw_grounds(page, entry, [finding_in_words(finding) for finding in telling_findings(entry)])
    while True:
        try:
            word, _, note = input(PROMPT).strip().partition(" ")
        except EOFError:
            page.blank()
            return "quit", ""
        answer = next((answer for answer in ANSWERS if word.lower() in (answer, answer[0])), None)
        if answer == "more":
            draw_work(page, item, steps, whole=True)
        elif answer == "undo" and not can_undo:
            page.line("There is nothing to undo yet.")
        elif answer:
            return answer, note.strip()


def _reveal(page: Page, entry: Entry) -> None:
    page.line(
        "It was an audit of a pass." if entry.audit else f"It was here because {why(entry)}.", style="dim"
    )
    if entry.evidence.votes:
        page.line(f"Votes: {votes_in_words(entry.evidence.votes)}", style="dim", hang=2)
