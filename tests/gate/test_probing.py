import json
import os
import re
import select
import signal
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from support.loopback import Answer, serving
from support.outside import EXAMPLES, PROJECT, public_data

SETS = ("airline", "retail", "coding")


@pytest.fixture
def items():
    Path("items.jsonl").write_text('{"id": "a", "output": "text", "upstream": ["export"]}\n')
    return "items.jsonl"


@pytest.mark.parametrize(
    ("table", "line", "cause"),
    [
        ("check", 'regex = ["a", "("]', "regular expression"),
        ("check", 'schema = "absent.json"', "absent.json"),
        ("check", 'schema = {type = "strng"}', "JSON Schema"),
        ("check", 'schema = {"$ref" = "#/$defs/absent"}', "absent"),
        ("check", "schema = 3", "JSON Schema"),
        ("check", 'run = ["no-such-command"]', "not found"),
        ("check", 'run = "sort | uniq"', "without a shell"),
        ("check", "run = []", "empty"),
        ("check", 'python = "absent.py:check"', "cannot be loaded"),
        ("check", 'python = "json:"', "name the function"),
        ("check", "max_words = -1", "max_words"),
        ("check", 'containz = "a"', "no such setting"),
        ("rule", 'require = "1 +"', "CEL"),
        ("rule", 'require = "arg.amount > 1"', "'arg'"),
        ("rule", 'require = "length(args) > 1"', "'length'"),
    ],
)
def test_a_bad_setting_stops_the_run_at_its_line(demur, items, table, line, cause):
    valid = {"check": 'contains = "a"', "rule": 'tool = "a"\nforbid = true'}[table]
    config = f"[[{table}]]\n{valid}\n\n[[{table}]]\n{valid}\n{line}\n"
    Path("demur.toml").write_text(config)
    ran = demur("check", items)
    assert ran.status == 2
    assert f"demur.toml:{len(config.splitlines())}:" in ran.err
    assert cause in " ".join(ran.err.split())


def test_a_function_that_cannot_be_loaded_stops_the_run_when_it_is_needed(demur, items):
    Path("demur.toml").write_text('[[check]]\npython = "json:absent"')
    ran = demur("check", items)
    assert ran.status == 2
    assert "demur.toml:2: check.python: json has no function called 'absent'" in ran.err


@pytest.mark.parametrize(
    "table",
    [
        '[[check]]\nclass = "a"',
        "[[check]]\nmin_words = 2\nmax_words = 1",
        '[[rule]]\ntool = "a"',
        '[[rule]]\ntool = "a"\nrequire = "record.total > 1"',
    ],
)
def test_a_table_that_cannot_work_stops_the_run(demur, items, table):
    Path("demur.toml").write_text(f"\n{table}")
    ran = demur("check", items)
    assert ran.status == 2
    assert "demur.toml:2:" in ran.err


@pytest.mark.parametrize(
    ("upstream", "independence", "passes"),
    [("[]", "structural", True), ('"suite"', "causal", True), ('"export"', "shared", False)],
)
def test_a_confirmation_passes_unless_it_shares_a_source(demur, items, upstream, independence, passes):
    Path("demur.toml").write_text(f'[[check]]\npython = "builtins:bool"\nupstream = {upstream}')
    item = demur("check", items, "--format", "json").items["a"]
    assert item["findings"][0]["independence"] == independence
    assert (item["outcome"] == "pass") is passes


@pytest.mark.parametrize("keyword", ["$ref", "$schema"])
def test_a_remote_schema_is_never_fetched(demur, items, keyword):
    with serving(lambda request: Answer({})) as server:
        Path("demur.toml").write_text(f'[[check]]\nschema = {{"{keyword}" = "{server.url}/a.json"}}')
        ran = demur("check", items)
    assert (ran.status, server.received) == (2, [])
    assert "demur.toml:2:" in ran.err


def test_another_package_can_add_a_probe(demur, items, monkeypatch):
    Path("extra-1.dist-info").mkdir()
    Path("extra-1.dist-info/METADATA").write_text("Name: extra\nVersion: 1\n")
    points = Path("extra-1.dist-info/entry_points.txt")
    points.write_text("[demur.probes]\nwary = extra_probes:Wary\nbroken = extra_probes:Absent\n")
    Path("extra_probes.py").write_text(
        "from demur.plugin import Probe\n"
        "class Wary(Probe):\n"
        "    name, criterion = 'wary', 'Nothing is trusted.'\n"
        "    def examine(self, work): yield self.suspects('Look.')\n"
    )
    monkeypatch.syspath_prepend(Path.cwd())
    ran = demur("check", items)
    assert ran.status == 2
    assert "extra_probes:Absent" in ran.err
    Path("demur.toml").write_text('[probes]\noff = ["broken"]')
    item = demur("check", items, "--format", "json").items["a"]
    assert (item["outcome"], item["findings"][0]["message"]) == ("review", "Look.")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no process groups")
@pytest.mark.parametrize(
    "setting", [f"run = {json.dumps([sys.executable, 'slow.py'])}", 'python = "slow.py:wait"']
)
def test_ctrl_c_ends_a_slow_check_along_with_demur(items, setting):
    os.mkfifo("held")
    Path("slow.py").write_text(
        "import time\n"
        "def wait(work):\n"
        "    with open('held', 'w'): time.sleep(50)\n"
        "if __name__ == '__main__': wait(None)\n"
    )
    Path("demur.toml").write_text(f"[[check]]\n{setting}")
    command = [sys.executable, "-m", "demur", "check", items]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process, Path("held").open() as held:
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.communicate(timeout=20)[1]
        # The pipe ends only when no process holds it open.
        assert select.select([held], [], [], 5)[0]
    assert process.returncode == 130


def test_an_item_without_a_transcript_loads_no_shell_parser_and_no_expressions(items):
    code = f"import sys; from demur.cli import run; run(['check', {items!r}]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not re.search(r"\b(?:tree_sitter|cel|demur\.manuscripts\.(?:numbers|statistics))\b", loaded)


@pytest.mark.parametrize(
    ("example", "expected"),
    [
        (
            "agent",
            {
                "pass": ["refund-1", "refund-2", "invoice-1", "sql-1"],
                "reject": ["refund-4", "triage-1", "sql-2"],
                "review": ["refund-3", "delivery-1", "coding-1"],
            },
        ),
        (
            "airline",
            {
                "unchecked": ["within-terms"],
                "review": ["outside-terms", "not-asked"],
                "reject": ["basic-economy-moved"],
            },
        ),
    ],
)
def test_the_examples_show_each_outcome(demur, example, expected):
    folder = EXAMPLES / example
    ran = demur("check", folder / "runs.jsonl", "--config", folder / "demur.toml", "--format", "json")
    outcomes = {name: item["outcome"] for name, item in ran.items.items()}
    assert outcomes == {name: outcome for outcome, names in expected.items() for name in names}


def rows(name):
    return [json.loads(line) for line in (public_data("agents") / name).read_bytes().splitlines()]


def test_real_runs_are_flagged_far_more_often_when_bad(demur):
    files = [public_data("agents") / f"{name}.jsonl" for name in SETS]
    truths = {row["id"]: row["truth"] for name in SETS for row in rows(f"{name}.truth.jsonl")}
    totals, caught = Counter(truths.values()), []
    for options in [], ["--config", EXAMPLES / "airline" / "demur.toml"]:
        found = demur("check", *files, "--format", "json", *options).items
        assert found.keys() == truths.keys()
        assert "pass" not in {item["outcome"] for item in found.values()}
        flagged = Counter(truths[name] for name, item in found.items() if item["outcome"] != "unchecked")
        assert flagged["good"] <= 0.05 * totals["good"]
        caught.append(flagged["bad"])
    assert 0.12 * totals["bad"] <= caught[0] < caught[1]


def test_no_built_in_probe_names_a_tool_of_the_real_runs():
    messages = [message for name in SETS for row in rows(f"{name}.jsonl") for message in row["messages"]]
    tools = {call["function"]["name"] for message in messages for call in message.get("tool_calls") or ()}
    folders = (PROJECT / "src/demur" / name for name in ("agents/probes", "checks/transcript"))
    code = "".join(path.read_text("utf-8") for folder in folders for path in folder.glob("*.py"))
    assert code
    assert [tool for tool in tools if "_" in tool and tool in code] == []
