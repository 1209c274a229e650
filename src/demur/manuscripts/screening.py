"""Reads and scans manuscripts, on all cores where there are several. It uses no ledger and no network."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from demur.core.errors import InputError
from demur.core.location import Location
from demur.core.manuscript import Manuscript
from demur.files import note_reads, noting_reads
from demur.manuscripts.probes import PaperScan, scan_paper
from demur.manuscripts.readers import read_manuscript
from demur.manuscripts.readers.locate import own_folder_only
from demur.manuscripts.scanning import Paper, Recorded

WORTH_PROCESSES_BYTES = 200_000
"""Less than this is read sooner than further processes would start."""


@dataclass(frozen=True, slots=True)
class ScanSettings:
    alpha: float
    recorded: Sequence[Recorded]
    off: Collection[str]
    uploaded: bool = False
    """The papers were sent to a server, whose other files they must not reach."""


@dataclass(frozen=True, slots=True)
class ScannedPaper:
    manuscript: Manuscript
    scan: PaperScan


@dataclass(frozen=True, slots=True)
class UnreadablePaper:
    problem: str
    location: Location


_Screened = tuple[ScannedPaper | UnreadablePaper, set[Path]]
"""What came of a file, and the files that were read on the way."""


def screen_one(path: Path, settings: ScanSettings) -> ScannedPaper:
    with own_folder_only(settings.uploaded):
        manuscript = read_manuscript(path)
    paper = Paper(manuscript, settings.alpha, settings.recorded)
    return ScannedPaper(manuscript, scan_paper(paper, settings.off))


def screen_all(
    paths: Sequence[Path], found: Collection[Path], settings: ScanSettings, *, in_processes: bool
) -> dict[Path, ScannedPaper | UnreadablePaper]:
    """One bad file stops nothing. A file `found` in a folder is left out if another includes it."""
    for path in paths:
        if not path.exists():  # That is the user's slip, and no fault of a submission.
            raise InputError("cannot be read: no such file or directory", Location(str(path)))
    could_crash_server = settings.uploaded and any(path.suffix.lower() == ".pdf" for path in paths)
    is_large = sum(path.stat().st_size for path in paths) >= WORTH_PROCESSES_BYTES
    if in_processes and (is_large or could_crash_server):
        screened = dict(_in_processes(paths, settings))
    else:
        screened = {path: _screen(path, settings) for path in paths}
    parts: set[Path] = set()
    for path in paths:
        paper, read = screened[path]
        note_reads(read)
        if isinstance(paper, ScannedPaper) and path.resolve() not in parts:
            parts |= {part.resolve() for part in read} - {path.resolve()}
    return {path: screened[path][0] for path in paths if path not in found or path.resolve() not in parts}


def _screen(path: Path, settings: ScanSettings) -> _Screened:
    with noting_reads() as read:
        try:
            return screen_one(path, settings), read
        except InputError as error:
            return UnreadablePaper(error.problem, error.location or Location(str(path))), read
        except Exception as error:
            return UnreadablePaper(f"demur's reader broke on it ({error!r})"[:300], Location(str(path))), read


def _in_processes(paths: Sequence[Path], settings: ScanSettings) -> Iterator[tuple[Path, _Screened]]:
    """A file that crashes a native library takes the pool down, so those that were lost get one each."""
    if any(path.suffix.lower() == ".pdf" for path in paths):
        import_module("demur.manuscripts.readers.pdf.document")  # Once, and not in every process.
    largest_first, lost = sorted(paths, key=lambda path: -path.stat().st_size), []
    with _pool(min(len(paths), os.cpu_count() or 1)) as pool:
        futures = {path: pool.submit(_screen, path, settings) for path in largest_first}
        for path, future in futures.items():
            try:
                yield path, future.result()
            except BrokenProcessPool:
                lost.append(path)
    for path in lost:
        with _pool(1) as pool:
            try:
                yield path, pool.submit(_screen, path, settings).result()
            except BrokenProcessPool:
                yield path, (UnreadablePaper("demur's reader crashed on it", Location(str(path))), set())


@contextmanager
def _pool(size: int) -> Iterator[ProcessPoolExecutor]:
    """A fork shares what is already imported, but is safe only on Linux, and with no other thread."""
    may_fork = sys.platform == "linux" and threading.active_count() == 1
    pool = ProcessPoolExecutor(
        size, multiprocessing.get_context("fork" if may_fork else "spawn"), _end_with_parent
    )
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def _end_with_parent() -> None:
    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to answer.
    threading.Thread(target=watch, daemon=True).start()
