"""Rubrics, and transcripts that are judged in parts."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.gate import configure, item, judges, table
from support.loopback import chat, vote
from support.outside import service
from support.scripted import failure, flat

from demur.judges.fencing import fenced
from demur.judges.parts import split

CRITERIA = ["The refund is for the agreed amount.", "The customer is told when to expect it."]
RUBRIC = table("[[rubric]]", **{"class": "Refund*", "criteria": CRITERIA})
REFUND = item("a", output="I have refunded $1,250.50 to your card.\nExpect it in 5 days.")


def answer(*verdicts, quotation="", overall=None):
    criteria = {str(at): {"quotation": quotation, "verdict": one} for at, one in enumerate(verdicts, 1)}
    overall = overall or ("fail" if "fail" in verdicts else "pass")
    return chat(
        {"reasoning": "I compared them.", "criteria": criteria, "verdict": overall, "confidence": 0.95}
    )


def shown(request):
    return request.json["messages"][1]["content"]


def long_run(name="long", **fields):
    turns = [{"role": "system", "content": "THE-RULES"}]
    turns += [
        {"role": ("user", "assistant")[at % 2], "content": f"Turn {at}. {'So. ' * 50}"} for at in range(40)
    ]
    return item(name, messages=turns, **fields)


def test_a_rubric_is_shown_for_its_class_alone_and_other_votes_stay_paid(check, judge):
    other = item("b", item_class="billing")
    configure(judges(judge, ["strict"]))
    check(other)
    configure(judges(judge, ["strict"]), RUBRIC)
    judge.script = lambda request: answer("pass", "pass")
    ran = check(REFUND, other)

    plain, asked = judge.received
    assert (ran.status, ran.json["usage"]["reused"]) == (0, 1)
    assert all(text in asked.text and text not in plain.text for text in CRITERIA)
    fields = asked.json["response_format"]["json_schema"]["schema"]["properties"]
    assert list(fields)[:3] == ["reasoning", "criteria", "verdict"]


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html", "junit", "csv", "sarif", "explain"])
def test_every_report_names_the_criterion_that_failed(demur, check, judge, form):
    configure(judges(judge), RUBRIC)
    judge.script = lambda request: answer("fail", "pass", quotation="refunded $9")
    assert check(REFUND).status == 1
    said = flat((demur("explain", "a") if form == "explain" else demur("report", "--format", form)).out)
    assert CRITERIA[0][:-1] in said
    assert '"quotation_found": false' in said.replace('":f', '": f') or "not in the item" in said
    assert (CRITERIA[1] in said) == (form in ("json", "explain"))


def test_a_quotation_is_marked_unless_it_stands_in_the_item(check, judge):
    found = {
        "i have  REFUNDED $1,250.50": True,
        "to your card. Expect it": True,
        "I have refunded … in 5 days": True,
        "in 5 days … I have refunded": False,
        "refunded $1,250": False,
        "Expect it in 15 days": False,
        CRITERIA[0]: False,
    }
    entries = {str(at): {"quotation": text, "verdict": "pass"} for at, text in enumerate(found, 1)}
    configure(judges(judge, ["strict"]), table("[[rubric]]", criteria=[*CRITERIA, *"abcde"]))
    judge.script = lambda request: chat({"criteria": entries, "verdict": "pass"})
    (cast,) = check(REFUND).items["a"]["votes"]
    assert {one["quotation"]: one["quotation_found"] for one in cast["criteria"]} == found


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        (vote("pass"), "abstain"),
        (answer("pass"), "abstain"),
        (answer("pass", "unseen"), "abstain"),
        (answer("pass", "fail", overall="pass"), "fail"),
        (answer("pass", "pass", overall="fail"), "fail"),
    ],
)
def test_a_pass_needs_every_criterion_passed(check, judge, reply, verdict):
    configure(judges(judge, ["strict"]), RUBRIC)
    judge.script = lambda request: reply
    assert check(REFUND).items["a"]["votes"][0]["verdict"] == verdict


def test_a_rubric_that_applied_to_nothing_gets_a_note(check, judge):
    configure(judges(judge, ["strict"]), table("[[rubric]]", **{"class": "refnd", "criteria": CRITERIA}))
    assert (
        "The rubric for 'refnd' applied to no judged item. The nearest class is 'refund'."
        in (check(REFUND).json["notes"])
    )
    configure(RUBRIC)
    assert "No rubric was applied" in check(REFUND).out


@pytest.mark.parametrize(("allowed", "outcome"), [(False, "review"), (True, "pass")])
def test_a_long_transcript_is_judged_in_parts_and_a_pass_needs_leave(check, judge, allowed, outcome):
    configure(judges(judge, ["strict"], max_input_chars=5000, pass_on_parts=allowed))
    found = check(long_run()).items["long"]

    assert (found["outcome"], found["votes"][0]["parts"]) == (outcome, len(judge.received))
    assert ("parts" in found["reasons"]) is not allowed
    assert all(sum(len(turn["content"]) for turn in one.json["messages"]) <= 5000 for one in judge.received)
    assert all("THE-RULES" in one.text and "Say it." in one.text for one in judge.received)
    assert {int(at) for one in judge.received for at in re.findall(r"Turn (\d+)\.", one.text)} == set(
        range(40)
    )


def test_one_judge_who_read_it_whole_is_enough(check, judge):
    configure(judges(judge, ["strict"], max_input_chars=5000), judges(judge, ["lenient"]))
    assert check(long_run()).status == 0


@pytest.mark.parametrize(("odd", "outcome"), [(vote("fail"), "reject"), (failure(503), "unchecked")])
def test_one_part_that_fails_or_goes_unanswered_stops_the_pass(check, judge, odd, outcome):
    configure(judges(judge, ["strict"], max_input_chars=5000, pass_on_parts=True))
    judge.script = lambda request: odd if "Turn 39." in request.text else vote()
    assert check(long_run()).items["long"]["outcome"] == outcome


@pytest.mark.parametrize("manner", ["refuses", "cuts"])
def test_a_server_with_a_small_context_gets_parts_that_it_reads_and_is_paid_once(check, judge, manner):
    def small(request):
        reply = vote()
        if len(shown(request)) > 4000:
            reply.body["usage"]["prompt_tokens"] = 1024
            return reply if manner == "cuts" else failure(400, code="context_length_exceeded")
        read.append(request.text)
        return reply

    read, judge.script = [], small
    configure(judges(judge, ["strict"]))
    first = check(long_run()).items["long"]
    assert (first["reasons"], first["votes"][0]["parts"]) == (["parts"], len(read))
    assert all(f"Turn {at}." in "".join(read) for at in range(40))
    judge.received.clear()
    assert (check(long_run()).items["long"]["votes"], judge.received) == (first["votes"], [])


@pytest.mark.parametrize(("where_shown", "verdict"), [("pass", "pass"), ("unseen", "abstain")])
def test_a_criterion_must_be_met_in_some_part(check, judge, where_shown, verdict):
    configure(judges(judge, ["strict"], max_input_chars=6000), RUBRIC)
    judge.script = lambda request: answer("pass", where_shown if "Turn 39." in request.text else "unseen")
    assert check(long_run()).items["long"]["votes"][0]["verdict"] == verdict


@given(st.lists(st.integers(0, 900), min_size=1, max_size=12), st.integers(0, 400), st.integers(700, 4000))
def test_parts_fit_overlap_and_drop_nothing(sizes, task, room):
    marks = iter(map(chr, range(0x4E00, 0x9FFF)))
    names = ["task", *(f"message-{at}-tool" for at in range(len(sizes)))]
    blocks = {
        name: "".join(next(marks) for _ in range(n)) for name, n in zip(names, [task, *sizes], strict=True)
    }
    parts = split(blocks, room)

    assert all(len(fenced(part)) <= room for part in parts)
    assert {name.removesuffix("-excerpt") for part in parts for name in part} == set(blocks)
    whole = "".join(blocks[name] for name in names[1:])
    seen = ["".join(part.values()) for part in parts]
    assert set("".join(seen)) == set("".join(blocks.values()))
    assert all(any(whole[at : at + 2] in text for text in seen) for at in range(0, len(whole), 7))


def test_a_rubric_on_a_real_llama_cpp_server(check):
    """The model is too small to judge, so this is about the protocol and not the verdicts."""
    seat = {"model": "smollm2", "base_url": service("DEMUR_TEST_LLAMA_URL"), "local": True, "timeout": 900}
    configure(table("[[judge]]", name="small", max_output_tokens=300, **seat), RUBRIC)
    for _ in range(6):  # It often rambles until it is cut off, and the next run then asks again.
        (cast,) = check(REFUND).items["a"]["votes"]
        if cast.get("cause") != "truncated":
            break
    assert cast["verdict"] in ("pass", "fail")
    assert [one["criterion"] for one in cast["criteria"]] == CRITERIA
