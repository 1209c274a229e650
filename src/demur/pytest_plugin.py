"""The `demur_gate` fixture. pytest loads this in every run, so the gate itself loads only when it is used."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from demur.api import FilePath, Inputs, Report

MOST_LISTED = 20


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("demur").addoption(
        "--demur-consent",
        action="append",
        default=[],
        metavar="HOST|all",
        help="Allow demur_gate to send content to this host.",
    )


@dataclass(frozen=True, slots=True)
class _Gate:
    root: Path
    consent: list[str]
    test: str

    def __call__(
        self, inputs: "Inputs", *, allow: Collection[str] = (), config: "FilePath | None" = None
    ) -> "Report":
        __tracebackhide__ = True
        from demur.api import check
        from demur.project import find_project

        # Tests change folder, and the project's config and queue are at its root.
        project = find_project(self.root)
        config = config or project.config
        ledger = os.environ.get("DEMUR_LEDGER") or project.ledger
        named = {"id": self.test[-200:], **inputs} if isinstance(inputs, Mapping) else inputs
        report = check(named, config=config, ledger=ledger, consent=self.consent)
        held = [item for item in report.items if not item and item.outcome not in allow]
        if held or not report.items:
            lines = [f"{item.outcome}: {item.id}: {item.why}" for item in held[:MOST_LISTED]]
            heading = (
                f"demur passed {sum(map(bool, report.items))} of {len(report.items)} in run {report.run}"
            )
            pytest.fail("\n".join([heading, *lines, *report.notes]))
        return report


@pytest.fixture
def demur_gate(request: pytest.FixtureRequest) -> _Gate:
    """Call it with paths or items. The test fails unless each outcome is a pass, or is named in `allow`."""
    return _Gate(request.config.rootpath, request.config.getoption("demur_consent"), request.node.nodeid)
