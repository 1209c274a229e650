"""Tests whose names vary, and the entries that runners write for a file that does not load."""

from pathlib import Path

import pytest
from defusedxml import ElementTree

from demur.agents.changes.comparison import CaseEffect, FourWays
from demur.agents.changes.names import VaryingNames
from demur.agents.changes.results import CaseName, RepeatedRuns, SuiteRun, read_cases

UNLOADED = {
    "node": '<testcase classname="test" name="test/a.test.js"><failure/></testcase>',
    "vitest": '<testcase classname="a.test.ts" name="a.test.ts"><failure/></testcase>',
    "jest": '<testcase classname="Test suite failed to run" name="a.test.js"><error/></testcase>',
    "gotestsum": '<testcase classname="" name="TestMain"><failure/></testcase>',
}


def passing(*names):
    return "".join(f'<testcase classname="shop" name="{name}"/>' for name in names)


def run(cases):
    found = read_cases([ElementTree.fromstring(f"<testsuite>{cases}</testsuite>")], "/copy")
    return SuiteRun(found, int("<failure" in cases or "<error" in cases))


@pytest.mark.parametrize("entry", UNLOADED.values(), ids=UNLOADED)
def test_the_tests_of_a_file_that_loads_only_with_the_change_need_it(entry):
    old, broken, new = (
        RepeatedRuns([run(passing("other") + more)]) for more in ("", entry, passing("halves"))
    )
    assert FourWays(broken, new, new).effects() == {CaseEffect.FIXED: [CaseName("shop", "halves")]}
    assert list(FourWays(old, new, old, broken).effects()) == [CaseEffect.NEEDS_THE_CHANGE]
    assert CaseEffect.FIXED not in FourWays(broken, new, broken).effects()


@pytest.mark.parametrize(
    ("names", "family"),
    [
        (["key[a1]", "key[a2]", "key[f0]"], "key[…]"),
        (["at 12:00:01 sharp", "at 12:00:02 sharp", "at 13:10:00 sharp"], "at …"),
        (["TestKey/abc", "TestKey/abd", "TestKey/xyz"], "TestKey/…"),
    ],
)
def test_names_that_vary_are_one_family_which_leaves_steady_names_alone(names, family):
    first, second, third = (run(passing("key[0]", name)) for name in names)
    assert [name.name for name in VaryingNames.between(first, second).folded(third).cases] == [
        "key[0]",
        family,
    ]


def test_a_regression_under_a_varying_name_is_rejected(repository):
    runner = Path("run.py").read_text().replace('name="{name}"', 'name="{name}[{os.urandom(8).hex()}]"')
    repository.commit({"run.py": runner})
    repository.write({"shop.py": "def double(n):\n    return 3 * n\n"})
    ran = repository.check()
    assert (set(ran.found), ran.item["failed"]) == ({"regression"}, ["shop::doubles[…]"])


def test_an_old_failure_hides_no_regression_of_its_namesake():
    failing = '<testcase classname="shop" name="adds"><failure/></testcase>'
    base, broken = (RepeatedRuns([run(failing + more)]) for more in (passing("adds"), failing))
    assert list(FourWays(base, base, base).effects()) == [CaseEffect.OLD_FAILURE]
    assert list(FourWays(base, broken, broken).effects()) == [CaseEffect.REGRESSED]
    assert list(FourWays(base, base, broken).effects()) == [CaseEffect.BENT]


def test_the_time_in_a_suites_name_is_no_part_of_a_tests_name():
    suite = f'<testsuite name="shop-20260101120000">{passing("adds")}</testsuite>'
    assert list(run(suite).cases) == [CaseName("shop", "adds")]
