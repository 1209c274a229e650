import json
import shutil
import tomllib
from pathlib import Path

import pytest
from support.gate import configure, judges, table
from support.loopback import Answer, chat
from support.outside import EXAMPLES, service

LIMIT = {
    "sentence": "Never refund more than the order cost.",
    "name": "Refund limit",
    "tool": ["issue_refund"],
    "when": "",
    "forbid": False,
    "after": ["look_up_order"],
    "same": ["order_id"],
    "require": 'args.amount <= record.total && record.status != "lost"',
    "max_calls": None,
}
FROM_POLICY = ("rules", "draft", "policy.md", "--tools", "tools.json")


@pytest.fixture(autouse=True)
def beside_the_example(own_folder):
    shutil.copytree(EXAMPLES / "refunds", ".", dirs_exist_ok=True)


@pytest.fixture
def model(server):
    """Makes the judge reply with these drafts."""
    configure(judges(server, ["strict"]))

    def drafting(*rules):
        server.script = lambda request: chat({"rules": rules})
        return server

    return drafting


def counts(record):
    return record["bad_caught"]["hits"], record["good_flagged"]["hits"]


def decide(demur, **truths):
    Path("none.toml").write_text("")
    demur("check", "runs.jsonl", "--config", "none.toml", "--ledger", ".demur/ledger.db")
    for run, truth in truths.items():
        note = "The refund was more than the order cost."
        assert demur("review", "decide", run.replace("_", "-"), truth, "--note", note).status == 0


def test_rules_are_scored_on_a_labelled_file_and_no_ledger_is_made(demur):
    trial = demur("rules", "test", "rules.toml", "runs.jsonl", "--format", "json").json
    limit, ask, _ = trial["rules"]
    assert (counts(limit), counts(ask), counts(trial["together"])) == ((1, 0), (1, 1), (2, 1))
    assert (limit["bad_caught"]["low"], limit["bad_caught"]["high"]) == pytest.approx(
        (0.061, 0.792), abs=0.001
    )
    assert [(each["id"], each["truth"]) for each in ask["examples"]] == [
        ("small", "good"),
        ("unasked", "bad"),
    ]
    assert trial["never_applied"] == ["never-delete"]
    assert "the nearest tool is 'delete_account'" in trial["notes"][0]
    assert "good small: issue_refund(A-1)" in demur("rules", "test", "rules.toml", "runs.jsonl").out
    assert not Path(".demur").exists()


def test_rules_are_scored_on_the_decisions_that_stand(demur):
    decide(demur, small="bad", large="good", too_much="bad")
    demur("review", "decide", "small", "good")
    trial = demur("rules", "test", "rules.toml", "--rule", "ask-first", "--format", "json").json
    assert (trial["runs"], list(map(counts, trial["rules"]))) == ({"good": 2, "bad": 1}, [(0, 1)])


@pytest.mark.parametrize(
    ("name", "labels"),
    [("labels.csv", "\ufeffID;Truth\r\nsmall;Bad\r\n"), ("labels.jsonl", '{"id": "small", "truth": "bad"}')],
)
def test_labels_may_stand_in_a_file_of_their_own(demur, name, labels):
    Path(name).write_text(labels, encoding="utf-8")
    ran = demur("rules", "test", "rules.toml", "runs.jsonl", "--truth", name, "--format", "json")
    assert ran.json["runs"] == {"good": 1, "bad": 4}


def test_a_label_that_fits_no_run_is_pointed_out(demur):
    Path("labels.csv").write_text("id,truth\nsmal,bad\n")
    assert "'smal'" in demur("rules", "test", "rules.toml", "runs.jsonl", "--truth", "labels.csv").err


def test_a_rule_that_flags_by_accident_is_pointed_out(demur):
    configure(table("[[rule]]", tool="issue_refund", require="args.sum < 100"))
    assert "had no value" in " ".join(demur("rules", "test", "runs.jsonl").out.split())


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("test", "runs.jsonl"), "no [[rule]]"),
        (("test", "rules.toml", "runs.jsonl", "--rule", "x"), "no rule is called 'x'"),
        (("test", "rules.toml", "runs.jsonl", "--truth", "tools.json"), "tools.json:2: a label needs"),
        (("test", "rules.toml", EXAMPLES / "airline/runs.jsonl"), "no run has a truth"),
        (("draft", "policy.md"), "--tools"),
        (("draft", "policy.md", "--tools", "policy.md"), "policy.md:1: not valid JSON"),
        (FROM_POLICY[1:], "add a [[judge]]"),
    ],
)
def test_what_cannot_be_done_is_said(demur, arguments, words):
    ran = demur("rules", *arguments)
    assert (ran.status, words in ran.err) == (2, True), ran.err


def test_a_draft_is_written_blind_tried_and_printed_in_shadow(demur, model):
    decide(demur, small="good", too_much="bad", deleted="bad")
    server, before = model(LIMIT), Path("demur.toml").read_text()
    ran = demur(*FROM_POLICY)
    [request] = server.received
    assert "Never refund more" in request.text
    assert "A-3" not in request.text
    assert "# Carries out: Never refund more than the order cost." in ran.out
    assert "Bad runs caught: 1 of 2" in ran.out
    assert tomllib.loads(ran.out)["rule"][0]["require"] == LIMIT["require"]
    assert Path("demur.toml").read_text() == before

    def findings(config):
        Path("demur.toml").write_text(config)
        item = demur("check", "runs.jsonl", "--ledger", "new.db", "--format", "json").items["too-much"]
        return item["outcome"] == "reject", "refund-limit" in [each["probe"] for each in item["findings"]]

    assert findings(ran.out) == (False, True)
    assert findings(ran.out.replace("shadow = true\n", "")) == (True, True)
    assert len(server.received) == 1


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"sentence": "Refunds are never allowed on Sundays."}, "not in the text"),
        ({"sentence": "Never"}, "cites no sentence"),
        ({"tool": ["refund"]}, 'no tool called "refund"'),
        ({"tool": []}, "names no tool"),
        ({"require": "args.amount <="}, "not a valid CEL expression"),
        ({"require": "args.total < 5"}, 'no argument called "total"'),
        ({"require": "true"}, "does not depend on the call"),
        ({"forbid": True}, "forbids the call outright"),
        ({"after": [], "same": [], "require": ""}, "demands nothing"),
        ({"same": {"a": 1}}, "no valid rule"),
        ({}, "repeats an earlier draft"),
    ],
)
def test_a_faulty_draft_is_dropped_with_its_reason(demur, model, change, reason):
    model(LIMIT, LIMIT | change)
    found = demur(*FROM_POLICY, "--format", "json").json
    assert len(found["drafts"]) == 1
    assert reason in found["dropped"][0]["reason"]


def test_a_draft_cannot_bring_settings_of_its_own(demur, model):
    smuggled = {"name": 'a"\n[[check]]\nrun = "x', "shadow": False, "python": "x:y"}
    model(LIMIT | smuggled | {"sentence": "Never refund more\n[[than]] the order cost."})
    printed = tomllib.loads(demur(*FROM_POLICY).out)
    assert (list(printed), printed["rule"][0]["shadow"], "python" in printed["rule"][0]) == (
        ["rule"],
        True,
        False,
    )


@pytest.mark.parametrize(
    ("answer", "status"),
    [(chat("I like turtles."), 0), (chat('{"rules": [', "length"), 0), (Answer({"error": {}}, 500), 2)],
)
def test_nonsense_gives_no_draft_and_an_outage_is_an_error(demur, model, answer, status):
    model().script = lambda request: answer
    ran = demur(*FROM_POLICY)
    assert (ran.status, ran.out) == (status, "")


def test_a_dry_run_sends_nothing(demur, model):
    server = model(LIMIT)
    assert (demur(*FROM_POLICY, "--dry-run").status, server.received) == (0, [])


@pytest.mark.parametrize(
    "wrap",
    [
        lambda name, schema: [{"name": name, "input_schema": schema}],
        lambda name, schema: {"result": {"tools": [{"name": name, "inputSchema": schema}]}},
        lambda name, schema: {"tools": [{"functionDeclarations": [{"name": name, "parameters": schema}]}]},
    ],
)
def test_tools_are_read_as_each_api_writes_them(demur, model, wrap):
    Path("tools.json").write_text(json.dumps(wrap("issue_refund", {"properties": {"amount": {}}})))
    plain = LIMIT | {"after": [], "same": []}
    model(plain | {"require": "args.amount < 9"}, plain | {"require": "args.sum < 9"})
    found = demur(*FROM_POLICY, "--format", "json").json
    assert [each["rule"]["require"] for each in found["drafts"]] == ["args.amount < 9"]


def test_a_draft_from_a_run_must_catch_it_and_is_tried_on_the_others(demur, model):
    decide(demur, small="good", too_much="bad", unasked="bad")
    cited = LIMIT | {"sentence": "The refund was more than the order cost."}
    server = model(cited, cited | {"name": "loose", "require": "args.amount < 900"})
    found = demur("rules", "draft", "--from-run", "too-much", "--format", "json").json
    assert "A-3" in server.received[0].text
    assert "A-4" not in server.received[0].text
    [kept] = found["drafts"]
    assert (kept["trial"]["bad_caught"]["hits"], kept["trial"]["bad_caught"]["count"]) == (0, 1)
    assert found["dropped"] == [{"name": "loose", "reason": "it does not catch too-much"}]
    assert demur("rules", "draft", "--from-run", "small").status == 2


def test_drafting_runs_against_a_real_llama_server(demur):
    """The model is too small to write rules, so the test is that whatever is printed can be used."""
    url = service("DEMUR_TEST_LLAMA_URL")
    settings = {"model": "smollm2", "provider": "local", "base_url": url, "max_output_tokens": 100}
    configure(table("[[judge]]", name="smol", timeout=600, **settings))
    ran = demur(*FROM_POLICY, "--runs", "runs.jsonl")
    assert ran.status == 0, ran.err
    if ran.out:
        Path("drafts.toml").write_text(ran.out)
        assert demur("rules", "test", "drafts.toml", "runs.jsonl").status == 0
    else:
        assert "No draft was usable." in ran.err
