"""The public Python API. Its types are its own, so that the rest of the package is free to change."""

import asyncio
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, Literal, TypeAlias

from demur.agents.records import items_from
from demur.config import Config
from demur.config.loading import load_config
from demur.core.entries import Entry
from demur.core.errors import DemurError, InputError
from demur.core.queue import Act
from demur.core.subjects import subject_fields
from demur.gate.check import check_files, check_items
from demur.ledger.tickets import Selection
from demur.outbound.consent import Consent
from demur.outbound.remembered import is_remembered
from demur.reports.attention import grounds
from demur.reports.terminal import one_line
from demur.review import decisions as review
from demur.workspace import Workspace

__all__ = ["DemurError", "Finding", "Report", "Result", "Vote", "check", "check_async", "decide", "queue"]

FilePath: TypeAlias = str | PathLike[str]
Inputs: TypeAlias = FilePath | Mapping[str, Any] | Iterable[FilePath] | Iterable[Mapping[str, Any]]


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    probe: str
    result: Literal["confirms", "refutes", "suspects", "unknown"]
    message: str
    independence: Literal["causal", "structural", "shared"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Vote:
    judge: str
    verdict: Literal["pass", "fail", "abstain"]
    confidence: float | None
    reason: str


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
    """For people to read; its wording may change."""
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
    """In the order of the input."""
    notes: tuple[str, ...]
    """What was not checked, and why."""

    @property
    def passed(self) -> bool:
        """There was something to check, and all of it passed."""
        return bool(self.items) and all(self.items)

    def __bool__(self) -> bool:
        return self.passed


def check(
    inputs: Inputs,
    *,
    config: FilePath | None = None,
    ledger: FilePath | None = None,
    consent: str | Iterable[str] = (),
) -> Report:
    """Checks files, or items given as dictionaries, as `demur check` does. It never prompts."""
    checking = check_async(inputs, config=config, ledger=ledger, consent=consent)
    if not _loop_is_running():
        return asyncio.run(checking)
    with ThreadPoolExecutor(1) as other_thread:
        return other_thread.submit(asyncio.run, checking).result()


async def check_async(
    inputs: Inputs,
    *,
    config: FilePath | None = None,
    ledger: FilePath | None = None,
    consent: str | Iterable[str] = (),
) -> Report:
    """`check` on the caller's event loop."""
    given: list[Any] = [inputs] if isinstance(inputs, str | PathLike | Mapping) else list(inputs)
    settings = load_config(None if config is None else Path(config))
    notices: list[str] = []
    hosts = [consent] if isinstance(consent, str) else list(consent)
    allowed = Consent(hosts, is_remembered, notices.append)
    with Workspace(settings, _address(ledger), allowed, tell=notices.append) as workspace:
        if all(isinstance(each, Mapping) for each in given):
            report = await check_items(items_from(given, "<python>", settings.fields), workspace)
        elif all(isinstance(each, str | PathLike) for each in given):
            report = await check_files([Path(path) for path in given], workspace)
        else:
            raise InputError("give either paths or dictionaries to check")
        items = tuple(map(_result, report.entries(None)))
    return Report(run=report.run, items=items, notes=(*notices, *report.notes))


def queue(*, ledger: FilePath | None = None, limit: int | None = None) -> list[Result]:
    """What waits for a person, riskiest first."""
    with Workspace(Config(), _address(ledger)) as workspace:
        return [_result(entry) for _, entry in review.queue(workspace.ledger, Selection(), limit)]


def decide(
    item: Result | str,
    truth: Literal["good", "bad"],
    *,
    author: str,
    note: str = "",
    ledger: FilePath | None = None,
) -> None:
    """Records a person's decision on a result, or on the latest item with an id."""
    if truth not in (Act.GOOD, Act.BAD):
        raise InputError(f"a decision is good or bad, not {truth!r}")
    item_id, run = (item, None) if isinstance(item, str) else (item.id, item.run)
    with Workspace(Config(), _address(ledger)) as workspace:
        entry = review.find_entry(workspace.ledger, item_id, run)
        review.act(workspace.ledger, entry, Act(truth), author, note=note)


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
        findings=tuple(
            Finding(
                probe=found.probe,
                result=found.result.value,
                message=found.message,
                independence=found.independence.value,
            )
            for found in entry.evidence.findings
        ),
        votes=tuple(
            Vote(judge=vote.judge, verdict=vote.verdict.value, confidence=vote.confidence, reason=vote.reason)
            for vote in entry.evidence.votes
        ),
        details=subject_fields(entry.subject),
    )
