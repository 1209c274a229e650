"""The options that commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from demur.reports.formats import ReportFormat


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"

    @classmethod
    def nearest(cls, chosen: ReportFormat) -> "Format":
        return cls.JSON if chosen is ReportFormat.JSON else cls.TEXT


FormatOption = Annotated[Format, Option("--format", case_sensitive=False, help="Text, or one JSON document.")]
ConfigOption = Annotated[
    Path | None, Option("--config", metavar="FILE", help="The config. [default: the nearest demur.toml]")
]
LedgerOption = Annotated[
    str | None,
    Option("--ledger", metavar="PATH|URL", help="The ledger. [default: the project's .demur/ledger.db]"),
]
ConsentOption = Annotated[
    list[str] | None, Option("--consent", metavar="HOST|all", help="Allow content to go to this host.")
]
DryRunOption = Annotated[bool, Option("--dry-run", help="Show what would be sent, and send nothing.")]
MaxCallsOption = Annotated[
    int | None, Option("--max-calls", min=0, metavar="N", help="Make at most N model calls.")
]
MaxSpendOption = Annotated[
    float | None,
    Option("--max-spend", min=0, metavar="SUM", help="Spend at most this, by the judges' prices."),
]
JudgeOption = Annotated[
    str | None, Option("--judge", metavar="NAME", help="The cross-model. [default: the first judge]")
]
FieldOption = Annotated[
    list[str] | None, Option("--field", metavar="FIELD=NAME", help="Read a field under your own name.")
]
AuthorOption = Annotated[
    str | None,
    Option("--as", metavar="NAME", envvar="DEMUR_REVIEWER", help="Your name. [default: your login]"),
]
NoteOption = Annotated[str, Option("--note", metavar="TEXT", help="Why; kept in the ledger.")]
RunOption = Annotated[
    str | None, Option("--run", metavar="RUN", help="Look in this run. [default: the latest with the id]")
]
ItemIdArgument = Annotated[str, typer.Argument(metavar="ID", help="As `check` printed it.")]
PathsArgument = Annotated[
    list[Path] | None,
    typer.Argument(metavar="PATH", help="Items, logs or manuscripts; - reads standard input."),
]
ReportFormatOption = Annotated[
    ReportFormat, Option("--format", case_sensitive=False, help="The report's format.")
]
OutputOption = Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Write the report here.")]
ApprovalsOption = Annotated[
    Path | None, Option("--approvals", metavar="FILE", help="Hold runs against these approved runs.")
]
ExitZeroOption = Annotated[bool, Option("--exit-zero", help="Exit with 0 whenever the run completes.")]


def new_app(*, no_args_is_help: bool = True) -> typer.Typer:
    """Help is plain text, because loading Rich would double its time."""
    return typer.Typer(
        add_completion=False,
        no_args_is_help=no_args_is_help,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def pass_on(context: typer.Context, **given: object) -> bool:
    """Says whether a subcommand follows. Options given before it then count as its own."""
    if context.invoked_subcommand:
        context.default_map = {
            context.invoked_subcommand: {name: value for name, value in given.items() if value}
        }
    return bool(context.invoked_subcommand)
