"""The learned policy, deepening and max_escape, on synthetic votes."""

import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demur.core.evidence import Evidence, Finding, ProbeResult, Truth, Verdict, Vote
from demur.diagnostics.replay.simulation import PolicyRun, RecordedItem, Replay, ReplaySettings
from demur.risk.learning.model import RiskModel
from demur.risk.learning.regression import MOST_FEATURES

VERDICTS = {"p": Verdict.PASS, "f": Verdict.FAIL, "a": Verdict.ABSTAIN}


def case(pattern, bad, item_class="any", confidence=None):
    """Three votes for the panel, then the spares'."""
    votes = [Vote(f"j{seat}", VERDICTS[letter], confidence) for seat, letter in enumerate(pattern)]
    spares = {vote.judge: vote for vote in votes[3:]}
    return RecordedItem(Evidence(item_class, tuple(votes[:3])), spares, Truth.BAD if bad else Truth.GOOD)


def play(cases, *policies, **chosen):
    played = Replay(
        ReplaySettings(**chosen), [PolicyRun(policy, ReplaySettings(**chosen)) for policy in policies]
    )
    for one in cases:
        played.take(one)
    return played.trials


def blind_spot(count, weak="weak", seed=0):
    """The panel splits at random, and passes bad work in one class of four."""
    draw = random.Random(seed)
    for _ in range(count):
        item_class = draw.choice(["weak", "b", "c", "d"])
        bad = draw.random() < (0.7 if item_class == weak else 0.03)
        yield case("ppf" if draw.random() < 0.3 else "ppp", bad, item_class)


def one_good_spare(count):
    """Of four spare judges, only j5 sees what the panel misses."""
    draw = random.Random(1)
    for _ in range(count):
        bad = draw.random() < 0.2
        fails = [draw.random() < chance for chance in (0.3, 0.2, 0.2, 0.9 if bad else 0.05, 0.2)]
        yield case("pp" + "".join("f" if failed else "p" for failed in fails), bad)


any_cases = st.lists(
    st.builds(
        case,
        st.text("pppfa", min_size=1, max_size=7),
        st.booleans(),
        st.sampled_from("abc"),
        st.none() | st.floats(0, 1),
    ),
    min_size=30,
    max_size=80,
)


@settings(max_examples=25)
@given(any_cases, st.just("D") | st.floats(0, 1))
def test_load_and_calls_are_within_budget_at_every_moment(cases, budget):
    chosen = ReplaySettings(budget=budget, deepen=True, audit=0.5)
    played = Replay(chosen, [d := PolicyRun("D", chosen), learned := PolicyRun("learned", chosen)])
    for one in cases:
        played.take(one)
        assert learned.escalated <= (d.escalated if budget == "D" else budget * played.accepted + 1e-6)
        assert learned.extra_calls <= 2 * played.accepted


@settings(max_examples=25)
@given(any_cases)
def test_with_no_truths_it_is_d(cases):
    d, learned = (
        PolicyRun("D", ReplaySettings()),
        PolicyRun("learned", ReplaySettings(frozen=True, deepen=True)),
    )
    for one in filter(lambda one: one.evidence.accepted, cases):
        assert learned.take(one, drawn=False) == d.take(one, drawn=False)


@pytest.mark.parametrize("budget", [0, 0.1, 0.5, 1])
def test_it_spends_its_budget(budget):
    (learned,) = play(blind_spot(400), "learned", budget=budget)
    assert budget * 400 - 12 <= learned.escalated <= budget * 400


def test_it_finds_the_class_that_the_panel_is_blind_to():
    d, learned = play(blind_spot(600), "D", "learned")
    assert learned.caught > 2 * d.caught


def test_it_follows_a_blind_spot_that_moves():
    before, after = list(blind_spot(1000)), list(blind_spot(600, "b", seed=1))
    (at_the_move,), (at_the_end,) = play(before, "learned"), play(before + after, "learned")
    assert at_the_end.caught - at_the_move.caught > 0.55 * sum(one.is_miss for one in after)


def test_it_keeps_what_matters_among_more_classes_than_it_has_room_for():
    cases = [
        one
        if one.evidence.item_class == "weak"
        else replace(one, evidence=Evidence(f"{place}", one.evidence.votes))
        for place, one in enumerate(blind_spot(4 * MOST_FEATURES))
    ]
    d, learned = play(cases, "D", "learned")
    assert learned.caught > 2 * d.caught


class Till(dict):
    """Spare votes that note each time one is looked at."""

    def __init__(self, votes, sold):
        super().__init__(votes)
        self.sold = sold

    def __getitem__(self, judge):
        self.sold.append(judge)
        return super().__getitem__(judge)


def test_deepening_finds_the_spare_that_errs_differently_and_pays_for_every_vote():
    sold, cases = [], list(one_good_spare(500))
    (plain,) = play(cases, "learned")
    (deep,) = play([replace(one, spares=Till(one.spares, sold)) for one in cases], "learned", deepen=True)
    assert deep.caught > 1.8 * plain.caught
    assert max(set(sold), key=sold.count) == "j5"
    assert (plain.extra_calls, deep.extra_calls) == (0, len(sold))


def test_what_it_was_not_shown_cannot_change_its_choices():
    first, second = (PolicyRun("learned", ReplaySettings(deepen=True)) for _ in range(2))
    for place, one in enumerate(one_good_spare(300)):
        sold, drawn = [], place % 10 == 0
        escalated = first.take(replace(one, spares=Till(one.spares, sold)), drawn=drawn)
        spares = {
            judge: vote if judge in sold else Vote(judge, Verdict.FAIL) for judge, vote in one.spares.items()
        }
        truth = one.truth if escalated or drawn else Truth.BAD
        assert second.take(RecordedItem(one.evidence, spares, truth), drawn=drawn) == escalated


@pytest.mark.parametrize("policy", ["D", "learned"])
def test_max_escape_escalates_more_until_the_bound_holds(policy):
    (free,) = play(blind_spot(1500), policy, budget=0.05, audit=0.2)
    (guarded,) = play(blind_spot(1500), policy, budget=0.05, audit=0.2, max_escape=0.15)
    assert guarded.audits.bound() <= 0.15 < free.audits.bound()
    assert free.escalated < guarded.escalated < 0.7 * 1500


def test_max_escape_lets_passes_resume_once_the_work_is_good():
    spell = [case("ppp", place % 2) for place in range(200)]
    (during,) = play(spell, "D", max_escape=0.1)
    (after,) = play(spell + [case("ppp", False)] * 1500, "D", max_escape=0.1)
    assert (during.escalated, during.audits.holds(0.1)) == (200, False)
    assert after.audits.total.passes > 1000
    assert after.audits.holds(0.1)


def test_a_known_reversal_raises_the_risk_but_its_miss_counts_once():
    model, evidence = RiskModel(), case("ppp", True, "refund").evidence

    def risk(*known):
        return model.estimate(model.read(evidence), set(known)).risk

    assert risk("refund") > risk("billing") == risk()
    model.learn(evidence, Truth.BAD)
    assert risk("refund") == risk()


def test_findings_bear_on_the_risk_unless_they_are_in_shadow():
    model, evidence = RiskModel(), case("ppp", True).evidence

    def risk(*findings):
        return model.estimate(model.read(replace(evidence, findings=findings)), set()).risk

    suspicion, confirmation = (
        Finding("probe", result, "") for result in (ProbeResult.SUSPECTS, ProbeResult.CONFIRMS)
    )
    assert risk(confirmation) < risk() == risk(replace(suspicion, shadow=True)) < risk(suspicion)
