from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, hypergeom
from support.gate import configure, item, table, write_items
from support.outside import public_data

from demur.core.rates import chance_of_overlap, wilson


def record(name, bad, **passes):
    votes = [{"judge": judge, "verdict": "pass" if passed else "fail"} for judge, passed in passes.items()]
    return {"id": name, "votes": votes, "truth": "bad" if bad else "good"}


def simulated(count, judges):
    """`judges` gives each judge's verdict, from the truth and a function that errs at a rate."""
    random = Random(1)
    for number in range(count):
        bad = number % 2 == 0
        yield record(f"r{number}", bad, **judges(lambda rate, bad=bad: bad == (random.random() < rate)))


@pytest.fixture
def measure(demur):
    def run(records=None):
        ran = demur("judges", *([write_items(*records)] if records else []), "--format", "json")
        assert ran.status == 0, ran.err
        return ran.json | {"judges": {row["judge"]: row for row in ran.json["judges"]}}

    return run


def test_judge_error_is_reported_against_peoples_labels_with_intervals(demur, check, measure):
    configure(policy="D")
    patterns = {"bad": ["pfp"] * 6 + ["ffp"] * 2 + ["afp"] * 2, "good": ["fpp"] + ["ppf"] * 4}
    items = [item(f"{truth}{n}", votes) for truth in patterns for n, votes in enumerate(patterns[truth])]
    check(*items)
    demur("review", "decide", "bad0", "good")
    check(*items)
    for one in items:
        demur("review", "decide", one["id"], one["id"].rstrip("0123456789"))

    report = measure()
    first, peer = report["judges"]["j0"], binomtest(6, 8).proportion_ci(method="wilson")
    assert (report["items"], report["bad"]) == (15, 10)
    assert first["misses"] == pytest.approx(
        {"value": 0.75, "low": peer.low, "high": peer.high, "hits": 6, "count": 8}
    )
    assert (first["false_alarms"]["hits"], first["abstentions"]["hits"]) == (1, 2)
    text = demur("judges").out
    assert "75% (41-93)" in text
    assert "selected sample" in text


def test_an_audited_pass_stands_for_those_it_was_drawn_from(demur, check, measure):
    configure(policy="D", audit=0.25, seed=1)
    ran = check(*(item(f"p{n}", "ppp") for n in range(24)), *(item(f"s{n}", "fpp") for n in range(8)))
    for one in ran.items.values():
        if one["audit"] or one["outcome"] == "review":
            demur("review", "decide", one["id"], "bad")
    audits = sum(one["audit"] for one in ran.items.values())
    assert audits
    assert measure()["judges"]["j0"]["misses"]["value"] == pytest.approx(4 * audits / (4 * audits + 8))


def test_only_twins_err_together_and_they_count_as_one(measure):
    def twins(errs):
        return dict.fromkeys("ab", errs(0.3)) | {"c": errs(0.3)}

    report = measure(list(simulated(600, twins)))
    assert [pair["judges"] for pair in report["pairs"] if pair["misses"]["beyond_chance"]] == [["a", "b"]]
    assert 1.6 < report["worth"] < 2.1
    assert measure(list(simulated(600, lambda errs: {name: errs(0.3) for name in "abc"})))["worth"] > 2.6


def test_a_judge_that_fails_everything_is_not_suggested(measure):
    def judges(errs):
        return {"never": False, "always": True, "weak": errs(0.4), "sharp": errs(0.1)}

    choice = measure(list(simulated(400, judges)))["choice"]
    assert choice["suggested"]["judges"] == ["sharp"]
    assert choice["present"]["false_alarms"]["value"] == 1


@pytest.mark.parametrize("cheap", ["a", "b"])
def test_of_two_equal_judges_the_cheaper_is_suggested(measure, cheap):
    prices = {name: 1 if name == cheap else 20 for name in "ab"}
    configure(*(table("[[judge]]", name=name, model="gpt-x", input_price=prices[name]) for name in "ab"))
    choice = measure(list(simulated(200, lambda errs: dict.fromkeys("ab", errs(0.2)))))["choice"]
    assert (choice["priced"], choice["suggested"]["judges"], choice["suggested"]["cost"]) == (
        True,
        [cheap],
        1,
    )


def test_related_items_stay_together_and_add_no_certainty(measure):
    singles = list(simulated(120, lambda errs: {"a": errs(0.2), "b": errs(0.3)}))
    once = measure(singles)
    thrice = measure([one | {"id": f"{one['id']}/{copy}"} for one in singles for copy in range(3)])
    caught_once, caught_thrice = (each["choice"]["suggested"]["caught"] for each in (once, thrice))
    assert caught_thrice["hits"] == 3 * caught_once["hits"]
    assert caught_thrice["low"] == pytest.approx(caught_once["low"])


def test_the_panel_is_scored_on_items_that_did_not_choose_it(measure):
    random = Random(2)
    margins = []
    for _ in range(15):
        coins = [record(f"r{n}", n % 2, **{c: random.random() < 0.5 for c in "abcdefg"}) for n in range(80)]
        if choice := measure(coins)["choice"]:
            margins.append(
                choice["suggested"]["caught"]["value"] - choice["suggested"]["false_alarms"]["value"]
            )
    assert abs(sum(margins) / len(margins)) < 0.1


def test_real_votes_with_their_spares_fit_the_terminal(demur):
    ran = demur("judges", public_data("votes/llmbar.jsonl"))
    assert max(map(len, ran.out.splitlines())) <= 80
    assert "suggested  gpt-4/metrics_reference" in ran.out


def test_missing_truth_and_an_empty_ledger_are_explained(demur):
    unlabelled, empty = demur("judges", write_items(item("a", "ppp"))), demur("judges")
    assert (unlabelled.status, empty.status) == (2, 2)
    assert "runs.jsonl:1" in unlabelled.err
    assert "nobody has decided" in empty.err


@given(st.lists(st.integers(0, 300), min_size=3, max_size=3), st.integers(1, 300))
def test_the_statistics_agree_with_scipy(counts, more):
    both, first, second = sorted(counts)
    total = second + more
    peer = binomtest(first, total).proportion_ci(method="wilson")
    assert wilson(first / total, total) == pytest.approx((peer.low, peer.high), abs=1e-6)
    assert chance_of_overlap(both, first, second, total) == pytest.approx(
        hypergeom.sf(both - 1, total, first, second)
    )
