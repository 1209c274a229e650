"""An importer in another package."""

import subprocess
import sys
from pathlib import Path

import pytest
from support.gate import item, write_items

from demur.agents import importers

MODULE = """
from demur.plugin import Importer, LoggedRun

class Acme(Importer):
    title = "an Acme log"

    def recognises(self, record):
        return record["acme"] == 1

    def runs(self, records):
        for record, location in records:
            yield LoggedRun(location, record["turns"], id=record["run"], case=record["ticket"])
"""
LOG = {"acme": 1, "run": "r1", "ticket": "T-1", "turns": [{"role": "assistant", "content": "Done."}]}


@pytest.fixture
def install(monkeypatch):
    def with_entry(target):
        Path("site/acme-1.dist-info").mkdir(parents=True)
        Path("site/acme-1.dist-info/METADATA").write_text("Name: acme\nVersion: 1\n")
        Path("site/acme-1.dist-info/entry_points.txt").write_text(f"[demur.importers]\nacme = {target}\n")
        Path("site/acme_logs.py").write_text(MODULE)
        monkeypatch.syspath_prepend(Path("site").resolve())
        importers.installed.cache_clear()

    yield with_entry
    importers.installed.cache_clear()


def test_one_module_and_one_entry_point_add_a_format(install, imported, demur):
    install("acme_logs:Acme")
    (run,) = imported(LOG)
    assert (run.id, run.case, run.output) == ("r1", "T-1", "Done.")
    assert "looks like an Acme log, but it lacks 'turns'" in demur("check", write_items({"acme": 1})).err


def test_a_broken_importer_stops_a_log_and_no_plain_item(install, demur):
    install("acme_logs:Absent")
    assert "acme_logs:Absent cannot be loaded" in demur("check", write_items(LOG)).err
    assert demur("check", write_items(item("a", "ppp", latency=3, metadata={"team": "x"}))).status == 0


def test_a_plain_item_loads_no_importer():
    script = (
        "import sys; from demur.agents.records import items_from;"
        "list(items_from([{'output': 'x', 'latency': 3, 'tags': ['a']}], 'given', {}));"
        "print([name for name in sys.modules if name.startswith('demur.agents.importers.')])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
