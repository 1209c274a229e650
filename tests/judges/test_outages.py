"""What goes wrong at a provider leaves items for the next run, and calls no person."""

import threading
import time
from dataclasses import replace

import pytest
from support.gate import configure, item, judges
from support.loopback import Answer, chat, vote
from support.scripted import QUESTION, ask, ask_all, failure, in_turn, reply
from support.scripted import judge as settings_of

from demur.core import limits
from demur.judges.calls import Finish
from demur.judges.truncation import was_cut
from demur.outbound import Outbound, pacing
from demur.outbound.spending import Spending

NO_MONEY = "Your credit balance is too low to access the Anthropic API."
CUT_OFF = Answer('{"choices": [', headers={"content-length": "999", "connection": "close"})


@pytest.fixture(autouse=True)
def short_backoff(monkeypatch):
    monkeypatch.setattr(pacing, "FIRST_BACKOFF_SECONDS", 0.002)


def counting(answer, tokens):
    answer.body["usage"]["prompt_tokens"] = tokens
    return answer


@pytest.mark.parametrize(
    ("fault", "most_calls"),
    [
        (failure(429), 12),
        (failure(503), 30),
        (failure(401), 2),
        (failure(400, type="invalid_request_error", message=NO_MONEY), 2),
        (failure(404, code="model_not_found"), 2),
        (Answer("<html>Sign in to the network</html>"), 10),
    ],
)
def test_a_judge_that_is_down_calls_no_person_and_is_soon_left_alone(check, judge, fault, most_calls):
    configure(judges(judge, ["strict", "lenient"], retries=2, concurrency=2))
    judge.script = lambda request: fault if "model-strict" in request.text else vote()
    items = [item(f"r{number}") for number in range(20)]
    assert check(*items).json["summary"] == {"pass": 0, "reject": 0, "review": 0, "unchecked": 20}
    assert len(judge.received) - 20 <= most_calls

    judge.received.clear()
    judge.script = lambda request: vote()
    assert (check(*items).status, len(judge.received)) == (0, 20)


@pytest.mark.parametrize(("other", "outcome"), [("fail", "unchecked"), ("pass", "review")])
def test_only_a_split_among_the_rest_calls_a_person_during_an_outage(check, judge, other, outcome):
    configure(judges(judge))
    answers = {"model-strict": failure(503), "model-balanced": vote("fail"), "model-lenient": vote(other)}
    judge.script = lambda request: answers[request.json["model"]]
    assert check(item("a")).items["a"]["outcome"] == outcome


def test_a_limit_that_names_its_reset_in_the_body_is_waited_out(server):
    reset = []

    def limited(request):
        reset.append(time.time() + 0.3)
        headers = {"X-RateLimit-Reset": str(int(reset[0] * 1000))}
        return failure(429, metadata={"headers": headers}) if len(reset) == 1 else chat("fine")

    server.script = limited
    assert ask(settings_of(server, retries=1)).text == "fine"
    assert reset[1] - reset[0] >= 0.29


def test_a_server_that_takes_few_calls_at_once_gets_fewer(server):
    places = threading.Semaphore(2)

    def crowded(request):
        if not places.acquire(blocking=False):
            return failure(429, {"retry-after-ms": "20"})
        time.sleep(0.01)
        places.release()
        return chat("fine")

    server.script = crowded
    replies = ask_all(settings_of(server, retries=5, concurrency=8), [QUESTION] * 24)
    assert {got.text for got in replies} == {"fine"}
    assert len(server.received) < 48


def test_the_wait_in_a_local_servers_queue_is_no_timeout(server):
    server.script = in_turn(chat("fine"))
    ask(settings_of(server))
    one_at_a_time = threading.Lock()

    def slowly(request):
        with one_at_a_time:
            time.sleep(0.15)
        return chat("fine")

    server.script = slowly
    assert {got.text for got in ask_all(settings_of(server, timeout=1), [QUESTION] * 10)} == {"fine"}


def test_a_timeout_is_tried_once_more_at_most(server):
    done = threading.Event()
    server.script = lambda request: done.wait(5) and chat("late")
    got = ask(settings_of(server, timeout=0.05, retries=5))
    done.set()
    assert (got.finish, got.usage.calls) == (Finish.TIMEOUT, 2)


def test_a_vote_on_a_prompt_that_the_server_cut_does_not_count(check, judge):
    configure(judges(judge, ["strict"]))
    judge.script = lambda request: counting(vote(), 4096)
    ran = check(item("a", output="All is well here. " * 4000))
    assert (ran.items["a"]["outcome"], ran.items["a"]["votes"][0]["cause"]) == ("unchecked", "too_long")
    assert "read only 4,096 tokens" in ran.items["a"]["votes"][0]["reason"]


@pytest.mark.parametrize(
    ("prompt", "counted", "cut"),
    [
        ("word " * 4200, 4096, True),
        ("word " * 4200, 4095, True),
        ("word " * 4200, 3000, True),
        ("word " * 4200, 4200, False),
        ("возврат средств " * 3000, 2050, True),
        ("退款已经处理完毕。" * 3000, 2050, True),
        (" " * 50_000 + "-" * 50_000, 2500, False),
        ("short", 4096, False),
        ("word " * 4200, 12, False),
    ],
    ids=lambda value: str(value)[:8],
)
def test_a_cut_shows_in_the_count_of_tokens(prompt, counted, cut):
    assert was_cut(prompt, counted) is cut


@pytest.mark.parametrize(
    ("answer", "finish"),
    [
        (failure(400, message="prompt is too long: 210000 tokens > 200000 maximum"), Finish.TOO_LONG),
        (failure(400, message="This model's maximum context length is 4096 tokens."), Finish.TOO_LONG),
        (failure(400, code="content_filter"), Finish.REFUSED),
        (failure(403, metadata={"flagged_input": "…"}), Finish.REFUSED),
    ],
)
def test_an_error_about_the_item_is_no_outage(server, answer, finish):
    server.script = in_turn(answer)
    assert ask(settings_of(server)).finish is finish


@pytest.mark.parametrize("provider", ["compatible", "google", "anthropic"])
@pytest.mark.parametrize("broken", ["mid-body", "mid-json", "oversize"])
def test_a_reply_that_cannot_be_read_is_charged_in_full_and_not_kept(server, monkeypatch, provider, broken):
    monkeypatch.setattr(limits, "REPLY_BYTES", limits.MB)
    huge = reply(provider, "x" * 2 * limits.MB)
    server.script = in_turn({"mid-body": CUT_OFF, "mid-json": Answer('{"id": '), "oversize": huge}[broken])
    spending = Spending(max_spend=1000)
    settings = settings_of(server, provider, input_price=0, output_price=1e6, max_output_tokens=100)
    got = ask(settings, outbound=Outbound(spending=spending))
    assert (got.finish, got.text, spending.used.cost) == (Finish.ERROR, "", 100)
    assert ("larger than 1 MB" in got.problem) == (broken == "oversize")


def test_a_server_that_was_never_reached_costs_nothing(server):
    settings = settings_of(server, input_price=1, output_price=1)
    server.shutdown()
    server.server_close()
    got = ask(settings)
    assert (got.finish, got.usage.cost) == (Finish.ERROR, 0)


def test_reasoning_models_get_room_and_older_ones_what_they_accept(server):
    def script(request):
        if request.json["max_output_tokens"] > 16_384:
            return failure(400, message="max_output_tokens is too large")
        if "text" in request.json:
            return failure(400, message="'text.format' of type 'json_schema' is not supported")
        return reply("openai", "{}")

    server.script = script
    assert ask(settings_of(server, "openai"), replace(QUESTION, schema={"title": "the-schema"})).text == "{}"
    assert [request.json["max_output_tokens"] for request in server.received] == [25_000, 4096, 4096]
    assert "the-schema" in server.received[-1].json["instructions"]


@pytest.mark.parametrize(
    ("content", "answer"),
    [
        ('Let me see.\n</think>\n\n{"verdict": "fail"}', {"verdict": "fail"}),
        ('{"verdict": "fail", "reason": "</think>"}', {"verdict": "fail", "reason": "</think>"}),
    ],
)
def test_thinking_may_lack_its_opening_tag(server, content, answer):
    server.script = in_turn(chat(content))
    assert ask(settings_of(server)).as_object() == answer
