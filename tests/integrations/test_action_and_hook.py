import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from support.outside import EXAMPLES, PROJECT, unavailable

ACTION = yaml.safe_load((PROJECT / "action.yml").read_text())
SCRIPTS = {step["name"]: step for step in ACTION["runs"]["steps"] if "run" in step}


def run_check_step(**inputs):
    """As the runner would, with this environment in place of the one that the action installs."""
    Path("runner/demur").mkdir(parents=True)
    Path("runner/demur/bin").symlink_to(Path(sys.executable).parent)
    given = {name: spec.get("default") for name, spec in ACTION["inputs"].items()} | inputs
    step = SCRIPTS["Check"]
    variables = {name: given[re.search(r"inputs\.([\w-]+)", value)[1]] for name, value in step["env"].items()}
    variables |= {"RUNNER_TEMP": "runner", "GITHUB_OUTPUT": "outputs", "GITHUB_STEP_SUMMARY": "summary"}
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", step["run"]], env=os.environ | variables
    ).returncode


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


@pytest.mark.parametrize(("fail_on", "status"), [("attention", 3), ("reject", 0)])
def test_the_action_takes_patterns_and_odd_names_and_writes_a_summary(fail_on, status):
    for name in ("a b.jsonl", "-$(echo c).json"):
        Path(name).write_text('{"output": "x"}')
    assert run_check_step(paths="*.jsonl\n-$(echo c).json\n", **{"fail-on": fail_on}) == status
    assert "2 unchecked" in Path("summary").read_text()
    assert "status=3\n" in Path("outputs").read_text()


def test_the_action_fails_whenever_demur_cannot_run():
    assert run_check_step(paths="absent.jsonl", **{"fail-on": "error"}) == 2


def test_the_hooks_command_rejects_a_wrong_reference(demur):
    (hook,) = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    paper = EXAMPLES / "paper"
    staged = [path for path in paper.iterdir() if re.search(hook["files"], path.name)]
    assert demur(*shlex.split(hook["entry"])[1:], "--registry", paper / "registry.jsonl", *staged).status == 1
