"""The escape bound holds at every look, whatever the order of the bad passes."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import hypergeom

from demur.core.evidence import Truth
from demur.risk.bounds import AuditSample, PassCounts, Stratum

RUNS, PASSES = 150, 150

ORDERS = {
    "steady": lambda place, found, draw: draw.random() < 0.3,
    "good, then bad": lambda place, found, draw: place > PASSES / 2,
    "bad until an audit sees it": lambda place, found, draw: place > 20 and not found,
    "bad only where audits are rare": lambda place, found, draw: place % 2 == 0 and draw.random() < 0.6,
}

counts = st.builds(
    lambda unaudited, good, bad, unanswered: PassCounts(
        unaudited + good + bad + unanswered, good + bad + unanswered, good, bad
    ),
    st.integers(0, 3000),
    st.integers(1, 300),
    st.integers(0, 50),
    st.integers(1, 20),
)
ledgers = st.dictionaries(
    st.tuples(st.sampled_from([0.01, 0.1, 0.5]), st.sampled_from([None, 0.05])),
    counts,
    min_size=1,
    max_size=3,
).map(lambda found: AuditSample([Stratum(*key, value) for key, value in found.items()]))


def sample(*counts, chance=0.1, target=None):
    return AuditSample([Stratum(chance, target, PassCounts(*counts))])


def ever_broken(is_bad, draw):
    """The target is set, changed and dropped on the way."""
    audits, escaped = AuditSample(), 0
    for place in range(PASSES):
        bad, chance = is_bad(place, audits.total.bad, draw), (0.1, 0.4)[place % 2]
        escaped += bad
        audited, truth = draw.random() < chance, Truth.BAD if bad else Truth.GOOD
        audits.at(chance, (0.25, 0.1, None)[place // 50]).add(
            audited=audited, answer=truth if audited else None
        )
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
    assert rate < sample(passes, audited, audited - bad, bad).bound() < rate + slack


def test_it_is_exact_when_every_pass_is_audited():
    assert sample(40, 40, 37, 3, chance=1).bound() == 3 / 40


def test_passes_that_could_not_be_audited_count_as_bad():
    assert (
        AuditSample([Stratum(0, None, PassCounts(500)), Stratum(1, None, PassCounts(500, 500, 500))]).bound()
        == 0.5
    )


@given(ledgers)
def test_an_unanswered_audit_counts_as_bad(audits):
    as_bad, as_good = audits.copy(), audits.copy()
    as_bad.strata[0].counts.revise(None, Truth.BAD, audited=True)
    as_good.strata[0].counts.revise(None, Truth.GOOD, audited=True)
    assert as_good.bound() < audits.bound() == as_bad.bound() <= 1


@given(ledgers, st.integers(0, 100))
def test_the_quick_test_agrees_with_the_bound(audits, percent):
    assert audits.holds(percent / 100) == (audits.bound() <= percent / 100)


def test_neither_bound_is_below_what_people_have_found():
    found = sample(1000, 100, 100, 0, 300)
    assert (found.bound(), found.exact_bound(), found.holds(0.29), found.holds(0.3)) == (
        0.3,
        0.3,
        False,
        True,
    )


def test_a_target_set_beforehand_is_shown_sooner():
    assert sample(1500, 150, 148, 2, target=0.05).holds(0.05)
    assert not sample(1500, 150, 148, 2).holds(0.05)


@given(st.integers(0, 3000), st.integers(1, 300), st.integers(0, 40))
def test_the_exact_bound_is_the_hypergeometric_one(unaudited, good, bad):
    passes, audited = unaudited + good + bad, good + bad
    most = round(sample(passes, audited, good, bad).exact_bound() * passes)
    assert hypergeom.cdf(bad, passes, most, audited) > 0.05 - 1e-9
    assert most == passes - good or hypergeom.cdf(bad, passes, most + 1, audited) <= 0.05 + 1e-9


def test_there_is_no_exact_bound_while_an_audit_is_open():
    assert sample(100, 10, 9).exact_bound() is None


def test_the_audits_that_are_forecast_are_enough_and_not_many_too_many():
    more = sample(400, 40, 30, target=0.05).audits_needed(0.05, 0.1)

    def after(answers):
        audited = 30 + answers
        return sample(10 * audited, audited, audited, target=0.05).holds(0.05)

    assert (after(more), after(more - 5)) == (True, False)


@pytest.mark.parametrize(
    ("audits", "chance", "needed"),
    [(sample(1000, 100, 94, 6), 0.1, None), (sample(100), 0, None), (sample(2000, 200, 200), 0.1, 0)],
)
def test_a_target_may_be_out_of_reach_or_reached(audits, chance, needed):
    assert audits.audits_needed(0.05, chance) == needed
