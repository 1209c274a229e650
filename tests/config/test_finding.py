"""Which config and which ledger apply, and who may read the ledger."""

import os
import sqlite3
import stat
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from support.gate import configure, item, table, write_items

import demur as api
from demur.config.loading import load_config

NO_ANSWER = table("[[check]]", not_contains="Answer")
STRANGER = 54321
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another user")


@pytest.fixture
def below(tmp_path, monkeypatch):
    """The test runs two folders below a config that rejects every item."""
    configure(NO_ANSWER)
    folder = tmp_path / "agent" / "runs"
    folder.mkdir(parents=True)
    monkeypatch.chdir(folder)
    return folder


def test_the_nearest_config_upward_applies_with_its_ledger(below, check, demur, tmp_path):
    assert check(item("a", "ppp")).status == 1
    assert api.check(item("b", "ppp")).items[0].outcome == "reject"
    assert (tmp_path / ".demur/ledger.db").exists()
    assert not (below / ".demur").exists()
    assert "Rejected" in demur("report").out


def test_a_nearer_config_wins(below, check):
    (below.parent / "demur.toml").write_text("")
    assert check(item("a", "ppp")).status == 0
    assert (below.parent / ".demur/ledger.db").exists()


@pytest.mark.parametrize("boundary", ["repository", "worktree", "home"])
def test_the_search_stops_at_a_repository_root_and_at_home(below, monkeypatch, boundary):
    if boundary == "repository":
        (below.parent / ".git").mkdir()
    elif boundary == "worktree":
        (below.parent / ".git").write_text("gitdir: elsewhere")
    else:
        monkeypatch.setenv("HOME", str(below.parent))
    assert load_config().path is None
    (below.parent / "demur.toml").write_text("")
    assert load_config().path == below.parent / "demur.toml"


def test_only_a_config_that_the_user_gave_is_named(below, tmp_path):
    assert not load_config().named
    assert load_config(tmp_path / "demur.toml").named


def test_a_link_to_a_config_that_is_gone_is_an_error(check):
    Path("demur.toml").symlink_to("gone.toml")
    assert check(item("a", "ppp")).status == 2


@as_root
def test_a_strangers_config_above_does_not_apply_and_that_is_said(below, check, tmp_path):
    os.chown(tmp_path / "demur.toml", STRANGER, STRANGER)
    ran = check(item("a", "ppp"))
    assert (ran.status, "belongs to another user" in ran.err) == (0, True)
    assert not (tmp_path / ".demur").exists()


@as_root
def test_in_another_users_project_the_config_must_be_named(below, check, tmp_path):
    for path in (tmp_path / "demur.toml", below):
        os.chown(path, STRANGER, STRANGER)
    refused = check(item("a", "ppp"))
    assert (refused.status, "--config" in refused.err) == (2, True)
    assert check(item("a", "ppp"), options=("--config", tmp_path / "demur.toml")).status == 1


def test_a_ledger_in_the_working_folder_stays_with_a_named_config(below, check, demur):
    check(item("a", "ppf"), options=("--ledger", ".demur/ledger.db"))
    assert "Rejected" in demur("report", "--config", "../../demur.toml").out
    assert "--ledger .demur/ledger.db" in demur("status").err


READERS = ["status", "review list", "reversals list", "probes", "report", "explain a", "checkpoint list"]


@pytest.mark.parametrize("command", [*READERS, "review decide a good", "ledger verify", "judges", "replay"])
def test_a_mistyped_ledger_is_an_error_and_is_not_created(demur, command):
    ran = demur(*command.split(), "--ledger", "typo/ledger.db")
    assert (ran.status, "there is no ledger at typo/ledger.db" in ran.err) == (2, True)
    assert not Path("typo").exists()


def test_an_empty_database_is_no_ledger(demur, postgres):
    assert "there is no ledger" in demur("status", "--ledger", postgres).err
    assert demur("status", "--ledger", postgres).status == 2


def test_reading_and_dry_runs_leave_no_ledger_in_a_new_project(demur):
    listed = demur("review", "list")
    assert (listed.status, "no ledger at .demur/ledger.db yet" in listed.err) == (0, True)
    assert demur("check", write_items(item("a")), "--dry-run").status == 0
    assert not Path(".demur").exists()


def mode(path):
    return stat.S_IMODE(Path(path).stat().st_mode)


def test_the_ledger_and_its_copies_are_private_and_git_ignores_it(check, demur):
    subprocess.run(["git", "init", "-q"], check=True)
    check(item("a", "ppp"))
    listed = subprocess.run(["git", "status", "--porcelain"], check=True, capture_output=True, text=True)
    demur("ledger", "backup", "backup.db")
    demur("ledger", "export", "rows.jsonl")

    assert listed.stdout == "?? runs.jsonl\n"
    assert [*map(mode, (".demur", ".demur/ledger.db", "backup.db", "rows.jsonl"))] == [0o700, *3 * [0o600]]


@pytest.mark.parametrize(("before", "after"), [(0o644, 0o600), (0o664, 0o660), (0o640, 0o640)])
def test_an_older_ledger_is_closed_to_others_and_keeps_a_group_that_was_let_in(check, demur, before, after):
    check(item("a", "ppp"))
    Path(".demur/.gitignore").unlink()
    Path(".demur/ledger.db").chmod(before)
    demur("status")
    assert (mode(".demur/ledger.db"), Path(".demur/.gitignore").exists()) == (after, True)


def test_a_database_that_is_no_ledger_keeps_its_mode(demur):
    with closing(sqlite3.connect("shop.db")) as shop:
        shop.execute("CREATE TABLE orders (id)")
    before = mode("shop.db")
    assert (demur("status", "--ledger", "shop.db").status, mode("shop.db")) == (2, before)
