"""Approved runs: those in the ledger that people called good, and those in a committed file."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import IO

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError

from demur.agents.cases.effects import Effects, EffectsReader, StateChange, digest
from demur.agents.cases.probes import Approval
from demur.config.effects import EffectsConfig
from demur.core.errors import InputError
from demur.core.evidence import Truth
from demur.core.items import Item
from demur.core.location import Location
from demur.core.subjects import ChangeSubject
from demur.files import read_text
from demur.ledger import Ledger


def effects_of(item: Item, reader: EffectsReader) -> Effects | None:
    tests = item.subject.passed if isinstance(item.subject, ChangeSubject) else None
    return reader.of_run(item.work, tests)


def in_ledger(ledger: Ledger, reader: EffectsReader, cases: Collection[str] | None = None) -> list[Approval]:
    """The effects are read from the stored work, so a change to `[effects]` applies to old approvals too."""
    approvals = []
    for case, decision in ledger.cases.decisions(cases):
        if decision.truth is Truth.GOOD:
            effects = effects_of(ledger.entries.item(decision.entry), reader)
            if effects is not None:
                approvals.append(Approval(case, decision.entry.id, decision.author, effects))
    return approvals


class _EffectLine(BaseModel):
    model_config = ConfigDict(extra="forbid")
    tool: str
    arguments: JsonValue = None


class _ApprovalLine(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    case: str
    id: str = "in the file"
    approved_by: str = ""
    effects: list[_EffectLine]


def in_file(path: Path) -> list[Approval]:
    approvals = []
    for number, text in enumerate(read_text(path).split("\n"), 1):
        if not text.strip():
            continue
        try:
            line = _ApprovalLine.model_validate_json(text)
        except ValidationError as error:
            first = error.errors()[0]
            problem = ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"])))
            raise InputError(f"not an approved run ({problem})", Location(str(path), number)) from error
        effects = tuple(StateChange.of(effect.tool, effect.arguments) for effect in line.effects)
        approvals.append(Approval(line.case, line.id, line.approved_by, effects))
    return approvals


def as_json(approval: Approval) -> dict[str, object]:
    effects = [
        {"tool": change.tool, "arguments": {path: json.loads(value) for path, value in change.arguments}}
        for change in approval.effects
    ]
    return {"case": approval.case, "id": approval.id, "approved_by": approval.author, "effects": effects}


def write_approvals(approvals: Iterable[Approval], file: IO[str]) -> None:
    for approval in approvals:
        file.write(json.dumps(as_json(approval)) + "\n")


def by_case(approvals: Iterable[Approval]) -> dict[str, list[Approval]]:
    """Keeps one approval for each way of being right, in a fixed order, so that exports make small diffs."""
    ways: defaultdict[str, dict[Effects, Approval]] = defaultdict(dict)
    for approval in approvals:
        effects = tuple(sorted(approval.effects, key=lambda change: (change.tool, change.arguments)))
        ways[approval.case].setdefault(effects, approval)
    return {case: list(ways[case].values()) for case in sorted(ways)}


def standing_approvals(
    ledger: Ledger, settings: EffectsConfig, earlier: Path | None = None
) -> list[Approval]:
    """Gives the approvals in the ledger, in the config's file and in an `earlier` export.

    One in a file is dropped if the ledger shows that its run is no longer called good.
    """
    reader = EffectsReader(settings)
    own = in_ledger(ledger, reader)
    judged_here = set()
    for case, entry in ledger.cases.once_approved():
        if (effects := effects_of(ledger.entries.item(entry), reader)) is not None:
            judged_here.add((case, entry.id, digest(effects)))
    paths = dict.fromkeys(path for path in (settings.approvals, earlier) if path and path.is_file())
    kept = [
        one
        for path in paths
        for one in in_file(path)
        if (one.case, one.id, digest(one.effects)) not in judged_here
    ]
    return [approval for ways in by_case([*kept, *own]).values() for approval in ways]
