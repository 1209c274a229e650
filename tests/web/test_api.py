import json
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import quote

import httpx2
import jsonschema
import pytest
from support.gate import configure, item, judges, start, table, wait_until, write_items
from support.loopback import serving, vote

from demur.core import limits

JSON = {"content-type": "application/json"}
ITEMS = [item("a", "ppp"), item("b", "fff"), item("c", "ppf"), item("d")]


def outcomes(run):
    return [(found["id"], found["outcome"], found["reasons"]) for found in run["items"]]


def test_it_gives_what_the_command_gives(desk, demur):
    answer = desk.submit(*ITEMS)
    assert answer.status_code == 201
    printed = demur("check", write_items(*ITEMS), "--format", "json", "--ledger", "other.db").json
    assert outcomes(answer.json()) == outcomes(printed)
    assert desk.api.get(answer.headers["location"]).json()["items"] == answer.json()["items"]
    assert [found["id"] for found in desk.api.get("/api/v1/queue").json()["items"]] == ["c"]


@pytest.mark.parametrize(
    "body",
    [json.dumps(ITEMS, indent=1), "\ufeff" + "\r\n\r\n".join(map(json.dumps, ITEMS))],
    ids=["array", "lines"],
)
def test_bodies_are_read_as_files_are(desk, body):
    answer = desk.api.post("/api/v1/runs", content=body, headers=JSON)
    assert answer.json()["summary"] == {"pass": 1, "reject": 1, "review": 1, "unchecked": 1}


def test_an_item_is_read_by_any_id_with_its_decision(desk):
    name = "suite/a b?c#d%2F"
    desk.submit(item(name, "ppf"))
    assert desk.story(quote(name, safe=""))["decision"] is None
    desk.reviewer().open(name).press("Good")
    story = desk.story(quote(name, safe=""))
    assert (story["id"], story["outcome"], story["decision"]) == (name, "review", "good")


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        (b"", "holds no items"),
        (b'{"output": "a"}\n{"output": ', "<api>:2: "),
        (b'{"output": "a"}\n{"task": "b"}', "<api>:2: nothing to check"),
        (b'[{"id": 1, "output": "a"}, {"id": 1, "output": "b"}]', "already used"),
        (b'{"output": "\xff"}', "not UTF-8"),
        (b'["runs.jsonl"]', "must be a JSON object"),
        (b'{"output": ' + b"[" * 101 + b"]" * 101 + b"}", f"limit of {limits.NESTING}"),
        (b"[" * 100_000, f"limit of {limits.NESTING}"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_body_is_named_and_nothing_of_it_is_kept(desk, body, problem):
    answer = desk.api.post("/api/v1/runs", content=body, headers=JSON)
    assert answer.status_code == 400
    assert problem in answer.json()["error"]
    assert "Nothing has been checked yet" in desk.reviewer().get("/overview").text


@pytest.mark.parametrize(("path", "status"), [("runs/x", 404), ("items/x", 404), ("queue?limit=0", 400)])
def test_failures_are_json(desk, path, status):
    answer = desk.api.get(f"/api/v1/{path}")
    assert (answer.status_code, list(answer.json())) == (status, ["error"])


def test_the_description_is_true_of_real_bodies(desk):
    described = desk.api.get("/openapi.json").json()

    def check(body, part):
        schema = part["content"]["application/json"]["schema"]
        jsonschema.validate(body, schema | {"components": described["components"]})

    paths = described["paths"]
    submitted = desk.submit(*ITEMS).json()
    desk.reviewer().open("b").press("Good")
    check({"items": ITEMS}, paths["/api/v1/runs"]["post"]["requestBody"])
    check(submitted, paths.pop("/api/v1/runs")["post"]["responses"]["201"])
    for path, methods in paths.items():
        assert list(methods) == ["get"]
        check(
            desk.api.get(path.format(run=submitted["run"], id="b")).json(), methods["get"]["responses"]["200"]
        )
    assert len(paths) == 3
    assert {desk.api.get(path).status_code for path in ("/docs", "/redoc")} == {404}


def test_nothing_is_sent_without_the_operators_consent(serve):
    with serving(lambda request: vote()) as judge:
        configure(judges(judge, local=False))
        asking = item("a", consent="all", local=True)
        answer = serve().api.post("/api/v1/runs?consent=all", json={"items": [asking], "consent": "all"})
        assert (answer.json()["items"][0]["outcome"], judge.received) == ("unchecked", [])
        assert serve(consent=["all"]).submit(asking).json()["items"][0]["outcome"] == "pass"


def test_a_body_names_no_file_and_runs_no_command(desk):
    Path("private.txt").write_text("a private sentence")
    command = ["touch", "ran"]
    desk.submit(
        {
            "id": "a",
            "claim": "It is so.",
            "source": "private.txt",
            "run": command,
            "check": [{"run": command}],
        }
    )
    page = desk.reviewer().open("a")
    assert "private.txt" in page.text
    assert "a private sentence" not in page.text
    assert not Path("ran").exists()


def test_pages_answer_while_a_run_waits_for_its_judges(serve):
    may_answer = threading.Event()
    with serving(lambda request: may_answer.wait(60) and vote()) as judge, ThreadPoolExecutor() as pool:
        configure(judges(judge, ["strict"]), table("[spend]", max_calls=1))
        desk = serve()
        runs = [pool.submit(desk.submit, item(name)) for name in "ab"]
        wait_until(lambda: judge.received)
        assert desk.reviewer().heading == "Queue"
        assert not any(run.done() for run in runs)
        may_answer.set()
        assert [run.result().json()["summary"]["pass"] for run in runs] == [1, 1]


def test_the_start_line_names_the_ledger_and_says_whether_tokens_are_on():
    with start("serve", "--port", 0) as server:
        try:
            said = server.stdout.readline() + server.stdout.readline()
        finally:
            server.send_signal(signal.SIGINT)
    assert f"Its ledger is {Path('.demur/ledger.db').absolute()}. Tokens are off" in said


def test_the_command_serves_until_it_is_interrupted():
    with start("serve", "--port", 0, "--as", "first", "--format", "json") as server:
        try:
            started = json.loads(server.stdout.readline())
            url = started["url"]
            page = httpx2.get(url, trust_env=False)
        finally:
            server.send_signal(signal.SIGINT)
        assert url.startswith("http://127.0.0.1:")
        assert (started["ledger"], started["tokens"]) == (str(Path(".demur/ledger.db").absolute()), False)
        assert ">first</a>" in page.text
        assert (server.communicate(timeout=60), server.returncode) == (("", ""), 0)
