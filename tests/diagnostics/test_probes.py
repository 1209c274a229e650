import shutil
from pathlib import Path

import pytest
from support.gate import configure, item, table
from support.outside import EXAMPLES

TRANSCRIPT = [{"role": "user", "content": "Hello."}, {"role": "assistant", "content": "Hello."}]


@pytest.fixture
def survey(demur):
    def run():
        report = demur("probes", "--format", "json").json
        uncovered = {gap["class"]: gap for gap in report["uncovered"]}
        return {probe["name"]: probe for probe in report["probes"]}, uncovered

    return run


def test_a_probe_in_shadow_builds_a_record_against_decisions(demur, check, survey):
    polite = table("[[check]]", name="polite", contains="please", upstream="style-guide")
    configure(polite, table("[probes]", shadow="polite", off="unfinished"))
    items = [item(name, "ppp", upstream=["crm"]) for name in "abc"]
    check(*items)
    assert check(*items).status == 0
    demur("review", "decide", "a", "bad")
    demur("review", "decide", "b", "good")

    probes, uncovered = survey()
    assert (probes["polite"]["state"], probes["unfinished"]["state"]) == ("shadow", "off")
    assert probes["polite"]["upstream"] == ["style-guide"]
    assert probes["polite"]["findings"]["refutes"] == probes["polite"]["independence"]["causal"] == 3
    assert probes["polite"]["record"]["objections"] == {"upheld": 1, "decided": 2}
    assert uncovered["refund"]["items"] == 3
    assert "people upheld 1 of 2 objections" in demur("probes").out


def test_a_class_is_covered_only_by_probes_that_have_something_to_read(check, survey):
    only_sql = table("[[check]]", **{"class": "sql", "contains": "Answer"})
    configure(only_sql, table("[[rule]]", **{"class": "ruled*", "tool": "shell", "forbid": True}))
    plain = [item(name, "ppp", name) for name in ("sql", "essay", "ruled-plain")]
    check(*plain, *(item(name, "ppp", name, messages=TRANSCRIPT) for name in ("chat", "ruled-chat")))
    _, uncovered = survey()
    assert set(uncovered) == {"essay", "ruled-plain", "chat"}
    assert uncovered["essay"]["can_suspect"] == []
    assert "false-success" in uncovered["chat"]["can_suspect"]


def test_checks_and_rules_state_what_they_demand(demur):
    shutil.copytree(EXAMPLES / "agent", ".", dirs_exist_ok=True)
    with Path("demur.toml").open("a", encoding="utf-8") as config:
        config.write('\n[[check]]\nname = "short"\nnot_contains = "TODO"\nmax_words = 50\n')
    criteria = {row["name"]: row["criterion"] for row in demur("probes", "--format", "json").json["probes"]}
    assert criteria["short"] == 'The output does not contain "TODO" and has at most 50 words.'
    assert criteria["triage-form"] == "The output is JSON that fits triage.schema.json."
    assert criteria["query-result"] == "`python3 check_query.py` exits with status 0 within 10 s."
    assert criteria["invoice-total"] == "checks.py:total_adds_up returns True within 60 s."
    assert criteria["no-force-push"].startswith("There is no call to shell where `args.command.matches(")
    assert criteria["refund-limit"] == (
        "Each call to issue_refund follows a successful look_up_order for the same order_id "
        "and satisfies `args.amount <= record.total`."
    )


def test_a_class_matches_in_any_letter_case(check):
    configure(table("[[check]]", **{"class": ["SQL", "digest/*"], "contains": "absent"}))
    ran = check(item("a", "ppp", "sql"), item("b", "ppp", "Digest/Daily"), item("c", "ppp", "essay"))
    assert [ran.items[name]["outcome"] == "reject" for name in "abc"] == [True, True, False]


@pytest.mark.parametrize("setting", ["off", "shadow"])
def test_a_misspelt_probe_is_an_error(check, setting):
    configure(table("[probes]", **{setting: ["grim", "quotation", "false-sucess"]}))
    ran = check(item("a", "ppp"))
    assert ran.status == 2
    assert "'false-success'" in ran.err


def check_paper(demur, *more):
    if not Path("paper").exists():
        shutil.copytree(EXAMPLES / "paper", "paper")
    options = ("--registry", "paper/registry.jsonl", "--sources", "paper/sources", "--format", "json")
    return {
        finding["probe"]
        for one in demur("check", "paper/paper.md", *options, *more).json["items"]
        for finding in one["findings"]
    }


def test_every_probe_of_a_manuscript_is_listed_and_can_be_turned_off(demur, survey):
    found = check_paper(demur)
    probes, uncovered = survey()
    assert {"p-value", "registry"} <= found <= set(probes)
    assert all(probe["criterion"] for probe in probes.values())
    assert "statistic/p-value" not in uncovered
    configure(table("[probes]", off="p-value"))
    assert check_paper(demur, "--config", "demur.toml") == found - {"p-value"}


def test_a_check_reaches_a_manuscripts_claims_only_by_naming_their_class(demur, check):
    named = table("[[check]]", **{"name": "named", "class": "claim/*", "max_words": 1})
    configure(table("[[check]]", name="classless", max_words=1), named)
    assert check_paper(demur) & {"named", "classless"} == {"named"}
    assert check({"id": "c", "claim": "Two words."}).items["c"]["outcome"] == "reject"
