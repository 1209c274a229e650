"""SWE-agent's `.traj` files: an item an attempt, with its patch."""

from collections.abc import Iterable, Iterator

from demur.agents.importers.shell_agents import ending, instance_of, shell_call, task_in
from demur.agents.records.leftovers import others
from demur.agents.records.messages import decoded, inside, text_in
from demur.core.importer import Importer, LoggedRun, Record
from demur.core.items import Json
from demur.core.location import Location

_READ = ("trajectory", "history", "attempts", "replay_config")


class SweAgent(Importer):
    title = "a SWE-agent trajectory"

    def recognises(self, record: Json) -> bool:
        first = (record.get("attempts") or [record])[0]
        if {"role", "agent"} <= (first.get("history") or [{}])[0].keys():
            return True
        return isinstance(first["info"], dict) and all("action" in step for step in first["trajectory"])

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun]:
        for record, location in records:
            for attempt in record.get("attempts") or [record]:
                yield _run(attempt, location)


def _run(record: Json, location: Location) -> LoggedRun:
    config, info = decoded(record.get("replay_config")), record.get("info") or {}
    history = [turn for turn in record.get("history") or () if not turn.get("is_demo")]
    prompt = next((text_in(turn.get("content")) for turn in history if turn.get("role") == "user"), "")
    name = inside(config, "problem_statement", "id") or instance_of(location)
    patch = info.get("submission")
    return LoggedRun(
        location,
        list(_turns([*history, *_beyond(history, record.get("trajectory") or [])])),
        id=name,
        item_class="swe-agent",
        case=name,
        task=inside(config, "problem_statement", "text") or task_in(prompt),
        diff=text_in(patch).replace("\r\n", "\n").lstrip("\n") if patch or info.get("exit_status") else None,
        model=inside(config, "agent", "model", "name"),
        cut_off=ending(info.get("exit_status")),
        skipped=[(others(record, *_READ), location)],
    )


def _beyond(history: list[Json], steps: list[Json]) -> Iterator[Json]:
    """`trajectory` tells the same run again, so it adds only the steps that the history lacks."""
    actions = {str(turn.get("action")).strip() for turn in history}
    told = sum(turn.get("role") == "assistant" for turn in history)
    for step in steps[told:]:
        action = str(step.get("action") or "").strip()
        if action and action not in actions and not action.startswith("exit_"):
            yield {"role": "assistant", "content": step.get("response"), "action": action}
            yield {"role": "user", "content": step.get("observation")}


def _turns(history: list[Json]) -> Iterator[Json]:
    waiting = None
    for step, turn in enumerate(history):
        said = {name: value for name, value in turn.items() if name != "action"}
        if (
            turn.get("role") == "assistant"
            and not turn.get("tool_calls")
            and str(turn.get("action") or "").strip()
        ):
            waiting = shell_call(step, turn["action"])
            yield said | {"tool_calls": [waiting]}
            continue
        if turn.get("role") == "user" and waiting:
            said |= {"role": "tool", "tool_call_id": waiting["id"]}
        elif turn.get("tool_call_ids"):
            said |= {"tool_call_id": turn["tool_call_ids"][0]}
        waiting = None
        yield said
