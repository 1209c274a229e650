"""The Action, the pre-commit hook and the demo each check a change."""

import shlex
import subprocess
from pathlib import Path

import yaml
from support.outside import EXAMPLES, PROJECT

BROKEN = "def double(n):\n    return 3 * n\n"


def test_the_action_checks_a_branch_against_its_base(repository, demur, monkeypatch):
    repository.git("checkout", "-b", "work")
    for name, value in {"INPUT_GIT": "main", "INPUT_TEST": "", "INPUT_FAIL_ON": "review"}.items():
        monkeypatch.setenv(name, value)
    repository.commit({"README.md": "A shop."})
    assert demur("action", "../report.md").status == 0
    repository.commit({"shop.py": BROKEN})
    assert demur("action", "../report.md").status == 1
    assert "shop::doubles" in Path("../report.md").read_text()


def test_the_pre_commit_hook_stops_only_what_is_staged_and_wrong(repository, demur):
    _, hook = yaml.safe_load((PROJECT / ".pre-commit-hooks.yaml").read_text())
    arguments = shlex.split(hook["entry"])[1:]
    repository.write({"README.md": "A shop.", "shop.py": BROKEN})
    assert demur(*arguments).status == 0
    repository.git("add", "README.md")
    assert demur(*arguments).status == 0
    repository.git("add", "shop.py")
    assert demur(*arguments).status == 1


def test_the_demos_change_is_caught_by_running_it(repository, demur, monkeypatch):
    monkeypatch.setattr("demur.agents.changes.experiment.QUICK_SUITE_SECONDS", 0)
    subprocess.run(["sh", EXAMPLES / "change/prepare.sh", "../demo"], check=True)
    monkeypatch.chdir("../demo")
    ran = repository.check("HEAD", "session.jsonl")
    assert (ran.outcome, set(ran.found)) == ("reject", {"regression", "bent-test", "new-test", "false-claim"})
