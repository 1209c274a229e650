"""Other tools' grades as votes. A grade is a verdict only if its tool or the user says what it means."""

import operator
from collections.abc import Mapping
from contextlib import suppress

from demur.core.evidence import Verdict
from demur.core.grades import IGNORE, THRESHOLD
from demur.core.importer import Grade
from demur.core.items import Json

REASON_CHARS = 1000

_WORDS = {"correct": True, "pass": True, "passed": True, "incorrect": False, "fail": False, "failed": False}
_COMPARISONS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt, "=": operator.eq}


def is_ignored(grade: Grade, rules: Mapping[str, str]) -> bool:
    return rules.get(grade.grader) == IGNORE


def passed(grade: Grade, rules: Mapping[str, str]) -> bool | None:
    if grade.value is None:
        return grade.passed
    word, rule = str(grade.value).strip().casefold(), rules.get(grade.grader)
    if rule is None:
        return _WORDS.get(word) if grade.passed is None else grade.passed
    if not (threshold := THRESHOLD.fullmatch(rule)):
        return word == rule.casefold()
    with suppress(TypeError, ValueError, OverflowError):
        if (number := float(grade.value)) == number:  # A grader that failed may give NaN.
            return bool(_COMPARISONS[threshold["comparison"]](number, float(threshold["number"])))
    return None


def vote(grade: Grade, verdict: bool | None) -> Json:
    undecided = f"Graded {grade.value}. " if verdict is None and grade.value is not None else ""
    return {
        "verdict": Verdict.ABSTAIN if verdict is None else Verdict.PASS if verdict else Verdict.FAIL,
        "confidence": None if verdict is None else grade.confidence,
        "reason": f"{undecided}{grade.reason or ''}".strip()[:REASON_CHARS],
    }
