import time
from pathlib import Path
from random import Random

import pytest
from support.gate import configure, item, table

from demur import Gate
from demur.ledger.entries import Entries
from demur.risk.clusters import LIFETIME, ClusterDetector, Observation


@pytest.fixture(autouse=True)
def checks():
    """One check for each class. Both refute the word "wrong", and confirm the rest."""
    Path("checks.py").write_text("def right(work):\n    return 'wrong' not in work.output\n")
    sources = {"plain": [], "apart": ["bank"]}
    configure(
        *(
            table("[[check]]", **{"class": name, "python": "checks.py:right", "upstream": upstream})
            for name, upstream in sources.items()
        ),
        policy="D",
    )


def items(name, count, source=None, item_class="plain"):
    return [item(f"{name}{n}", "", item_class, upstream=[source] if source else []) for n in range(count)]


@pytest.fixture
def alarms(demur):
    return lambda: [alarm["source"] for alarm in demur("probes", "--format", "json").json["alarms"]]


CLUSTER = [*items("other", 20, "crm"), *items("wrong", 6, "Export"), *items("fine", 2, "export")]


def test_a_cluster_tells_within_its_own_run(either_ledger, demur, check, alarms):
    ran = check(*CLUSTER, *items("proven", 1, "export", "apart"))
    outcomes = {name: ran.items[name]["outcome"] for name in ("fine0", "other0", "proven0")}
    assert outcomes == {"fine0": "unchecked", "other0": "pass", "proven0": "pass"}
    assert "Common-cause alarm on export" in ran.err
    assert alarms() == ["export"]
    assert "Common-cause alarm" in demur("status").out


def test_reversals_on_a_probes_source_end_its_confirmations_until_undone(demur, check, alarms):
    check(*items("other", 30), *items("a", 5, item_class="apart"))
    for number in range(3):
        demur("review", "decide", f"a{number}", "bad")
    later = [*items("b", 1, item_class="apart"), item("judged", "ppp", "apart")]
    assert [one["outcome"] for one in check(*later).items.values()] == ["unchecked", "pass"]
    demur("review", "undo", "a0")
    assert alarms() == []
    assert check(*later).status == 0


def test_a_source_that_all_share_may_fail_at_its_usual_rate(check, alarms):
    check(*items("fine", 40, "export"), *items("wrong", 20, "export"))
    assert alarms() == []


def test_a_source_that_all_share_is_compared_with_its_own_past(check, alarms):
    check(*items("fine", 150, "export"))
    check(*items("wrong", 10, "export"))
    assert alarms() == ["export"]


def test_an_item_counts_once_however_often_it_is_checked(check, alarms):
    for _ in range(5):
        check(*items("other", 20, "crm"), *items("wrong", 2, "export"))
    assert alarms() == []


def test_a_person_clears_it_and_only_new_faults_raise_it_again(demur, check, alarms):
    assert demur("probes", "--clear", "export").status == 2
    check(*CLUSTER)
    assert demur("probes", "--clear", "Export", "--note", "exported again").status == 0
    assert check(*CLUSTER).items["fine0"]["outcome"] == "pass"
    check(*items("wrong-again", 5, "export"))
    assert alarms() == ["export"]


def test_evidence_clears_it(check, alarms):
    check(*CLUSTER)
    assert check(*items("mended", 60, "export")).status == 0
    assert alarms() == []


def test_time_clears_it(check, alarms, monkeypatch):
    check(*CLUSTER)
    later = time.time() + LIFETIME + 1
    monkeypatch.setattr(time, "time", lambda: later)
    assert alarms() == []


def test_without_a_declared_source_no_history_is_read(check, monkeypatch):
    monkeypatch.delattr(Entries, "after")
    assert check(*items("fine", 3)).status == 0


def raised_in(seed, rate_of):
    """Whether an alarm stands after 600 items from five sources."""
    random, detector = Random(seed), ClusterDetector()
    for number in range(600):
        source = random.choice("abcde")
        wrong = random.random() < rate_of(source, number)
        detector.observe(Observation(number, str(number), 1.0, (source,), wrong))
    return {alarm.source for alarm in detector.alarms(1.0, {})}


@pytest.mark.parametrize("rate_of", [lambda *_: 0.1, lambda _, number: 0.5 if number > 450 else 0.05])
def test_faults_that_fall_on_all_sources_alike_seldom_raise_it(rate_of):
    assert sum(bool(raised_in(seed, rate_of)) for seed in range(200)) <= 4


def test_a_source_that_breaks_is_singled_out():
    def rate_of(source, number):
        return 0.6 if source == "c" and number > 450 else 0.05

    assert sum(raised_in(seed, rate_of) == {"c"} for seed in range(200)) >= 190


def test_a_new_process_reads_digests_in_place_of_the_entries(demur, check, alarms, monkeypatch):
    check(*items("other", 120, "crm"), *items("a", 5, item_class="apart"))
    for number in range(3):
        demur("review", "decide", f"a{number}", "bad")
    check(*items("later", 1, "crm"))
    read, after = [], Entries.after
    monkeypatch.setattr(Entries, "after", lambda self, number: read.append(number) or after(self, number))
    assert check(*items("b", 1, item_class="apart")).items["b0"]["outcome"] == "unchecked"
    assert read == [125]


def test_an_open_gate_tells_of_an_alarm_only_in_the_runs_that_it_bears_on():
    with Gate() as gate:
        noted = [
            any("alarm" in note for note in gate.check(some).notes)
            for some in (CLUSTER, items("x", 1, "crm"))
        ]
    assert noted == [True, False]
