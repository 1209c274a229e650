"""Runs whose truth is known, from people's decisions or from a labelled file."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from demur.agents.records import read_items, read_parts
from demur.agents.records.fields import Fields
from demur.core.errors import InputError
from demur.core.evidence import Truth
from demur.core.items import Kind, Work
from demur.core.location import Location
from demur.core.runs import counted
from demur.core.unread import Unread
from demur.workspace import Workspace


class LabelledRun(NamedTuple):
    work: Work
    truth: Truth | None
    partly_read: bool = False


def decided_runs(workspace: Workspace, without_key: str | None = None) -> Iterator[LabelledRun]:
    ledger = workspace.ledger
    for decision in ledger.actions.decisions():
        if decision.entry.kind is Kind.OUTPUT and decision.entry.item_key != without_key:
            item = ledger.entries.item(decision.entry)
            yield LabelledRun(item.work, decision.truth, bool(item.unread))


def runs_in_files(
    workspace: Workspace, paths: Sequence[Path], labels: Sequence[Path]
) -> Iterator[LabelledRun]:
    """A run's label is its own `truth`, or stands under its id in one of the files of `labels`."""
    truths = {run: truth for path in labels for run, truth in _truths(path).items()}
    unused = dict.fromkeys(truths)
    for path in paths:
        for item in read_items(path, workspace.config.fields, truths=True):
            unused.pop(item.id, None)
            yield LabelledRun(item.work, truths.get(item.id, item.truth), bool(item.unread))
    if unused:
        workspace.tell(
            f"No run has the id of {counted(len(unused), 'label')}, such as {next(iter(unused))!r}."
        )


def _truths(path: Path) -> dict[str, Truth]:
    truths: dict[str, Truth] = {}
    # A table's header is found by its column of content, which here is the truth.
    for part in read_parts(path, Fields({"output": "truth"})):
        if isinstance(part, Unread):
            raise InputError(part.problem, part.location)
        record, location = part
        fields = {
            key.strip().casefold(): str(value).strip() for key, value in record.items() if value is not None
        }
        run, word = fields.get("id"), fields.get("truth", "").casefold()
        if not run or "truth" not in map(str.casefold, map(str.strip, record)) or word not in ("", *Truth):
            raise InputError('a label needs an `id`, and a `truth` of "good" or "bad"', location)
        if word and truths.setdefault(run, Truth(word)) != word:
            raise InputError(f"{run!r} is labelled both good and bad", location)
    if not truths:
        raise InputError("holds no label", Location(str(path)))
    return truths
