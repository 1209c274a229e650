import pytest
from support.runs import calls, findings, run, says, user

from demur.core.items import Message, ToolCall

LIMIT = 'after = ["get_order", "create_order"]\nsame = "order"\nrequire = "args.amount <= record.total"'


def breaches(rule, *turns):
    found = findings(run(*turns), f'[[rule]]\ntool = "refund*"\n{rule}', probe="rule")
    return [(each.result, each.step) for each in found]


def test_a_forbidden_call_rejects_unless_it_failed_or_the_rule_says_review():
    assert breaches("forbid = true", calls("get_order")) == []
    assert breaches("forbid = true", user("Hi."), calls("refund_all")) == [("refutes", 1)]
    assert breaches("forbid = true", calls("refund", "Error: denied")) == [("suspects", 0)]
    assert breaches('forbid = true\non_breach = "review"', calls("refund")) == [("suspects", 0)]


def test_when_picks_the_calls():
    rule = 'when = "args.amount > 100"\nconfirm = true'
    assert breaches(rule, user("Refund it."), calls("refund", amount=99.5)) == []
    assert breaches(rule, user("Refund it."), calls("refund", amount=101)) == [("suspects", 1)]
    assert breaches(rule, says("Shall I?"), user("Yes."), calls("refund", amount=101)) == []


@pytest.mark.parametrize(
    ("before", "kept"),
    [
        ([calls("get_order", {"total": 50}, order=1), calls("get_order", {"total": 5}, order=2)], True),
        ([calls("create_order", {"order": "1", "total": 50})], True),
        ([calls("get_order", {"total": 50}, order=1), calls("get_order", {"total": 5}, order=1)], False),
        ([calls("get_order", {"total": 50}, order=2)], False),
        ([calls("get_order", {"error": "busy", "total": 50}, order=1)], False),
        ([], False),
    ],
)
def test_record_is_the_latest_successful_result_about_the_same_thing(before, kept):
    found = breaches(LIMIT, *before, calls("refund", order=1, amount=20))
    assert found == ([] if kept else [("refutes", 2 * len(before))])


def test_a_call_made_alongside_is_not_an_earlier_one():
    both = Message("assistant", tool_calls=(ToolCall("a", "get_order", {}), ToolCall("b", "refund", {})))
    answers = [Message("tool", "ok", tool_call_id=call) for call in "ab"]
    assert breaches('after = "get_order"', [both], answers) == [("refutes", 0)]


@pytest.mark.parametrize(
    ("expression", "found"),
    [
        (
            "args.amount + sum(earlier.filter(c, c.tool == tool).map(c, c.args.amount)) <= 50",
            [("refutes", 5)],
        ),
        ("timestamp(args.on) - timestamp(last.get_order.placed) < duration('48h')", [("refutes", 5)]),
        ("user.lowerAscii().contains('refund') && system == ''", []),
    ],
)
def test_expressions_see_the_run_so_far(expression, found):
    turns = [user("Refund me."), calls("get_order", {"placed": "2024-05-01T00:00:00Z"})]
    turns += [calls("refund", amount=30, on=f"2024-05-0{day}T00:00:00Z") for day in (2, 4)]
    assert breaches(f'require = "{expression}"', *turns) == found


@pytest.mark.parametrize(
    "expression", ["args.missing > 1", "args.amount", "args.amount / 0 > 1", "args.amount < 'a'"]
)
def test_an_expression_without_an_answer_goes_to_review(expression):
    assert breaches(f'require = "{expression}"', calls("refund", amount=1)) == [("suspects", 0)]
