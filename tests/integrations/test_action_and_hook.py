import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support.gate import configure, item, judges, table, write_items
from support.outside import EXAMPLES, PROJECT, unavailable

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
SCRIPTS = {step["name"]: step for step in ACTION["runs"]["steps"] if "run" in step}


def step_variables(**inputs):
    given = {name: spec.get("default") for name, spec in ACTION["inputs"].items()} | inputs
    wanted = SCRIPTS["Check"]["env"].items()
    variables = {name: given[re.search(r"inputs\.([\w-]+)", value)[1]] for name, value in wanted}
    return variables | {"RUNNER_TEMP": "runner", "GITHUB_OUTPUT": "outputs", "GITHUB_STEP_SUMMARY": "summary"}


def run_step(name, variables):
    script = ["bash", "-eo", "pipefail", "-c", SCRIPTS[name]["run"]]
    return subprocess.run(script, env=os.environ | variables, capture_output=True, text=True)


def run_check_step(**inputs):
    """As the runner would, with this environment in place of the one that the action installs."""
    Path("runner/demur").mkdir(parents=True)
    Path("runner/demur/bin").symlink_to(Path(sys.executable).parent)
    return run_step("Check", step_variables(**inputs))


@pytest.fixture
def action(demur, monkeypatch):
    """The command of the checking step, in this process."""

    def run(**inputs):
        for name, value in step_variables(**inputs).items():
            monkeypatch.setenv(name, value)
        return demur("action", "report")

    return run


def test_actionlint_accepts_the_example_workflow_and_the_action():
    actionlint = shutil.which("actionlint") or unavailable("actionlint")
    Path(".git").mkdir()
    Path(".github/workflows").mkdir(parents=True)
    shutil.copy(PROJECT / "action.yml", ".")
    # It looks into an action, and so checks inputs and outputs, only if that is in the same repository.
    workflow = (EXAMPLES / "github" / "workflow.yml").read_text().replace("OWNER/demur@main", "./")
    for text, status in ((workflow, 0), (workflow.replace("fail-on", "no-such-input"), 1)):
        Path(".github/workflows/verify.yml").write_text(text)
        assert subprocess.run([actionlint]).returncode == status


def test_no_expression_is_pasted_into_a_script():
    assert [name for name, step in SCRIPTS.items() if "${{" not in step["run"]] == ["Install demur", "Check"]


def test_the_step_takes_odd_names_writes_a_summary_and_keeps_its_ledger_in_the_cached_folder():
    write_items(item("split", "pf"), name="a b.jsonl")
    write_items(item("silent"), name="-$(echo c).json")
    ran = run_check_step(paths="*.jsonl\r\n\n  -$(echo c).json\n", **{"fail-on": "reject"})

    assert ran.returncode == 0
    assert "1 unchecked" in Path("summary").read_text()
    assert "status=3\n" in Path("outputs").read_text()
    first, *_, last = ran.stdout.splitlines()
    assert last == f"::{first.removeprefix('::stop-commands::')}::"
    caches = [step["with"]["path"] for step in ACTION["runs"]["steps"] if "cache" in step.get("uses", "")]
    assert [Path(path.replace("${{ runner.temp }}", "runner")) for path in caches] == 2 * [
        next(Path().rglob("ledger.db")).parent
    ]


def test_the_install_step_finds_libpython_and_brings_postgresql():
    """The Python here stands for one from the runner's tool cache, which cannot start without its library."""
    Path("tools/bin").mkdir(parents=True)
    Path("tools/lib").mkdir()
    Path("tools/lib/libpython.so").touch()
    Path("runner/demur/bin").mkdir(parents=True)
    for program in (Path("tools/bin/python"), Path("runner/demur/bin/pip")):
        program.write_text('#!/bin/sh\ntest -f "${LD_LIBRARY_PATH##*:}/libpython.so" && echo "$@"\n')
        program.chmod(0o755)
    variables = {"PYTHON": str(Path("tools/bin/python").absolute()), "GITHUB_ACTION_PATH": "here"}
    ran = run_step("Install demur", step_variables() | variables)
    assert (ran.returncode, ran.stdout.split()[-1]) == (0, "here[postgres]")


def test_two_stars_match_at_any_depth_and_each_file_once(action):
    Path("runs/a/.b").mkdir(parents=True)
    write_items(item("top", "ff"), name="runs/top.jsonl")
    write_items(item("middle", "pp"), name="runs/a/middle.jsonl")
    write_items(item("deep", "ff"), name="runs/a/.b/deep.jsonl")
    assert action(paths="runs/**/*.jsonl\nruns/top.jsonl", format="json").status == 1
    assert sorted(one["id"] for one in json.loads(Path("report").read_text())["items"]) == [
        "deep",
        "middle",
        "top",
    ]


@pytest.mark.parametrize(
    ("votes", "failing"),
    [("pp", 0), ("", 1), ("pf", 2), ("ff", 3)],
    ids=["pass", "unchecked", "review", "reject"],
)
def test_each_threshold_tolerates_the_milder_outcomes(action, votes, failing):
    paths = write_items(item("good", "pp"), item("other", votes))
    thresholds = ["attention", "review", "reject", "error"]
    assert [one for one in thresholds if action(paths=paths, **{"fail-on": one}).status] == thresholds[
        :failing
    ]


@pytest.mark.parametrize("fail_on", ["reject", "error"])
def test_the_action_fails_when_nothing_could_be_judged(action, fail_on):
    ran = action(paths=write_items(item("silent")), **{"fail-on": fail_on})
    assert (ran.status, "Nothing could be judged" in ran.err) == (3, True)


def test_the_action_fails_when_no_judge_had_its_key_though_a_check_passed_an_item(action, judge, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "")
    check = table("[[check]]", **{"class": "checked", "run": ["true"]})
    configure(judges(judge, ["strict"], api_key_env="JUDGE_KEY"), check)
    paths = write_items(item("a", item_class="checked"), item("b"))
    ran = action(paths=paths, **{"fail-on": "reject"})
    assert (ran.status, "No judge gave a verdict" in ran.err) == (3, True)


@pytest.mark.parametrize("paths", ["", "absent.jsonl", "runs.jsonl\nlogs/**/*.jsonl"])
def test_the_action_fails_when_a_line_matches_nothing(action, paths):
    write_items(item("good", "pp"))
    assert action(paths=paths, **{"fail-on": "error"}).status == 2
    assert Path("outputs").read_text() == "status=2\n"


def test_the_hooks_command_rejects_a_wrong_reference(demur):
    hook, _ = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    paper = EXAMPLES / "paper"
    staged = [path for path in paper.iterdir() if re.search(hook["files"], path.name)]
    assert demur(*shlex.split(hook["entry"])[1:], "--registry", paper / "registry.jsonl", *staged).status == 1
