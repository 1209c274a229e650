"""The saved state of a LangGraph thread: an item a thread."""

from collections.abc import Iterable, Iterator
from typing import Any

from demur.agents.records.messages import first_of, inside
from demur.core.importer import Importer, LoggedRun, Record
from demur.core.items import Json
from demur.core.location import Location


class LangGraph(Importer):
    title = "a LangGraph thread"

    def recognises(self, record: Json) -> bool:
        return isinstance(_state(record).get("messages"), list)

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun]:
        """A thread's history holds a state a step. The longest is read, and the rest are searched."""
        threads: dict[Any, list[Record]] = {}
        for place, record in enumerate(records):
            threads.setdefault(_thread_id(record[0]) or place, []).append(record)
        for states in threads.values():
            longest = max(states, key=lambda state: len(_state(state[0]).get("messages") or ()))
            yield _run(*longest, states)


def _state(record: Json) -> Json:
    state = first_of(record, "values", "channel_values") or inside(record, "checkpoint", "channel_values")
    return state if isinstance(state, dict) else {}


def _thread_id(record: Json) -> Any:
    holders = (
        record,
        record.get("metadata"),
        record.get("checkpoint"),
        inside(record, "config", "configurable"),
    )
    return next(filter(None, (inside(holder, "thread_id") for holder in holders)), None)


def _run(record: Json, location: Location, states: list[Record]) -> LoggedRun:
    return LoggedRun(
        location,
        _state(record)["messages"],
        id=_thread_id(record),
        item_class=inside(record, "metadata", "graph_id"),
        cut_off=_unfinished(record),
        skipped=states,
    )


def _unfinished(record: Json) -> str | None:
    errors = [inside(task, "error") for task in record.get("tasks") or ()]
    if error := next(filter(None, errors), None):
        return str(error)
    if record.get("status") in ("error", "interrupted", "busy"):
        return f"the thread's status is {record['status']}"
    return f"the graph has yet to run {', '.join(map(str, record['next']))}" if record.get("next") else None
