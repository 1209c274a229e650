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
def test_each_assertion_votes_and_no_answer_leaks(imported, wrap):
    (item,) = imported(wrap(row(("contains", True), ("llm-rubric", False))))
    assert item.verdicts == {"contains": "pass", "llm-rubric": "fail"}
    assert (item.task, item.output, item.model) == ("Name a colour.", "Red", "openai:gpt-4o")
    assert "TARGET" not in repr(item.work)


BROKEN_GRADER = {"pass": False, "assertion": {"type": "llm-rubric"}, "metadata": {"graderError": True}}


@pytest.mark.parametrize(
    ("given", "verdicts"),
    [
        (row(), {}),
        (row(success=False, response=None, error="timed out"), {"promptfoo": "abstain"}),
        (row(success=False, gradingResult=None, error="Expected blue"), {"promptfoo": "fail"}),
        (row(("cost", True), success=False), {"cost": "pass", "promptfoo": "fail"}),
        (row(success=False, gradingResult={"componentResults": [BROKEN_GRADER]}), {"llm-rubric": "abstain"}),
    ],
)
def test_a_row_votes_only_as_far_as_it_was_graded(imported, given, verdicts):
    assert imported(given)[0].verdicts == verdicts


def test_a_chat_prompt_becomes_messages(imported):
    chat = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Name a colour."}]
    (item,) = imported(row(prompt={"raw": json.dumps(chat)}))
    assert (item.roles, item.task) == ("system user assistant", "Name a colour.")


def test_repeats_get_ids_of_their_own(imported):
    again = row(testIdx=0, promptIdx=1)
    assert [item.id for item in imported(again, again)] == ["test-0-prompt-1", "test-0-prompt-1~2"]
