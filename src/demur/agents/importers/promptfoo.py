"""promptfoo's results, from version 1 on: an item a row, and a vote for each assertion."""

from collections.abc import Iterable, Iterator
from typing import Any

from demur.agents.importers.runs import Grade, Run
from demur.agents.records.fields import Record
from demur.agents.records.messages import decoded, messages_from, role_of, text_in
from demur.core.items import Json, Message
from demur.core.location import Location

NAME = "promptfoo"

_PROVIDER_FAILED = 2


def recognises(record: Json) -> bool:
    return any(
        isinstance(row, dict) and {"prompt", "success", "vars"} <= row.keys() for row in _rows(record)[:1]
    )


def runs(records: Iterable[Record]) -> Iterator[Run]:
    rows = ((row, record, location) for record, location in records for row in _rows(record))
    for number, (row, record, location) in enumerate(rows, 1):
        yield _run(row, number, (record.get("config") or {}).get("description") or NAME, location)


def _rows(record: Json) -> list[Any]:
    """They moved a level down in later versions, and stand alone in JSON Lines."""
    results = record.get("results", [record])
    rows = results.get("results") if isinstance(results, dict) else results
    return rows if isinstance(rows, list) else []


def _run(row: Json, number: int, suite: str, location: Location) -> Run:
    """Only the prompt as it was sent is read. A row's variables and assertions can hold the answer."""
    prompt, provider = row["prompt"], row.get("provider")
    sent = text_in(prompt.get("raw") if isinstance(prompt, dict) else prompt)
    answer = (row.get("response") or {}).get("output")
    chat = decoded(sent, location)
    is_chat = isinstance(chat, list) and bool(chat) and all(map(role_of, chat))
    return Run(
        # The row's own id is new in every evaluation, so a person's decision would not carry over.
        f"test-{row['testIdx']}-prompt-{row.get('promptIdx', 0)}" if "testIdx" in row else f"row-{number}",
        suite,
        location,
        messages_from([*chat, Message("assistant", text_in(answer))], location) if is_chat else (),
        provider.get("id") if isinstance(provider, dict) else provider,
        _grades(row, answered=answer is not None),
        task=None if is_chat else sent,
        output=text_in(answer),
    )


def _grades(row: Json, *, answered: bool) -> list[Grade]:
    overall = row.get("gradingResult") or {}
    if row.get("failureReason") == _PROVIDER_FAILED or (row.get("error") and not answered):
        return [Grade(NAME, None, row.get("error"))]
    parts = overall.get("componentResults") or [overall]
    grades = [_grade(part) for part in parts if part and part.get("assertion")]
    if not row["success"] and all(grade.value for grade in grades):
        # A threshold, or an early version, fails a row without naming an assertion.
        return [*grades, Grade(NAME, False, overall.get("reason") or row.get("error"))]
    # A row without assertions succeeds too, and that is no grade.
    was_tested = (row.get("testCase") or {}).get("assert") or (row.get("vars") or {}).get("__expected")
    return grades or ([Grade(NAME, True, overall.get("reason"))] if was_tested else [])


def _grade(part: Json) -> Grade:
    assertion = part["assertion"]
    broke = (part.get("metadata") or {}).get("graderError")
    name = assertion.get("metric") or assertion.get("type") or NAME
    return Grade(name, None if broke else part.get("pass"), part.get("reason"))
