"""Takes in a run's manuscripts, and keeps an account of each for the table of papers."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from demur.core.items import Item
from demur.core.location import Location
from demur.core.runs import full_stop
from demur.core.unread import Unread
from demur.crossmodel.cross_check import cross_check
from demur.gate.earlier_drafts import EarlierDrafts
from demur.gate.options import CheckOptions
from demur.manuscripts.items import manuscript_items, record_draft
from demur.manuscripts.results import ResultFiles, read_results
from demur.manuscripts.screening import ScannedPaper, ScanSettings, UnreadablePaper, screen_all, screen_one
from demur.manuscripts.waiver_files import unnamed_file_notes
from demur.reports.document_rows import NOTHING_FOUND, DocumentAccount
from demur.workspace import Workspace


@dataclass(frozen=True, slots=True)
class TakenIn:
    items: list[Item]
    account: DocumentAccount


async def take_in(
    paths: Sequence[Path], found: Collection[Path], workspace: Workspace, run: str, options: CheckOptions
) -> dict[Path, TakenIn]:
    """All are read before any look-up is made or paid for. `found` are those that lay in a folder."""
    config = workspace.config.manuscript
    results = read_results(config.results) if config.results else ResultFiles([], 0, [])
    settings = ScanSettings(config.alpha, results.recorded, workspace.config.probes.off, options.uploaded)
    is_batch = len(paths) > 1 or paths[0] in found
    papers: dict[Path, ScannedPaper | UnreadablePaper] = (
        screen_all(paths, found, settings, in_processes=options.in_processes)
        if is_batch
        else {paths[0]: screen_one(paths[0], settings)}
    )
    earlier = EarlierDrafts(options.since, settings, workspace) if options.since else None
    taken = {}
    for path, paper in papers.items():
        if isinstance(paper, UnreadablePaper):
            part = Unread(
                "unreadable-file",
                paper.problem,
                "mend that, or ask for another copy",
                paper.location,
                str(path),
            )
            taken[path] = TakenIn(
                [_standing_for(path, part)], DocumentAccount(str(path), problem=paper.problem)
            )
            continue
        read = await manuscript_items(
            paper, results, workspace, run, earlier.fingerprints if earlier else None
        )
        items = read.items
        if not workspace.dry_run:
            items = record_draft(paper.manuscript, items, workspace, run, options.since)
        items, notes = await cross_check(items, workspace, options.judge, fresh=options.fresh)
        if is_batch and not items:
            # Alone, it would not pass. Among others it must not hide behind their passes.
            part = Unread(
                NOTHING_FOUND,
                "nothing was found to check in it",
                "read it yourself",
                Location(str(path)),
                str(path),
            )
            items = [_standing_for(path, part)]
        notes = [*notes, *unnamed_file_notes(str(path), options.waivers)]
        account = DocumentAccount(str(path), read.counts, tuple(map(full_stop, (*read.notes, *notes))))
        taken[path] = TakenIn(items, account)
    if earlier:
        manuscripts = [paper.manuscript for paper in papers.values() if isinstance(paper, ScannedPaper)]
        drafts = await earlier.compare(manuscripts, results)
        for path, each in taken.items():
            taken[path] = replace(each, account=replace(each.account, earlier=drafts.get(str(path))))
    return taken


def _standing_for(path: Path, part: Unread) -> Item:
    return replace(Item.for_unread(part), document=str(path))


def run_notes(accounts: Sequence[DocumentAccount], *, shared_only: bool) -> Iterator[str]:
    """A note that holds for every paper that was read is given once, and any other with its files."""
    noted = defaultdict(list)
    for account in accounts:
        for note in dict.fromkeys(account.notes):
            noted[note].append(account.file)
    read = sum(not account.problem for account in accounts)
    for note, files in noted.items():
        if len(files) == read:
            yield note
        elif not shared_only:
            yield f"{', '.join(files)}: {note}"
