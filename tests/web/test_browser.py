"""The desk in Chromium, by keyboard alone."""

import gzip
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support.gate import item
from support.loopback import Answer, serving
from support.outside import EXAMPLES, public_data, unavailable

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or unavailable("Chromium")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=OFFLINE)


@pytest.fixture
def check(demur):
    """Off this thread, whose event loop Playwright holds."""
    with ThreadPoolExecutor(1) as pool:
        yield lambda *arguments: pool.submit(demur, "check", *arguments, "--format", "json").result()


@pytest.fixture
def window(browser):
    """Opens a browser of its own. A broken script or a breach of the policy fails the test."""
    faults = []

    def open_window(**options):
        page = browser.new_page(**options)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
        return page

    yield open_window
    for context in browser.contexts:
        context.close()
    assert not faults


def go(page, key):
    """Presses a key that leads to another page, and gives that page's heading."""
    with page.expect_navigation():
        page.keyboard.press(key)
    return page.locator("h1").inner_text()


def enter(page, key, text):
    page.keyboard.press(key)
    page.keyboard.type(text)


def signed_in(page, desk, token):
    page.goto(desk.url)
    expect(page.get_by_label("Your token")).to_be_focused()
    page.keyboard.insert_text(token)
    assert go(page, "Enter") == "Queue"
    return page


def work_as_two(pages, waiting, demur):
    """They take turns until the queue is empty, each with an item open the whole time."""
    in_hand = {name: go(page, "w") for name, page in pages.items()}
    said = {}
    while in_hand:
        assert len(set(in_hand.values())) == len(in_hand)
        for name, item_id in list(in_hand.items()):
            key, act = [("g", "good"), ("b", "bad"), ("d", "dismiss")][len(said) % 3]
            said[item_id] = (act, name)
            in_hand[name] = go(pages[name], key)
            if in_hand[name] == "Queue":
                del in_hand[name]
    assert set(said) == waiting
    for item_id, word in said.items():
        last = demur("explain", item_id, "--format", "json").json["decisions"][-1]
        assert (last["action"], last["author"]) == word


def write_real_samples():
    """With only the registry's records that bear on them, since indexing all would take most of the test."""
    runs = (public_data("agents") / "airline.jsonl").read_text(encoding="utf-8").splitlines()[:16]
    entries = (public_data("citations") / "hallmark-dev.bib").read_text(encoding="utf-8").split("\n@")
    cited = "\n@".join(entries[:30])
    with gzip.open(public_data("citations") / "registry.jsonl.gz", "rt", encoding="utf-8") as lines:
        records = [line for line in lines if json.loads(line)["title"] in cited]
    for name, text in (
        ("runs.jsonl", "\n".join(runs)),
        ("cited.bib", cited),
        ("registry.jsonl", "".join(records)),
    ):
        Path(name).write_text(text, encoding="utf-8")


def test_two_reviewers_work_real_runs_and_references(window, serve, token, check, demur):
    write_real_samples()
    check("runs.jsonl", "cited.bib", "--registry", "registry.jsonl")
    waiting = demur("review", "list", "--format", "json").items
    assert {found["kind"] for found in waiting.values()} == {"output", "reference"}
    tokens = {name: token(name) for name in ("first", "second")}
    desk = serve()
    work_as_two({name: signed_in(window(), desk, tokens[name]) for name in tokens}, set(waiting), demur)


def test_every_key_and_a_conflict(window, serve, token, check, demur):
    check(EXAMPLES / "agent" / "runs.jsonl", "--config", EXAMPLES / "agent" / "demur.toml", "--seed", 1)
    top, runner_up, *_ = demur("review", "list", "--format", "json").items
    tokens = token("first"), token("second")
    desk = serve()
    first, second = (signed_in(window(), desk, secret) for secret in tokens)

    for key in "?w?jjk":
        first.keyboard.press(key)
    assert go(first, "Enter") == top
    enter(second, "/", top)
    assert go(second, "Enter") == top

    go(first, "c")
    go(first, "r")
    enter(first, "n", "bad, says grep")
    first.keyboard.press("Enter")
    assert go(first, "g") == runner_up
    enter(second, "n", "The refund failed.")
    second.keyboard.press("Escape")
    assert go(second, "b") == top
    expect(second.get_by_role("alert")).to_contain_text("first marked it good")
    expect(second.get_by_label("Note")).to_have_value("The refund failed.")
    expect(second.locator(".history")).to_contain_text("bad, says grep")

    assert go(first, "u") == top
    assert go(first, "s") == runner_up
    enter(first, "a", "second")
    go(first, "Enter")
    assert go(first, "q") == "Queue"
    assert go(second, "w") == runner_up
    assert [go(second, key) for key in "231"] == ["Overview", "Checkpoints", "Queue"]


def test_a_key_held_down_decides_one_item(window, desk):
    desk.submit(*(item(name, "ppf") for name in "abc"))
    page = window()
    page.goto(desk.url)
    go(page, "w")
    with page.expect_navigation():
        page.keyboard.down("g")
    page.keyboard.down("g")
    page.keyboard.up("g")
    go(page, "q")
    assert [desk.story(name)["decision"] for name in "abc"] == ["good", None, None]


def long_run():
    def turn(number, result):
        call = {"id": "c", "function": {"name": "issue_refund", "arguments": {"attempt": number}}}
        return [
            {"role": "user", "content": "Yes, go ahead."},
            {"role": "assistant", "tool_calls": [call]},
            {"role": "tool", "tool_call_id": "c", "content": result},
        ]

    bulk = [message for number in range(40) for message in turn(number, "x" * 3000)]
    messages = [{"role": "system", "content": "A long policy. " * 500}, *bulk]
    messages += turn(40, json.dumps({"error": "the card has expired"}))
    messages += [{"role": "assistant", "content": "Your refund has been issued."}]
    messages += [{"role": "user", "content": "Thank you.\n" * 60}]
    return {"id": "long", "messages": messages}


@pytest.mark.parametrize("width", [1280, 360])
def test_a_long_run_opens_at_its_suspect_step_without_javascript(window, desk, width):
    desk.submit(long_run())
    page = window(java_script_enabled=False, viewport={"width": width, "height": 720})
    page.goto(f"{desk.url}/items/1")
    expect(page.locator(".suspect").last).to_be_in_viewport()
    expect(page.get_by_role("button", name="Bad")).to_be_in_viewport()
    expect(page.locator(".transcript details:not([open])")).to_have_count(41)
    page.get_by_role("button", name="Bad").press("Enter")
    expect(page.get_by_role("heading", name="The queue is empty")).to_be_visible()


def test_keys_move_through_a_transcript_and_unfold_it(window, desk):
    desk.submit(long_run())
    page = window()
    page.goto(f"{desk.url}/items/1")
    expect(page.locator(".suspect:focus")).to_have_count(1)
    for key in ("k", "k", "k", "k", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("details[open]")).to_have_count(1)
    page.keyboard.type("mf")
    expect(page.locator("details:not([open])")).to_have_count(0)
    expect(page.locator(".suspect:focus")).to_be_in_viewport()


def test_no_page_is_wider_than_a_phone(window, desk):
    word = "w" * 400
    desk.submit(item(word, "ppf", word, output=word, diff=f"+{word}"), long_run())
    desk.reviewer(word).open(word).press("Bad", note=word)
    page = window(viewport={"width": 360, "height": 720})
    for path in ("/", "/?view=decided", "/items/1", "/items/2", "/overview", "/checkpoints", "/sign-in"):
        page.goto(desk.url + path)
        assert page.locator("html").evaluate("root => root.scrollWidth") == 360, path


def test_another_origins_page_cannot_submit(window, desk):
    script = """([url, body]) => Promise.allSettled([
        fetch(url, {method: "POST", mode: "no-cors", body}),
        fetch(url, {method: "POST", headers: {"content-type": "application/json"}, body}),
    ])"""
    with serving(lambda request: Answer("<p>", headers={"content-type": "text/html"})) as elsewhere:
        page = window()
        page.goto(elsewhere.url)
        page.evaluate(script, [f"{desk.url}/api/v1/runs", json.dumps(item("a", "ppf"))])
    assert desk.api.get("/api/v1/queue").json() == {"items": []}
