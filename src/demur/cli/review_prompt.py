"""The queue, one item at a time, in the terminal."""

from demur.core.entries import Entry
from demur.core.errors import ConflictError
from demur.core.queue import Act
from demur.gate.notify import announce_decision
from demur.ledger import Ledger
from demur.ledger.tickets import Selection
from demur.reports.explanations import finding_in_words, objections, telling_findings, votes_in_words, why
from demur.reports.terminal import Page
from demur.reports.text import draw_grounds, draw_heading
from demur.review.decisions import ticket_of
from demur.review.queue_report import acted_in_words
from demur.review.session import ReviewSession
from demur.review.work_view import draw_work
from demur.workspace import Workspace

PROMPT = "[g]ood  [b]ad  [s]kip  [d]ismiss  [u]ndo  [m]ore  [q]uit; a note may follow > "
ANSWERS = ("good", "bad", "skip", "dismiss", "undo", "more", "quit")


def work_the_queue(workspace: Workspace, author: str, item_class: str | None) -> None:
    ledger = workspace.ledger
    page, session = Page(), ReviewSession(ledger, author)
    try:
        while entry := session.take_next(Selection(item_class=item_class)):
            version, last = ticket_of(ledger, entry).version, session.last_done()
            answer, note = _ask(page, ledger, entry, can_undo=last is not None)
            if answer == "quit":
                return
            if last and answer == Act.UNDO:
                entry, version = last.entry, last.ticket.version
            try:
                page.line(acted_in_words(session.act(entry, Act(answer), version, note)))
            except ConflictError as conflict:
                page.line(f"Not recorded: {conflict}.", style="yellow")
                continue
            announce_decision(workspace, Act(answer))
            if answer in (Act.GOOD, Act.BAD):
                _reveal(page, entry)
        page.line("Nothing waits for you now.")
    finally:
        session.put_down()


def _ask(page: Page, ledger: Ledger, entry: Entry, *, can_undo: bool) -> tuple[str, str]:
    item = ledger.entries.item(entry)
    steps = {finding.step for finding in entry.evidence.findings if finding.step is not None}
    page.blank()
    page.line("─" * page.width, style="dim")
    draw_work(page, item, steps)
    page.blank()
    # The votes, and why it is in the queue, would anchor the reviewer.
    draw_heading(page, entry)
    doubts = [f"{advice.adviser}: {advice.message}" for advice in objections(entry)]
    draw_grounds(page, entry, [*map(finding_in_words, telling_findings(entry)), *doubts])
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
