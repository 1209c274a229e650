"""Runs an agent's query on a small database whose answer is known. The item comes on standard input."""

import json
import sqlite3
import sys

PAID_TOTAL = [(65,)]

database = sqlite3.connect(":memory:")
database.executescript("""
    CREATE TABLE orders (total INTEGER, status TEXT);
    INSERT INTO orders VALUES (40, 'paid'), (25, 'paid'), (90, 'cancelled');
""")
# The query is the agent's text: it may read, and do nothing else.
READING = {sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION}
database.set_authorizer(lambda action, *_: sqlite3.SQLITE_OK if action in READING else sqlite3.SQLITE_DENY)

rows = database.execute(json.load(sys.stdin)["output"]).fetchall()
if rows != PAID_TOTAL:
    sys.exit(f"the query gives {rows}, not {PAID_TOTAL}")
