"""LangSmith's runs, as a tree, a flat export or its client's posts and patches: an item a trace."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from demur.agents.importers.traces.merging import traced_run
from demur.agents.importers.traces.steps import TraceStep, moment, prompt_in, reply_in, tool_use, unpacked
from demur.agents.records.endings import early_stop
from demur.agents.records.leftovers import others
from demur.agents.records.messages import first_of, inside
from demur.agents.records.transcript import Transcript
from demur.core.importer import Grade, Importer, LoggedRun, Record
from demur.core.items import Json
from demur.core.location import Location
from demur.core.unread import Unread

_READ = (
    "name",
    "run_type",
    "inputs",
    "outputs",
    "extra",
    "serialized",
    "events",
    "inputs_preview",
    "outputs_preview",
)
_OTHER_TYPES = ("chain", "retriever", "embedding", "prompt", "parser")
"""A run of any type beyond these and a model's is taken for a tool's, so that no rule misses it."""


class LangSmith(Importer):
    title = "a LangSmith trace"

    def recognises(self, record: Json) -> bool:
        first = (record.get("post") or record.get("patch") or [record])[0]
        return "dotted_order" in first or (
            "run_type" in first and not {"inputs", "outputs"}.isdisjoint(first)
        )

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun]:
        runs: dict[str, Record] = {}
        for record, location in records:
            for run in [*record.get("post", ()), *record.get("patch", ())] or [record]:
                _gather(run, None, location, runs)
        traces: dict[str, list[Record]] = defaultdict(list)
        roots: dict[str, str] = {}
        for name, run in runs.items():
            traces[run[0].get("trace_id") or _root(name, runs, roots)].append(run)
        return (_run(name, found) for name, found in traces.items())


def _gather(run: Json, parent: Json | None, location: Location, runs: dict[str, Record]) -> None:
    """A patch completes the run that was posted with its id."""
    name = str(first_of(run, "id", "run_id") or f"run-{len(runs) + 1}")
    inherited = {"parent_run_id": parent["id"], "trace_id": parent.get("trace_id")} if parent else {}
    known = runs.setdefault(name, (inherited, location))[0]
    known |= {key: value for key, value in run.items() if value not in (None, {}) and key != "child_runs"}
    known["id"] = name
    for child in run.get("child_runs") or ():
        _gather(child, known, location, runs)


def _root(name: str, runs: dict[str, Record], roots: dict[str, str]) -> str:
    path = {name}
    while (
        name not in roots
        and name in runs
        and (parent := runs[name][0].get("parent_run_id"))
        and parent not in path
    ):
        path.add(name := parent)
    roots |= dict.fromkeys(path, roots.get(name, name))
    return roots[name]


def _run(name: str, found: list[Record]) -> LoggedRun:
    location, runs = found[0][1], [run for run, _ in found]
    reader = Transcript(location)
    root = next((run for run in runs if not run.get("parent_run_id")), {})
    outer = root if root.get("run_type") not in ("llm", "tool") else {}
    held = {run["id"] for run in runs}
    if missing := [child for child in root.get("child_run_ids") or () if child not in held]:
        problem = f"the trace has {len(missing)} runs that the file does not hold"
        reader.unread.append(Unread("missing-steps", problem, "export it with its child runs", location))
    reader.skipped.append(({"outputs": outer.get("outputs")}, location))
    models = (inside(run, "extra", "metadata", "ls_model_name") for run in reversed(runs))
    steps = [_step(run, reader) for run in runs]
    traced = traced_run(steps, reader, location, outer.get("inputs"), outer.get("outputs"))
    return replace(
        traced,
        id=name,
        item_class=root.get("name"),
        case=root.get("reference_example_id"),
        model=next(filter(None, models), None),
        grades=[
            Grade(key, inside(stats, "avg")) for key, stats in (root.get("feedback_stats") or {}).items()
        ],
        cut_off=_ending(root) or traced.cut_off,
    )


def _error(run: Json) -> str | None:
    return str(run["error"]).strip().partition("\n")[0] if run.get("error") else None


def _ending(root: Json) -> str | None:
    if error := _error(root):
        return error
    is_open = root.get("status") == "pending" or (
        "start_time" in root and not {"end_time", "outputs"} & root.keys()
    )
    return "its outermost run never ended" if is_open else None


def _step(run: Json, reader: Transcript) -> TraceStep:
    step = TraceStep(
        run["id"],
        str(run.get("parent_run_id") or ""),
        moment(run.get("start_time")),
        moment(run.get("end_time")),
        error=_error(run),
    )
    reader.skipped.append((others(run, *_READ), reader.location))
    if run.get("run_type") in ("llm", "chat_model"):
        step.sent, step.answered = prompt_in(run.get("inputs"), reader), reply_in(run.get("outputs"), reader)
        step.stop = early_stop(unpacked(run.get("outputs")))
    elif run.get("run_type", "tool" if run.get("parent_run_id") else "chain") not in _OTHER_TYPES:
        arguments, result = _sole(run.get("inputs"), "input"), _sole(run.get("outputs"), "output")
        step.tool = tool_use(
            inside(run, "extra", "tool_call_id"), run["name"], arguments, result, run.get("error")
        )
    return step


def _sole(given: Any, key: str) -> Any:
    """LangSmith puts a value that is no dictionary under this key."""
    value = unpacked(given)
    return value[key] if isinstance(value, dict) and value.keys() == {key} else value
