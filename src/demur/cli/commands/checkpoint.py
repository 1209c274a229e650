from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from demur.cli import options

if TYPE_CHECKING:
    from demur.crossmodel.checkpoints.comparison import Checkpoint

CheckpointId = Annotated[str, Argument(metavar="ID", help="The id that the checkpoint printed.")]
_STAGES = {
    "editorial": "Check a decision on a paper. X is accept, minor_revision, major_revision or reject.",
    "design-freeze": "Check a study design. X is sound, revise_before_freeze or fundamental_concern.",
}


def register(app: typer.Typer) -> None:
    group = options.new_app()
    for stage, purpose in _STAGES.items():
        group.command(stage, help=purpose)(_hold(stage))
    for command in (rebut, decide, audit):
        group.command()(command)
    group.command("list")(list_held)
    app.add_typer(group, name="checkpoint", help="Get a blind second decision before an irreversible step.")


def _hold(stage_name: str) -> Callable[..., None]:
    def hold(
        paths: Annotated[list[Path], Argument(metavar="FILE", help="The material that you decided on.")],
        decision: Annotated[str, Option(metavar="X", help="Your own decision. It is never sent.")],
        confidence: Annotated[str, Option(metavar="low|medium|high", help="How sure you are.")],
        driver: Annotated[
            list[str] | None, Option(metavar="TEXT", help="A reason. Repeat it for up to three.")
        ] = None,
        judge: options.JudgeOption = None,
        consent: options.ConsentOption = None,
        dry_run: options.DryRunOption = False,
        max_calls: options.MaxCallsOption = None,
        max_spend: options.MaxSpendOption = None,
        chosen: options.FormatOption = options.Format.TEXT,
        config: options.ConfigOption = None,
        ledger: options.LedgerOption = None,
    ) -> None:
        from demur.cli.running import open_workspace, show_dry_run
        from demur.crossmodel.checkpoints.comparison import Position, Stage
        from demur.crossmodel.checkpoints.running import hold_checkpoint

        stage, spend = Stage(stage_name), {"max_calls": max_calls, "max_spend": max_spend}
        primary = Position(stage.decision(decision), tuple(driver or ()), confidence.strip().lower())
        with open_workspace(config, ledger, consent, dry_run=dry_run, spend=spend) as workspace:
            checkpoint = hold_checkpoint(workspace, stage, paths, primary, judge)
            if dry_run:
                show_dry_run(chosen, workspace.outbound.withheld)
            else:
                _show(checkpoint, chosen)

    return hold


def rebut(
    checkpoint_id: CheckpointId,
    answer: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="One for each driver, in order. Quote the material, or cite FILE:LINE."),
    ] = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Answer the other model's drivers from the material on file."""
    from demur.cli.running import open_workspace
    from demur.crossmodel.checkpoints import running as checkpoint

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        _show(checkpoint.rebut(workspace.ledger, checkpoint_id, answer or ()), chosen)


def decide(
    checkpoint_id: CheckpointId,
    decision: Annotated[str, Argument(metavar="DECISION", help="The decision that is to stand.")],
    note: options.NoteOption = "",
    author: options.AuthorOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Keep or change the decision. Nothing else can change it."""
    from demur.cli.running import author_name, open_workspace
    from demur.crossmodel.checkpoints.running import rule

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        _show(rule(workspace.ledger, checkpoint_id, decision, author_name(author), note), chosen)


def audit(
    checkpoint_id: CheckpointId,
    write: Annotated[
        Path | None, Option(metavar="FILE", help="Put it in this file, in place of any earlier audit.")
    ] = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Print a checkpoint's audit section, in Markdown."""
    from demur.cli.running import open_workspace, show, tell
    from demur.crossmodel.checkpoints.report import checkpoint_json
    from demur.crossmodel.checkpoints.running import load_checkpoint, write_audit

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        document = checkpoint_json(load_checkpoint(workspace.ledger, checkpoint_id))
    if write:
        write_audit(write, document["audit"])
        tell(f"Written into {write}")
    show(chosen, document, lambda page: print(document["audit"]))


def list_held(
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """List the checkpoints, the newest first."""
    from demur.cli.running import open_workspace, show
    from demur.crossmodel.checkpoints.report import checkpoint_json, draw_checkpoints
    from demur.crossmodel.checkpoints.running import list_checkpoints

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        held = list_checkpoints(workspace.ledger)
    show(chosen, {"checkpoints": list(map(checkpoint_json, held))}, lambda page: draw_checkpoints(page, held))


def _show(checkpoint: "Checkpoint", chosen: options.Format) -> None:
    from demur.cli.running import show
    from demur.crossmodel.checkpoints.report import checkpoint_json, draw_checkpoint

    show(chosen, checkpoint_json(checkpoint), lambda page: draw_checkpoint(page, checkpoint))
