import json

import pytest


def row(*checks, **fields):
    parts = [
        {"pass": passed, "reason": "Why.", "assertion": {"type": kind, "value": "TARGET"}}
        for kind, passed in checks
    ]
    return {
        "prompt": {"raw": "Name a colour."},
        "provider": {"id": "openai:gpt-4o"},
        "vars": {"answer": "TARGET"},
        "response": {"output": "Red"},
        "success": all(passed for _, passed in checks),
        "gradingResult": {"componentResults": parts, "assertion": None},
    } | fields


@pytest.mark.parametrize(
    "wrap", [lambda one: one, lambda one: {"results": [one]}, lambda one: {"results": {"results": [one]}}]
)
def test_a_row_has_promptfoos_verdict_and_no_answer_leaks(imported, wrap):
    (item,) = imported(wrap(row(("contains", True), ("llm-rubric", False))))
    assert item.verdicts == {"promptfoo": "fail"}
    assert item.votes[0].reason == "llm-rubric: Why."
    assert (item.task, item.output, item.model) == ("Name a colour.", "Red", "openai:gpt-4o")
    assert "TARGET" not in repr(item.work)


BROKEN_GRADER = {"pass": False, "assertion": {"type": "llm-rubric"}, "metadata": {"graderError": True}}


@pytest.mark.parametrize(
    ("given", "verdicts"),
    [
        (row(), {}),
        (row(success=False, response=None, error="timed out"), {"promptfoo": "abstain"}),
        (row(success=False, gradingResult=None, error="Expected blue"), {"promptfoo": "fail"}),
        (row(("cost", True), success=False), {"promptfoo": "fail"}),
        (row(success=False, gradingResult={"componentResults": [BROKEN_GRADER]}), {"promptfoo": "abstain"}),
    ],
)
def test_a_row_votes_only_as_far_as_it_was_graded(imported, given, verdicts):
    assert imported(given)[0].verdicts == verdicts


@pytest.mark.parametrize(
    ("given", "outcome"),
    [
        (row(("contains", True), ("regex", True), ("llm-rubric", False)), "reject"),
        (row(("contains", False), ("regex", False), success=True), "pass"),
    ],
    ids=["one failed assertion", "passed by a threshold"],
)
def test_the_outcome_is_promptfoos_own(check, given, outcome):
    assert check(given).items["row-1"]["outcome"] == outcome


def test_a_test_is_one_case_under_every_prompt_and_at_any_place(imported):
    first, moved, other = imported(row(testIdx=0), row(testIdx=5, promptIdx=1), row(testIdx=1, vars={"a": 2}))
    assert first.case == moved.case != other.case


def test_an_output_of_tool_calls_is_seen_as_calls(imported):
    call = {"type": "function", "function": {"name": "paint", "arguments": '{"colour": "red"}'}}
    (item,) = imported(row(response={"output": [call]}))
    assert (item.calls[0][:2], item.unread) == (("paint", {"colour": "red"}), ())


def test_a_chat_prompt_becomes_messages(imported):
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Name a colour."}]
    (item,) = imported(row(prompt={"raw": json.dumps(chat)}))
    assert (item.roles, item.task) == ("system user assistant", "Name a colour.")


def test_repeats_get_ids_of_their_own(imported):
    again = row(testIdx=0, promptIdx=1)
    assert [item.id for item in imported(again, again)] == ["test-0-prompt-1", "test-0-prompt-1~2"]


@pytest.mark.parametrize(
    "call",
    [
        {"type": "function_call", "call_id": "c1", "name": "wipe", "arguments": '{"n": 1}'},
        {"type": "tool_use", "id": "c1", "name": "wipe", "input": {"n": 1}},
    ],
)
def test_calls_that_promptfoo_writes_as_lines_of_the_output_are_calls(imported, call):
    lines = [json.dumps(call), "", json.dumps(call | {"name": "tell"}), '{"name": "Red"}', "At once."]
    (item,) = imported(row(response={"output": "\n".join(lines)}))
    assert item.unread == ()
    assert [made[:2] for made in item.calls] == [("wipe", {"n": 1}), ("tell", {"n": 1})]
