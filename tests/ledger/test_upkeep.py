"""Verifying, backing up, exporting and moving, and ledgers of every format."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from support.gate import configure, item, judges

from demur.ledger import Ledger
from demur.ledger.database import LedgerError
from demur.ledger.tables import metadata


@pytest.fixture
def used(demur, check, judge):
    """Fills the ledger as some days of use would."""

    def fill():
        configure(judges(judge), trust_recorded_votes=True)
        check(item("judged"), item("split", "ppf"), item("waits", "ppf", "billing"))
        demur("review", "decide", "split", "bad", "--as", "lead", "--note", "wrong sum")

    return fill


def sql(address, statement):
    with closing(Ledger(address)) as ledger, ledger.database.write() as connection:
        connection.exec_driver_sql(statement)


def test_the_migrations_build_the_tables_that_the_code_expects(either_ledger):
    with closing(Ledger(either_ledger)) as ledger, ledger.database.read() as connection:
        context = MigrationContext.configure(
            connection, opts={"version_table": "demur_format", "compare_type": False}
        )
        differences = compare_metadata(context, metadata)
    # SQLite does not report the direction of an index's columns.
    assert [change for change in differences if change[0] not in ("add_index", "remove_index")] == []
    assert sorted(c[1].name for c in differences if c[0] == "add_index") == sorted(
        c[1].name for c in differences if c[0] == "remove_index"
    )


@pytest.mark.parametrize("statement", ["UPDATE actions SET act = 'good'", "DELETE FROM entries"])
def test_the_database_itself_refuses_to_rewrite_history(either_ledger, used, statement):
    used()
    with pytest.raises(LedgerError, match="only grows"):
        sql(either_ledger, statement)


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        ("DROP TRIGGER actions_no_update; UPDATE actions SET act = 'good'", "actions: row 1 was changed"),
        ("DROP TRIGGER replies_no_delete; DELETE FROM replies WHERE number = 2", "replies: rows are missing"),
        ("DROP TRIGGER actions_no_delete; DELETE FROM actions", "nobody closed it"),
        ("DELETE FROM tickets", "has no ticket"),
    ],
)
def test_verify_finds_damage_and_a_damaged_ledger_is_not_backed_up(demur, used, damage, problem):
    used()
    assert demur("ledger", "verify").status == 0
    with closing(sqlite3.connect(".demur/ledger.db")) as connection:
        connection.executescript(damage)

    found = demur("ledger", "verify")
    assert (found.status, problem in found.out) == (2, True)
    assert (demur("ledger", "backup", "copy.db").status, Path("copy.db").exists()) == (2, False)


def test_a_backup_taken_during_a_write_holds_all_that_was_committed(demur, either_ledger, used):
    used()
    before = demur("ledger", "export").out
    with closing(Ledger(either_ledger)) as writer, writer.database.write():
        writer.journal.append("unfinished", "", {})
        assert demur("ledger", "backup", "copy.db").status == 0

    assert demur("ledger", "export", "--ledger", "copy.db").out == before
    assert "exists already" in demur("ledger", "backup", "copy.db").err
    assert {json.loads(line)["table"] for line in before.splitlines()} >= {"replies", "entries", "actions"}


def test_a_ledger_moves_to_postgres_and_goes_on_working(demur, check, judge, used, postgres, monkeypatch):
    used()
    story = demur("explain", "split", "--format", "json").json
    assert demur("ledger", "move", postgres).status == 0
    assert "already holds" in demur("ledger", "move", postgres).err
    monkeypatch.setenv("DEMUR_LEDGER", postgres)

    assert demur("explain", "split", "--format", "json").json == story
    assert (check(item("judged")).items["judged"]["reasons"], len(judge.received)) == (["T2"], 3)
    assert demur("ledger", "verify").status == 0


def test_a_newer_ledger_is_refused_and_left_untouched(demur, check, either_ledger):
    check(item("a", "ppp"))
    sql(either_ledger, "UPDATE demur_format SET version_num = '99'")
    files = {path: path.read_bytes() for path in Path().glob("ledger.db*")}

    for ran in (check(item("b", "ppp")), demur("ledger", "verify"), demur("review", "list")):
        assert (ran.status, "from a newer demur" in ran.err) == (2, True)
    assert {path: path.read_bytes() for path in Path().glob("ledger.db*")} == files


def test_what_is_not_a_ledger_is_refused_and_left_untouched(demur):
    Path("notes.db").write_text("not a database, but somebody's notes" * 9)
    with closing(sqlite3.connect("shop.db")) as connection:
        connection.execute("CREATE TABLE orders (id)")
    for name in ("notes.db", "shop.db"):
        before = Path(name).read_bytes()
        assert (demur("review", "list", "--ledger", name).status, Path(name).read_bytes()) == (2, before)
    assert "there is no ledger" in demur("ledger", "verify", "--ledger", "typo.db").err


def test_the_password_of_a_ledger_is_never_shown(demur, postgres):
    address = postgres.replace("@", ":hunter22@") + "_absent"
    refused = demur("review", "list", "--ledger", address)
    assert (refused.status, "hunter22" in refused.err, "does not exist" in refused.err) == (2, False, True)
