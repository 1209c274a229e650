import gc
import json
import os
import random
import shlex
import subprocess
import tempfile
import uuid
import zlib
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from support.gate import write_items
from support.loopback import Answer, serving, vote
from support.outside import service

# As in the `demur` command. With the SDKs loaded, collecting at the usual rate takes a tenth of the time.
gc.set_threshold(100_000)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

USERS_VARIABLES = (
    "ARS_",
    "OPENAI_",
    "GOOGLE_",
    "GEMINI_",
    "ANTHROPIC_",
    "OPENALEX_",
    "DEMUR_LEDGER",
    "DEMUR_REVIEWER",
)


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test starts in an empty folder, with none of the developer's keys or saved state."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / ".config"))
    monkeypatch.setenv("DEMUR_CACHE", str(tmp_path / ".cache"))
    for name in [name for name in os.environ if name.startswith(USERS_VARIABLES)]:
        monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def seeded_audits(monkeypatch):
    """A new ledger draws its own audits, which would add to a test's queue in one run of ten."""
    dice = random.Random(0)
    seeds = SimpleNamespace(token_hex=lambda size: dice.randbytes(size).hex())
    monkeypatch.setattr("demur.ledger.secrets", seeds)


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


@pytest.fixture
def check(demur):
    """Checks these items, and gives the result with its JSON report."""
    return lambda *items, options=(): demur("check", write_items(*items), "--format", "json", *options)


@pytest.fixture
def judge():
    """A loopback judge that passes everything, until a test sets its `script`."""
    with serving(lambda request: vote()) as server:
        yield server


@pytest.fixture
def server():
    """A loopback provider that refuses everything, until a test sets its `script`."""
    with serving(lambda request: Answer({"error": {"message": "not scripted"}}, 400)) as running:
        yield running


@pytest.fixture
def postgres_server(request):
    """The server's URL. Tests that run at once share it, and one that restarts it waits to have it alone."""
    import fcntl

    server = service("DEMUR_TEST_POSTGRES_URL")
    lock = Path(tempfile.gettempdir(), f"demur-postgres-{zlib.crc32(server.encode())}.lock")
    with lock.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX if "restart_postgres" in request.fixturenames else fcntl.LOCK_SH)
        yield server


@pytest.fixture
def restart_postgres(postgres_server):
    words = shlex.split(service("DEMUR_TEST_POSTGRES_RESTART"))
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return lambda: subprocess.run(words, check=True, cwd="/", **quiet)


@pytest.fixture
def postgres(postgres_server):
    """The URL of a new, empty database."""
    import psycopg

    server, name = postgres_server, f"demur_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    yield f"{server.rpartition('/')[0]}/{name}"
    with psycopg.connect(server, autocommit=True) as connection:
        connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def either_ledger(request, monkeypatch, tmp_path):
    """Runs a test once on each kind of ledger, and gives its address."""
    address = (
        request.getfixturevalue("postgres") if request.param == "postgres" else str(tmp_path / "ledger.db")
    )
    monkeypatch.setenv("DEMUR_LEDGER", address)
    return address
