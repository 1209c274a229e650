import socket
import threading
import time
from dataclasses import replace
from urllib.parse import parse_qs, urlsplit

import pytest
from support.loopback import Answer, chat, serving
from support.scripted import MODELS, QUESTION, ask, ask_all, configure, failure, in_turn, judge, reply

from demur.config.judges import JudgeConfig
from demur.core.errors import InputError
from demur.judges.calls import Finish
from demur.judges.client import ModelClient
from demur.outbound import Outbound
from demur.outbound.consent import Consent
from demur.outbound.spending import Spending

KEY = "a-key-that-must-stay-secret"
SECRETS = (
    *("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"),
    *("GOOGLE_AI_API_KEY", "GOOGLE_API_KEY", "GEMINI_API_KEY", "GOOGLE_CLOUD_PROJECT"),
    *("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ARS_OPENAI_COMPAT_API_KEY"),
)
SOON = {"retry-after-ms": "1"}
every_provider = pytest.mark.parametrize("provider", MODELS)


@every_provider
def test_nothing_leaves_without_consent_and_a_key_is_none(server, provider, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    settings = judge(server, provider, local=False, api_key_env="MY_KEY")
    told = []
    assert ask(settings, outbound=Outbound(Consent(tell=told.append))).finish is Finish.NO_CONSENT
    assert server.received == []
    assert all(part in told[0] for part in (provider, MODELS[provider], "test text"))

    server.script = in_turn(reply(provider, "fine"))
    assert ask(settings, outbound=Outbound(Consent([server.url]))).text == "fine"


def test_a_dry_run_keeps_the_prompt_and_needs_no_key(server):
    outbound = Outbound(dry_run=True)
    ask(judge(server, api_key_env="UNSET_KEY"), outbound=outbound)
    assert [withheld.payload for withheld in outbound.withheld] == ["the instructions\n\nthe material"]
    assert server.received == []


@every_provider
def test_the_environment_adds_no_key_header_or_host(server, provider, monkeypatch):
    for name in SECRETS:
        monkeypatch.setenv(name, KEY)
    for name in ("OPENAI_CUSTOM_HEADERS", "ANTHROPIC_CUSTOM_HEADERS"):
        monkeypatch.setenv(name, f"Authorization: {KEY}\nX-Team: {KEY}")
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    server.script = in_turn(reply(provider, "fine"))
    with serving(in_turn(failure(400))) as elsewhere:
        for name in (
            "OPENAI_BASE_URL",
            "ANTHROPIC_BASE_URL",
            "GOOGLE_GEMINI_BASE_URL",
            "HTTP_PROXY",
            "ALL_PROXY",
        ):
            monkeypatch.setenv(name, elsewhere.url)
        assert ask(judge(server, provider)).text == "fine"
    (sent,) = server.received
    assert elsewhere.received == []
    assert KEY not in f"{sent.path} {sent.headers} {sent.text}"
    assert "publishers" not in sent.path


@every_provider
def test_a_named_key_goes_in_a_header_and_follows_no_redirect(server, provider, monkeypatch):
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    with serving(in_turn(reply(provider, "fine"))) as elsewhere:
        server.script = in_turn(Answer("", 307, {"location": elsewhere.url}))
        got = ask(judge(server, provider, api_key_env="MY_KEY"))
    assert (got.finish, elsewhere.received) == (Finish.ERROR, [])
    assert "redirect" in got.problem
    assert KEY in str(server.received[0].headers)
    assert KEY not in server.received[0].path


def test_a_key_that_is_named_and_unset_stops_the_call(server):
    got = ask(judge(server, api_key_env="UNSET_KEY"))
    assert (got.finish, got.problem, server.received) == (Finish.NO_KEY, "UNSET_KEY is not set", [])


def test_a_key_is_scrubbed_from_whatever_comes_back(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    echo = reply("openai", f"said {KEY}", query=KEY, page=(KEY, KEY), model=KEY)
    server.script = in_turn(echo, failure(401, message=f"wrong: {KEY}, or a-key-th*****cret"))
    for _ in range(2):
        got = repr(ask(judge(server, "openai", api_key_env="MY_KEY")))
        assert "[key]" in got
        assert "a-key" not in got


def test_input_over_the_limit_is_refused_whole(server):
    assert ask(judge(server, max_input_chars=20)).finish is Finish.TOO_LONG
    assert server.received == []


def test_half_a_surrogate_pair_does_not_stop_a_call(server):
    server.script = in_turn(chat("fine"))
    assert ask(judge(server), replace(QUESTION, user="a\ud800b")).text == "fine"


@every_provider
def test_a_passing_fault_is_retried_as_often_as_configured(server, provider):
    server.script = in_turn(failure(503, SOON))
    got = ask(judge(server, provider, retries=2))
    assert (got.finish, got.usage.calls, len(server.received)) == (Finish.ERROR, 3, 3)


@pytest.mark.parametrize(
    "limit",
    [
        failure(429, {"retry-after": "0.2"}),
        failure(429, details=[{"violations": [{"quotaId": "PerMinute"}]}, {"retryDelay": "0.2s"}]),
        failure(200, {"retry-after": "0.2"}, code=429),
    ],
)
def test_a_wait_hint_holds_every_request_in_the_lane(server, limit):
    arrivals, script = [], in_turn(limit, chat("fine"))
    server.script = lambda request: arrivals.append(time.monotonic()) or script(request)
    replies = ask_all(judge(server, retries=1, concurrency=1), [QUESTION] * 2)
    assert [got.text for got in replies] == ["fine", "fine"]
    assert arrivals[1] - arrivals[0] >= 0.2


@pytest.mark.parametrize(
    ("provider", "answer", "finish"),
    [
        ("openai", failure(429, type="insufficient_quota"), Finish.QUOTA_SPENT),
        (
            "google",
            failure(429, details=[{"violations": [{"quotaId": "RequestsPerDay"}]}]),
            Finish.QUOTA_SPENT,
        ),
        (
            "anthropic",
            failure(429, details={"error_code": "enforced_spend_limit_reached"}),
            Finish.QUOTA_SPENT,
        ),
        ("compatible", failure(402), Finish.QUOTA_SPENT),
        ("compatible", failure(401), Finish.ERROR),
        ("google", failure(400, details=[{"reason": "API_KEY_INVALID"}]), Finish.ERROR),
        ("compatible", failure(429, {"retry-after": "3600"}), Finish.RATE_LIMITED),
    ],
)
def test_a_lasting_fault_ends_all_calls_to_that_provider(server, provider, answer, finish):
    server.script = in_turn(answer)
    replies = ask_all(judge(server, provider, retries=2, concurrency=1), [QUESTION] * 5)
    assert [got.finish for got in replies] == [finish] * 5
    assert len(server.received) == 1


@pytest.mark.parametrize("answer", [failure(400), failure(404), failure(500, {"x-should-retry": "false"})])
def test_a_request_that_cannot_succeed_is_not_repeated(server, answer):
    server.script = in_turn(answer)
    assert ask(judge(server, retries=2)).finish is Finish.ERROR
    assert len(server.received) == 1


def test_a_silent_server_meets_the_deadline(server):
    done = threading.Event()
    server.script = lambda request: done.wait(5) and chat("late")
    got = ask(judge(server, timeout=0.1))
    done.set()
    assert got.finish is Finish.TIMEOUT
    assert got.seconds > 0.09


def test_a_server_without_json_schema_gets_the_schema_in_its_prompt(server):
    def script(request):
        enforced = request.json["response_format"]["type"] == "json_schema"
        return failure(400, message="This response_format type is unavailable") if enforced else chat("{}")

    server.script = script
    replies = ask_all(judge(server, concurrency=1), [replace(QUESTION, schema={"title": "the-schema"})] * 3)
    assert [got.finish for got in replies] == [Finish.OK] * 3
    assert len(server.received) == 4
    assert "the-schema" in server.received[-1].json["messages"][0]["content"]


def test_a_server_that_rejects_every_fallback_is_not_asked_for_ever(server):
    server.script = in_turn(failure(400, message="response_format; use max_completion_tokens"))
    assert ask(judge(server), replace(QUESTION, schema={"type": "object"})).finish is Finish.ERROR
    assert len(server.received) == 4
    assert set(server.received[-1].json) == {"model", "messages", "max_completion_tokens"}


def test_a_cap_on_calls_counts_retries(server):
    server.script = in_turn(failure(503, SOON), chat("fine"))
    outbound = Outbound(spending=Spending(max_calls=3))
    replies = ask_all(judge(server, retries=1, concurrency=1), [QUESTION] * 4, outbound)
    assert sorted(got.finish for got in replies) == [Finish.CAPPED] * 2 + [Finish.OK] * 2
    assert len(server.received) == 3


@pytest.mark.parametrize(("calls", "answered"), [(4, 4), (16, 6)])
def test_a_cap_on_spending_is_never_passed_nor_reached_by_reservations_alone(server, calls, answered):
    server.script = in_turn(chat("fine"))
    spending = Spending(max_spend=200)
    settings = judge(server, input_price=0, output_price=1e6, max_output_tokens=100)
    replies = ask_all(settings, [QUESTION] * calls, Outbound(spending=spending))
    assert sum(got.finish is Finish.OK for got in replies) == answered
    assert (spending.used.cost, spending.capped) == (20 * answered, answered < calls)


def test_a_cap_on_spending_needs_the_prices_of_an_unknown_model(server):
    with pytest.raises(InputError, match="input_price"):
        ModelClient(JudgeConfig(**judge(server)), Outbound(spending=Spending(max_spend=1)), "text")


def test_identity_follows_the_answer_and_never_the_key(server, monkeypatch):
    def identity(**settings):
        return ModelClient(JudgeConfig(**judge(server, **settings)), Outbound(), "text").identity

    monkeypatch.setenv("MY_KEY", KEY)
    assert identity() == identity(name="other", api_key_env="MY_KEY", timeout=1)
    assert len({identity(), identity(model="other"), identity(reasoning_effort="low")}) == 3


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"base_url": "localhost:8080"}, "starts with http"),
        ({"base_url": "http://user:secret@localhost"}, "no password"),
        ({"api_key_env": "sk-secret"}, "not the key itself"),
        ({"base_url": "http://localhost?key=secret"}, "query_env"),
        ({"local": True}, "needs the base_url"),
        ({"provider": "local", "base_url": "https://models.invalid"}, "on this machine"),
    ],
)
def test_a_judge_that_could_leak_is_refused_with_its_line(demur, settings, problem):
    configure({"name": "a", "model": "gpt-5.5", **settings})
    ran = demur("models")
    assert ran.status == 2
    assert "demur.toml:" in ran.err
    assert problem in ran.err
    assert "secret" not in ran.err


def test_a_local_server_on_another_machine_needs_consent(server, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    resolve = socket.getaddrinfo
    monkeypatch.setattr(
        socket, "getaddrinfo", lambda host, *more, **named: resolve("127.0.0.1", *more, **named)
    )
    server.script = in_turn(chat("fine"))
    settings = judge(server, base_url=f"http://models.test:{server.server_port}/v1", api_key_env="MY_KEY")
    assert (ask(settings).finish, server.received) == (Finish.NO_CONSENT, [])

    asked = []
    outbound = Outbound(Consent(ask=lambda destination: asked.append(destination) or True))
    assert [got.text for got in ask_all(settings, [QUESTION] * 2, outbound)] == ["fine", "fine"]
    assert len(asked) == 1


@every_provider
def test_extra_headers_and_query_parameters_are_sent_and_secrets_never_come_back(
    server, provider, monkeypatch
):
    monkeypatch.setenv("GATEWAY", f"Token {KEY}")
    monkeypatch.setenv("SIGNATURE", "sig/with=marks")
    server.script = lambda request: reply(provider, f"{request.path} {KEY}")
    extras = {"headers": {"X-Team": "evals"}, "headers_env": {"api-key": "GATEWAY"}}
    extras |= {"base_url": f"{server.url}/v1?api-version=2025-04-01", "query_env": {"sig": "SIGNATURE"}}
    got = ask(judge(server, provider, **extras))

    (sent,) = server.received
    assert (sent.headers["x-team"], sent.headers["api-key"]) == ("evals", f"Token {KEY}")
    assert parse_qs(urlsplit(sent.path).query) == {"api-version": ["2025-04-01"], "sig": ["sig/with=marks"]}
    assert "no-key" not in str(sent.headers)
    assert got.text.endswith("sig=[key] [key]")


def test_a_header_whose_variable_is_unset_stops_the_call(server):
    got = ask(judge(server, headers_env={"api-key": "UNSET_KEY"}))
    assert (got.finish, got.problem, server.received) == (Finish.NO_KEY, "UNSET_KEY is not set", [])


def test_a_default_is_no_part_of_the_key_of_a_stored_reply():
    client = ModelClient(JudgeConfig(name="a", model="gpt-5.5"), Outbound(), "text")
    assert client.identity == '["openai", "https://api.openai.com/v1", "gpt-5.5", null, 4096]'


def test_a_cap_on_spending_takes_listed_prices_and_still_allows_calls(server):
    import genai_prices

    server.script = in_turn(reply("openai", "fine", usage={"input_tokens": 100, "output_tokens": 3000}))
    each = genai_prices.calc_price(genai_prices.Usage(input_tokens=100, output_tokens=3000), "gpt-5.5")
    spending = Spending(max_spend=4 * float(each.total_price))
    replies = ask_all(judge(server, "openai"), [QUESTION] * 6, Outbound(spending=spending))
    assert sum(got.finish is Finish.OK for got in replies) == 3
    assert spending.used.cost == pytest.approx(3 * float(each.total_price))
