from pathlib import Path

import pytest
from support.scripted import GROUNDED, configure, failure, flat, in_turn, judge, reply

ITS_PAGE = ("https://arxiv.org/abs/1706.03762", "arXiv")
FOUND = {"query": "Attention Is All You Need", "page": ITS_PAGE}


def described(demur, *ids):
    models = demur("models", *ids, "--format", "json").json["models"]
    return {model["id"]: (model["route"], model["status"], model["key_set"]) for model in models}


def test_each_first_party_id_has_a_status_and_stays_grounded(demur, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-key")
    monkeypatch.setenv("ARS_OPENAI_COMPAT_BASE_URL", "http://127.0.0.1/v1")
    monkeypatch.setenv("ARS_OPENAI_COMPAT_API_KEY", "another")
    expected = {
        **dict.fromkeys(
            ["gpt-5.5", "gpt-5.5-pro", "gpt-5.4", "gpt-5.4-pro"], ("grounded", "validated", True)
        ),
        "gemini-3.1-pro-preview": ("grounded", "validated", False),
        "gpt-5.6-sol": ("grounded", "provisional", True),
        "gpt-made-up": ("grounded", "unlisted", True),
        "gemini-made-up": ("grounded", "unlisted", False),
        "qwen3": ("compatible", None, True),
    }
    assert described(demur, *expected) == expected


def test_an_unlisted_id_is_sent_to_the_smoke_test(demur):
    warning = "gpt-made-up is not a known-good id, and the API may reject it. Run `demur smoke gpt-made-up`"
    assert warning in flat(demur("models", "gpt-made-up").out)


def test_only_the_word_compatible_takes_an_id_off_its_route(demur, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "a-key")
    configure(judge(server, model="gpt-5.5"), judge(server, model="gpt-oss:20b") | {"provider": "compatible"})
    listed = described(demur)
    assert listed["gpt-5.5"] == ("grounded", "validated", False)
    assert listed["gpt-oss:20b"] == ("compatible", None, False)
    assert described(demur, "qwen3") == {"qwen3": ("none", None, False)}


def test_the_user_can_extend_the_list(demur):
    own = Path(".config/demur/models.toml")
    own.parent.mkdir(parents=True)
    own.write_text('validated = ["gpt-own"]')
    assert described(demur, "gpt-own", "gpt-5.5") == dict.fromkeys(
        ["gpt-own", "gpt-5.5"], ("grounded", "validated", False)
    )
    own.write_text('validate = ["gpt-own"]')
    assert "models.toml: validate:" in demur("models").err


def test_a_transport_other_than_the_api_is_an_error(demur, monkeypatch):
    monkeypatch.setenv("ARS_CROSS_MODEL", "gpt-5.5")
    monkeypatch.setenv("ARS_CROSS_MODEL_TRANSPORT", "codex")
    assert demur("models").status == 2


def failed_checks(demur, model):
    ran = demur("smoke", model, "--format", "json")
    failed = [check["name"] for check in ran.json["checks"] if not check["passed"]]
    assert ran.status == bool(failed)
    return failed


@pytest.mark.parametrize("provider", GROUNDED)
def test_the_smoke_test_passes_on_every_grounded_route(demur, server, provider):
    configure(judge(server, provider, name="mine", search=True))
    server.script = in_turn(reply(provider, "VERIFIED\nIt is on arXiv.", **FOUND))
    assert failed_checks(demur, "mine") == []
    assert len(server.received) == 1


@pytest.mark.parametrize(
    ("text", "fields", "failed"),
    [
        ("VERIFIED", {"model": "gpt-5.5-2026-04-23"}, []),
        ("VERIFIED", {"model": "gpt-5.55"}, ["model_echo"]),
        ("VERIFIED", {"reasoning": {"effort": "low"}}, ["effort_echo"]),
        ("VERIFIED", {"query": None}, ["searched", "verified"]),
        ("VERIFIED", {"page": None}, ["verified"]),
        ("NOT_FOUND", {}, ["verified"]),
        ("VERIFIED\nThough perhaps a MISMATCH.", {}, ["one_verdict"]),
        ("VERIFIED", {"status": "incomplete"}, ["answered"]),
    ],
)
def test_the_smoke_test_names_each_check_that_fails(demur, server, text, fields, failed):
    configure(judge(server, "openai", reasoning_effort="high"))
    server.script = in_turn(reply("openai", text, **FOUND | {"reasoning": {"effort": "high"}} | fields))
    assert failed_checks(demur, "gpt-5.5") == failed
    assert server.received[0].json["reasoning"] == {"effort": "high"}


def test_a_rejected_id_fails_but_a_call_that_was_never_made_is_no_result(demur, server):
    configure(judge(server, "openai"), judge(server, "openai", name="remote", local=False))
    server.script = in_turn(failure(400, message="no such model"))
    assert demur("smoke", "remote").status == 2
    assert server.received == []
    ran = demur("smoke", "gpt-5.5")
    assert (ran.status, "no such model" in ran.out) == (1, True)
