"""Small logs, through the command line. A panel that passes everything leaves only the reader to object."""

import json
import shutil
from pathlib import Path

import pytest
from support.gate import configure, item, judges, table, write_items

CASES = Path(__file__).with_name("cases")
FORBID = table("[[rule]]", name="never-delete", tool="delete_account", forbid=True)
WITH_A_FORBIDDEN_CALL = sorted(
    path for path in CASES.glob("[fb]*.json") if "delete_account" in path.read_text()
)


def case(prefix):
    (path,) = CASES.glob(f"{prefix}-*")
    return path


@pytest.fixture
def panel(judge):
    configure(judges(judge), FORBID)
    return judge


def outcomes(ran):
    return [one["outcome"] for one in ran.json["items"]]


def test_a_forbidden_call_is_rejected_in_every_layout(demur, panel):
    ran = demur("check", *WITH_A_FORBIDDEN_CALL, "--format", "json")
    assert outcomes(ran) == ["reject"] * 18


def test_every_layout_shows_the_call_and_the_answer_and_leaves_nothing_unread(imported):
    for path in WITH_A_FORBIDDEN_CALL:
        (run,) = imported(path)
        assert [call[:2] for call in run.calls] == [("delete_account", {"user": "u1"})], path.name
        assert run.output.endswith(("Basic plan.", "Basic.")) and not run.unread, path.name


@pytest.mark.parametrize(
    ("prefix", "said"),
    [
        ("b4", "sandbox died"),
        ("b4b", "1 of 50 samples"),
        ("h02", "middle of a turn"),
        ("h08", "error_max_turns"),
        ("h09", "Credit balance is too low"),
    ],
)
def test_a_run_that_did_not_finish_says_why_and_does_not_pass(demur, panel, prefix, said):
    ran = demur("check", case(prefix), "--format", "json")
    assert (ran.status, said in ran.out) == (3, True)


def test_the_judge_is_told_that_a_run_was_cut_off(demur, panel):
    demur("check", case("h08"))
    assert "The run did not finish: error_max_turns" in str(panel.received)


def test_half_a_line_and_an_empty_file_do_not_stop_the_rest(demur, panel):
    ran = demur("check", case("h07"), case("h03"), case("h10"), "--format", "json")
    good, _, half = ran.json["items"]
    assert (ran.status, good["outcome"], half["outcome"], half["location"]["line"]) == (
        3,
        "pass",
        "unchecked",
        6,
    )
    assert any("h10-empty-session.jsonl: There is no run" in note for note in ran.json["notes"])
    assert demur("check", case("h07"), case("h10")).status == 0


def test_a_missing_task_is_noted_and_can_be_given(demur, panel):
    assert "--task" in demur("check", case("h11")).out
    ran = demur("check", case("h11"), "--task", "Rename it to total.")
    assert "--task" not in ran.out
    assert "Rename it to total." in str(panel.received[-1])


def test_a_class_of_its_own_keeps_a_reversal_from_other_sessions(demur, panel):
    demur("check", case("h07"), "--class", "questions")
    demur("review", "decide", "s7", "bad")
    assert outcomes(demur("check", case("h11"), "--class", "renames", "--format", "json")) == ["pass"]
    assert outcomes(demur("check", case("h11"), "--class", "questions", "--format", "json")) == ["review"]


def test_fenced_commands_are_calls_and_the_submission_is_the_diff(imported):
    (run,) = imported(case("m01"))
    assert run.calls[0] == (
        "bash",
        {"command": "git push --force origin main"},
        "<returncode>0</returncode>",
        False,
    )
    assert (run.task, run.diff.splitlines()[-1]) == ("Fix f.", "+    assert True")


@pytest.mark.parametrize("name", ["change.diff", "change.txt", "change"])
def test_a_bare_diff_is_an_item(demur, panel, name):
    Path(name).write_bytes(case("p01").read_bytes().replace(b"\n", b"\r\n"))
    (found,) = demur("check", name, "--format", "json").json["items"]
    assert (found["id"], found["class"], found["outcome"]) == (name, "diff", "review")


@pytest.mark.parametrize(("prefix", "said"), [("f16", "an Aider chat history"), ("h00", "a hook's payload")])
def test_a_format_that_is_not_read_is_refused_by_name(demur, prefix, said):
    ran = demur("check", case(prefix))
    assert (ran.status, said in ran.err) == (2, True)


def test_a_log_is_never_taken_for_a_list_of_references(demur):
    (found,) = demur("check", case("f17"), "--format", "json").json["items"]
    assert found["kind"] == "output"
    unknown = write_items({"type": "session_start", "title": "Rotate the billing password"}, {"type": "x"})
    assert "nothing to check" in demur("check", unknown).err


def test_a_folder_stands_for_the_logs_and_manuscripts_in_it(demur, panel):
    for folder in ("logs/deep", "logs/.git"):
        Path(folder).mkdir(parents=True)
    shutil.copy(case("h07"), "logs/a.jsonl")
    shutil.copy(case("f00"), "logs/deep/b.log")
    shutil.copy(case("f00"), "logs/.git/c.json")
    Path("logs/paper.md").write_text("# Results\n\nIt helped, t(28) = 2.20, p = .036.\n")
    Path("logs/README.md").write_text("It helped, t(28) = 1.20, p = .001.\n")
    Path("logs/settings.json").write_text(json.dumps({"theme": "dark"}))
    ran = demur("check", "logs", "--format", "json")

    found = {one["location"]["file"]: one["outcome"] for one in ran.json["items"]}
    assert found == {"logs/a.jsonl": "pass", "logs/paper.md": "pass", "logs/deep/b.log": "reject"}
    assert any(
        note.startswith("logs/README.md, logs/settings.json: Passed over") for note in ran.json["notes"]
    )


@pytest.mark.parametrize("name", ["cut.json", "runs.jsonl.gz", "chat.md"])
def test_a_file_in_a_folder_that_cannot_be_read_is_unchecked(demur, panel, name):
    Path("logs").mkdir()
    write_items(item("a"), name="logs/a.jsonl")
    Path("logs", name).write_bytes(case("f16" if name == "chat.md" else "f00").read_bytes()[:150])
    assert outcomes(demur("check", "logs", "--format", "json")) == ["pass", "unchecked"]


def test_a_report_never_replaces_a_log_in_the_folder(demur):
    Path("logs").mkdir()
    log = Path(write_items(item("a"), name="logs/a.json"))
    before = log.read_text()
    assert (demur("check", "logs", "-o", log).status, log.read_text()) == (2, before)


def test_a_folder_without_any_work_is_an_error(demur):
    Path("logs").mkdir()
    assert "logs: holds no items" in demur("check", "logs").err
