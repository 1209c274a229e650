"""mini-swe-agent's `.traj.json` files: an item a run, with its patch."""

import re
from collections.abc import Iterable, Iterator

from demur.agents.importers.shell_agents import ending, instance_of, shell_call, task_in
from demur.agents.records.leftovers import others
from demur.agents.records.messages import inside, text_in
from demur.core.importer import Importer, LoggedRun, Record
from demur.core.items import Json
from demur.core.location import Location

_COMMAND = re.compile(r"```(?:bash|mswea_bash_command)[ \t\r]*\n(.*?)(?:\n```|\Z)", re.DOTALL)
_REPEATS = ("response", "model_response", "actions", "raw_output", "submission", "traceback")


class MiniSweAgent(Importer):
    title = "a mini-swe-agent trajectory"
    resembles_items = True

    def recognises(self, record: Json) -> bool:
        is_named = str(record.get("trajectory_format")).startswith("mini-swe-agent")
        return isinstance(record["messages"], list) and (
            is_named or {"exit_status", "submission"} <= record["info"].keys()
        )

    def runs(self, records: Iterable[Record]) -> Iterator[LoggedRun]:
        return (_run(record, location) for record, location in records)


def _run(record: Json, location: Location) -> LoggedRun:
    info, given = record.get("info") or {}, record["messages"]
    prompt = next((text_in(turn.get("content")) for turn in given if turn.get("role") == "user"), "")
    cut_off, submission = ending(info.get("exit_status")), info.get("submission")
    # After an error, the submission holds the error's text. A task may also be answered in words.
    is_patch = isinstance(submission, str) and ("@@" in submission or "diff --git" in submission)
    is_empty_patch = not (cut_off or submission) and "instance_id" in record
    return LoggedRun(
        location,
        list(_turns(given)),
        id=record.get("instance_id") or instance_of(location),
        item_class="mini-swe-agent",
        case=record.get("instance_id"),
        task=task_in(prompt, inside(info, "config", "agent", "instance_template")),
        diff=submission if is_patch else "" if is_empty_patch else None,
        model=inside(info, "config", "model", "model_name"),
        cut_off=cut_off,
        skipped=[(others(record, "messages"), location)],
    )


def _turns(given: list[Json]) -> Iterator[Json]:
    waiting: list[Json] = []
    for step, turn in enumerate(given):
        said = turn | {"extra": others(turn.get("extra") or {}, *_REPEATS)}
        role, answered, waiting = turn.get("role"), waiting, []
        if turn.get("object") == "response":
            yield from turn["output"]
        elif role == "assistant" and not turn.get("tool_calls"):
            commands = _commands(turn, given[step + 1] if step + 1 < len(given) else {})
            waiting = [shell_call(step, command) for command in commands]
            yield said | {"tool_calls": waiting}
        elif role == "user" and answered:
            yield said | {"role": "tool", "tool_call_id": answered[0]["id"]}
        elif role == "user" and any(earlier.get("role") == "assistant" for earlier in given[step - 1 : step]):
            yield said | {"role": "system"}  # The harness complains of the reply's format.
        elif role != "exit":
            yield said


def _commands(turn: Json, following: Json) -> list[str]:
    if parsed := inside(turn, "extra", "actions"):
        return [action["command"] for action in parsed]
    found = _COMMAND.findall(text_in(turn.get("content")))
    # A reply with several blocks is refused, and none of them runs.
    was_run = len(found) == 1 or "<returncode>" in text_in(following.get("content"))
    return found if was_run else []
