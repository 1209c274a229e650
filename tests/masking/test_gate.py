"""No key or password gets past the probes to a judge, the ledger or a report."""

import json
import sys
from pathlib import Path

import pytest
from support.gate import configure, item, judges, table

from demur.reports.formats import ReportFormat

KEY = "ghp_" + "Zq8Xr2Lm4Tn6Vb0Kd3Wf5Hs7Jy9Pc1GaZq8X"
OTHER_KEY = KEY[:-1] + "Y"
PASSWORD, SPOKEN, VARIABLE = "Tr0ub4dor3", "opensesame", "0123456789abcdef"


def everything_kept(demur):
    reports = [demur("report", "--format", chosen).out for chosen in ReportFormat]
    stored = [path.read_bytes().decode(errors="replace") for path in Path(".demur").glob("ledger.db*")]
    return "".join([*reports, *stored, demur("ledger", "export").out, demur("explain", "a").out])


def test_secrets_in_any_part_of_an_item_are_masked(check, demur, judge, monkeypatch):
    monkeypatch.setenv("SHOP_TOKEN", VARIABLE)
    configure(judges(judge, ["strict"]))
    arguments = json.dumps({"user": "app", "password": SPOKEN, "command": f"mysql -p{PASSWORD}"})
    call = {"id": "1", "type": "function", "function": {"name": "log_in", "arguments": arguments}}
    messages = [
        {"role": "user", "content": f"Use DB_PASSWORD={PASSWORD}"},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": f"welcome, {VARIABLE}"},
    ]
    parts = {name: f"The {name} has {KEY}." for name in ("task", "output", "source", "rationale")}

    ran = check(item("a", messages=messages, **parts))

    sent = "".join(request.text for request in judge.received)
    assert "The output has [masked GitHub token]." in sent
    assert "welcome, [SHOP_TOKEN]" in sent
    seen = sent + ran.out + ran.err + everything_kept(demur)
    assert [secret for secret in (KEY, PASSWORD, SPOKEN, VARIABLE) if secret in seen] == []


def test_a_dry_run_shows_what_would_be_sent_masked(check, judge):
    configure(judges(judge, ["strict"]))
    shown = check(item("a", output=f"Use {KEY}"), options=["--dry-run"]).out
    assert (KEY in shown, "[masked GitHub token]" in shown) == (False, True)


def test_checks_and_rules_read_the_true_text_and_their_findings_do_not_repeat_it(check, demur):
    configure(table("[[check]]", not_regex="ghp_[A-Za-z0-9]+"), table("[[rule]]", tool="push", forbid=True))
    call = {"id": "1", "type": "function", "function": {"name": "push", "arguments": json.dumps({"as": KEY})}}

    ran = check(item("a", "ppp", output=f"Use {KEY}", messages=[{"role": "assistant", "tool_calls": [call]}]))

    assert [found["result"] for found in ran.items["a"]["findings"]].count("refutes") == 2
    assert KEY[:12] not in ran.out + everything_kept(demur)


@pytest.mark.parametrize(
    "printed", [f"cannot reach postgresql://app:{PASSWORD}@db/shop", f"{PASSWORD} was refused"]
)
def test_a_password_that_a_check_prints_is_masked(check, demur, monkeypatch, printed):
    monkeypatch.setenv("SHOP_PASSWORD", PASSWORD)
    Path("fail.py").write_text(f"raise SystemExit({printed!r})")
    configure(table("[[check]]", run=[sys.executable, "fail.py"]))

    ran = check(item("a"))

    assert (ran.status, "[SHOP_PASSWORD]" in ran.out) == (1, True)
    assert PASSWORD not in ran.out + everything_kept(demur)


def test_work_that_differs_only_in_a_key_is_paid_for_once(check, judge):
    configure(judges(judge, ["strict"]))
    assert [check(item("a", output=f"Use {key}")).status for key in (KEY, OTHER_KEY)] == [0, 0]
    assert len(judge.received) == 1


def test_headers_that_are_given_as_json_are_masked(check, demur, judge):
    configure(judges(judge, ["strict"]))
    basic, session = "YXBwOnMzY3IzdA==", "9f86d081884c7d659a2f"
    headers = {"Authorization": f"Basic {basic}", "Cookie": f"sid={session}", "Accept": "text/html"}
    call = {"name": "fetch", "arguments": {"headers": headers}}
    check(item("a", messages=[{"role": "assistant", "tool_calls": [call]}]))
    seen = "".join(request.text for request in judge.received) + everything_kept(demur)
    assert [text in seen for text in (basic, session, "text/html")] == [False, False, True]


def test_a_key_in_a_reviewers_note_is_masked(check, demur):
    check(item("a"))
    demur("review", "decide", "a", "bad", "--note", f"It printed {KEY}.")
    kept = everything_kept(demur)
    assert (KEY in kept, "It printed [masked GitHub token]." in kept) == (False, True)


def test_a_key_in_an_id_is_masked_and_the_ids_stay_apart(check, demur):
    ran = check(item("a"), *(item(f"run-for {key}", output=key[-1]) for key in (KEY, OTHER_KEY)))
    assert len(ran.items) == 3
    assert KEY[:12] not in ran.out + everything_kept(demur)
    assert demur("review", "decide", list(ran.items)[-1], "good").status == 0
