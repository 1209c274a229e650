"""Rows are sealed and never rewritten, so those of an earlier format are brought up to date when read."""

import json


def entry_body(stored: str) -> str:
    """Format 1 kept a manuscript item's subject as an untyped object, `details`."""
    if ',"details":{"' not in stored:
        return stored
    entry = json.loads(stored)
    if details := entry.pop("details", None):
        entry["subject"] = details | {"type": entry["kind"]}
    return json.dumps(entry)
