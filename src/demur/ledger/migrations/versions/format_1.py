"""The first format. It repeats `tables.py` on purpose: a released migration never changes."""

from alembic import op

revision = "1"
down_revision = None

TEXT, WHOLE, REAL, FLAG = (f"{kind} NOT NULL" for kind in ("TEXT", "INTEGER", "DOUBLE PRECISION", "BOOLEAN"))

LOGS = {
    "journal": f"topic {TEXT}, subject {TEXT}, body {TEXT}",
    "items": f"key {TEXT}, body {TEXT}",
    "replies": f"key {TEXT}, reusable {FLAG}, body {TEXT}",
    "entries": f"run {TEXT}, position {WHOLE}, item_key {TEXT}, item_id {TEXT}, kind {TEXT}, "
    f"item_class {TEXT}, outcome {TEXT}, body {TEXT}",
    "actions": f"item_key {TEXT}, entry {WHOLE}, act {TEXT}, author {TEXT}, note {TEXT}, assignee TEXT",
    "reversals": f"item_class {TEXT}, change {TEXT}, author {TEXT}, note {TEXT}, item_key TEXT",
}

STATEMENTS = (
    f"CREATE TABLE tickets (item_key {TEXT} PRIMARY KEY, state {TEXT}, item_id {TEXT}, file {TEXT}, "
    f"kind {TEXT}, item_class {TEXT}, entry {WHOLE}, priority {REAL}, opened_at {REAL}, audit {FLAG}, "
    f"holder TEXT, held_until {REAL}, version {WHOLE})",
    f"CREATE TABLE meters (name {TEXT} PRIMARY KEY, value {REAL})",
    "CREATE INDEX journal_subject ON journal (topic, subject)",
    "CREATE UNIQUE INDEX items_key ON items (key)",
    "CREATE INDEX replies_key ON replies (key)",
    "CREATE UNIQUE INDEX entries_place ON entries (run, position)",
    "CREATE INDEX entries_item_id ON entries (item_id)",
    "CREATE INDEX entries_item_key ON entries (item_key)",
    "CREATE INDEX actions_item_key ON actions (item_key)",
    "CREATE INDEX tickets_order ON tickets (state, priority DESC, entry)",
    "CREATE INDEX tickets_class ON tickets (item_class, state, priority DESC, entry)",
    "CREATE INDEX tickets_kind ON tickets (kind, state, priority DESC, entry)",
    "CREATE INDEX tickets_holder ON tickets (holder, state, priority DESC, entry)",
    "CREATE INDEX tickets_age ON tickets (state, opened_at)",
    "CREATE INDEX tickets_item_id ON tickets (item_id)",
)


def upgrade() -> None:
    for name, columns in LOGS.items():
        op.execute(f"CREATE TABLE {name} (number {WHOLE} PRIMARY KEY, at {REAL}, seal {TEXT}, {columns})")
    for statement in STATEMENTS:
        op.execute(statement)
    if op.get_bind().dialect.name == "sqlite":
        refuse = "BEGIN SELECT RAISE(ABORT, 'the ledger only grows'); END"
    else:
        op.execute(
            "CREATE OR REPLACE FUNCTION demur_only_grows() RETURNS trigger LANGUAGE plpgsql "
            "AS $$ BEGIN RAISE EXCEPTION 'the ledger only grows'; END $$"
        )
        refuse = "EXECUTE FUNCTION demur_only_grows()"
    for name in LOGS:
        for change in ("update", "delete"):
            op.execute(f"CREATE TRIGGER {name}_no_{change} BEFORE {change} ON {name} FOR EACH ROW {refuse}")
