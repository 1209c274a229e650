import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from demur.agents.records import read_items
from demur.checks.transcript.calls import calls_in
from demur.core.items import Item


@dataclass
class Imported:
    item: Item

    def __getattr__(self, name):
        return getattr(self.item.work if hasattr(self.item.work, name) else self.item, name)

    @property
    def roles(self):
        return " ".join(turn.role for turn in self.messages)

    @property
    def calls(self):
        """As the probes pair them: name, arguments, result, and whether it is marked as an error."""
        return [
            (call.name, call.arguments, call.result and call.text, call.result and call.result.is_error)
            for call in calls_in(self.item.work)
        ]

    @property
    def verdicts(self):
        return {vote.judge: vote.verdict for vote in self.votes}


@pytest.fixture
def imported():
    """Reads a file, or records that it first writes a line each."""

    def read(*given):
        path = given[0]
        if not isinstance(path, Path):
            path = Path("log")
            path.write_text("".join(json.dumps(record) + "\n" for record in given))
        return [Imported(item) for item in read_items(path)]

    return read
