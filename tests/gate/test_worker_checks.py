"""What travels between `submit` and a worker, on a real PostgreSQL."""

import signal
from pathlib import Path
from urllib.parse import quote

import psycopg
import pytest
from support.gate import configure, item, table, write_items

from demur.config.loading import load_config
from demur.gate import workers
from demur.gate.digests import check_digests, differences

KEY = "ghp_" + "Zq8Xr2Lm4Tn6Vb0Kd3Wf5Hs7Jy9Pc1GaZq8X"
NO_ANSWER = table("[[check]]", name="no-answer", not_contains="Answer")


@pytest.fixture
def on_postgres(postgres, monkeypatch):
    monkeypatch.setenv("DEMUR_LEDGER", postgres)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return postgres


def outcomes(demur):
    return [one["outcome"] for one in demur("report", "--format", "json").json["items"]]


def test_a_worker_with_other_checks_leaves_the_run_for_one_with_the_same(on_postgres, demur):
    configure(NO_ANSWER)
    Path("lax.toml").write_text("")
    demur("submit", write_items(item("a", "ppp")))

    refused = demur("worker", "--drain", "--config", "lax.toml")
    assert (refused.status, "it lacks check 1 (no-answer)" in refused.err) == (2, True)
    assert "1 unchecked" in demur("report").out

    assert demur("worker", "--drain").status == 0
    assert outcomes(demur) == ["reject"]


def test_a_submitter_that_waits_hears_of_the_refusal(on_postgres, demur, monkeypatch):
    monkeypatch.setattr(workers, "PATIENCE_SECONDS", 0)
    configure(NO_ANSWER)
    Path("lax.toml").write_text("")
    waiting = workers.wait_for

    async def refused_first(run, total, workspace, options):
        with pytest.raises(workers.InputError):
            await workers.work(workspace.for_next_run(load_config(Path("lax.toml"))), drain=True)
        await waiting(run, total, workspace, options)

    monkeypatch.setattr(workers, "wait_for", refused_first)
    ran = demur("submit", write_items(item("a", "ppp")), "--wait")
    assert (ran.status, "The run stays queued" in ran.err) == (3, True)


def test_digests_follow_scripts_and_schemas_and_not_their_place():
    def digests(folder, script="return True", schema="{}", off=()):
        Path(folder).mkdir()
        Path(folder, "test.py").write_text(f"def ok(work):\n    {script}\n")
        Path(folder, "answer.json").write_text(schema)
        declared = table("[[check]]", python="test.py:ok") + table("[[check]]", schema="answer.json")
        Path(folder, "demur.toml").write_text(declared + table("[probes]", off=list(off)))
        return check_digests(load_config(Path(folder, "demur.toml")))

    submitted = digests("a")
    assert digests("b") == submitted
    assert differences(digests("c", script="return False"), submitted) == ["its check 1 differs"]
    assert differences(digests("d", schema='{"type": "object"}'), submitted) == ["its check 2 differs"]
    assert differences(digests("e", off=["schema"]), submitted) == ["it alone has `off` for schema"]


def test_a_key_waits_in_no_job_and_is_still_a_finding(on_postgres, demur):
    configure(table("[[check]]", not_regex="ghp_"))
    demur("submit", write_items(item("a", "ppp", output=f"Use {KEY}"), item("b", "ppp")))
    with psycopg.connect(on_postgres) as database:
        ((queued,),) = database.execute("SELECT args::text FROM procrastinate_jobs")
    assert (KEY in queued, "masked GitHub token" in queued) == (False, True)

    demur("worker", "--drain")
    assert outcomes(demur) == ["reject", "pass"]


def test_a_worker_takes_an_address_with_spaces_and_options(on_postgres, demur, monkeypatch):
    with psycopg.connect(on_postgres) as database:
        database.execute("CREATE SCHEMA gate")
    monkeypatch.setenv("DEMUR_LEDGER", f"{on_postgres}?options={quote('-c search_path=gate')}")
    configure()
    demur("submit", write_items(item("a", "ppp")))
    assert demur("worker", "--drain").status == 0
    assert outcomes(demur) == ["pass"]


def test_a_newer_release_of_the_job_queue_is_migrated_once(on_postgres, demur, monkeypatch):
    configure()
    demur("submit", write_items(item("a", "ppp")))
    Path("scripts").mkdir()
    Path("scripts/01.00.00_01_applied.sql").write_text("SELECT 1/0")
    Path("scripts/99.00.00_01_pre_new.sql").write_text("CREATE TABLE procrastinate_new (id int)")
    monkeypatch.setattr("procrastinate.schema.SchemaManager.get_migrations_path", lambda self: "scripts")

    assert [demur("submit", "runs.jsonl").status for _ in range(2)] == [0, 0]
    with psycopg.connect(on_postgres) as database:
        assert database.execute("SELECT count(*) FROM procrastinate_new").fetchone() == (0,)
