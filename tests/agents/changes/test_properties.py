"""The pure parts: comparing results, and taking a diff apart."""

import difflib

from hypothesis import given
from hypothesis import strategies as st

from demur.agents.changes.comparison import CaseEffect, FourWays
from demur.agents.changes.hunks import reverted_hunks
from demur.agents.changes.results import CaseName, CaseResult, CaseStatus, RepeatedRuns, SuiteRun

PASSED, FAILED, SKIPPED = CaseStatus.PASSED, CaseStatus.FAILED, CaseStatus.SKIPPED
NAMES = [CaseName(group, name) for group in "ab" for name in "xy"]
AGAINST = {CaseEffect.REGRESSED, CaseEffect.BENT, CaseEffect.SILENCED}
suites = st.dictionaries(st.sampled_from(NAMES), st.sampled_from([PASSED, FAILED, SKIPPED]))


def runs(*results):
    return RepeatedRuns(
        [
            SuiteRun({name: CaseResult(status) for name, status in one.items()}, int(FAILED in one.values()))
            for one in results
        ]
    )


@given(suites, suites, suites)
def test_no_edit_to_the_tests_hides_a_break_or_earns_a_fix(base, now, old_tests):
    effects = FourWays(runs(base), runs(now), runs(old_tests)).effects()
    blamed = {name for effect in AGAINST for name in effects.get(effect, [])}
    for name in NAMES:
        broken = base.get(name) is PASSED and (old_tests.get(name) is not PASSED or now.get(name) is FAILED)
        assert name in blamed if broken else name not in blamed or name not in base
        fixed = base.get(name) is FAILED and old_tests.get(name) is PASSED and now.get(name) is not FAILED
        assert (name in effects.get(CaseEffect.FIXED, [])) == fixed


@given(suites, suites, suites)
def test_a_test_whose_runs_disagree_decides_nothing(base, now, again):
    both = runs(now, again)
    effects = FourWays(runs(base), both, both).effects()
    decisive = {name for effect in (*AGAINST, CaseEffect.FIXED) for name in effects.get(effect, [])}
    assert all(now.get(name) is again.get(name) for name in decisive)


lines = st.lists(st.sampled_from([b"a\n", b"b\r\n", b"c\x0c\n", b"\n"]), max_size=8)


@given(lines, lines)
def test_each_reverted_hunk_undoes_one_edit_and_keeps_the_rest(old, new):
    diff = b"".join(difflib.diff_bytes(difflib.unified_diff, old, new, n=0))
    edits = [edit for edit in difflib.SequenceMatcher(None, old, new).get_opcodes() if edit[0] != "equal"]
    assert [(hunk.line, hunk.content) for hunk in reverted_hunks(b"".join(old), b"".join(new), diff)] == [
        (start + 1, b"".join(new[:start] + old[old_start:old_end] + new[end:]))
        for _, old_start, old_end, start, end in edits
    ]
