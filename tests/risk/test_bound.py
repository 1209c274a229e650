"""The escape bound holds at every look, whatever the order of the bad passes."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.core.evidence import Truth
from demur.risk.bounds import Audits, Stratum

RUNS, PASSES = 300, 150

ORDERS = {
    "steady": lambda place, found, draw: draw.random() < 0.3,
    "good, then bad": lambda place, found, draw: place > PASSES / 2,
    "bad until an audit sees it": lambda place, found, draw: place > 20 and not found,
    "bad only where audits are rare": lambda place, found, draw: place % 2 == 0 and draw.random() < 0.6,
}

strata = st.builds(
    lambda unaudited, good, bad, unanswered: Stratum(
        unaudited + good + bad + unanswered, good + bad + unanswered, good, bad
    ),
    st.integers(0, 3000),
    st.integers(1, 300),
    st.integers(0, 50),
    st.integers(1, 20),
)
ledgers = st.dictionaries(st.sampled_from([0.01, 0.1, 0.5]), strata, min_size=1).map(Audits)


def ever_broken(is_bad, draw):
    audits, escaped = Audits(), 0
    for place in range(PASSES):
        bad, chance = is_bad(place, audits.total.bad, draw), (0.1, 0.4)[place % 2]
        escaped += bad
        audits.at(chance).add(audited=draw.random() < chance, answer=Truth.BAD if bad else Truth.GOOD)
        if bad and audits.holds((escaped - 1) / (place + 1)):
            return True
    return False


@pytest.mark.parametrize("order", ORDERS)
def test_it_is_seldom_broken_at_any_look(order):
    broken = sum(ever_broken(ORDERS[order], random.Random(seed)) for seed in range(RUNS))
    assert broken <= 0.05 * RUNS


@pytest.mark.parametrize(
    ("passes", "rate", "slack"), [(1000, 0, 0.07), (5000, 0.1, 0.06), (10**6, 0.3, 0.01)]
)
def test_it_closes_in_on_the_truth(passes, rate, slack):
    audited, bad = passes // 10, round(passes / 10 * rate)
    assert rate < Audits({0.1: Stratum(passes, audited, audited - bad, bad)}).bound() < rate + slack


def test_it_is_exact_when_every_pass_is_audited():
    assert Audits({1.0: Stratum(40, 40, 37, 3)}).bound() == 3 / 40


def test_passes_that_could_not_be_audited_count_as_bad():
    assert Audits({0.0: Stratum(500), 1.0: Stratum(500, 500, 500)}).bound() == 0.5


@given(ledgers)
def test_an_unanswered_audit_counts_as_bad(audits):
    as_bad, as_good, chance = audits.copy(), audits.copy(), min(audits.by_chance)
    as_bad.at(chance).revise(None, Truth.BAD)
    as_good.at(chance).revise(None, Truth.GOOD)
    assert as_good.bound() < audits.bound() == as_bad.bound() <= 1


@given(ledgers, st.integers(0, 100))
def test_the_quick_test_agrees_with_the_bound(audits, percent):
    assert audits.holds(percent / 100) == (audits.bound() <= percent / 100)
