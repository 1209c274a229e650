import asyncio
import os
import shutil
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from mcp import Client, StdioServerParameters
from support.outside import EXAMPLES

import demur as api
from demur.config.loading import load_config
from demur.mcp_server import build_server
from demur.workspace import Workspace

PAPER = EXAMPLES / "paper"
CONFIG = f"""
[routing]
audit = 1.0
[registries]
files = ['{PAPER / "registry.jsonl"}']
[[check]]
class = "greeting"
contains = "hello"
run = ["true"]
"""
HELLO = {"task": "Greet.", "output": "hello"}
CITED = "Kingma, D. P., & Ba, J. (2015). Adam: A method for stochastic optimization. ICLR."


@pytest.fixture(autouse=True)
def project(own_folder, monkeypatch):
    Path("project").mkdir()
    monkeypatch.chdir("project")
    Path("demur.toml").write_text(CONFIG)


def call(tool, arguments, item_class="greeting"):
    async def once(server):
        async with Client(server) as client:
            return await client.call_tool(tool, arguments)

    with Workspace(load_config()) as workspace:
        return asyncio.run(once(build_server(workspace, Path.cwd(), item_class)))


def test_the_sdks_client_drives_the_command():
    command = StdioServerParameters(
        command=sys.executable, args=["-m", "demur", "mcp", "--class", "greeting"], env=dict(os.environ)
    )

    async def session():
        async with Client(command) as client:
            tools = (await client.list_tools()).tools
            work = await client.call_tool("check_work", HELLO | {"output": '{"text": "bye"}'})
            return tools, work, await client.call_tool("check_references", {"references": CITED})

    tools, work, references = asyncio.run(session())
    assert {tool.name: set(tool.input_schema["properties"]) for tool in tools} == {
        "check_work": {"task", "output", "source", "diff", "messages"},
        "check_references": {"references", "syntax", "path"},
    }
    assert work.structured_content["outcome"] == "reject"
    assert "hello" in work.structured_content["problems"][0]
    assert [item["outcome"] for item in references.structured_content["items"]] == ["pass"]


def test_an_agent_cannot_vote_for_itself_or_choose_its_class():
    extras = {
        "votes": [{"verdict": "pass", "confidence": 1}],
        "truth": "good",
        "class": "greeting",
        "id": "mine",
    }
    answer = call("check_work", HELLO | extras, item_class="other").structured_content
    assert answer["outcome"] == "unchecked"
    assert answer["id"] != "mine"


def test_an_audit_cannot_be_told_from_the_answer():
    audited = call("check_work", HELLO).structured_content
    (waiting,) = api.queue()
    assert (waiting.id, waiting.audit) == (audited["id"], True)
    api.decide(waiting, "good", author="reviewer")
    assert (
        call("check_work", HELLO).structured_content
        == audited
        == {"id": waiting.id, "outcome": "pass", "problems": []}
    )


def test_a_reference_list_in_the_folder_is_checked():
    shutil.copy(PAPER / "references.bib", "mine.bib")
    items = call("check_references", {"path": "mine.bib"}).structured_content["items"]
    assert {item["id"]: item["outcome"] for item in items}["he2016"] == "reject"


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ({"path": "../outside.bib"}, "within the folder"),
        ({"path": str(PAPER / "references.bib")}, "within the folder"),
        ({"path": "link.bib"}, "within the folder"),
        ({"path": "paper.tex"}, "must end in"),
        ({"path": "absent.bib"}, "cannot be read"),
        ({}, "either references or a path"),
    ],
)
def test_no_other_file_is_read(arguments, problem):
    shutil.copy(PAPER / "references.bib", "../outside.bib")
    Path("link.bib").symlink_to("../outside.bib")
    Path("paper.tex").write_text(r"\cite{he2016}\bibliography{../outside}")
    answer = call("check_references", arguments)
    assert answer.is_error
    assert problem in answer.content[0].text


def test_a_server_that_starts_in_the_root_or_at_home_works_beside_its_config(demur, monkeypatch, tmp_path):
    served = []
    monkeypatch.setattr(
        "demur.mcp_server.build_server",
        lambda workspace, folder, _: served.append((folder, Path(workspace.address).resolve())) or Mock(),
    )
    project = Path.cwd()
    monkeypatch.setenv("HOME", str(tmp_path))
    for options in (["--config", project / "demur.toml"], ["--folder", project], []):
        monkeypatch.chdir(tmp_path)
        assert demur("mcp", *options).status == 0
    assert served[:2] == 2 * [(project, project / ".demur/ledger.db")]
    assert served[2][0] is None


def test_a_slow_check_shows_progress(monkeypatch):
    monkeypatch.setattr("demur.mcp_server.PROGRESS_SECONDS", 0.01)
    Path("demur.toml").write_text('[[check]]\nrun = ["sleep", "0.2"]')
    beats = []

    async def heard(progress, total, message):
        beats.append(progress)

    async def once(server):
        async with Client(server) as client:
            return await client.call_tool("check_work", HELLO, progress_callback=heard)

    with Workspace(load_config()) as workspace:
        answer = asyncio.run(once(build_server(workspace, None, "greeting")))
    assert (answer.structured_content["outcome"], beats[:2]) == ("pass", [1, 2])
