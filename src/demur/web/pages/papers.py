"""The manuscripts of a run, gravest first, and each by itself."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePath

from fastapi import APIRouter, HTTPException, Request, Response

from demur.core import limits
from demur.core.routing import Outcome
from demur.gate.check import report_of
from demur.ledger import Ledger
from demur.manuscripts.items import JOURNAL_TOPIC as MANUSCRIPT_TOPIC
from demur.reports.document_rows import DocumentRow, document_rows, weight_of
from demur.reports.documents import checked_in_words, unchecked_in_words
from demur.reports.run import RunReport
from demur.web import uploads
from demur.web.filters import only_paper, paper_link
from demur.web.rendering import page
from demur.web.site import Reading, TheSite
from demur.web.standings import ItemStanding, standings

MOST_RUNS = 20

router = APIRouter()


@dataclass(frozen=True, slots=True)
class PaperView:
    """A paper as it stands now, with people's decisions counted and its audits among its reviews."""

    run: str
    name: str
    row: DocumentRow
    items: list[ItemStanding]

    @property
    def link(self) -> str:
        return paper_link(self.run, self.row.account.file)

    @property
    def only(self) -> str:
        return only_paper(self.run, self.row.account.file, [item.entry for item in self.items])

    @property
    def waiting(self) -> int:
        return len({item.entry.item_key for item in self.items if item.ticket.waiting})

    @property
    def gravest(self) -> ItemStanding | None:
        number = self.row.gravest.number if self.row.gravest else None
        return next((item for item in self.items if item.entry.number == number), None)

    @property
    def coverage(self) -> tuple[str, str]:
        return checked_in_words(self.row), unchecked_in_words(self.row)

    def with_outcome(self, *outcomes: Outcome) -> list[ItemStanding]:
        """Gives the weightiest first, and otherwise keeps the paper's order."""
        found = (item for outcome in outcomes for item in self.items if item.outcome == outcome)
        return sorted(found, key=lambda item: -weight_of(item.entry))


@router.get("/papers")
def show_runs(request: Request, site: TheSite, session: Reading) -> Response:
    journal = session.ledger.journal
    runs = {
        run
        for topic in (MANUSCRIPT_TOPIC, uploads.JOURNAL_TOPIC)
        for run in journal.subjects(topic, MOST_RUNS)
    }
    records = sorted(filter(None, (journal.latest("run", run) for run in runs)), key=lambda one: -one.number)
    listed = [
        (record, _names(files), journal.latest(uploads.JOURNAL_TOPIC, record.subject))
        for record in records[:MOST_RUNS]
        if (files := [account["file"] for account in record.body.get("documents", ())])
    ]
    under_way = [upload for upload in list(site.uploads.values()) if upload.is_waiting]
    return page(request, "papers/runs.html", runs=listed, under_way=under_way, limits=limits)


@router.get("/papers/{run}")
def show_papers(request: Request, session: Reading, run: str) -> Response:
    report = _report(session.ledger, run)
    upload = session.ledger.journal.latest(uploads.JOURNAL_TOPIC, run)
    notes = upload.body["notes"] if upload else report.notes
    papers = _papers(session.ledger, report)
    return page(request, "papers/table.html", run=run, papers=papers, notes=notes, weight_of=weight_of)


@router.get("/papers/{run}/paper")
def show_paper(request: Request, session: Reading, run: str, file: str) -> Response:
    papers = _papers(session.ledger, _report(session.ledger, run))
    paper = next((paper for paper in papers if paper.row.account.file == file), None)
    if paper is None:
        raise HTTPException(404, "this run has no such paper")
    following = next((other for other in papers if other is not paper and other.waiting), None)
    return page(request, "papers/paper.html", paper=paper, following=following, last=session.last_done())


def _report(ledger: Ledger, run: str) -> RunReport:
    report = report_of(ledger, run) if ledger.journal.latest("run", run) else None
    if not (report and report.accounts):
        raise HTTPException(404, "no run with this id checked a paper")
    return report


def _papers(ledger: Ledger, report: RunReport) -> list[PaperView]:
    items = standings(ledger, [entry for entry in report.entries(None) if entry.document])
    by_file = defaultdict(list)
    for item in items:
        by_file[item.entry.document].append(item)
    rows = document_rows(report.accounts, (item.as_it_stands for item in items))
    names = _names([row.account.file for row in rows])
    return [
        PaperView(report.run, name, row, by_file[row.account.file])
        for name, row in zip(names, rows, strict=True)
    ]


def _names(files: list[str]) -> list[str]:
    """Leaves out the folder that all the files share."""
    paths = [PurePath(file) for file in files]
    shared = (folder for folder in paths[0].parents if all(folder in path.parents for path in paths))
    folder = next(shared, None)
    return [str(path.relative_to(folder) if folder else path) for path in paths]
