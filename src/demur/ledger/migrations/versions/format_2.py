"""Keys come from what was judged, and tickets know which work they are a version of.

No sealed row changes. `former_keys` says under which key of format 1 each piece of work is stored.
"""

import json
from pathlib import Path
from typing import Any

from alembic import op
from sqlalchemy import Connection, text

from demur.codec import from_json
from demur.config import Config
from demur.core.identity import item_key, manuscript_lineage, record_lineage
from demur.core.items import Item
from demur.masking import Masker

revision = "2"
down_revision = "1"

PAGE = 200
IN_ORDER = "state, audit, priority DESC, entry"

STATEMENTS = (
    "CREATE TABLE former_keys (former_key TEXT NOT NULL PRIMARY KEY, key TEXT NOT NULL)",
    "CREATE INDEX former_keys_key ON former_keys (key)",
    "ALTER TABLE entries ADD COLUMN case_name TEXT",
    "CREATE INDEX entries_case ON entries (case_name, number)",
    "ALTER TABLE tickets ADD COLUMN run TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE tickets ADD COLUMN document TEXT NOT NULL DEFAULT ''",
    "ALTER TABLE tickets ADD COLUMN lineage TEXT",
    "ALTER TABLE tickets ADD COLUMN changed_at DOUBLE PRECISION NOT NULL DEFAULT 0",
    "UPDATE tickets SET document = file, "
    "run = COALESCE((SELECT run FROM entries WHERE entries.number = tickets.entry), ''), "
    "changed_at = "
    "COALESCE((SELECT MAX(at) FROM actions WHERE actions.item_key = tickets.item_key), opened_at)",
    *(f"DROP INDEX tickets_{name}" for name in ("order", "class", "kind", "holder")),
    f"CREATE INDEX tickets_order ON tickets ({IN_ORDER})",
    f"CREATE INDEX tickets_class ON tickets (item_class, {IN_ORDER})",
    f"CREATE INDEX tickets_kind ON tickets (kind, {IN_ORDER})",
    f"CREATE INDEX tickets_holder ON tickets (holder, {IN_ORDER})",
    f"CREATE INDEX tickets_run ON tickets (run, {IN_ORDER})",
    f"CREATE INDEX tickets_document ON tickets (document, {IN_ORDER})",
    "CREATE INDEX tickets_lineage ON tickets (lineage)",
    "CREATE INDEX tickets_changed ON tickets (state, changed_at)",
)
ITEMS = text(
    "SELECT items.number, items.key, items.body, tickets.file, entries.body AS entry FROM items "
    "LEFT JOIN tickets ON tickets.item_key = items.key LEFT JOIN entries ON entries.number = tickets.entry "
    f"WHERE items.number > :after ORDER BY items.number LIMIT {PAGE}"
)


def upgrade() -> None:
    connection = op.get_bind()
    for statement in STATEMENTS:
        op.execute(statement)
    folder, after = _project_folder(connection), 0
    masker = Masker(Config())  # Format 1 kept secrets, and an item is now known by its masked text.
    while rows := connection.execute(ITEMS, {"after": after}).all():
        items = [(row, masker.mask_item(from_json(Item, row.body))[0]) for row in rows]
        connection.execute(
            text("INSERT INTO former_keys VALUES (:former, :key)"),
            [{"former": row.key, "key": item_key(item)} for row, item in items],
        )
        if queued := [
            {"key": row.key, "lineage": _lineage(row, item, folder)} for row, item in items if row.entry
        ]:
            connection.execute(text("UPDATE tickets SET lineage = :lineage WHERE item_key = :key"), queued)
        after = rows[-1].number


def _project_folder(connection: Connection) -> Path:
    """Format 1 kept paths as they were typed, usually in the folder that holds `.demur`."""
    ledger = Path(connection.engine.url.database or "")
    homes = (folder.parent for folder in ledger.parents if folder.name == ".demur")
    return next(homes, Path.cwd())


def _lineage(row: Any, item: Item, folder: Path) -> str | None:
    if row.file.startswith("<"):
        return record_lineage(item, row.file, is_file=False)
    path = str((folder / row.file).resolve())
    if json.loads(row.entry)["details"]:
        return manuscript_lineage(path)
    return record_lineage(item, path, is_file=True)
