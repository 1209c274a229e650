"""What holds for any evidence under any fixed policy."""

from dataclasses import replace

from hypothesis import given
from hypothesis import strategies as st

from demur.core.evidence import Advice, Evidence, Finding, Independence, ProbeResult, Verdict, Vote
from demur.core.policies import FIXED_POLICIES, FixedPolicy
from demur.core.routing import Outcome, route

votes = st.builds(Vote, st.just("j"), st.sampled_from(Verdict), st.none() | st.floats(0, 1))
findings = st.builds(
    Finding,
    st.just("probe"),
    st.sampled_from(ProbeResult),
    st.just(""),
    independence=st.sampled_from(Independence),
    shadow=st.booleans(),
    distrusted=st.booleans(),
)
evidence = st.builds(
    Evidence,
    st.sampled_from("ab"),
    votes=st.lists(votes, max_size=4).map(tuple),
    findings=st.lists(findings, max_size=3).map(tuple),
)
policies = st.sampled_from(list(FIXED_POLICIES)).map(FixedPolicy)
known = st.sets(st.sampled_from("ab"))


@given(evidence, policies, known)
def test_nothing_passes_for_lack_of_evidence(evidence, policy, known):
    if route(evidence, policy, known).outcome is Outcome.PASS:
        confirmations = [f for f in evidence.found(ProbeResult.CONFIRMS) if not f.distrusted]
        assert evidence.unanimous_pass or any(
            f.independence is not Independence.SHARED for f in confirmations
        )
        assert not evidence.count(Verdict.FAIL)
        assert not evidence.found(ProbeResult.SUSPECTS)


@given(evidence, policies, known)
def test_a_refutation_outranks_everything(evidence, policy, known):
    refuted = replace(evidence, findings=(*evidence.findings, Finding("probe", ProbeResult.REFUTES, "")))
    assert route(refuted, policy, known).outcome is Outcome.REJECT


@given(evidence, policies, known, st.randoms())
def test_the_order_of_judges_and_probes_changes_nothing(evidence, policy, known, random):
    shuffled = replace(
        evidence,
        votes=tuple(random.sample(evidence.votes, len(evidence.votes))),
        findings=tuple(random.sample(evidence.findings, len(evidence.findings))),
    )
    assert route(shuffled, policy, known) == route(evidence, policy, known)


@given(evidence, policies, known)
def test_findings_in_shadow_change_nothing(evidence, policy, known):
    live = replace(evidence, findings=tuple(f for f in evidence.findings if not f.shadow))
    assert route(live, policy, known) == route(evidence, policy, known)


@given(evidence, policies, known)
def test_an_objection_can_only_call_for_review(evidence, policy, known):
    before = route(evidence, policy, known).outcome
    after = route(replace(evidence, advice=(Advice("model", True, "", 1.0),)), policy, known).outcome
    assert after is (Outcome.REJECT if before is Outcome.REJECT else Outcome.REVIEW)


@given(evidence, policies)
def test_a_known_reversal_can_only_turn_a_pass_into_a_review(evidence, policy):
    before, after = (route(evidence, policy, known).outcome for known in (set(), {evidence.item_class}))
    assert after is before or (before, after) == (Outcome.PASS, Outcome.REVIEW)
