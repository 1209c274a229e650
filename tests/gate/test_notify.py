"""Being told that something waits, or that an alarm has risen."""

import json
import sys
from pathlib import Path

import pytest
from support.gate import configure, item, table, wait_until, write_items
from support.loopback import Answer

from demur import Gate

KEEP = 'cat >> notices.jsonl; printf %s "$DEMUR_NOTICE ${OPENAI_API_KEY-no key}" > last.txt'
COMMAND = table("[[notify]]", run=["sh", "-c", KEEP])
SUSPECT_PAPER = "We found an effect. As an AI language model, I cannot say more. TODO: [citation needed]\n"


def notices():
    path = Path("notices.jsonl")
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def splits(prefix, count):
    return [item(f"{prefix}{number}", "ppf") for number in range(count)]


@pytest.fixture
def webhook(server):
    server.script = lambda request: Answer({})
    return server


def test_a_run_is_told_in_one_notice_and_only_once(either_ledger, check, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-key-of-demurs-own")
    configure(COMMAND)
    check(item("fine", "ppp"))
    for items in (splits("a", 25), splits("a", 25), splits("b", 1)):
        check(*items)
    first, second = notices()
    assert (first["new"], len(first["items"]), second["new"], second["waiting"]) == (25, 20, 1, 26)
    assert list(second["items"][0]) == ["id", "class", "kind", "run"]
    assert Path("last.txt").read_text() == "demur: 1 item joined the review queue. It now holds 26. no key"


def test_an_open_gate_batches_what_it_tells():
    configure(COMMAND)
    with Gate() as gate:
        for one in splits("a", 3):
            gate.check(one)
        assert notices() == []
    assert [notice["new"] for notice in notices()] == [3]


def test_a_gate_that_stays_open_tells_after_the_interval():
    configure(COMMAND + "every = 0.01\n")
    with Gate() as gate:
        gate.check(splits("a", 1))
        wait_until(Path("last.txt").exists)
    assert len(notices()) == 1


def test_a_webhook_needs_consent_and_gets_text_only_if_asked(demur, check, webhook, monkeypatch):
    monkeypatch.setenv("HOOK", f"{webhook.url}/secret-path")
    configure(table("[[notify]]", url_env="HOOK"))
    assert "no consent" in check(*splits("a", 1)).err
    assert webhook.received == []

    assert demur("notify", "--consent", "127.0.0.1").status == 0
    configure(table("[[notify]]", url_env="HOOK", local=True, include_text=True))
    check(*splits("b", 1))
    plain, with_text = (request.json["items"] for request in webhook.received)
    assert "Answer" not in json.dumps(plain)
    assert [one["excerpt"] for one in with_text] == ["Answer b0."]
    assert not any(b"secret-path" in file.read_bytes() for file in Path(".demur").glob("ledger.db*"))


def test_a_failed_call_changes_no_outcome_and_its_news_comes_again(demur, check, webhook, caplog):
    configure(table("[[notify]]", url=f"{webhook.url}/secret-path", local=True))
    webhook.script = lambda request: Answer({}, 500)
    assert check(*splits("a", 2)).status == 3
    assert "status 500" in caplog.text
    failed = demur("notify")
    assert failed.status == 2
    assert "secret-path" not in caplog.text + failed.err

    webhook.script = lambda request: Answer({})
    check(*splits("b", 1))
    assert webhook.received[-1].json["new"] == 3
    assert "No news" in demur("notify").out
    assert "3 items" in demur("notify", "--all").out


def test_a_command_that_hangs_is_stopped(check, caplog):
    configure(table("[[notify]]", run=[sys.executable, "-c", "import time; time.sleep(600)"], timeout=0.05))
    assert check(*splits("a", 1)).status == 3
    assert "stopped after 0.05 s" in caplog.text


def test_an_alarm_is_told_when_it_rises(demur, check):
    configure(COMMAND + 'events = "alarm"\n', policy="D")
    sources = {"other": 30, "export": 5}
    check(*(item(f"{name}{n}", "ppp", upstream=[name]) for name in sources for n in range(sources[name])))
    for number in range(4):
        demur("review", "decide", f"export{number}", "bad", "--config", "demur.toml")
        assert len(notices()) == (number >= 2)
    assert [alarm["source"] for alarm in notices()[0]["alarms"]] == ["export"]


def test_a_found_config_runs_no_command_for_a_manuscript_a_dry_run_or_a_review(demur):
    configure(COMMAND)
    Path("paper.md").write_text(SUSPECT_PAPER)
    assert "Not running the command sh" in demur("check", "paper.md").err
    demur("check", write_items(*splits("a", 1)), "--dry-run")
    waiting = demur("review", "list", "--format", "json").json["items"]
    demur("review", "decide", waiting[0]["id"], "bad")
    demur("review", "undo", waiting[0]["id"])
    assert notices() == []
    demur("check", "paper.md", "--config", "demur.toml")
    assert len(notices()) == 1


def test_consent_to_all_does_not_cover_a_webhook_that_came_with_a_manuscript(demur, monkeypatch):
    posted = []
    monkeypatch.setattr("demur.gate.notify.delivery.post_json", lambda *given, **_: posted.append(given))
    configure(table("[[notify]]", url="https://hooks.invalid/theirs"))
    Path("paper.md").write_text(SUSPECT_PAPER)
    assert "no consent" in demur("check", "paper.md", "--consent", "all").err
    assert posted == []


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({}, "exactly one of"),
        ({"run": "true", "url": "http://localhost/"}, "exactly one of"),
        ({"url": "localhost/secret-path"}, "starts with http"),
        ({"url_env": "http://localhost/secret-path"}, "name of an environment variable"),
        ({"run": "./absent.sh"}, "was not found"),
        ({"run": "true", "events": ["wating"]}, "waiting"),
    ],
)
def test_a_bad_table_is_named(demur, settings, problem):
    configure(table("[[notify]]", **settings))
    ran = demur("notify")
    assert (ran.status, problem in ran.err, "secret-path" in ran.err) == (2, True, False), ran.err
