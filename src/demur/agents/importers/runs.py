"""What every importer gives: a run, with the grades that its tool recorded."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from demur.agents.records.fields import Record
from demur.core import limits
from demur.core.evidence import Verdict
from demur.core.items import Json, Message
from demur.core.location import Location

REASON_CHARS = 1000

_VERDICTS = {
    **dict.fromkeys(("c", "correct", "pass", "passed", "yes", "true"), Verdict.PASS),
    **dict.fromkeys(("i", "n", "incorrect", "fail", "failed", "no", "false"), Verdict.FAIL),
}


@dataclass(frozen=True, slots=True)
class Grade:
    grader: str
    value: Any
    """A word, a truth value or a number; None where the grader gave none."""
    reason: str | None = None

    @property
    def number(self) -> float | None:
        try:
            return None if isinstance(self.value, bool) else float(self.value)
        except (TypeError, ValueError, OverflowError):
            return None


@dataclass(frozen=True, slots=True)
class Run:
    """It has no place for a target or a reference answer, so that none can reach a judge."""

    id: str | None
    item_class: str | None
    location: Location
    messages: Sequence[Message] = ()
    model: str | None = None
    grades: Sequence[Grade] = ()
    task: str | None = None
    """By default, the user's first message."""
    output: str | None = None
    """By default, the assistant's last text."""


def as_records(runs: Sequence[Run]) -> list[Record]:
    # From a grader that marks from 1 to 5, a 1 is no pass.
    on_other_scales = {
        grade.grader
        for run in runs
        for grade in run.grades
        if grade.number is not None and (grade.number < 0 or grade.number > 1)
    }
    records: list[Record] = []
    uses: Counter[str] = Counter()
    for run in runs:
        name = _name(run.id)
        uses[name] += 1
        asked = (turn.content for turn in run.messages if turn.role == "user" and turn.content)
        record = {
            "id": f"{name}~{uses[name]}" if name and uses[name] > 1 else name,
            "class": _name(run.item_class),
            "task": run.task or next(asked, None),
            "output": run.output,
            "messages": list(run.messages),
            "model": _name(run.model),
            "votes": [_vote(grade, grade.grader in on_other_scales) for grade in run.grades],
        }
        records.append((record, run.location))
    return records


def _vote(grade: Grade, on_other_scale: bool) -> Json:
    if grade.number is None:
        verdict = _VERDICTS.get(str(grade.value).strip().lower())
    else:
        verdict = None if on_other_scale else {0.0: Verdict.FAIL, 1.0: Verdict.PASS}.get(grade.number)
    undecided = "" if verdict or grade.value is None else f"Graded {grade.value}. "
    return {
        "judge": _name(grade.grader),
        "verdict": verdict or Verdict.ABSTAIN,
        "reason": f"{undecided}{grade.reason or ''}".strip()[:REASON_CHARS],
    }


def _name(text: object) -> str:
    """Another tool's label, cut to fit with room for a suffix."""
    return " ".join(str(text or "").split())[: limits.NAME_CHARS // 2]
