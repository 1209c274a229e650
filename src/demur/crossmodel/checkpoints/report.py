"""A checkpoint as JSON, in a terminal, and as an audit section in Markdown."""

import re
from collections.abc import Sequence
from dataclasses import asdict

from demur.core.items import Json
from demur.crossmodel.checkpoints.comparison import Checkpoint, CheckpointStatus, Position
from demur.crossmodel.material import AUDIT_END
from demur.reports.terminal import Page, one_line
from demur.reports.times import timestamp


def log_line(checkpoint: Checkpoint) -> str:
    if checkpoint.status is CheckpointStatus.UNAVAILABLE:
        return f"[CROSS-MODEL-ERROR: {checkpoint.problem}]"
    return f"[CROSS-MODEL-CHECKPOINT: {checkpoint.status} — {checkpoint.stage}]"


def checkpoint_json(checkpoint: Checkpoint) -> Json:
    return {
        "id": checkpoint.id,
        "checkpoint": checkpoint.stage,
        "at": timestamp(checkpoint.at),
        "files": [document.name for document in checkpoint.material],
        "status": checkpoint.status,
        "adjacent": checkpoint.adjacent,
        "primary": asdict(checkpoint.primary),
        "model": checkpoint.model,
        "cross_model": checkpoint.cross_model and asdict(checkpoint.cross_model),
        "problem": checkpoint.problem or None,
        "repeats": checkpoint.repeats,
        "awaits_rebuttal": checkpoint.awaits_rebuttal,
        "rebuttal": [asdict(answer) for answer in checkpoint.rebuttal],
        "ruling": checkpoint.ruling and asdict(checkpoint.ruling),
        "decision": checkpoint.decision,
        "log": log_line(checkpoint),
        "audit": audit_section(checkpoint),
    }


def draw_checkpoint(page: Page, checkpoint: Checkpoint) -> None:
    page.heading(
        log_line(checkpoint),
        "bold green" if checkpoint.status is CheckpointStatus.AGREEMENT else "bold yellow",
    )
    page.line(f"Checkpoint {checkpoint.id}: {_outcome(checkpoint)}", hang=2)
    for side, position in _sides(checkpoint):
        page.blank()
        page.heading(f"{side}: {_stance(position)}")
        contested = checkpoint.contested if position is checkpoint.cross_model else ()
        for number, driver in enumerate(contested or position.drivers, 1):
            page.line(f"{number}. {driver}", 2, hang=3)
            if position is checkpoint.cross_model and checkpoint.rebuttal:
                answer = checkpoint.rebuttal[number - 1]
                page.line(f"Rebuttal: {answer.text} ({', '.join(answer.cites)})", 5)
    page.blank()
    page.heading(f"The decision that stands: {_standing(checkpoint)}")
    for step in _next_steps(checkpoint):
        page.line(step, style="dim", hang=2)


def draw_checkpoints(page: Page, checkpoints: Sequence[Checkpoint]) -> None:
    if not checkpoints:
        page.line("No checkpoint has been held.")
        return
    rows = (
        (
            held.id,
            timestamp(held.at)[:10],
            held.stage,
            f"{held.status}, unanswered" if held.awaits_rebuttal else held.status,
            held.decision,
        )
        for held in checkpoints
    )
    page.table(("id", "day", "checkpoint", "status", "decision"), rows, text_columns=5)


def audit_section(checkpoint: Checkpoint) -> str:
    lines = [
        f"## {checkpoint.stage.title()} Checkpoint Audit",
        "",
        f"- Checkpoint {checkpoint.id}, {timestamp(checkpoint.at)}: {_literal(_outcome(checkpoint))}",
    ]
    for side, position in _sides(checkpoint):
        lines.append(f"- {_literal(side)}: {_stance(position)}")
        lines += [f"  {number}. {_literal(driver)}" for number, driver in enumerate(position.drivers, 1)]
    if checkpoint.contested:
        lines.append("- Rebuttal:" if checkpoint.rebuttal else "- Rebuttal: not yet given")
        for number, answer in enumerate(checkpoint.rebuttal, 1):
            lines.append(f"  {number}. {_literal(answer.text)} ({_literal(', '.join(answer.cites))})")
    return "\n".join(
        [*lines, f"- The decision that stands: {_literal(_standing(checkpoint))}", "", AUDIT_END]
    )


def _sides(checkpoint: Checkpoint) -> list[tuple[str, Position]]:
    other = [(f"Cross-model ({checkpoint.model})", checkpoint.cross_model)] if checkpoint.cross_model else []
    return [("Primary", checkpoint.primary), *other]


def _stance(position: Position) -> str:
    return f"{position.decision}, with {position.confidence} confidence"


def _outcome(checkpoint: Checkpoint) -> str:
    if checkpoint.status is CheckpointStatus.UNAVAILABLE:
        return f"unavailable — {checkpoint.problem.rstrip('.')}. The decision rests on one model."
    outcome = "divergence, between adjacent decisions" if checkpoint.adjacent else checkpoint.status
    if checkpoint.repeats:
        return f"{outcome}. The primary may not have been blind: {checkpoint.repeats} had the same material."
    return f"{outcome}."


def _standing(checkpoint: Checkpoint) -> str:
    if ruling := checkpoint.ruling:
        how = "confirmed" if ruling.decision == checkpoint.primary.decision else "changed"
        return f"{ruling.decision}, {how} by {ruling.author}" + (f": {ruling.note}" if ruling.note else "")
    return f"{checkpoint.decision}, the primary's"


def _next_steps(checkpoint: Checkpoint) -> list[str]:
    steps = [f"Audit section: demur checkpoint audit {checkpoint.id} [--write FILE]"]
    if checkpoint.status is CheckpointStatus.DIVERGENCE and not checkpoint.ruling:
        steps.insert(0, f"To keep or change it: demur checkpoint decide {checkpoint.id} DECISION")
    if checkpoint.awaits_rebuttal:
        steps.insert(0, f"Answer each driver: demur checkpoint rebut {checkpoint.id} --answer TEXT ...")
    return steps


def _literal(text: str) -> str:
    """No markup, link or end mark can come of it. An underscore inside a word is none."""
    return re.sub(r"[\\`*<>\[\]#|&]|\b_|_\b", r"\\\g<0>", one_line(text))
