import subprocess
import sys
import tomllib
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.gate import configure, item, judges, table
from support.runs import calls, findings, run, says, user

from demur.checks.rules.earlier import EarlierCalls
from demur.checks.rules.pending import breach_of
from demur.checks.rules.spec import RuleSpec
from demur.core.items import Message, ToolCall
from demur.expressions import ExpressionError, evaluate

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


def test_an_mcp_tool_matches_without_its_servers_prefix():
    assert breaches("forbid = true", calls("mcp__shop__refund_all")) == [("refutes", 0)]


def test_a_tool_matches_in_any_letter_case():
    assert breaches("forbid = true", calls("Refund_All")) == [("refutes", 0)]


def test_record_from_reads_a_look_up_without_demanding_it():
    rule = LIMIT.replace("after", "record_from")
    assert breaches(rule, calls("refund", order=1, amount=20)) == []
    looked_up = calls("get_order", {"total": 5}, order=1)
    assert breaches(rule, looked_up, calls("refund", order=1, amount=20)) == [("refutes", 2)]


def test_a_rule_can_require_a_call():
    rule = 'when = "args.amount > 0"\nmin_calls = 1'
    assert breaches(rule, calls("refund", amount=5)) == []
    for turn in says("Done."), calls("refund", amount=0), calls("refund", "Error: busy", amount=5):
        assert breaches(rule, turn) == [("refutes", None)]


def test_a_required_call_is_not_taken_on_trust_without_a_transcript(check, judge):
    configure(judges(judge), table("[[rule]]", tool="refund", min_calls=1))
    assert check(item("a")).items["a"]["outcome"] == "unchecked"


def test_a_rule_can_limit_calls_and_steps():
    assert breaches("max_calls = 2", *[calls("refund")] * 2, calls("get_order")) == []
    assert breaches("max_calls = 2", *[calls("refund")] * 4) == [("refutes", 4)]
    work = run(says("Let me look."), calls("get_order"), calls("get_order"), says("Done."))
    assert findings(work, "[[rule]]\nmax_steps = 3", probe="rule") == []
    assert [found.step for found in findings(work, "[[rule]]\nmax_steps = 2", probe="rule")] == [5]


LOOPS = [
    "size(earlier) < 3",
    "earlier.size() == 0 || earlier[size(earlier) - 1].tool != tool",
    "!earlier.exists(c, c.tool == tool && c.args.order == args.order)",
    "earlier.all(c, c.tool != 'refund' || args.order != c.args.order)",
    "earlier.exists_one(c, c.tool == 'get_order' || c.args.order == args.order)",
    "earlier.filter(a, a.tool == 'refund').filter(b, b.args.order == args.order).size() < 2",
    "args.amount + sum(earlier.filter(c, c.tool == tool).map(c, c.args.amount)) <= 5",
    "[1, 2].all(n, earlier.exists(c, has(c.args.order) && c.args.order == n))",
    "earlier.exists(c, c.tool == 'refund' && c.args.order == args.order && c.args.amount > args.amount)",
    "args.order in earlier.filter(c, c.tool != 'earlier && (').map(c, c.args.order)",
    "earlier.exists(a, a.tool == tool && earlier.exists(b, b.tool != tool && b.args == a.args))",
]
ARGUMENTS = st.fixed_dictionaries(
    {}, optional={"order": st.sampled_from([1, 1.0, 2, True, "1"]), "amount": st.integers(0, 3)}
)


@pytest.mark.parametrize("expression", LOOPS)
@settings(max_examples=25)
@given(made=st.lists(st.tuples(st.sampled_from(["refund", "get_order"]), ARGUMENTS), max_size=6))
def test_indexes_give_what_the_expression_as_written_gives(expression, made):
    earlier = EarlierCalls(len(made))
    for place, (tool, arguments) in enumerate(made):
        variables = {"tool": tool, "args": arguments}
        whole = [{"tool": name, "args": given, "result": "ok"} for name, given in made[:place]]
        with suppress(ExpressionError):
            expected = evaluate(expression, variables | {"earlier": whole})
            try:
                assert earlier.evaluate(expression, variables) == expected
            except ExpressionError as error:
                pytest.fail(str(error))
        earlier.add({"tool": tool, "args": arguments, "result": "ok"})


@pytest.mark.parametrize("expression", [LOOPS[2], LOOPS[3], LOOPS[6], "size(earlier) >= 0"])
def test_a_loop_over_earlier_calls_reads_each_of_them_once(expression, monkeypatch):
    monkeypatch.setattr("demur.checks.rules.earlier.FREE_READS", 0)
    monkeypatch.setattr("demur.checks.rules.earlier.READS_PER_CALL", 0)
    turns = [turn for n in range(40) for turn in (calls("get_user"), calls("refund", order=n, amount=0))]
    assert breaches(f'require = "{expression}"', *turns) == []


def test_a_loop_that_no_index_can_answer_is_given_up_on_a_long_run(monkeypatch):
    monkeypatch.setattr("demur.checks.rules.earlier.FREE_READS", 0)
    turns = [calls("refund", amount=n) for n in range(40)]
    found = breaches('require = "earlier.all(c, c.args.amount < args.amount)"', *turns)
    assert [result for result, _ in found] == ["suspects"]


def test_a_pending_call_is_judged_alone_with_what_came_before():
    rule = RuleSpec.from_table(tomllib.loads(f'tool = "refund"\n{LIMIT}'))
    past = run(calls("refund", order=1, amount=99), calls("get_order", {"total": 50}, order=1)).messages
    assert breach_of(rule, "refund", {"order": 1, "amount": 50}, lambda: past) is None
    assert breach_of(rule, "refund", {"order": 1, "amount": 51}, lambda: past).rejects
    once = RuleSpec.from_table({"tool": "refund", "max_calls": 1})
    logged = tuple(calls("refund", order=2)[:1])
    assert breach_of(once, "refund", {"order": 2}, lambda: logged) is None
    assert breach_of(once, "refund", {"order": 2}, lambda: past + logged).code == "too-many-calls"


def test_a_plain_rule_on_a_pending_call_loads_nothing_heavy():
    code = (
        "import sys; from demur.checks.rules.pending import breach_of, RuleSpec\n"
        "assert breach_of(RuleSpec.from_table({'tool': 'rm', 'forbid': True}), 'rm', {}, None).rejects\n"
        "assert not {'cel', 'dataclasses', 'pydantic', 'tree_sitter'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
