"""`demur status` gives a figure only where enough stands behind it, and says what to do next."""

import pytest
from support.gate import configure, item

from demur import Gate


def passes(prefix, count):
    return [item(f"{prefix}{number}", "ppp") for number in range(count)]


def answer(names, truth="good"):
    with Gate() as gate:
        for name in names:
            gate.decide(name, truth, author="reviewer")


def audits_in(ran):
    return [name for name, one in ran.items.items() if one["audit"]]


@pytest.fixture
def status(demur):
    def run(*options):
        said = " ".join(demur("status", *options).out.split())
        return demur("status", "--format", "json", *options).json | {"said": said}

    return run


def test_too_few_answers_give_a_count_and_a_next_step_in_place_of_a_bound(check, status):
    configure(audit=1)
    check(*passes("p", 12))
    answer(["p0", "p1"])
    now = status()
    assert "2 of the 5 answered audits that it takes. Work the queue, which holds 10 audits." in now["said"]
    assert "At most" not in now["said"]
    assert {name: one["count"] for name, one in now["too_little"].items()} == {"escape_bound": 2, "load": 12}


def test_the_bound_is_never_below_the_share_known_to_be_bad(demur, check, status):
    configure(policy="D", audit=0.5, seed=1)
    ran = check(*passes("p", 60))
    answer(audits_in(ran))
    assert status()["escape_bound"] < 0.2
    unaudited = [name for name in ran.items if name not in audits_in(ran)]
    answer(unaudited[:18], "bad")
    now = status()
    assert (now["escape_bound"], now["run"]["exact_bound"], now["known_bad"]) == (0.3, 0.3, 18)
    demur("review", "undo", unaudited[0], "--as", "reviewer")
    assert status()["escape_bound"] == 17 / 60


def test_a_run_has_an_exact_bound_once_its_audits_are_answered(either_ledger, demur, check, status):
    configure(policy="D", audit=0.25, seed=1)
    first = check(*passes("p", 80))
    answer(audits_in(first)[1:])
    assert status()["run"]["why_not"] == "it has 1 unanswered audit"
    answer(audits_in(first)[:1])
    now = status()
    assert 0 < now["run"]["exact_bound"] < now["escape_bound"]

    again = check(*passes("p", 80), *passes("new", 10))
    assert status("--run", again.json["run"])["run"]["auto_passed"] == 10
    assert status("--run", first.json["run"])["run"] == now["run"]
    assert demur("status", "--run", "nothing").status == 2


def test_a_dismissed_audit_is_accounted_for(demur, check, status):
    configure(audit=1)
    check(*passes("p", 6))
    answer(f"p{number}" for number in range(5))
    demur("review", "dismiss", "p5")
    assert "dismissed 1 audit" in status()["said"]
    assert "as you work the queue" not in status()["said"]


@pytest.mark.parametrize(
    ("bad", "good", "words"),
    [
        (0, 0, "If all are good, it takes about"),
        (1, 24, "At the present rate (1 bad in 25 answered audits) it takes about"),
        (5, 20, "it is out of reach"),
        (1, 2, "3 of the 20 answered audits that it takes"),
    ],
)
def test_it_says_how_many_audits_the_target_needs(check, status, bad, good, words):
    configure(policy="D", audit=0.3, seed=1)
    audits = audits_in(check(*passes("p", 110)))
    answer(audits[:bad], "bad")
    answer(audits[bad : bad + good])
    configure(policy="D", audit=0.3, max_escape=0.08)
    now = status()
    assert words in now["said"]
    assert (now["out_of_reach"], bool(now["audits_needed"])) == ("reach" in words, "about" in words)
