import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

USERS_TESTS = """
def test_confirmed(demur_gate, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    demur_gate({"class": "greeting", "output": "hello"})

def test_refuted(demur_gate):
    demur_gate({"class": "greeting", "output": "bye"}, allow=["unchecked"])

def test_unchecked(demur_gate):
    demur_gate({"output": "anything"})

def test_allowed(demur_gate):
    assert demur_gate({"output": "anything"}, allow=["unchecked"]).items[0].id.endswith("::test_allowed")
"""


def test_the_fixture_fails_a_test_unless_its_work_passes():
    Path("pytest.ini").touch()
    Path("demur.toml").write_text('[[check]]\nclass = "greeting"\ncontains = "hello"\nrun = ["true"]\n')
    Path("test_agent.py").write_text(USERS_TESTS)
    subprocess.run([sys.executable, "-m", "pytest", "--junitxml=out.xml", "--demur-consent=example.org"])
    cases = ElementTree.parse("out.xml").iter("testcase")
    problems = {case.get("name"): "".join(problem.get("message") for problem in case) for case in cases}
    assert problems["test_confirmed"] == problems["test_allowed"] == ""
    assert "reject: test_agent.py::test_refuted" in problems["test_refuted"]
    assert "unchecked: test_agent.py::test_unchecked" in problems["test_unchecked"]
