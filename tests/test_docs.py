"""Every example in the docs is run, and what they point at exists."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer
import yaml
from support.outside import EXAMPLES, PROJECT

from demur.cli import build_app
from demur.config.loading import load_config
from demur.core import limits
from demur.core.reasons import Reason

MANUAL = sorted((PROJECT / "docs").glob("*.md"))
PAGES = [PROJECT / "README.md", PROJECT / "CONTRIBUTING.md", PROJECT / "CHANGELOG.md", *MANUAL]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(autouse=True)
def beside_the_examples(own_folder):
    shutil.copytree(EXAMPLES, "examples")


def commands_in(block):
    for line in block.replace("\\\n", " ").splitlines():
        if re.match(r"(\.venv/bin/)?demur [a-z-]+( |$)", line):
            yield shlex.split(line, comments=True)[1:]


def run_commands(block, demur):
    for arguments in commands_in(block):
        ran = demur(*arguments)
        assert ran.status != 2, f"{arguments}: {ran.err}"


def run_session(block, demur):
    """A command must print the lines that are shown below it, in their order, however they are wrapped."""
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block):
        program, *arguments = shlex.split(command)
        if program == "cd":
            os.chdir(*arguments)
        elif program != "demur":
            subprocess.run([program, *arguments], check=True)
        else:
            ran = demur(*arguments)
            assert ran.status != 2, f"{command}: {ran.err}"
            rest = " ".join(ran.out.split())
            for line in filter(None, (" ".join(line.split()) for line in shown.splitlines() if line != "…")):
                _, found, rest = rest.partition(line)
                assert found, f"{command} did not print {line!r}:\n{ran.out}"


def parse_commands(block, demur):
    """These need a live service, or never end, so only their options are tried."""
    for arguments in commands_in(block):
        command = typer.main.get_command(build_app())
        while arguments and arguments[0] in getattr(command, "commands", {}):
            command = command.commands[arguments.pop(0)]
        assert command.make_context("demur", arguments).command.name


def run_python(block, demur):
    if block.startswith(("# src/", "# tests/")):  # It is a part of demur, which is only loaded.
        exec(block, {})
        return
    Path("test_example.py").write_text(block)
    runner = ["-m", "pytest", "-q"] if "def test_" in block else []
    done = subprocess.run(
        [sys.executable, *runner, "test_example.py"], capture_output=True, text=True, check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr


def load_toml(block, demur):
    config = Path("demur.toml" if block.startswith("# demur.toml\n") else "example.toml")
    config.write_text(block)
    assert load_config(config).model_fields_set


def load_data(block, demur):
    assert yaml.safe_load(block)


def load_json(block, demur):
    assert json.loads(block)


RUNNERS = {
    "console": run_session,
    "sh": run_commands,
    "text": parse_commands,
    "python": run_python,
    "toml": load_toml,
    "yaml": load_data,
    "json": load_json,
}


@each_page
def test_the_examples_run_in_their_order(page, demur, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    for language, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```$", page.read_text()):
        RUNNERS[language](block, demur)


@each_page
def test_links_and_the_tests_that_a_page_names_exist(page):
    text = re.sub(r"(?ms)^```.*?^```$", "", page.read_text())
    for target, anchor in re.findall(
        r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub("`[^`\n]*`", "code", text)
    ):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", linked.read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]
    for file, test in re.findall(r"`([\w/]+\.py)::(\w+)`", text):
        assert f"def {test}(" in (PROJECT / "tests" / file).read_text(), test


@pytest.mark.parametrize("listing", ["README.md", "docs/index.md", "mkdocs.yml"])
def test_every_page_is_listed(listing):
    listed = set(re.findall(r"[\w-]+\.md", (PROJECT / listing).read_text()))
    assert {page.name for page in MANUAL} - listed <= {"index.md"}


def test_the_table_of_outcomes_has_every_reason():
    table = "".join(
        re.findall(r"(?m)\| (?:pass|reject|review|unchecked) \|(.*)", (PROJECT / "docs/check.md").read_text())
    )
    assert set(re.findall(r"`(\w+)`", table)) == set(Reason)


def test_the_demo_shows_runs_and_a_manuscript_with_no_key(demur):
    recipe = subprocess.run(
        ["make", "--dry-run", "-C", PROJECT, "demo"], capture_output=True, text=True, check=True
    )
    commands = [
        shlex.split(line)[2:] for line in recipe.stdout.splitlines() if line.startswith("DEMUR_LEDGER=")
    ]
    runs, paper = (demur(*arguments) for arguments in commands)

    assert (runs.status, "10 items: 3 rejected" in runs.out) == (0, True)
    assert (paper.status, "References: 6 seen" in paper.out) == (0, True)


def test_the_help_lists_every_command(demur):
    listed = re.findall(r"(?m)^  (\w+) {2,}[A-Z]", demur("--help").out)
    commands = typer.main.get_command(build_app()).commands
    assert sorted(listed) == sorted(name for name, command in commands.items() if not command.hidden)


def test_the_page_of_limits_states_each_as_the_code_has_it():
    rows = re.findall(
        r"(?m)^\|.*\| ([\d,]+)( MB)?[^|]*\| `(\w+)` \|$", (PROJECT / "docs/limits.md").read_text()
    )
    stated = {name: int(number.replace(",", "")) * (limits.MB if unit else 1) for number, unit, name in rows}
    assert stated == {name: value for name, value in vars(limits).items() if name.isupper() and name != "MB"}
