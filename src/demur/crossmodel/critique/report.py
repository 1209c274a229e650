from dataclasses import asdict

from demur.core.items import Json
from demur.crossmodel.critique.weaknesses import Critique
from demur.reports.terminal import Page


def critique_json(critique: Critique) -> Json:
    return {
        "model": critique.model,
        "status": "unavailable" if critique.problem else "answered",
        "problem": critique.problem or None,
        "received": len(critique.received),
        "new": len(critique.new),
        "findings": [
            asdict(found) | {"new": found in critique.new, "hypothesis": True} for found in critique.received
        ],
    }


def draw_critique(page: Page, critique: Critique) -> None:
    if critique.problem:
        page.heading(f"[CROSS-MODEL-ERROR: {critique.problem}]", "bold yellow")
        return
    for found in critique.received:
        tag = "[CROSS-MODEL-FINDING] " if found in critique.new else ""
        page.line(f"{tag}{found.importance}: {found.weakness}", style="bold" if tag else "", hang=2)
        page.line(f"The case against: {found.counter_argument}", 2)
        page.blank()
    page.line(
        f"From {critique.model}: {len(critique.received)} received, {len(critique.new)} new and grave. "
        "Each is a hypothesis, not a confirmed defect."
    )
