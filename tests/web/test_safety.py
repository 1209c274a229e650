import re
import socket
from pathlib import Path

import pytest
from support.gate import item

from demur.core import limits

PUBLIC = "https://review.example.org"


def bearer(token):
    return {"authorization": f"Bearer {token}"}


@pytest.mark.parametrize(
    "where", [("--host", "0.0.0.0"), ("--host", "::"), ("--host", ""), ("--url", PUBLIC)]
)
def test_beyond_loopback_it_does_not_start_without_tokens(demur, monkeypatch, where):
    monkeypatch.setattr(socket, "create_server", lambda *address, **options: pytest.fail("it listened"))
    ran = demur("serve", *where)
    assert ran.status == 2
    assert "demur token NAME" in ran.err


def test_a_port_in_use_is_named(demur):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = demur("serve", "--port", taken.getsockname()[1])
    assert (ran.status, "--port" in ran.err) == (2, True)


def test_with_tokens_nothing_is_shown_to_a_stranger(serve, token):
    secret = token("first")
    desk = serve()
    desk.submit(item("a", "ppf"), headers=bearer(secret))
    stranger = desk.visitor()
    for path in (
        "/",
        "/items/1",
        "/items?id=a",
        "/overview",
        "/checkpoints",
        "/checkpoints/a",
        "/papers",
        "/papers/a",
    ):
        assert stranger.get(path).path == "/sign-in"
    assert stranger.post("/sign-in", name="first").status == 403
    assert stranger.post("/items/1", act="good", version=0).status == 403
    stored_hash = re.search('sha256 = "(.*)"', Path("demur.toml").read_text())[1]
    for headers in ({}, bearer(secret[:-1]), bearer(stored_hash)):
        assert desk.submit(item("b"), headers=headers).status_code == 401
        for path in ("queue", "items/a", "runs/a"):
            assert desk.api.get(f"/api/v1/{path}", headers=headers).status_code == 401


def test_a_token_names_the_author_and_is_kept_nowhere(serve, token, demur, capsys):
    secret, name = token('Rédactrice "en chef"'), 'Rédactrice "en chef"'
    desk = serve()
    desk.submit(item("a", "ppf"), headers=bearer(secret))
    page = desk.visitor().post("/sign-in", token=f" {secret}\n", name="another")
    assert page.open("a").press("Assign", assignee="nobody").status == 400
    page.press("Good")
    assert page.http.get("/api/v1/queue").status_code == 401
    kept = [path.read_bytes() for path in Path().rglob("*") if path.is_file()]
    assert not any(secret.encode() in data for data in kept)
    assert secret not in "".join((*capsys.readouterr(), page.html, *page.http.cookies.values()))
    assert demur("explain", "a", "--format", "json").json["decisions"][-1]["author"] == name


def test_signing_out_ends_the_session_on_the_server(serve, token):
    secret = token("first")
    desk = serve()
    page = desk.visitor().post("/sign-in", token=secret)
    copied = desk.client(cookies=dict(page.http.cookies))
    assert copied.get("/").url.path == "/"
    page.press("Sign out")
    assert copied.get("/").url.path == "/sign-in"


def test_a_submitter_cannot_review_vote_or_replace_anothers_item(serve, token):
    agent, person = token("agent", "--submit-only"), token("first")
    desk = serve()
    desk.submit(item("a", "ppf"), headers=bearer(person))
    assert desk.submit(item("a", output="Mine."), headers=bearer(agent)).status_code == 201
    assert desk.submit(item("b", "ppp"), headers=bearer(agent)).status_code == 403
    assert "not review" in desk.visitor().post("/sign-in", token=agent).text
    assert desk.visitor().post("/sign-in", token=person).listed == ["a"]


def test_a_form_needs_its_own_sessions_token(desk):
    desk.submit(item("a", "ppf"))
    page = desk.reviewer()
    anothers = re.search('name="csrf" value="(.*?)"', desk.reviewer("second").html)[1]
    for csrf in ("", "é", anothers):
        assert page.open("a").press("Good", csrf=csrf, note="Keep this.").status == 403
        assert "Keep this." in page.text
    assert desk.story("a")["decisions"] == []


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "https://elsewhere.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "same-site"}, 403),
        ({"x-forwarded-for": "192.0.2.1"}, 403),
        ({"content-type": "text/plain"}, 415),
        ({"host": "elsewhere.example"}, 400),
        ({"host": "localhost.elsewhere.example"}, 400),
        ({"host": "192.0.2.1"}, 400),
        ({"host": "["}, 400),
        ({"host": "localhost:1"}, 201),
        ({"host": "[::1]:1", "origin": "http://[::1]:1"}, 201),
    ],
    ids=str,
)
def test_on_loopback_only_this_machines_own_requests_get_through(desk, headers, status):
    assert desk.submit(item("a", "ppf"), headers=headers).status_code == status
    assert desk.reviewer().listed == (["a"] if status == 201 else [])


def test_behind_a_proxy_it_answers_to_the_public_name(serve, token):
    form = {"token": token("first")}
    client = serve(url=PUBLIC).client()
    headers = {"host": "review.example.org", "origin": PUBLIC}
    cookie = client.post("/sign-in", data=form, headers=headers, follow_redirects=False).headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(cookie.split("; "))
    assert client.get("/sign-in", headers={"host": "elsewhere.example"}).status_code == 400


def test_every_answer_has_a_strict_policy_that_the_pages_keep(desk):
    desk.submit(item("a", "ppf"))
    for path in (
        "/",
        "/items/1",
        "/overview",
        "/checkpoints",
        "/papers",
        "/sign-in",
        "/nowhere",
        "/api/v1/queue",
    ):
        answer = desk.api.get(path)
        policy = answer.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'")
        assert "unsafe" not in policy
        assert not re.search(
            r'<style| style=| on\w+=|<script(?! src="/static)|(?:src|href)="(?:http|//)', answer.text
        )


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(
    ("path", "kind"),
    [("/api/v1/runs", "application/json"), ("/sign-in", "application/x-www-form-urlencoded")],
)
def test_a_body_past_the_limit_is_refused(desk, path, kind, chunked):
    chunks = [b"a=" + b"b" * (limits.MB // 2 - 3) + b"&"] * (2 * limits.ITEM_BYTES // limits.MB) + [b"c"]
    answer = desk.api.post(
        path, content=iter(chunks) if chunked else b"".join(chunks), headers={"content-type": kind}
    )
    assert answer.status_code == 413
    assert "limit of 16 MB" in answer.text


def test_a_client_past_the_rate_is_told_when_to_return(desk, monkeypatch):
    monkeypatch.setattr(limits, "REQUESTS_PER_MINUTE", 3)
    answers = [desk.api.get("/api/v1/queue") for _ in range(4)]
    assert [answer.status_code for answer in answers] == [200, 200, 200, 429]
    assert 0 < int(answers[-1].headers["retry-after"]) <= 61
