import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

KEY_VARIABLES = ("ARS_", "OPENAI_", "GOOGLE_", "GEMINI_", "ANTHROPIC_", "OPENALEX_")


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test starts in an empty folder, with none of the developer's keys or saved state."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    monkeypatch.setenv("DEMUR_CACHE", str(tmp_path / ".cache"))
    for name in [name for name in os.environ if name.startswith(KEY_VARIABLES)]:
        monkeypatch.delenv(name)


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def items(self):
        return {item["id"]: item for item in self.json["items"]}


@pytest.fixture
def demur(capsys):
    """Runs the command line in this process: `demur("check", path, "--format", "json")`."""
    from demur.cli import run

    def invoke(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        return Ran(status, *capsys.readouterr())

    return invoke
