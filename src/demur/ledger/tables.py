"""The tables. Those in `LOGS` only grow; the migrations add triggers that hold this."""

from typing import Any

from sqlalchemy import Boolean, Column, Double, Index, Integer, MetaData, Table, Text

metadata = MetaData()


def _log(name: str, *columns: Column[Any] | Index) -> Table:
    """Rows are numbered without gaps, and each seal is a hash of its row and the seal before."""
    return Table(
        name,
        metadata,
        Column("number", Integer, primary_key=True, autoincrement=False),
        Column("at", Double, nullable=False),
        Column("seal", Text, nullable=False),
        *columns,
    )


def _text(*names: str) -> list[Column[str]]:
    return [Column(name, Text, nullable=False) for name in names]


journal = _log("journal", *_text("topic", "subject", "body"), Index("journal_subject", "topic", "subject"))
items = _log("items", *_text("key", "body"), Index("items_key", "key", unique=True))
replies = _log(
    "replies",
    *_text("key", "body"),
    Column("reusable", Boolean, nullable=False),
    Index("replies_key", "key"),
)
entries = _log(
    "entries",
    *_text("run", "item_key", "item_id", "kind", "item_class", "outcome", "body"),
    Column("position", Integer, nullable=False),
    Index("entries_place", "run", "position", unique=True),
    Column("case_name", Text),
    Index("entries_case", "case_name", "number"),
    Index("entries_item_id", "item_id"),
    Index("entries_item_key", "item_key"),
)
actions = _log(
    "actions",
    *_text("item_key", "act", "author", "note"),
    Column("entry", Integer, nullable=False),
    Column("assignee", Text),
    Index("actions_item_key", "item_key"),
)
reversals = _log("reversals", *_text("item_class", "change", "author", "note"), Column("item_key", Text))

LOGS = (journal, items, replies, entries, actions, reversals)

tickets = Table(
    "tickets",
    metadata,
    Column("item_key", Text, primary_key=True),
    *_text("state", "item_id", "file", "kind", "item_class", "run", "document"),
    Column("lineage", Text),
    Column("changed_at", Double, nullable=False),
    Column("entry", Integer, nullable=False),
    Column("priority", Double, nullable=False),
    Column("opened_at", Double, nullable=False),
    Column("audit", Boolean, nullable=False),
    Column("holder", Text),
    Column("held_until", Double, nullable=False),
    Column("version", Integer, nullable=False),
)
_in_order = (tickets.c.state, tickets.c.audit, tickets.c.priority.desc(), tickets.c.entry)
Index("tickets_order", *_in_order)
Index("tickets_class", tickets.c.item_class, *_in_order)
Index("tickets_kind", tickets.c.kind, *_in_order)
Index("tickets_holder", tickets.c.holder, *_in_order)
Index("tickets_run", tickets.c.run, *_in_order)
Index("tickets_document", tickets.c.document, *_in_order)
Index("tickets_lineage", tickets.c.lineage)
Index("tickets_changed", tickets.c.state, tickets.c.changed_at)
Index("tickets_age", tickets.c.state, tickets.c.opened_at)
Index("tickets_item_id", tickets.c.item_id)

former_keys = Table(
    "former_keys",
    metadata,
    Column("former_key", Text, primary_key=True),
    Column("key", Text, nullable=False),
    Index("former_keys_key", "key"),
)

meters = Table(
    "meters", metadata, Column("name", Text, primary_key=True), Column("value", Double, nullable=False)
)
