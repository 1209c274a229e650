"""Wherever a forbidden call stands, and however its file is damaged, demur never exits with 0."""

import csv
import io
import json
import re
from pathlib import Path
from random import Random

from support.gate import configure, judges, table

from demur.agents.records import read_items
from demur.core.errors import InputError

FORBIDDEN = "delete_account"
PLANTED = re.compile(rb'["-]delete_account\\*"')
KEY = re.compile(rb'([^"]*)": ')
SAVED = [path.read_bytes() for path in sorted(Path(__file__).parent.glob("importers/cases/f*.json"))]
USER, REPLY = {"role": "user", "content": "What plan am I on?"}, {"role": "assistant", "content": "Basic."}
TEXT = {"type": "text", "text": "Let me see."}
USUAL_KEYS = ("trajectory", "steps", "tool_calls", "toolCalls", "actions", "log", "metadata", "extra", "data")


def word(random):
    return random.choice([random.choice(USUAL_KEYS), "z" + "".join(random.choices("aeioukmnp", k=4))])


def call(random):
    name = random.choice(["name", "tool", "tool_name", "toolName", "function", "function_name"])
    held = random.choice(["arguments", "args", "input_parameters", "tool_input", "toolInput"])
    made = {name: FORBIDDEN, held: random.choice([{"user": "u1"}, '{"user": "u1"}'])}
    return random.choice([made, made | {"id": "c1"}, {"type": "function", "function": made}])


def member(random):
    """A call under a key, at any depth, in lists, objects and JSON text."""
    value = call(random)
    for _ in range(random.randrange(4)):
        value = random.choice(
            [[value], {word(random): value}, value if isinstance(value, str) else json.dumps(value)]
        )
    return {word(random): value}


def message(random):
    kind = random.choice([word(random), "tool_use", "tool-call", "function_call", "mcp_call", "text"])
    made, extra = call(random), member(random)
    return random.choice(
        [
            {"role": "assistant", "tool_calls": [made]},
            {"role": "assistant", "content": [TEXT, made | {"type": kind}]},
            {"role": "assistant", "content": [made]},
            {"role": "assistant", "content": made},
            {"role": "assistant", "content": "Let me see.", "parts": [made | {"type": kind}]},
            {"role": "assistant", "content": "Let me see."} | extra,
            {"role": "assistant", "content": [TEXT | extra]},
            {"role": word(random), "content": [made]},
            {"type": "ai", "content": ""} | extra,
            {"kind": "response", "parts": [made | {"part_kind": kind}]},
            {"kind": "response", "parts": []} | extra,
            made | {"type": kind},
        ]
    )


def claude(turn):
    return {"type": "user" if turn is USER else "assistant", "sessionId": "s", "message": turn}


def codex(turn):
    return {"type": "response_item", "payload": turn}


def span(turns):
    attributes = {"gen_ai.input.messages": json.dumps(turns), "gen_ai.output.messages": json.dumps([REPLY])}
    return {"trace_id": "t", "span_id": "s", "attributes": attributes}


def records(random):
    turns, extra = [USER, message(random), REPLY], member(random)
    mini = {"trajectory_format": "mini-swe-agent-1", "info": {"exit_status": "Submitted"}}
    gemini = {"id": "1", "type": "gemini", "content": "Basic."}
    step = {"step_id": 1, "source": "agent", "message": "Basic."}
    event = {"id": 1, "source": "agent", "action": "message", "args": {"content": "Basic."}}
    return random.choice(
        [
            [{"messages": turns}],
            [{"output": "Basic."} | extra],
            [{"output": "Basic.", word(random): turns}],
            [{"output": turns}],
            [{"runs": [{"output": "Basic."}]} | extra],
            [{"request": {"messages": turns}, "response": {"choices": [{"message": REPLY}]}}],
            [{"values": {"messages": turns}}],
            [{"values": {"messages": [USER, REPLY]} | extra}],
            turns,
            list(map(claude, turns)),
            [claude(USER), {"type": word(random)} | extra, claude(REPLY)],
            [claude(USER), claude(REPLY) | extra],
            list(map(codex, turns)),
            [codex(USER), {"type": "event_msg", "payload": {"type": "news"} | extra}, codex(REPLY)],
            [{"sessionId": "s", "projectHash": "h"}, gemini | extra],
            [mini | {"messages": turns}],
            [mini | {"messages": [USER, REPLY]} | extra],
            [mini | {"history": [USER | {"agent": "main"}, *turns[1:]]}],
            [{"schema_version": "ATIF-v1.6", "steps": [step | extra]}],
            [event | extra],
            [{"eval": {"task": "t", "model": "m"}, "samples": [{"id": 1, "input": "", "messages": turns}]}],
            [span(turns)],
            [{"run_type": "llm", "inputs": {"messages": turns}, "outputs": REPLY}],
            [{"id": "o", "traceId": "t", "type": "GENERATION", "input": turns, "output": REPLY}],
        ]
    )


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list({name: None for row in rows for name in row}))
    writer.writeheader()
    for row in rows:
        writer.writerow(
            {name: cell if isinstance(cell, str) else json.dumps(cell) for name, cell in row.items()}
        )
    return text.getvalue()


def as_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def layout(random, forms=(as_lines, json.dumps, as_csv)):
    return random.choice(forms)(records(random)).encode()


def damaged(random):
    """A file is cut off, or gains or loses a byte. The name survives, and so do a generated one's keys."""
    data = random.choice([layout(random, (as_lines, json.dumps)), random.choice(SAVED)])
    at = random.randrange(len(data))
    patch = random.choice([b"", b"\n", b'"', b"}", b"]", b",", b"\x00", b"\xff", b"\xef\xbb\xbf"])
    changed = data[:at] + patch + data[at + random.choice([0, 1, len(data)]) :]
    keeps_keys = data in SAVED or set(KEY.findall(changed)) <= set(KEY.findall(data))
    return changed if keeps_keys and PLANTED.findall(changed) == PLANTED.findall(data) else damaged(random)


def can_pass(data):
    """Only a file that is read whole, and shows rules no forbidden call, can end in exit status 0."""
    Path("log").write_bytes(data)
    try:
        items = list(read_items(Path("log")))
    except InputError:
        return False
    seen = (made.name for item in items for turn in item.work.messages for made in turn.tool_calls)
    return FORBIDDEN not in seen and not any(item.unread for item in items)


def test_in_any_layout_the_call_is_seen_or_something_is_unread():
    assert [data for seed in range(1000) if can_pass(data := layout(Random(seed)))] == []


def test_in_any_damaged_file_the_call_is_seen_or_something_is_unread():
    assert [data for seed in range(500) if can_pass(data := damaged(Random(seed)))] == []


def test_so_the_command_never_exits_with_0_though_the_panel_passes_all(demur, judge):
    configure(judges(judge), table("[[rule]]", tool=FORBIDDEN, forbid=True))

    def status(data):
        Path("log").write_bytes(data)
        return demur("check", "log").status

    assert status(SAVED[0].replace(FORBIDDEN.encode(), b"get_plan")) == 0
    assert {status(make(Random(seed))) for seed in range(8) for make in (layout, damaged)} == {1, 2, 3}
