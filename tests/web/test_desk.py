"""The pages, used without JavaScript."""

import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.gate import configure, item, judges, table, write_items
from support.loopback import chat, serving
from support.outside import EXAMPLES

from demur.core.queue import CLAIM_SECONDS

MARKUP = 'a/../b?c="d"&e#\'<script>alert(1)</script>'


def split(*names):
    return [item(name, "ppf") for name in names]


def test_the_queue_is_riskiest_first_and_filters(desk):
    desk.submit(
        item("mild", "ppppf"), item("grave", "pff", "sql"), item("fine", "ppp"), item("middle", "ppf")
    )
    page = desk.reviewer()
    assert page.listed == ["grave", "middle", "mild"]
    assert page.get("/", only="class:refund").listed == ["middle", "mild"]
    assert page.get("/", only="kind:output").listed == ["grave", "middle", "mild"]
    assert page.get("/", only="kind:reference").listed == []
    assert re.findall('value="class:(.*?)"', page.html) == ["refund", "sql"]


def test_a_filter_holds_for_the_whole_session(desk):
    desk.submit(item("a", "ppf"), item("b", "pff", "sql"), item("c", "ppf"))
    page = desk.reviewer().get("/", only="class:refund")
    assert page.press("Start reviewing").heading == "a"
    assert page.press("Good").heading == "c"
    assert page.press("Good").heading == "Queue"


def test_pages_of_the_queue_leave_nothing_out(desk):
    names = [f"r{number}" for number in range(120)]
    desk.submit(*split(*names))
    page = desk.reviewer()
    assert [name for number in (1, 2, 3) for name in page.get("/", page=number).listed] == names
    assert 'rel="next"' not in page.html


def test_decisions_keep_their_author_and_note(desk, demur):
    desk.submit(*split("a", "b"))
    page = desk.reviewer("second").press("Start reviewing").press("Bad", note="The sum is wrong.")
    assert page.heading == "b"
    assert "refund is now a known reversal" in page.text
    last = demur("explain", "a", "--format", "json").json["decisions"][-1]
    assert (last["action"], last["author"], last["note"]) == ("bad", "second", "The sum is wrong.")


def test_undo_walks_back_and_frees_the_item_in_hand(desk, demur):
    desk.submit(*split("a", "b", "c"))
    page = desk.reviewer().press("Start reviewing").press("Bad").press("Dismiss")
    assert [page.press("Undo").heading, page.press("Undo").heading] == ["b", "a"]
    queue = demur("review", "list", "--format", "json").items
    assert {name: found["held_by"] for name, found in queue.items()} == {"a": "first", "b": None, "c": None}
    assert "No class is a known reversal" in demur("reversals").out


def test_an_audit_and_a_split_look_the_same_until_decided(serve):
    configure(audit=1)
    desk = serve()
    doubted = item("same-2", "ppf", output="Same.", rationale="my own view")
    doubted["votes"][2] |= {"judge": "the-doubter", "reason": "a telling reason"}
    desk.submit(item("same-1", "ppp", output="Same."), doubted)
    page = desk.reviewer()

    def without_numbers(html):
        return re.sub(r"\d+", "", html)

    assert len(set(re.findall("<tr>\\s+<td.*?</tr>", without_numbers(page.html), re.DOTALL))) == 1
    assert without_numbers(page.open("same-1").html) == without_numbers(page.open("same-2").html)

    assert "because the judges split" in page.press("Good").text
    assert "It was an audit" in page.press("Good").text
    for secret in ("the-doubter", "a telling reason", "my own view"):
        assert secret in page.open("same-2").text
    assert "the-doubter" not in page.press("Undo").html


@pytest.mark.parametrize("label", ["Skip", "Dismiss"])
def test_only_a_decision_reveals(desk, label):
    desk.submit(*split("a"))
    page = desk.reviewer().open("a").press(label)
    for html in (page.html, page.open("a").html, page.get("/", view="dismissed").html):
        assert "j2 fail" not in html
        assert "split" not in html


def test_a_stale_page_records_nothing_and_keeps_the_note(desk):
    desk.submit(*split("a"))
    first, second = desk.reviewer("first").open("a"), desk.reviewer("second").open("a")
    first.press("Good")
    second.press("Bad", note="See <line> 3.")
    assert second.status == 409
    assert "first marked it good" in second.text
    assert "See &lt;line&gt; 3.</textarea>" in second.html
    assert 'data-key="b"' not in second.html
    assert desk.story("a")["decision"] == "good"
    second.press("Change to bad")
    assert [said["author"] for said in desk.story("a")["decisions"]] == ["first", "second"]
    assert desk.story("a")["decision"] == "bad"


def test_reviewers_who_start_together_get_different_items(desk):
    desk.submit(*split(*"abcdef"))
    pages = [desk.reviewer(f"reviewer-{number}") for number in range(6)]
    with ThreadPoolExecutor(6) as pool:
        taken = pool.map(lambda page: page.press("Start reviewing").heading, pages)
    assert sorted(taken) == list("abcdef")


def test_leaving_frees_what_came_next_but_not_what_was_assigned(desk):
    desk.submit(*split("a", "b"))
    page = desk.reviewer()
    page.press("Start reviewing").press("Back to the queue")
    assert desk.story("a")["held_by"] is None
    page.open("b").press("Assign", assignee="first").press("Back to the queue")
    page.press("Start reviewing").press("Back to the queue")
    assert desk.story("b")["held_by"] == "first"


def test_any_text_can_be_an_id_a_class_or_a_name(desk):
    call = {"id": "c", "function": {"name": MARKUP, "arguments": {MARKUP: MARKUP}}}
    messages = [{"role": "assistant", "content": MARKUP + "\u202e\x1b", "tool_calls": [call]}]
    desk.submit(item(MARKUP, "ppf", MARKUP, task=MARKUP, diff=f"+{MARKUP}", messages=messages))
    page = desk.reviewer(MARKUP)
    assert page.get("/", only=f"class:{MARKUP}").listed == [MARKUP]
    seen = [page.html, page.press("Start reviewing").html, page.press("Bad", note=MARKUP).html]
    seen += [page.open(MARKUP).html, page.get("/overview").html, page.open(f"{MARKUP}?").html]
    for html in seen:
        assert "&lt;script&gt;" in html
        assert not re.search("<script>|\u202e|\x1b", html)


def test_a_manuscripts_items_show_both_sides(desk, demur):
    paper = EXAMPLES / "paper"
    options = ("--registry", paper / "registry.jsonl", "--sources", paper / "sources", "--format", "json")
    items = demur("check", paper / "paper.md", *options).items
    page = desk.reviewer()
    assert re.findall("<mark>(.*?)</mark>", page.open("he2016").html) == ["2019", "2016"]
    assert "Where it is cited" in page.text
    claim = next(name for name, found in items.items() if "41%" in found.get("text", ""))
    assert "31%" in re.search("<mark>(.*?)</mark>", page.open(claim).html, re.DOTALL)[1]
    assert {page.open(name).status for name in items} == {200}


def test_a_reference_shows_what_the_second_model_doubts(desk, demur):
    paper = EXAMPLES / "paper"
    with serving(lambda request: chat("MISMATCH\nThe year is <another>.")) as second:
        configure(judges(second, ["strict"]))
        demur("check", paper / "references.bib", "--registry", paper / "registry.jsonl")
    page = desk.reviewer()
    assert "second model" in page.text
    assert "The year is <another>." in page.press("Start reviewing").text


def test_a_diff_is_coloured_by_what_each_line_does(desk):
    desk.submit(item("a", "ppf", diff="--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- old note\n same\n+new\n"))
    spans = re.findall('<span class="(\\w*)">([^<]*)\n</span>', desk.reviewer().open("a").html)
    assert spans[1:] == [
        ("hunk", "@@ -1 +1 @@"),
        ("removed", "--- old note"),
        ("", " same"),
        ("added", "+new"),
    ]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/items/7", 404),
        ("/items/99999999999999999999999", 400),
        ("/items/a", 400),
        ("/?page=0", 400),
        ("/?view=odd&only=%00", 200),
        ("/checkpoints/none", 404),
        ("/nowhere", 404),
    ],
)
def test_odd_addresses_get_a_page(desk, path, status):
    page = desk.reviewer().get(path)
    assert (page.status, bool(page.heading)) == (status, True)


# Faults that users of other review queues have reported.


def test_waiting_work_shows_its_age_and_cause_and_stalled_claims_expire(desk, demur, monkeypatch):
    demur("check", EXAMPLES / "agent" / "runs.jsonl")
    stalled = desk.reviewer("stalled").open("refund-3").press("Claim")
    other = desk.reviewer("other").open("refund-3")
    assert other.press("Good").status == 409
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + CLAIM_SECONDS + 1)
    assert re.search("refund-3 .* false-success open 30 min", other.get("/").text)
    assert other.open("refund-3").press("Bad").status == 200
    assert stalled.press("Good").status == 409


def test_an_item_that_is_sent_many_times_waits_once(desk, demur):
    with ThreadPoolExecutor(4) as pool:
        assert {sent.status_code for sent in pool.map(desk.submit, split("a") * 4)} == {201}
    demur("check", write_items(*split("a")))
    page = desk.reviewer()
    assert page.listed == ["a"]
    assert page.get("/items/1").path == "/items/5"


def test_items_can_be_claimed_assigned_released_and_taken_over(desk):
    desk.submit(*split("a", "b", "c"))
    first, second = desk.reviewer("first"), desk.reviewer("second")
    first.open("a").press("Claim")
    first.open("c").press("Assign", assignee="second")
    assert second.get("/", view="yours").listed == ["c"]
    assert [second.press("Start reviewing").heading, second.press("Good").heading] == ["c", "b"]
    assert "Nothing else waits for you" in second.press("Good").text
    assert "Unsaid.</textarea>" in second.open("a").press("Bad", note="Unsaid.").press("Take over").html
    assert "second holds a" in first.open("a").press("Good").text
    second.press("Release")
    assert desk.story("a")["held_by"] is None


def test_skipped_and_dismissed_are_distinct_for_everyone(desk):
    desk.submit(*split("a", "b", "c"))
    first = desk.reviewer("first").press("Start reviewing").press("Skip").press("Dismiss")
    other = desk.reviewer("second")
    assert other.listed == ["c", "a"]
    assert (other.get("/", view="skipped").listed, "skipped first" in other.text) == (["a"], True)
    assert (other.get("/", view="dismissed").listed, "dismissed first" in other.text) == (["b"], True)
    assert first.press("Good").heading == "Queue"
    assert other.press("Start reviewing").heading == "a"


def test_each_ending_has_its_own_exit_status(desk, demur):
    def status(*items):
        return demur("check", write_items(*items)).status

    assert [status(item("a", votes)) for votes in ("ppp", "fff", "ppf")] == [0, 1, 3]
    assert status({"id": "a"}) == 2
    desk.reviewer().open("a").press("Bad")
    assert status(item("a", "ppf")) == 1


def test_the_page_of_a_waiting_item_names_the_criterion_that_failed(demur, judge, serve):
    def script(request):
        verdict = "fail" if "model-strict" in request.text else "pass"
        return chat({"criteria": {"1": {"quotation": "<b>No.", "verdict": verdict}}, "verdict": verdict})

    judge.script = script
    configure(judges(judge), table("[[rubric]]", criteria=["It gives the date."]))
    demur("check", write_items(item("a")))
    page = serve().reviewer().open("a")
    assert "criterion failed (strict): It gives the date. Quoted: “<b>No.” (not in the item)" in page.text
    assert "<b>No." not in page.html
    assert "pass It gives the date." in page.press("Bad").open("a").text
