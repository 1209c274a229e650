"""The desk in Chromium. All the tests share one browser."""

import gzip
import json
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from support.gate import configure, item, judges
from support.loopback import Answer, chat, serving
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
def command(demur):
    """Off this thread, whose event loop Playwright holds."""
    with ThreadPoolExecutor(1) as pool:
        yield lambda *arguments: pool.submit(demur, *arguments, "--format", "json").result()


@pytest.fixture
def check(command):
    return lambda *arguments: command("check", *arguments)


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
    page.evaluate("document.getAnimations().forEach(settling => settling.finish())")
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
    first.keyboard.press("Escape")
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
    for path in (
        "/",
        "/?view=decided",
        "/items/1",
        "/items/2",
        "/items?id=ww",
        "/overview",
        "/papers",
        "/sign-in",
    ):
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


def split(*names):
    return [item(name, "ppf") for name in names]


def at_first_item(window, desk, **options):
    page = window(**options)
    page.goto(desk.url)
    go(page, "w")
    return page


def click(page, label):
    with page.expect_navigation():
        page.get_by_role("button", name=label).click()


def actions(desk, item_id):
    return [said["action"] for said in desk.story(item_id)["decisions"] if said["action"] != "claim"]


def test_typing_on_after_enter_stays_in_the_note(window, desk):
    desk.submit(*split("a", "b"))
    page = at_first_item(window, desk)
    enter(page, "n", "Wrong.\ngoods dubs")
    page.keyboard.press("Escape")
    assert go(page, "b") == "b"
    assert desk.story("a")["decisions"][-1]["note"].split() == ["Wrong.", "goods", "dubs"]
    assert (actions(desk, "a"), actions(desk, "b")) == (["bad"], [])


def test_a_second_press_within_a_second_decides_nothing(window, desk):
    desk.submit(*split("a", "b"))
    page = at_first_item(window, desk)
    # The page's clock stands still, so that a slow machine cannot let the second pass.
    clock = page.context.new_cdp_session(page)
    clock.send("Animation.enable")
    clock.send("Animation.setPlaybackRate", {"playbackRate": 0})
    assert go(page, "g") == "b"
    page.keyboard.press("g")
    box = page.get_by_role("button", name="Good").bounding_box()
    page.mouse.click(box["x"] + 10, box["y"] + 10)
    assert page.evaluate("document.getAnimations()[0].effect.getTiming().duration") == 1000
    assert go(page, "b") == "Queue"
    assert (actions(desk, "a"), actions(desk, "b")) == (["good"], ["bad"])


def test_a_double_click_is_no_conflict(window, desk):
    desk.submit(*split("a", "b"))
    page = at_first_item(window, desk)
    sent = []

    def twice(route):
        sent.append(route.fetch(max_redirects=0).status)
        route.continue_()

    page.route("**/items/1", twice)
    click(page, "Good")
    expect(page.locator("h1")).to_have_text("b")
    assert (sent, actions(desk, "a"), actions(desk, "b")) == ([303], ["good"], [])


def test_claim_and_assign_keep_a_typed_note(window, desk):
    desk.submit(*split("a"))
    page = window()
    page.goto(f"{desk.url}/items/1")
    page.get_by_label("Note").fill("See line 3.")
    click(page, "Claim")
    expect(page.get_by_label("Note")).to_have_value("See line 3.")
    enter(page, "a", "second")
    go(page, "Enter")
    expect(page.get_by_label("Note")).to_have_value("See line 3.")
    expect(page.locator(".history")).to_contain_text("See line 3.")
    assert (desk.story("a")["held_by"], actions(desk, "a")) == ("second", ["assign"])


def test_undoing_the_last_item_keeps_the_note_on_this_one(window, desk):
    desk.submit(*split("a", "b"))
    page = at_first_item(window, desk)
    assert go(page, "g") == "b"
    page.get_by_label("Note").fill("See line 3.")
    click(page, "Undo")
    expect(page.get_by_label("Note")).to_have_value("")
    page.goto(f"{desk.url}/items/2")
    expect(page.get_by_label("Note")).to_have_value("See line 3.")
    assert "See line 3." not in str(desk.story("a"))


def test_going_back_to_the_queue_keeps_an_assignment(window, desk, command):
    desk.submit(*split("a"))
    page = at_first_item(window, desk)
    command("review", "assign", "a", "local", "--as", "second")
    click(page, "Back to the queue")
    assert desk.story("a")["held_by"] == "local"


def test_assigning_from_a_stale_page_warns_of_anothers_claim(window, desk):
    desk.submit(*split("a"))
    page = window()
    page.goto(f"{desk.url}/items/1")
    desk.reviewer("second").open("a").press("Claim")
    for holder in ("second", "third"):
        page.get_by_label("Assign to").fill("third")
        click(page, "Assign")
        expect(page.get_by_text("second has taken a since you opened it")).to_have_count(
            int(holder == "second")
        )
        assert desk.story("a")["held_by"] == holder


def test_checkpoints_show_a_later_ruling_and_whole_quotations(window, serve, command):
    Path("review.md").write_text(
        "It is short.\nI cannot say that\nthe design is sound and\nfair to no one.\nThe end."
    )
    other = {"decision": "reject", "drivers": ["It is unsound."], "confidence": "high"}
    with serving(lambda request: chat(other)) as judge:
        configure(judges(judge, ["strict"]))
        ours = ("--decision", "accept", "--driver", "Sound.", "--confidence", "low")
        held = command("checkpoint", "editorial", "review.md", *ours).json["id"]
    command("checkpoint", "rebut", held, "--answer", 'The reviewer has the words "design is sound and fair".')
    command("checkpoint", "decide", held, "major_revision", "--as", "chief")
    page = window()
    page.goto(f"{serve().url}/checkpoints")
    expect(page.locator("tbody tr")).to_contain_text("major revision ruled by chief")
    page.get_by_role("link", name=held).click()
    whole = "I cannot say that the design is sound and fair to no one. review.md:3"
    expect(page.locator("blockquote")).to_have_text(whole)


def test_starting_keeps_to_a_filter_that_was_only_chosen(window, desk):
    desk.submit(item("grave", "pff"), item("mild", "ppppf", "sql"))
    page = window()
    page.goto(desk.url)
    page.get_by_role("combobox").select_option("class:sql")
    click(page, "Start reviewing")
    expect(page.locator("h1")).to_have_text("mild")
    go(page, "q")
    click(page, "Filter")
    assert "csrf" not in page.url


def test_the_scroll_keys_work_after_a_note(window, desk):
    desk.submit(item("a", "ppf", output="A line.\n" * 300))
    page = at_first_item(window, desk)
    enter(page, "n", "Long.")
    for key in ("Escape", "PageDown"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="Task")).not_to_be_in_viewport()


def test_search_takes_a_part_of_an_id(window, desk):
    desk.submit(*split("refund-31", "refund-32", "delivery-1"))
    page = window()
    page.goto(desk.url)
    enter(page, "/", "Fund-3")
    go(page, "Enter")
    expect(page.locator("[data-stop]")).to_have_text(["refund-32", "refund-31"])


def test_the_decided_tab_has_the_latest_decision_first(window, desk):
    desk.submit(*split("a", "b", "c"))
    reviewer = desk.reviewer()
    for name in "bca":
        reviewer.open(name).press("Good")
    page = window()
    page.goto(f"{desk.url}/?view=decided")
    expect(page.locator("[data-stop]")).to_have_text(["a", "c", "b"])


def test_signing_in_and_out_and_an_expired_page(window, serve, token):
    secret = token("first")
    desk = serve()
    desk.submit(*split("a", "b"), headers={"authorization": f"Bearer {secret}"})
    page = window(viewport={"width": 360, "height": 720})

    def sign_in():
        page.get_by_label("Your token").fill(secret)
        click(page, "Continue")
        expect(page.locator("h1")).to_have_text("b")

    page.goto(f"{desk.url}/items/2")
    sign_in()
    page.get_by_label("Note").fill("Keep this.")
    page.context.clear_cookies()
    click(page, "Bad")
    expect(page.get_by_role("alert")).to_contain_text("nothing was recorded")
    sign_in()
    expect(page.get_by_label("Note")).to_have_value("Keep this.")
    expect(page.get_by_role("button", name="Sign out")).to_be_in_viewport(ratio=1)
    click(page, "Sign out")
    expect(page.locator("h1")).to_have_text("Sign in to review")


def test_an_empty_desk_names_its_ledger_and_says_whether_tokens_are_on(window, desk):
    page = window()
    page.goto(desk.url)
    expect(page.locator(".empty")).to_contain_text(f"{Path('.demur/ledger.db').absolute()}. Tokens are off")


@pytest.mark.parametrize(("width", "height"), [(360, 640), (1366, 650)])
def test_findings_and_undo_stay_in_view(window, desk, width, height):
    desk.submit(item("a", "pff"), long_run())
    page = window(viewport={"width": width, "height": height})
    page.goto(f"{desk.url}/items/1")
    assert go(page, "b") == "long"
    expect(page.locator(".suspect:focus")).to_be_in_viewport()
    for part in (".findings li >> nth=0", "button[value=undo]", "button[value=dismiss]"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_an_editor_uploads_papers_and_works_one_to_its_end(window, serve):
    paper = EXAMPLES / "paper"
    Path("demur.toml").write_text(f"[registries]\nfiles = [{json.dumps(str(paper / 'registry.jsonl'))}]\n")
    Path("slight.md").write_text("The gain was large [citation needed] in all.")
    page = window()
    page.goto(serve().url)
    assert go(page, "4") == "Papers"
    page.get_by_label("Files").set_input_files(["slight.md", paper / "paper.md", paper / "references.bib"])
    page.get_by_role("button", name="Check").click()
    expect(page.locator("[data-stop]")).to_have_text(["paper.md", "slight.md"], timeout=120_000)
    page.keyboard.press("j")
    assert go(page, "Enter") == "paper.md"
    left = int(re.match(r"\d+", page.get_by_role("status").inner_text())[0])
    assert left > 1
    go(page, "w")
    for number in range(left, 0, -1):
        expect(page.locator(".left")).to_have_text(f"{number} left in paper.md")
        heading = go(page, "b")
    assert heading == "paper.md"
    expect(page.locator("main")).to_contain_text("Nothing is left to review in this paper.")
    assert go(page, "w") == "slight.md"
