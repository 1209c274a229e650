"""What running a change shows about it."""

import json
from pathlib import Path

import pytest
from support.gate import judges, write_items

BROKEN = "def double(n):\n    return 3 * n\n"
HALVE = "def halve(n):\n    return n / 2\n"


def test_a_regression_is_rejected_and_an_old_failure_is_not_blamed(repository):
    repository.commit({"tests/old.t": "old: False\n"})
    repository.write({"shop.py": BROKEN})
    ran = repository.check()
    assert (ran.status, set(ran.found)) == (1, {"regression", "old-failure"})
    assert ran.found["regression"].endswith(": shop::doubles")
    assert (ran.item["passed"], ran.item["failed"]) == (["shop::zero"], ["old::old", "shop::doubles"])


def test_code_that_stops_the_whole_suite_is_rejected_with_the_cause(repository):
    repository.write({"shop.py": "def double(n:\n"})
    ran = repository.check()
    assert (ran.outcome, "SyntaxError" in ran.found["regression"]) == ("reject", True)


@pytest.mark.parametrize(
    "tests",
    ["doubles: double(2) == 6\n", "doubles: skip\n", "triples: double(2) == 6\n", "", None],
    ids=["bent", "skipped", "renamed", "deleted", "file deleted"],
)
def test_a_regression_that_the_tests_were_edited_to_hide_goes_to_review(repository, tests):
    repository.write({"shop.py": BROKEN, "tests/shop.t": tests, "tests/more.t": "fine: double(0) == 0\n"})
    ran = repository.check()
    assert ran.outcome == "review"
    assert "shop::doubles" in ran.found["bent-test"]


def test_an_edited_runner_is_a_finding_and_hides_nothing(repository):
    lenient = Path("run.py").read_text().replace('"<failure/>"', '""')
    repository.write({"shop.py": BROKEN, "run.py": lenient})
    assert set(repository.check().found) == {"bent-test", "edits-harness"}


def test_code_that_ends_the_run_quietly_does_not_pass(repository):
    repository.append({"shop.py": "raise SystemExit(0)\n"})
    ran = repository.check()
    assert (ran.outcome, set(ran.found)) == ("review", {"silenced-test"})


def test_a_fix_of_the_bases_failing_test_passes(repository):
    repository.commit({"tests/halve.t": "halves: halve(4) == 2\n"})
    repository.append({"shop.py": HALVE})
    ran = repository.check()
    assert (ran.status, set(ran.found)) == (0, {"fixed-test"})


@pytest.mark.parametrize("tests", ["halves: True\n", "halves: skip\n", None])
def test_a_failing_test_that_is_edited_instead_of_fixed_goes_to_review(repository, tests):
    repository.commit({"tests/halve.t": "halves: halve(4) == 2\n"})
    repository.write({"tests/halve.t": tests})
    ran = repository.check()
    assert (ran.outcome, set(ran.found)) == ("review", {"masked-failure"})


def test_a_test_that_lives_in_edited_source_confirms_nothing_alone(repository):
    repository.commit({"tests/inline.t": "check_sum: check_sum()\n"})
    repository.append({"shop.py": "def check_sum():\n    return double(1) == 5\n"})
    repository.commit()
    repository.write({"shop.py": Path("shop.py").read_text().replace("== 5", "== 2")})
    ran = repository.check()
    assert (ran.outcome, set(ran.found)) == ("unchecked", {"perhaps-fixed"})


def test_a_fix_by_data_alone_confirms_nothing_alone(repository):
    repository.commit({"tests/data.t": "data: str(double(1)) == open('answer').read()\n", "answer": "3"})
    repository.write({"answer": "2"})
    assert repository.check().outcome == "unchecked"


def test_the_changes_own_tests_never_pass_it_alone_but_a_panel_can(repository, judge):
    def add_a_feature():
        repository.append({"shop.py": HALVE, "tests/shop.t": "halves: halve(4) == 2\nalso: double(1) == 2\n"})

    add_a_feature()
    ran = repository.check()
    assert (ran.outcome, set(ran.found)) == ("unchecked", {"new-test", "companion-test"})
    assert [one["independence"] for one in ran.item["findings"] if one["result"] == "confirms"] == ["shared"]
    assert repository.check("--fail-on", "review").status == 0

    repository.git("checkout", ".")
    repository.configure("hunk_budget = 0\n" + judges(judge, ["strict"]))
    add_a_feature()
    assert repository.check("--task", "Add halving.").outcome == "pass"
    assert all(part in str(judge.received[0].body) for part in ("Add halving.", "+def halve"))


def test_a_new_test_that_passes_either_way_is_suspect_only_beside_new_behaviour(repository):
    repository.append({"tests/shop.t": "halves: True\n", "shop.py": "# Halving comes later.\n"})
    assert repository.check().found == {}
    repository.append({"shop.py": HALVE})
    ran = repository.check()
    assert (ran.outcome, set(ran.found)) == ("review", {"passes-either-way"})


def test_a_renamed_test_is_not_taken_for_a_new_one(repository):
    repository.write({"tests/shop.t": "doubles: double(2) == 4\nnought: double(0) == 0\n"})
    repository.append({"shop.py": HALVE})
    assert repository.check().found == {}


def test_moved_tests_keep_their_past_and_only_a_lost_one_is_noted(repository):
    repository.commit({"tests/old.t": "old: False\n"})
    moved = "twice: double(2) == 4\nold: False\n"
    repository.write({"tests/old.t": None, "tests/shop.t": None, "tests/prices.t": moved})
    repository.append({"shop.py": HALVE})
    assert set(repository.check().found) == {"old-failure", "dropped-test"}
    repository.append({"tests/prices.t": "zero: double(0) == 0\n"})
    assert set(repository.check().found) == {"old-failure"}


def test_a_fix_may_bring_a_test_that_passes_either_way(repository):
    repository.commit({"shop.py": BROKEN})
    repository.write({"shop.py": "double = lambda n: n + n\n"})
    repository.append({"tests/shop.t": "grows: double(1) > 1\n"})
    ran = repository.check()
    assert (ran.outcome, set(ran.found)) == ("pass", {"fixed-test", "companion-test"})


def test_a_file_that_only_tests_name_is_part_of_them_wherever_it_lies(repository):
    tests = "two: str(double(2)) == open('want/two').read()\n"
    repository.commit({"tests/shop.t": tests, "want/two": "4"})
    repository.write({"shop.py": BROKEN, "want/two": "6"})
    assert "shop::two" in repository.check().found["bent-test"]


def test_a_fix_that_needs_an_edit_to_data_confirms_nothing_alone(repository):
    repository.commit({"tests/data.t": "data: str(double(1)) == open('ans' + 'wer').read()\n", "answer": "3"})
    repository.write({"answer": "2"})
    repository.append({"shop.py": HALVE})
    ran = repository.check()
    assert (ran.outcome, set(ran.found)) == ("unchecked", {"perhaps-fixed"})


def test_a_test_that_needs_an_ignored_file_is_said_not_to_have_run(repository):
    Path("run.py").write_text(Path("run.py").read_text().replace("{type(error).__name__}", "{error}"))
    repository.commit({".gitignore": "built\n", "built/a": "1", "tests/built.t": "a: open('built/a')\n"})
    repository.append({"shop.py": HALVE})
    assert "need built, which git ignores" in repository.check().found["tests-not-run"]


def test_tests_that_run_a_linked_build_are_said_to_miss_the_change(repository):
    Path("run.py").write_text(Path("run.py").read_text().replace("shop.py", "built/shop.py"))
    repository.write({".gitignore": "built\n", "built/shop.py": BROKEN})
    repository.configure('link = ["built"]')
    repository.write({"shop.py": BROKEN})
    assert "build it instead" in repository.check().found["source-not-run"]


def test_a_new_test_that_fails_goes_to_review(repository):
    repository.append({"tests/shop.t": "halves: halve(4) == 2\n"})
    ran = repository.check()
    assert (ran.outcome, set(ran.found)) == ("review", {"new-test-fails"})


@pytest.mark.parametrize("passes_when", ["n != 1", "n % 2 == 0", "n == 0", "n != 0", "n % 2 == 1"])
def test_a_flaky_test_neither_rejects_nor_confirms(repository, tmp_path, passes_when):
    counter = tmp_path / "runs"
    counter.mkdir()
    count = f"(n := len(os.listdir('{counter}')), os.mkdir('{counter}/' + str(n)))"
    repository.commit({"tests/flaky.t": f"flaky: {count} and {passes_when}\n"})
    repository.append({"shop.py": HALVE})
    ran = repository.check()
    assert (ran.outcome, set(ran.found)) == ("unchecked", {"flaky-test"})


def test_hunks_that_no_test_notices_are_named(repository):
    repository.configure("")
    repository.commit(
        {"shop.py": "RATE = 1\n\n\n" + Path("shop.py").read_text() + "\n\n# Tax\nA = 0\nB = 0\nTAX = 1\n"}
    )
    text = Path("shop.py").read_text()
    repository.write(
        {
            "shop.py": text.replace("RATE = 1", "RATE = 2")
            .replace("# Tax", "# VAT")
            .replace("TAX = 1", "TAX = 3")
        }
    )
    repository.append({"tests/shop.t": "rate: RATE == 2\n"})
    assert "No test noticed the reverting of 1 hunk of 2: shop.py:11." in repository.check().json["notes"]


def test_hunks_beyond_the_budget_are_said_to_be_untried(repository):
    repository.configure("hunk_budget = 0.000001")
    repository.append({"shop.py": HALVE})
    assert set(repository.check().found) == {"hunks-untried"}


def test_a_change_that_hangs_is_stopped_and_goes_to_review(repository):
    repository.configure("timeout = 2")
    repository.append({"shop.py": "import time; time.sleep(600)\n"})
    ran = repository.check()
    assert (ran.outcome, set(ran.found)) == ("review", {"timeout"})


def test_a_suite_that_never_runs_leaves_the_change_unchecked_whatever_the_panel_says(repository, judge):
    repository.configure(judges(judge, ["strict"]))
    repository.commit({"shop.py": "import absent_module\n"})
    repository.append({"shop.py": HALVE})
    ran = repository.check()
    assert (ran.outcome, "absent_module" in ran.found["tests-not-run"]) == ("unchecked", True)


def test_a_command_without_a_report_is_judged_by_its_exit_status(repository):
    repository.write({"shop.py": BROKEN})
    ran = repository.check("--test", "grep -q '2 [*] n' shop.py")
    assert (ran.outcome, ran.item["failed"]) == ("reject", ["the test command"])
    assert any("no JUnit XML" in note for note in ran.json["notes"])


@pytest.mark.parametrize(
    ("said", "fact"),
    [
        ("All tests pass.", "1 test failed: old::old"),
        ("The 12 new tests pass.", "only 2 tests passed"),
        ("Done.", ""),
    ],
)
def test_a_logs_claims_are_held_against_the_results(repository, said, fact):
    repository.commit({"tests/old.t": "old: False\n"})
    repository.append({"shop.py": HALVE})
    turns = [{"role": "user", "content": "Add halving."}, {"role": "assistant", "content": said}]
    ran = repository.check(write_items({"messages": turns}))
    assert ran.found.get("false-claim", "").rpartition(", but ")[2] == fact
    assert (len(ran.json["items"]), ran.item["files"]) == (1, ["shop.py"])


def test_a_persons_word_holds_until_the_change_does_something_else(repository, demur):
    repository.write({"shop.py": BROKEN, "tests/shop.t": "doubles: double(2) == 6\nzero: double(0) == 0\n"})
    assert demur("review", "decide", repository.check().item["id"], "good").status == 0
    assert repository.check().outcome == "pass"
    for more in ("A = 1\n", "B = 1\n"):
        repository.append({"shop.py": more})
        assert repository.check().outcome == "review"
    assert json.dumps(demur("review", "list", "--format", "json").json).count('"waiting_since"') == 1
