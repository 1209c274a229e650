import os
import subprocess
import sys
from pathlib import Path

import pytest

# A suite in a few lines, since starting pytest a dozen times a test would be slow. It runs each line
# of tests/*.t, which reads `name: expression`, against shop.py.
RUNNER = """
import glob, os
code = {"os": os}
exec(open("shop.py").read(), code)
cases, status = "", 0
for path in sorted(glob.glob("tests/*.t")):
    for line in open(path).read().splitlines():
        name, expression = line.split(": ", 1)
        try:
            result = "<skipped/>" if expression == "skip" else "" if eval(expression, code) else "<failure/>"
        except Exception as error:
            result = f'<error message="{type(error).__name__}"/>'
        status |= "failure" in result or "error" in result
        cases += f'<testcase classname="{path[6:-2]}" name="{name}">{result}</testcase>'
open(os.environ["DEMUR_JUNIT"], "w").write(f"<testsuite>{cases}</testsuite>")
raise SystemExit(status)
"""


class Repository:
    """A git repository in the test's folder, with a small shop and its tests."""

    def __init__(self, demur):
        self._demur = demur
        self.git("init", "--initial-branch=main")
        self.write(
            {
                "run.py": RUNNER,
                "shop.py": "def double(n):\n    return 2 * n\n",
                "tests/shop.t": "doubles: double(2) == 4\nzero: double(0) == 0\n",
            }
        )
        self.configure()

    def git(self, *words):
        return subprocess.run(["git", *words], check=True, capture_output=True, text=True).stdout

    def write(self, files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).unlink() if text is None else Path(name).write_text(text)

    def append(self, files):
        self.write({name: Path(name).read_text() + text for name, text in files.items()})

    def commit(self, files=None):
        self.write(files or {})
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message", "A step")

    def configure(self, settings="hunk_budget = 0", test=f'["{sys.executable}", "-SE", "run.py"]'):
        self.commit({"demur.toml": f"[routing]\naudit = 0\n[change]\ntest = {test}\n{settings}\n"})

    def check(self, *options):
        """Gives the run, with its last item and that item's findings by their codes."""
        ran = self._demur("check", "--format", "json", "--git", *options)
        assert ran.status != 2, ran.err
        ran.item = ran.json["items"][-1]
        ran.outcome = ran.item["outcome"]
        own = (found for found in ran.item["findings"] if found["probe"].startswith(("change-", "reader")))
        ran.found = {found["code"]: found["message"] for found in own if found["code"] != "tests-run"}
        return ran


@pytest.fixture
def repository(demur, own_folder, monkeypatch):
    Path("shop").mkdir()
    monkeypatch.chdir("shop")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.org")
    return Repository(demur)
