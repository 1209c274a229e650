"""The public Python API: a reusable `Gate`, and functions that open one for a single call."""

import asyncio
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from demur.agents.records import items_from
from demur.agents.records.options import ReadOptions
from demur.config import Config
from demur.config.loading import config_from, load_config
from demur.core.entries import Entry
from demur.core.errors import DemurError, InputError
from demur.core.evidence import Finding, Vote
from demur.core.probe import Probe
from demur.core.queue import Act
from demur.core.subjects import subject_fields
from demur.gate.check import check_files, check_items
from demur.gate.notify import announce_decision
from demur.gate.options import CheckOptions
from demur.gate.probing import Prober
from demur.judges.functions import JudgeFunction
from demur.ledger import Ledger
from demur.ledger.tickets import Selection
from demur.outbound.consent import Consent, is_remembered
from demur.reports.attention import grounds
from demur.reports.terminal import one_line
from demur.review import decisions as review
from demur.workspace import Workspace

__all__ = [
    "DemurError",
    "Finding",
    "Gate",
    "Report",
    "Result",
    "Vote",
    "check",
    "check_async",
    "decide",
    "queue",
]

FilePath: TypeAlias = str | PathLike[str]
Settings: TypeAlias = FilePath | Mapping[str, Any]
Inputs: TypeAlias = FilePath | Mapping[str, Any] | Iterable[FilePath] | Iterable[Mapping[str, Any]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """One item's outcome. It is true only if the item passed."""

    run: str
    id: str
    kind: str
    item_class: str
    outcome: Literal["pass", "reject", "review", "unchecked"]
    reasons: tuple[str, ...]
    why: str
    """This text is for people to read, and its wording may change."""
    audit: bool
    file: str
    line: int | None
    findings: tuple[Finding, ...]
    votes: tuple[Vote, ...]
    details: Mapping[str, Any] = field(hash=False)
    """What the JSON report adds for this kind, such as a reference's `status` and `tier`."""

    def __bool__(self) -> bool:
        return self.outcome == "pass"


@dataclass(frozen=True, slots=True, kw_only=True)
class Report:
    """One run. It is true only if it passed, so that `assert check(...)` can fail."""

    run: str
    items: tuple[Result, ...] = field(repr=False)
    """The results are in the order of the input."""
    notes: tuple[str, ...]
    """What was not checked, and why."""

    @property
    def passed(self) -> bool:
        """There was something to check, and all of it passed."""
        return bool(self.items) and all(self.items)

    def __bool__(self) -> bool:
        return self.passed


class Gate:
    """A gate that stays open: it reads its config, loads its probes and connects to its ledger once.

    `config` is the path of a `demur.toml`, or a dictionary of the same shape; by default the nearest
    `demur.toml` applies. `probes` join those of the config, and `judges` join its panel. Content goes only
    to the hosts in `consent`. Several threads may share one gate.
    """

    def __init__(
        self,
        config: Settings | None = None,
        *,
        probes: Iterable[Probe] = (),
        judges: Iterable[JudgeFunction] = (),
        ledger: FilePath | None = None,
        consent: str | Iterable[str] = (),
    ) -> None:
        if isinstance(config, Mapping):
            settings = config_from(config)
        else:
            settings = load_config(None if config is None else Path(config))
        self._hosts = [consent] if isinstance(consent, str) else list(consent)
        self._options = CheckOptions(prober=Prober(settings, probes), judges=tuple(judges))
        self._notices: list[str] = []
        with ExitStack() as opening:
            self._workspace = opening.enter_context(
                Workspace(settings, _address(ledger), tell=self._notices.append)
            )
            self._ledger = self._workspace.ledger
            self._open = opening.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    def close(self) -> None:
        self._open.close()

    def check(self, inputs: Inputs) -> Report:
        """Checks files, or items given as dictionaries, as one run of `demur check`. It never prompts."""
        if not _loop_is_running():
            return asyncio.run(self.check_async(inputs))
        with ThreadPoolExecutor(1) as other_thread:
            return other_thread.submit(asyncio.run, self.check_async(inputs)).result()

    async def check_async(self, inputs: Inputs) -> Report:
        """Does what `check` does, on the caller's event loop."""
        given: list[Any] = [inputs] if isinstance(inputs, str | PathLike | Mapping) else list(inputs)
        notices = list(self._notices)
        workspace = self._workspace.for_next_run()
        workspace.tell = notices.append
        workspace.consent = Consent(self._hosts, is_remembered, notices.append)
        if all(isinstance(each, Mapping) for each in given):
            items = items_from(given, "<python>", workspace.config.fields, ReadOptions.of(workspace.config))
            report = await check_items(items, workspace, self._options)
        elif all(isinstance(each, str | PathLike) for each in given):
            report = await check_files([Path(path) for path in given], workspace, self._options)
        else:
            raise InputError("give either paths or dictionaries to check")
        results = tuple(map(_result, report.entries(None)))
        return Report(run=report.run, items=results, notes=(*notices, *report.notes))

    def queue(self, *, limit: int | None = None) -> list[Result]:
        """Gives what waits for a person, in the order of review."""
        return _queue(self._ledger, limit)

    def decide(
        self, item: Result | str, truth: Literal["good", "bad"], *, author: str, note: str = ""
    ) -> None:
        """Records a person's decision on a result, or on the item with an id."""
        _decide(self._ledger, item, truth, author, note)
        workspace = self._workspace.for_next_run()
        workspace.consent = Consent(self._hosts, is_remembered)
        announce_decision(workspace, Act(truth))


def check(
    inputs: Inputs,
    *,
    config: Settings | None = None,
    ledger: FilePath | None = None,
    consent: str | Iterable[str] = (),
) -> Report:
    """Opens a `Gate` for one check."""
    with Gate(config, ledger=ledger, consent=consent) as gate:
        return gate.check(inputs)


async def check_async(
    inputs: Inputs,
    *,
    config: Settings | None = None,
    ledger: FilePath | None = None,
    consent: str | Iterable[str] = (),
) -> Report:
    """Opens a `Gate` for one check on the caller's event loop."""
    with Gate(config, ledger=ledger, consent=consent) as gate:
        return await gate.check_async(inputs)


def queue(*, ledger: FilePath | None = None, limit: int | None = None) -> list[Result]:
    """Does what `Gate.queue` does, without reading a config or creating a ledger."""
    with Workspace(Config(), _address(ledger), creates_ledger=False) as workspace:
        return _queue(workspace.ledger, limit)


def decide(
    item: Result | str,
    truth: Literal["good", "bad"],
    *,
    author: str,
    note: str = "",
    ledger: FilePath | None = None,
) -> None:
    """Does what `Gate.decide` does, without reading a config or creating a ledger."""
    with Workspace(Config(), _address(ledger), creates_ledger=False) as workspace:
        _decide(workspace.ledger, item, truth, author, note)


def _queue(ledger: Ledger, limit: int | None) -> list[Result]:
    return [_result(entry) for _, entry in review.queue(ledger, Selection(), limit)]


def _decide(ledger: Ledger, item: Result | str, truth: str, author: str, note: str) -> None:
    if truth not in (Act.GOOD, Act.BAD):
        raise InputError(f"a decision is good or bad, not {truth!r}")
    item_id, run = (item, None) if isinstance(item, str) else (item.id, item.run)
    review.act(ledger, review.find_entry(ledger, item_id, run), Act(truth), author, note=note)


def _loop_is_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


def _address(ledger: FilePath | None) -> str | Path | None:
    return Path(ledger) if isinstance(ledger, PathLike) else ledger


def _result(entry: Entry) -> Result:
    return Result(
        run=entry.run,
        id=entry.id,
        kind=entry.kind.value,
        item_class=entry.item_class,
        outcome=entry.outcome.value,
        reasons=tuple(reason.value for reason in entry.route.reasons),
        why=one_line("; ".join(grounds(entry))),
        audit=entry.audit,
        file=entry.location.file,
        line=entry.location.line,
        findings=entry.evidence.findings,
        votes=entry.evidence.votes,
        details=subject_fields(entry.subject),
    )
