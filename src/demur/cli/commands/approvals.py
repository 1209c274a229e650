import sys
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from demur.cli import options

if TYPE_CHECKING:
    from demur.agents.cases.probes import Approval
    from demur.reports.terminal import Page
    from demur.workspace import Workspace


def register(app: typer.Typer) -> None:
    group = options.new_app(no_args_is_help=False)
    group.callback(invoke_without_command=True)(approvals)
    group.command("list")(list_approvals)
    group.command()(export)
    app.add_typer(group, name="approvals")


def approvals(
    context: typer.Context,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """List and export the approved runs of each case."""
    if not options.pass_on(context, chosen=chosen, config=config, ledger=ledger):
        list_approvals(chosen, config, ledger)


def list_approvals(
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """List the approved runs, with their effects."""
    from demur.agents.cases.approvals import as_json
    from demur.cli.running import open_workspace, show

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        approved = _approved(workspace)
    show(chosen, {"approvals": list(map(as_json, approved))}, lambda page: _draw(page, approved))


def export(
    output: options.OutputOption = None,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Write the approved runs to a file that can be committed."""
    from demur.agents.cases.approvals import write_approvals
    from demur.cli.running import check_writable, open_workspace, tell
    from demur.core.runs import counted
    from demur.files import writing

    with open_workspace(config, ledger, creates_ledger=False) as workspace:
        if not output:
            write_approvals(_approved(workspace), sys.stdout)
            return
        # The file is the one input that an export may replace, since all that it holds is carried over.
        earlier = output if output.is_file() else None
        approved = _approved(workspace, earlier)
        if not earlier:
            check_writable(output, workspace)
    with writing(output) as file:
        write_approvals(approved, file)
    tell(f"Wrote {counted(len(approved), 'approved run')} to {output}.")


def _approved(workspace: "Workspace", earlier: Path | None = None) -> "list[Approval]":
    from demur.agents.cases.approvals import standing_approvals

    return standing_approvals(workspace.ledger, workspace.config.effects, earlier)


def _draw(page: "Page", approved: "list[Approval]") -> None:
    for approval in approved:
        page.heading(f"{approval.case}: {approval.id}, approved by {approval.author or 'the file'}")
        for line in list(map(str, approval.effects)) or ["It changed nothing."]:
            page.line(line, 2, hang=2)
    if not approved:
        page.line("No run is approved yet. Give your runs a `case`, and call one of each case good.")
