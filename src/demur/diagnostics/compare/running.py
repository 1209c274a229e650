"""`demur compare`: reads both sides, and pairs their runs by case."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from pydantic import BaseModel, ValidationError

from demur.core.entries import Entry
from demur.core.errors import InputError
from demur.core.evidence import ProbeResult
from demur.core.location import Location
from demur.core.reasons import Reason
from demur.core.routing import Outcome
from demur.diagnostics.compare.statistics import CaseCounts, RateDifference, Trend, rate_difference
from demur.files import read_text
from demur.gate.check import check_files
from demur.ledger import Ledger
from demur.ledger.logs import PAGE
from demur.reports.as_json import entry_json
from demur.workspace import Workspace

_AGAINST_THE_WORK = frozenset(
    {Reason.SUSPECTED, Reason.OBJECTION, Reason.CONFLICT, Reason.DIVERGENCE, Reason.LAPSED}
)
"""The other reasons for review come from the policy, and say nothing about this run."""


class _FindingLine(BaseModel):
    probe: str
    result: ProbeResult
    message: str
    shadow: bool = False


class _ItemLine(BaseModel):
    """An item of a JSON report."""

    id: str
    case: str | None = None
    outcome: Outcome
    reasons: list[Reason]
    why: str
    findings: list[_FindingLine]

    @property
    def failed(self) -> bool | None:
        """It is None where the run could not be read, or its judges gave no verdict."""
        if self.outcome is Outcome.UNCHECKED:
            return False if self.reasons == [Reason.NO_EVIDENCE] else None
        return self.outcome is Outcome.REJECT or not _AGAINST_THE_WORK.isdisjoint(self.reasons)

    @property
    def complaint(self) -> str:
        against = (
            each
            for each in self.findings
            if each.result in (ProbeResult.REFUTES, ProbeResult.SUSPECTS) and not each.shadow
        )
        return next((f"{each.probe}: {each.message}" for each in against), self.why)

    @property
    def was_examined(self) -> bool:
        return self.outcome is not Outcome.UNCHECKED or bool(self.findings)


@dataclass(frozen=True, slots=True)
class ComparedCase:
    case: str
    counts: CaseCounts
    trend: Trend
    complaint: str
    """What was wrong with a failed run, a new one if there is any."""


@dataclass(frozen=True, slots=True)
class RunComparison:
    old: str
    new: str
    cases: list[ComparedCase]
    difference: RateDifference | None
    only_old: list[str]
    only_new: list[str]
    unchecked: int
    """Runs that were left out, because they could not be read or judged."""
    has_evidence: bool

    def with_trend(self, trend: Trend) -> list[ComparedCase]:
        return [case for case in self.cases if case.trend is trend]

    def exit_status(self, *, strict: bool) -> int:
        if (self.difference and self.difference.trend is Trend.WORSE) or (
            strict and self.with_trend(Trend.WORSE)
        ):
            return 1
        return 0 if self.cases and self.has_evidence and not (self.only_old or self.unchecked) else 3


async def compare(old: str, new: str, workspace: Workspace) -> RunComparison:
    """Each side is a run's id, a JSON report, or a file or folder of runs, which is checked first."""
    sides = [await _side(name, workspace) for name in (old, new)]
    before, after = map(_by_case, sides)
    cases = [_compared(case, before[case], after[case]) for case in before if case in after]
    return RunComparison(
        old,
        new,
        cases,
        rate_difference([case.counts for case in cases]) if cases else None,
        [case for case in before if case not in after],
        [case for case in after if case not in before],
        sum(item.failed is None for side in sides for item in side),
        any(item.was_examined for side in sides for item in side),
    )


async def _side(name: str, workspace: Workspace) -> list[_ItemLine]:
    if (report := _report_in(Path(name))) is not None:
        return report
    if _is_path(name):
        checked = await check_files([Path(name)], workspace.for_next_run())
        for note in checked.notes:
            workspace.tell(f"{name}: {note}")
        return _with_decisions(checked.entries(None), workspace.ledger)
    if not (record := workspace.ledger.journal.latest("run", name)):
        raise InputError(f"{name} is neither a file nor a run in the ledger {workspace.ledger.database.name}")
    items = _with_decisions(workspace.ledger.entries.of_run(name), workspace.ledger)
    if len(items) < record.body["items"]:
        raise InputError(f"the run {name} is under way or was cut short")
    return items


def needs_checking(name: str) -> bool:
    return _is_path(name) and not _is_report(Path(name))


def _is_path(name: str) -> bool:
    return Path(name).exists()


def _is_report(path: Path) -> bool:
    if path.suffix.lower() != ".json" or not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(1000)
    return all(key in head for key in (b'"run"', b'"summary"', b'"unchecked"'))


def _report_in(path: Path) -> list[_ItemLine] | None:
    if not _is_report(path):
        return None
    try:
        return _ReportFile.model_validate_json(read_text(path)).items
    except ValidationError as error:
        problem = error.errors()[0]["msg"]
        raise InputError(
            f"looks like a report of demur, but cannot be read ({problem})", Location(str(path))
        ) from error


class _ReportFile(BaseModel):
    items: list[_ItemLine]


def _with_decisions(entries: Iterator[Entry], ledger: Ledger) -> list[_ItemLine]:
    """What a person has since said of a run counts for more than what the gate said."""
    items = []
    while page := list(islice(entries, PAGE)):
        decisions = ledger.actions.decisions_on([entry.item_key for entry in page])
        for entry in page:
            line = entry_json(entry)
            if (decision := decisions.get(entry.item_key)) and (route := decision.settles(entry.evidence)):
                line |= {
                    "outcome": route.outcome,
                    "reasons": route.reasons,
                    "why": f"a person called it {decision.truth}",
                }
            items.append(_ItemLine.model_validate(line))
    return items


def _by_case(items: Iterable[_ItemLine]) -> dict[str, list[_ItemLine]]:
    cases = defaultdict(list)
    for item in items:
        if item.failed is not None:
            cases[item.case or item.id].append(item)
    return cases


def _compared(case: str, old: list[_ItemLine], new: list[_ItemLine]) -> ComparedCase:
    old_failed, new_failed = ([item for item in side if item.failed] for side in (old, new))
    counts = CaseCounts(len(old_failed), len(old), len(new_failed), len(new))
    return ComparedCase(
        case, counts, counts.trend, next((item.complaint for item in (*new_failed, *old_failed)), "")
    )
