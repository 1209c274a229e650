"""Inspect's logs: an item for each sample and epoch, and a vote for each scorer."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from typing import Any

from demur.agents.records.messages import call_message, inside, result_message, text_in
from demur.core.errors import InputError
from demur.core.excerpts import one_line
from demur.core.importer import Grade, Importer, LoggedRun, Record
from demur.core.items import Json, Message
from demur.core.location import Location
from demur.core.unread import Unread

_ATTACHMENT_SCHEMES = ("attachment", "tc")
_LETTERS = {"C": True, "I": False, "N": False}
_ACCURACIES = {
    "1": True,
    "1.0": True,
    "true": True,
    "yes": True,
    "0": False,
    "0.0": False,
    "false": False,
    "no": False,
}


class Inspect(Importer):
    title = "an Inspect log"

    def recognises(self, record: Json) -> bool:
        return {"task", "model"}.issubset(record["eval"].keys())

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun | Unread]:
        for log, location in records:
            found = [_run(sample, log["eval"], location) for sample in log.get("samples") or ()]
            gap = _shortfall(log, len(found), location)
            if not found and log.get("status", "success") == "success":
                raise InputError("this Inspect log holds no samples; was it written with --no-log-samples?")
            # A scorer that missed a sample keeps its seat.
            seats = {
                grade.grader: Grade(grade.grader, None, "Not scored.")
                for run in found
                for grade in run.grades
            }
            accuracies = _accuracies(log, found)
            for run in found:
                grades = {grade.grader: _with_verdict(grade, accuracies) for grade in run.grades}
                yield replace(run, grades=list((seats | grades).values()))
            yield from [gap] if gap else []


def _shortfall(log: Json, found: int, location: Location) -> Unread | None:
    """The counts can look whole in a log that was cancelled, so its status is tested as well."""
    status, results, header = log.get("status", "success"), log.get("results") or {}, log["eval"]
    listed = len(inside(header, "dataset", "sample_ids") or ()) * (inside(header, "config", "epochs") or 1)
    planned = 0 if results.get("early_stopping") else results.get("total_samples") or listed
    problems = []
    if status != "success":
        error = inside(log, "error", "message")
        problems.append(
            f"the evaluation's status is {status}" + (f" ({one_line(error, 200)})" if error else "")
        )
    if found < planned:
        problems.append(f"the log holds {found} of {planned} samples")
    problem = ", and ".join(problems)
    return (
        Unread("cut-short", problem, "finish it with `inspect eval-retry`", location, problem)
        if problem
        else None
    )


def _run(sample: Json, header: Json, location: Location) -> LoggedRun:
    attachments, output = sample.get("attachments") or {}, sample.get("output") or {}
    given = sample.get("messages") or _without_transcript(sample["input"], output)
    turns = [_with_error(turn) for turn in _resolved(given, attachments)]
    case, epoch = f"{header['task']}/{sample['id']}", sample.get("epoch", 1)
    return LoggedRun(
        location,
        [*turns[:-1], *_unlisted_calls(sample, turns, attachments), *turns[-1:]],
        id=case + (f"#{epoch}" if epoch > 1 else ""),
        item_class=header["task"],
        case=case,
        # Examples may come before the question, and an agent may hand in its answer through a tool.
        task=_resolved(_question(sample["input"]), attachments),
        output=_resolved(output.get("completion"), attachments) or None,
        model=header["model"],
        grades=list(_grades(sample)),
        cut_off=_ending(sample),
    )


def _ending(sample: Json) -> str | None:
    if sample.get("error"):
        return text_in(inside(sample, "error", "message") or sample["error"])
    if sample.get("limit"):
        return f"it reached its {inside(sample, 'limit', 'type') or sample['limit']} limit"
    if sample.get("invalidation"):
        return f"it was invalidated ({inside(sample, 'invalidation', 'reason') or 'no reason given'})"
    return None


def _unlisted_calls(sample: Json, turns: list[Json], attachments: Json) -> Iterator[Message]:
    """A subagent's calls, and those that compaction dropped, are only among the events."""
    listed = {call.get("id") for turn in turns for call in turn.get("tool_calls") or ()}
    before_scoring = takewhile(
        lambda event: event.get("type") not in ("scorer", "scorers"), sample.get("events") or ()
    )
    for event in before_scoring:
        # Inspect's own agent turns the call that submits an answer into text.
        if event.get("event") == "tool" and event.get("id") not in listed and event["function"] != "submit":
            said = inside(event, "error", "message") or _resolved(event.get("result"), attachments)
            yield call_message(
                event.get("id"), event["function"], _resolved(event.get("arguments"), attachments)
            )
            yield result_message(event.get("id"), said, failed=bool(event.get("error")))


def _question(given: str | list[Json]) -> str:
    if isinstance(given, str):
        return given
    return next((text_in(turn["content"]) for turn in reversed(given) if turn["role"] == "user"), "")


def _without_transcript(given: str | list[Json], output: Json) -> list[Json]:
    asked = [{"role": "user", "content": given}] if isinstance(given, str) else given
    return asked + [choice["message"] for choice in (output.get("choices") or ())[:1]]


def _with_error(turn: Json) -> Json:
    error = turn.get("error") or turn.get("tool_error")
    if not error:
        return turn
    problem = error["message"] if isinstance(error, dict) else error
    return turn | {"is_error": True, "content": f"{problem}\n{text_in(turn.get('content'))}".strip()}


def _resolved(value: Any, attachments: Json) -> Any:
    """Long text is stored once, and referred to by its hash."""
    if isinstance(value, dict):
        return {name: _resolved(inner, attachments) for name, inner in value.items()}
    if isinstance(value, list):
        return [_resolved(inner, attachments) for inner in value]
    if isinstance(value, str):
        scheme, _, key = value[:200].partition("://")
        return attachments.get(key, value) if scheme in _ATTACHMENT_SCHEMES else value
    return value


def _grades(sample: Json) -> Iterator[Grade]:
    scores = sample.get("scores") or ({"score": sample["score"]} if sample.get("score") else {})
    for scorer, score in scores.items():
        value, reason = score.get("value"), score.get("explanation")
        if isinstance(value, dict):
            yield from (Grade(f"{scorer}.{name}", part, reason) for name, part in value.items())
        else:
            yield Grade(scorer, value, reason)


def _accuracies(log: Json, runs: list[LoggedRun]) -> set[str]:
    """Name the scorers for which 1 means correct: Inspect reports their accuracy, and they keep to 0 to 1."""
    reported = [*(log["eval"].get("scorers") or ()), *(inside(log, "results", "scores") or ())]
    names = {
        name
        for scorer in reported
        if any(
            str(inside(metric, "name") or metric).endswith("accuracy")
            for metric in scorer.get("metrics") or ()
        )
        for name in (scorer.get("name"), f"{scorer.get('scorer')}.{scorer.get('name')}")
    }
    grades = (grade for run in runs for grade in run.grades if isinstance(grade.value, int | float))
    return names - {grade.grader for grade in grades if grade.value < 0 or grade.value > 1}


def _with_verdict(grade: Grade, accuracies: set[str]) -> Grade:
    word = str(grade.value).strip()
    passed = _LETTERS.get(word.upper(), _ACCURACIES.get(word.lower()) if grade.grader in accuracies else None)
    return replace(grade, passed=passed)
