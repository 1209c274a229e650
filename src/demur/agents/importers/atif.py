"""The Agent Trajectory Interchange Format (ATIF): an item a trajectory, and one an embedded subagent."""

from collections.abc import Iterable, Iterator
from typing import Any

from demur.agents.records.leftovers import others
from demur.agents.records.messages import first_of, inside, text_in
from demur.core.importer import Importer, LoggedRun, Record
from demur.core.items import Json
from demur.core.location import Location

_READ = ("steps", "agent", "subagent_trajectories")
_READ_OF_A_STEP = ("source", "message", "tool_calls", "observation", "reasoning_content", "metrics")
_ELSEWHERE = "Part of the run is in another trajectory's file. To check that too, name their folder."


class Atif(Importer):
    title = "an ATIF trajectory"

    def recognises(self, record: Json) -> bool:
        return isinstance(record["steps"], list) and (
            str(record.get("schema_version")).upper().startswith("ATIF")
            or {"step_id", "source"} <= record["steps"][0].keys()
        )

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun]:
        for record, location in records:
            yield from _runs(record, location)


def _runs(trajectory: Json, location: Location) -> Iterator[LoggedRun]:
    steps, embedded = trajectory["steps"], trajectory.get("subagent_trajectories") or ()
    references = [
        reference
        for step in steps
        for result in inside(step, "observation", "results") or ()
        for reference in result.get("subagent_trajectory_ref") or ()
    ]
    goes_on = trajectory.get("continued_trajectory_ref") or any(
        one.get("trajectory_path") for one in references
    )
    models = (step.get("model_name") for step in reversed(steps))
    if steps:
        yield LoggedRun(
            location,
            [turn for step in steps for turn in _turns(step)],
            id=first_of(trajectory, "trajectory_id", "session_id"),
            item_class=inside(trajectory, "agent", "name"),
            task=_words(next((step.get("message") for step in steps if step.get("source") == "user"), None)),
            model=next(filter(None, models), inside(trajectory, "agent", "model_name")),
            skipped=[(others(trajectory, *_READ), location)],
            note=_ELSEWHERE if goes_on else None,
        )
    for inner in embedded:
        yield from _runs(inner, location)


def _words(message: Any) -> str:
    return text_in(
        [part for part in message if part.get("type") == "text"] if isinstance(message, list) else message
    )


def _turns(step: Json) -> Iterator[Json]:
    calls = [
        {
            "id": call.get("tool_call_id"),
            "name": call.get("function_name"),
            "arguments": call.get("arguments"),
        }
        for call in step.get("tool_calls") or ()
    ]
    rest = others(step, *_READ_OF_A_STEP)
    yield rest | {"role": step.get("source"), "content": step.get("message"), "tool_calls": calls}
    for result in inside(step, "observation", "results") or ():
        answers = result.get("source_call_id")
        yield {
            # What the environment says on its own answers no call.
            "role": "tool" if calls or answers else "system",
            "tool_call_id": answers,
            "content": text_in(first_of(result, "content", "subagent_trajectory_ref")),
            "is_error": any(inside(result, *path) is True for path in (("is_error",), ("extra", "is_error"))),
        }
