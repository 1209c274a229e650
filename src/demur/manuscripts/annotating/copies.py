"""Writes a run's annotated copies into a folder, and never over a file that somebody else made."""

import hashlib
import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from demur import files
from demur.codec import content_key
from demur.core.entries import Entry
from demur.core.errors import InputError
from demur.ledger.journal import Journal
from demur.manuscripts.annotating.comments import AnnotatedCopy, comments_on
from demur.reports.run import RunReport

SUFFIXES = (".pdf", ".docx", ".bib")

_TOPIC = "annotated-copy"


@dataclass(frozen=True, slots=True)
class CopyResult:
    message: str
    failed: bool = False


def refuse_unfit_folder(folder: Path, paths: Sequence[Path]) -> None:
    """This comes before the run, so that nothing is paid for copies that have nowhere to go."""
    nearest = next(each for each in (folder.resolve(), *folder.resolve().parents) if each.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise InputError(f"--annotate takes a folder that can be written to, and {folder} is none")
    for path in paths:
        if path.is_dir() and folder.resolve().is_relative_to(path.resolve()):
            raise InputError(f"copies in {folder} would be taken for inputs; name a folder outside {path}")
        if _is_same_file(folder / path.name, path):
            raise InputError(f"the copy would overwrite the input {path}; name another folder")


def write_copies(
    report: RunReport, folder: Path, journal: Journal, inputs: Collection[Path] = ()
) -> Iterator[CopyResult]:
    """One file that fails stops no other. `inputs` are further files that the run has read."""
    by_file: dict[Path, list[Entry]] = defaultdict(list)
    by_file |= {Path(account.file): [] for account in report.accounts if not account.problem}
    for entry in report.entries(None):
        if entry.from_manuscript:
            by_file[Path(entry.location.file)].append(entry)
    sources = [path for path in by_file if path.suffix.lower() in SUFFIXES]
    for source, target in _targets(sources, folder).items():
        try:
            if any(_is_same_file(target, path) for path in (*by_file, *inputs)):
                raise InputError(f"{target} is an input; name another folder")
            copy = _annotated(source, by_file[source])
            _write(copy.content, target, journal)
            yield CopyResult(f"Wrote {target}: {copy.summary}.")
        except InputError as error:
            yield CopyResult(f"No copy of {source} was written: {error.problem}.", failed=True)
    if others := [account.file for account in report.accounts if not account.file.lower().endswith(SUFFIXES)]:
        yield CopyResult(
            f"Only PDF, Word and .bib files get a copy. For {', '.join(others)}, send the report that "
            "--format html writes."
        )
    elif not report.accounts:
        yield CopyResult("--annotate marks manuscripts, and none was given.")


def _targets(sources: Sequence[Path], folder: Path) -> dict[Path, Path]:
    """Files that share a name keep the folders that tell them apart."""
    names = Counter(source.name.casefold() for source in sources)
    whole = {source: Path(os.path.normpath(source.absolute())) for source in sources}
    shared = [whole[source] for source in sources if names[source.name.casefold()] > 1]
    root = os.path.commonpath([path.parent for path in shared]) if shared else ""
    return {
        source: folder / (path.relative_to(root) if path in shared else source.name)
        for source, path in whole.items()
    }


def _annotated(source: Path, entries: Sequence[Entry]) -> AnnotatedCopy:
    data, suffix = files.read_bytes(source), source.suffix.lower()
    if suffix == ".bib":
        from demur.manuscripts.annotating.bibtex import mend_bibtex

        return mend_bibtex(data, entries)
    if not (comments := [comment for entry in entries for comment in comments_on(entry)]):
        return AnnotatedCopy(data, "no comments")
    if suffix == ".pdf":
        from demur.manuscripts.annotating.pdf import annotate_pdf

        return annotate_pdf(data, comments)
    from demur.manuscripts.annotating.word import annotate_word

    return annotate_word(data, comments)


def _write(content: bytes, target: Path, journal: Journal) -> None:
    """An earlier copy is replaced only while it is as demur left it, since an editor may add to it."""
    subject = content_key(os.path.normcase(target.resolve()))
    if target.exists():
        last = journal.latest(_TOPIC, subject)
        known = (_digest(content), last and last.body["sha256"])
        if not target.is_file() or _digest(files.read_bytes(target)) not in known:
            raise InputError(
                f"{target} exists, and is not as demur wrote it; move it, or name another folder"
            )
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make {target.parent}: {(error.strerror or '').lower()}") from error
    with files.writing(target, binary=True) as file:
        file.write(content)
    journal.append(_TOPIC, subject, {"sha256": _digest(content)})


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _is_same_file(one: Path, other: Path) -> bool:
    return one.exists() and other.exists() and one.samefile(other)
