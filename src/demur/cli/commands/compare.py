from enum import StrEnum
from typing import Annotated

import typer
from typer import Argument, Option

from demur.cli import options


class ComparisonFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


def register(app: typer.Typer) -> None:
    app.command()(compare)


def compare(
    old: Annotated[str, Argument(metavar="OLD", help="A run's id, a JSON report, or runs to check.")],
    new: Annotated[str, Argument(metavar="NEW", help="The same, for the new version.")],
    chosen: Annotated[
        ComparisonFormat, Option("--format", case_sensitive=False, help="Markdown suits a pull request.")
    ] = ComparisonFormat.TEXT,
    strict: Annotated[bool, Option("--strict", help="Fail if any one case got worse.")] = False,
    approvals: options.ApprovalsOption = None,
    field: options.FieldOption = None,
    consent: options.ConsentOption = None,
    exit_zero: options.ExitZeroOption = False,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Compare two sets of runs, case by case.

    Exits with 1 if the new runs are worse by more than chance, 3 if a case is missing or something could
    not be judged, and 0 otherwise.
    """
    import asyncio

    from demur.cli import running
    from demur.diagnostics.compare import report
    from demur.diagnostics.compare import running as comparing

    with running.open_workspace(
        config,
        ledger,
        consent,
        creates_ledger=any(map(comparing.needs_checking, (old, new))),
        fields=running.field_names(field),
        effects={"approvals": approvals},
    ) as workspace:
        comparison = asyncio.run(comparing.compare(old, new, workspace))
    if chosen is ComparisonFormat.MARKDOWN:
        running.show_text(report.comparison_markdown(comparison))
    else:
        document = report.comparison_json(comparison)
        running.show(options.Format(chosen), document, lambda page: report.draw_comparison(page, comparison))
    raise typer.Exit(0 if exit_zero else comparison.exit_status(strict=strict))
