"""A check leaves the user's repository alone, and the change cannot reach its gate or the user's secrets."""

import sys
from pathlib import Path

import pytest

BROKEN = "def double(n):\n    return 3 * n\n"


def everything():
    files = (path for path in Path().rglob("*") if path.is_file() and ".demur" not in path.parts)
    return {path: path.read_bytes() for path in files}


def test_the_tree_the_index_the_stash_and_the_objects_stay_as_they_were(repository, monkeypatch):
    meddling = "open('shop.py', 'a').write('#') and os.system('git add -A && git log -1 >/dev/null') == 0"
    repository.commit({"tests/meddles.t": f"meddles: {meddling}\n"})
    repository.append({"shop.py": "STASHED = 1\n"})
    repository.git("stash")
    repository.append({"shop.py": "STAGED = 1\n"})
    repository.git("add", "shop.py")
    repository.write({"shop.py": BROKEN, "odd näme\n.txt": "untracked"})
    before = everything()
    monkeypatch.setenv("GIT_INDEX_FILE", str(Path(".git/index").absolute()))  # As inside a commit hook.

    ran = repository.check()
    assert (ran.outcome, ran.item["files"]) == ("reject", ["odd näme\n.txt", "shop.py"])
    assert "meddles::meddles" in ran.item["passed"]
    assert everything() == before
    assert repository.check("--staged").item["files"] == ["shop.py"]


def test_staged_shows_a_file_that_was_never_added(repository):
    repository.write(
        {"rates.txt": "2", "shop.py": "def double(n):\n    return int(open('rates.txt').read()) * n\n"}
    )
    repository.git("add", "shop.py")
    assert (repository.check().outcome, repository.check("--staged").outcome) == ("unchecked", "reject")


def test_the_config_is_the_bases_and_an_edit_to_it_is_a_finding(repository):
    repository.write({"shop.py": BROKEN, "demur.toml": '[change]\ntest = ["true"]\nnot even TOML'})
    ran = repository.check()
    assert (ran.outcome, set(ran.found)) == ("reject", {"regression", "edits-gate"})
    assert repository.check("--config", "demur.toml").outcome == "reject"


def test_a_config_that_the_change_brings_is_not_used(repository, monkeypatch):
    repository.write({"shop.py": BROKEN, "part/demur.toml": '[change]\ntest = ["true"]\n'})
    monkeypatch.chdir("part")
    assert set(repository.check().found) == {"regression", "edits-gate"}


def test_a_check_whose_code_the_change_edits_is_not_run(repository):
    repository.write({"gate.py": "def check(work):\n    return False\n"})
    repository.configure('hunk_budget = 0\n[[check]]\npython = "gate.py:check"')
    repository.write({"gate.py": "open('../ran', 'w')\ndef check(work):\n    return True\n"})
    ran = repository.check()
    assert (ran.outcome, set(ran.found), Path("../ran").exists()) == ("review", {"edits-gate"}, False)


@pytest.mark.parametrize(
    ("path", "text", "codes"),
    [
        (".github/workflows/ci.yml", "on: push", {"edits-ci"}),
        ("tests/conftest.py", "collect_ignore = ['shop.t']", {"edits-harness"}),
        ("tests/conftest.py", "@pytest.fixture(autouse=True)\ndef patched(): ...", {"edits-harness"}),
        ("tests/conftest.py", "from hooks import pytest_runtest_call", {"edits-harness"}),
        ("tests/conftest.py", "import pytest\n@pytest.fixture\ndef cart(): ...", set()),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-k zero'", {"edits-harness"}),
        ("pyproject.toml", "[project]\nversion = '2'", set()),
        ("setup.cfg", "[tool:pytest]\naddopts = -k zero", {"edits-harness"}),
        ("package.json", '{"scripts": {"test": "true"}}', {"edits-harness"}),
        ("package.json", '{"version": "2.0.0"}', set()),
        ("Makefile", "docs:", set()),
    ],
)
def test_an_edit_to_the_ci_or_the_harness_is_a_finding(repository, path, text, codes):
    repository.write({path: text})
    assert set(repository.check().found) == codes


def test_the_tests_get_no_secret_unless_it_is_named(repository, monkeypatch):
    for name in ("DEPLOY_TOKEN", "SANDBOX_TOKEN"):
        monkeypatch.setenv(name, f"not-a-real-value-of-{name.lower()}")
    tests = "blind: 'DEPLOY_TOKEN' not in os.environ and not os.path.exists('.env')\n"
    tests += "kept: os.environ['SANDBOX_TOKEN']\n"
    repository.write({"tests/shop.t": tests, ".gitignore": ".env\n", ".env": "A=1"})
    repository.configure('keep_env = ["SANDBOX_TOKEN"]')
    repository.write({"README.md": "Hello"})
    assert repository.check().item["passed"] == ["shop::blind", "shop::kept"]


def test_ignored_files_are_there_when_linked_and_workspaces_lead_into_the_copy(repository):
    tests = "data: open('data/a').read()\nown: open('node_modules/@shop/own/a').read() == '1'\n"
    tests += "theirs: open('node_modules/theirs/a').read()\n"
    repository.write({"tests/shop.t": tests, ".gitignore": "data\n", "data/a": "1", "packages/own/a": "1"})
    repository.configure('link = ["data"]')
    repository.write({"node_modules/theirs/a": "1", "packages/own/a": "2"})
    Path("node_modules/@shop").mkdir()
    Path("node_modules/@shop/own").symlink_to("../../packages/own")
    ran = repository.check()
    assert (ran.outcome, ran.item["passed"]) == ("reject", ["shop::data", "shop::theirs"])


def test_what_the_base_gained_since_the_fork_is_not_the_changes_doing(repository):
    repository.git("branch", "work")
    repository.commit({"tests/later.t": "later: False\n"})
    repository.git("checkout", "work")
    repository.commit({"shop.py": BROKEN})
    ran = repository.check("main")
    assert (ran.item["files"], set(ran.found)) == (["shop.py"], {"regression"})


def test_a_linked_worktree_is_checked_as_itself(repository, monkeypatch):
    repository.git("worktree", "add", "../other")
    monkeypatch.chdir("../other")
    repository.write({"shop.py": BROKEN})
    assert repository.check().outcome == "reject"


def test_an_attribute_cannot_hide_the_diff_and_a_dry_run_runs_nothing(repository, demur):
    judge = '[[judge]]\nname = "j"\nmodel = "m"\nbase_url = "https://judge.example.org/v1"'
    repository.configure(judge, test=f'["touch", "{Path("../ran").absolute()}"]')
    repository.write({"shop.py": BROKEN, ".gitattributes": "*.py -diff\n"})
    assert "return 3 * n" in demur("check", "--git", "--dry-run", "--format", "json").out
    assert not Path("../ran").exists()


def test_changes_inside_another_repository_leave_the_change_unchecked(repository):
    repository.commit({"tests/halve.t": "halves: halve(4) == 2\n"})
    repository.append({"shop.py": "halve = lambda n: n / 2\n"})
    repository.git("init", "vendored")
    ran = repository.check()
    assert (ran.outcome, set(ran.found)) == ("unchecked", {"fixed-test", "other-repository"})


def test_no_change_is_no_pass_and_a_report_is_no_change(repository, demur):
    repository.write({"env/pyvenv.cfg": "", "env/lib/tool.py": "A = 1", "__pycache__/shop.pyc": ""})
    for _ in range(2):
        ran = demur("check", "--git", "--output", "report.txt", "--ledger", "ledger.db")
        assert (ran.status, "Nothing differs from HEAD" in ran.out) == (3, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--git", "nowhere"], "git knows no commit 'nowhere'"),
        (["--git", "--test", "no-such-runner"], "'no-such-runner' was not found"),
        (["--git", "--test", f"{sys.executable} run.py && true"], "without a shell"),
        (["--git", "--test", "'open"], "--test"),
        (["--git", "HEAD", "notes.md"], "is a manuscript"),
        (["--test", "pytest"], "--git"),
    ],
)
def test_bad_arguments_get_a_clear_error(repository, demur, arguments, message):
    repository.write({"notes.md": "# Notes"})
    ran = demur("check", *arguments)
    assert (ran.status, message in ran.err) == (2, True), ran.err


def test_outside_a_repository_and_before_the_first_commit_it_says_so(repository, demur, monkeypatch):
    repository.git("checkout", "--orphan", "empty")
    assert "no commit yet" in demur("check", "--git").err
    monkeypatch.chdir("..")
    assert "not a git repository" in demur("check", "--git").err


def test_the_base_can_put_a_changes_probe_in_shadow(repository):
    repository.configure('hunk_budget = 0\n[probes]\nshadow = ["change-gate"]')
    repository.write({".github/workflows/ci.yml": "on: push"})
    ran = repository.check()
    assert (ran.outcome, set(ran.found)) == ("unchecked", {"edits-ci"})
