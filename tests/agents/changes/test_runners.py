"""Real runners, and the ways in which a report reaches demur."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from support.outside import unavailable

TESTS = "from shop import double\n\ndef test_old():\n    assert False\n"
TESTS += "\ndef test_doubles():\n    assert double(2) == 4\n"


@pytest.fixture
def python_project(repository, monkeypatch):
    """It has no test command, and stops at its first failure."""
    monkeypatch.setattr("demur.agents.changes.experiment.QUICK_SUITE_SECONDS", 0)
    files = {
        "shop.py": None,
        "run.py": None,
        "pytest.ini": "[pytest]\naddopts = -x\npython_files = check_*.py\n",
    }
    repository.write(files | {"src/shop/__init__.py": "double = lambda n: 2 * n\n", "check_shop.py": TESTS})
    repository.configure(test="[]")
    return repository


def test_pytest_needs_no_set_up_and_a_test_file_may_have_any_name(python_project, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path("src").absolute()))  # As an editable install would have it.
    bent = TESTS.replace("== 4", "== 6")
    python_project.write({"src/shop/__init__.py": "double = lambda n: 3 * n\n", "check_shop.py": bent})
    assert "check_shop::test_doubles (assert 6 == 4)" in python_project.check().found["bent-test"]


def test_a_module_that_no_longer_imports_fails_its_tests(python_project):
    python_project.write({"src/shop/__init__.py": "twice = lambda n: 2 * n\n"})
    ran = python_project.check()
    assert (ran.outcome, "cannot import name 'double'" in ran.found["regression"]) == ("reject", True)


def test_an_editable_installs_finder_is_led_into_the_copy(repository, tmp_path, monkeypatch):
    """setuptools installs a finder that maps a package's name to the user's folder."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(
        "import sys, importlib.util\nclass Finder:\n    def find_spec(name, path, target=None):\n"
        f"        where = {str(Path('lib/rates.py').absolute())!r}\n"
        "        return importlib.util.spec_from_file_location(name, where) if name == 'rates' else None\n"
        "sys.meta_path.append(Finder)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
    repository.commit({"lib/rates.py": "RATE = 2\n", "tests/shop.t": "rate: __import__('rates').RATE == 2\n"})
    repository.write({"lib/rates.py": "RATE = 3\n"})
    assert repository.check("--test", f"{sys.executable} run.py").outcome == "reject"


def test_a_script_that_replaces_pythonpath_still_tests_the_copy(repository):
    repository.commit({"lib/rates.py": "RATE = 2\n", "tests/shop.t": "rate: __import__('rates').RATE == 2\n"})
    repository.write({"lib/rates.py": "RATE = 3\n"})
    ran = repository.check("--test", f"sh -c 'PYTHONPATH={Path('lib').absolute()} python run.py'")
    assert (ran.outcome, Path("lib/__pycache__").exists()) == ("reject", False)


def test_a_file_that_imports_an_ignored_build_is_said_not_to_have_run(repository):
    node = shutil.which("node") or unavailable("Node.js")
    files = {
        "js/a.test.js": "require('../dist/shop');",
        "js/b.test.js": "require('node:test')('b', () => {});",
    }
    repository.write(files | {".gitignore": "dist\n", "dist/shop.js": ""})
    repository.configure(test=json.dumps([node, "--test", "--test-reporter=junit", *files]))
    repository.write({"shop.js": "module.exports = 1;\n"})
    assert "need dist, which git ignores" in repository.check().found["tests-not-run"]


def test_nodes_own_runner_prints_its_report(repository):
    node = shutil.which("node") or unavailable("Node.js")
    tests = "const {test} = require('node:test'); const double = require('../shop.js');\n"
    tests += "test('doubles', () => require('node:assert').equal(double(2), 4)); test('other', () => {});\n"
    repository.write({"shop.js": "module.exports = n => 2 * n;\n", "tests/shop.test.js": tests})
    repository.configure(test=json.dumps([node, "--test-reporter=junit", "tests/shop.test.js"]))
    repository.write({"shop.js": "module.exports = n => 3 * n;\n"})
    ran = repository.check()
    assert (ran.outcome, ran.item["failed"], ran.item["passed"]) == ("reject", ["doubles"], ["other"])


@pytest.mark.parametrize(
    "command",
    [
        "cp results {junit}",
        "sh -c 'mkdir -p target/reports; cp results target/reports/TEST-Shop.xml'",
        "sh -c 'echo Starting; cat results; echo Done'",
    ],
)
def test_a_report_is_found_wherever_it_is_written(repository, command):
    def report(inside):
        case = f'<testcase classname="shop.CartTest" name="adds">{inside}</testcase>'
        suite = f'<testsuite name="shop.CartTest">{case}</testsuite>'
        return f'<?xml version="1.0"?>\r\n<testsuites>{suite}</testsuites>'

    repository.commit({"results": report(""), "stale.xml": report("<failure/>")})
    repository.write({"results": report('<failure message="expected 1">trace</failure>')})
    assert (
        repository.check("--test", command).found["regression"].endswith("shop.CartTest::adds (expected 1)")
    )
