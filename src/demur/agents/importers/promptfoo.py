"""promptfoo's results, from version 1 on: an item a row, with promptfoo's own verdict as its vote."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from demur.agents.records.endings import early_stop
from demur.agents.records.leftovers import calls_in_output
from demur.agents.records.messages import decoded, inside, role_of, text_in
from demur.codec import content_key
from demur.core.importer import Grade, Importer, LoggedRun, Record
from demur.core.items import Json, Message
from demur.core.location import Location

NAME = "promptfoo"

_PROVIDER_FAILED = 2


class Promptfoo(Importer):
    title = "promptfoo's results"

    def recognises(self, record: Json) -> bool:
        return {"prompt", "success", "vars"}.issubset(_rows(record)[0].keys())

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun]:
        rows = ((row, record, location) for record, location in records for row in _rows(record))
        for number, (row, record, location) in enumerate(rows, 1):
            yield _run(row, number, inside(record, "config", "description") or NAME, location)


def _rows(record: Json) -> list[Any]:
    """They moved a level down in later versions, and stand alone in JSON Lines."""
    results = record.get("results", [record])
    rows = results.get("results") if isinstance(results, dict) else results
    return rows if isinstance(rows, list) else []


def _run(row: Json, number: int, suite: str, location: Location) -> LoggedRun:
    """Only the prompt as it was sent is read. A row's variables and assertions can hold the answer."""
    prompt, provider = row["prompt"], row.get("provider")
    sent, answer = (
        text_in(prompt.get("raw") if isinstance(prompt, dict) else prompt),
        inside(row, "response", "output"),
    )
    chat = decoded(sent)
    is_chat = isinstance(chat, list) and bool(chat) and all(map(role_of, chat))
    replies = _replies(answer, inside(row, "response", "metadata", "toolCalls"))
    if not (is_chat or replies):
        messages: list[Message | Json] = []
    else:
        messages = [
            *(chat if is_chat else [Message("user", sent)]),
            *(replies or [Message("assistant", text_in(answer))]),
        ]
    response = row.get("response")
    if replies and isinstance(answer, str):
        response = row["response"] | {"output": _parts(answer)}
    failed = row.get("failureReason") == _PROVIDER_FAILED or (row.get("error") and answer is None)
    return LoggedRun(
        location,
        messages,
        # The row's own id is new in every evaluation.
        id=f"test-{row['testIdx']}-prompt-{row.get('promptIdx', 0)}" if "testIdx" in row else f"row-{number}",
        item_class=suite,
        case=_case(row, suite),
        task=None if is_chat else sent,
        output=text_in(answer),
        model=provider.get("id") if isinstance(provider, dict) else provider,
        grades=[Grade(NAME, None, row.get("error"))] if failed else _verdict(row),
        cut_off=text_in(row.get("error") or "the provider failed")
        if failed
        else early_stop(row.get("response")),
        skipped=[] if inside(row, "response", "raw") else [({"response": response}, location)],
    )


def _replies(answer: Any, traced: Any) -> list[Message | Json]:
    """Give the reply as messages, if it made tool calls. An agent's provider lists them apart."""
    if isinstance(traced, list) and traced:
        calls = [
            {"type": "tool_use", **call} | ({"result": call["output"]} if "output" in call else {})
            for call in traced
        ]
        return [{"role": "assistant", "content": [*calls, {"type": "text", "text": text_in(answer)}]}]
    made = [
        call for part in _parts(answer) if isinstance(part, dict | list) for call in calls_in_output(part)
    ]
    return [Message("assistant", tool_calls=tuple(made))] if made else []


def _parts(answer: Any) -> list[Any]:
    """For some providers, promptfoo writes each call into the text as a line of JSON."""
    lines = answer.split("\n") if isinstance(answer, str) else []
    parts = [decoded(line) if line.startswith("{") else line for line in lines]
    return parts if any(isinstance(part, dict) for part in parts) else [answer]


def _case(row: Json, suite: str) -> str:
    """A test's number changes as tests are added or repeated, so its description and variables name it."""
    described = inside(row, "testCase", "description") or row.get("description")
    if not row["vars"] and not described:
        return f"{suite}/test-{row.get('testIdx', 0)}"
    variables = content_key(json.dumps(row["vars"], sort_keys=True))[:8]
    return f"{suite[:100]}/{str(described or 'test')[:100]}-{variables}"


def _verdict(row: Json) -> list[Grade]:
    """promptfoo weighs the assertions itself: one failure fails a row, unless a threshold says otherwise."""
    overall = row.get("gradingResult") or {}
    parts = [part for part in overall.get("componentResults") or [overall] if part and part.get("assertion")]
    was_tested = parts or inside(row, "testCase", "assert") or inside(row, "vars", "__expected")
    if row["success"] and not was_tested:
        return []  # A row without assertions succeeds too, and that is no grade.
    failures = [part for part in parts if not part.get("pass")]
    reason = " ".join(f"{_name(part)}: {part.get('reason') or 'failed'}" for part in failures)
    if not row["success"] and failures and all(inside(part, "metadata", "graderError") for part in failures):
        return [Grade(NAME, None, reason)]
    if row["success"] or not failures:
        reason = overall.get("reason") or row.get("error") or ""
    return [Grade(NAME, bool(row["success"]), reason, passed=bool(row["success"]), confidence=1.0)]


def _name(part: Json) -> str:
    return str(part["assertion"].get("metric") or part["assertion"].get("type") or NAME)
