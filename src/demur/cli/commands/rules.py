from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from demur.cli import options

TruthOption = Annotated[
    list[Path] | None, Option("--truth", metavar="FILE", help="Labels for the runs: an id and a truth each.")
]


def register(app: typer.Typer) -> None:
    group = options.new_app()
    group.command("test")(try_out)
    group.command()(draft)
    app.add_typer(group, name="rules", help="Try rules on decided runs, or have a model draft them.")


def try_out(
    paths: Annotated[
        list[Path] | None,
        Argument(
            metavar="[FILE]...",
            help="Labelled runs [default: the ledger's decided runs], and .toml files of rules "
            "[default: the config's].",
        ),
    ] = None,
    truth: TruthOption = None,
    rule: Annotated[list[str] | None, Option(metavar="NAME", help="Try only this rule.")] = None,
    field: options.FieldOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Count the bad and the good runs that each rule flags."""
    from demur.authoring.testing import trial_of
    from demur.authoring.trial_report import draw_trial, trial_json
    from demur.cli.running import field_names, open_workspace, show

    with open_workspace(config, ledger, creates_ledger=False, fields=field_names(field)) as workspace:
        trial = trial_of(workspace, paths or (), truth or (), rule or ())
    show(chosen, trial_json(trial), lambda page: draw_trial(page, trial))


def draft(
    policy: Annotated[
        Path | None, Argument(metavar="[POLICY]", help="The text that the agent must obey.")
    ] = None,
    tools: Annotated[Path | None, Option(metavar="FILE", help="The tools' definitions, as JSON.")] = None,
    from_run: Annotated[
        str | None, Option(metavar="ID", help="Draft from this bad run and its note, in place of a policy.")
    ] = None,
    runs: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Try the drafts on these labelled runs. [default: the decided runs]"),
    ] = None,
    truth: TruthOption = None,
    classes: Annotated[
        list[str] | None, Option("--class", metavar="CLASS", help="Limit the drafts to this class.")
    ] = None,
    judge: options.JudgeOption = None,
    consent: options.ConsentOption = None,
    dry_run: options.DryRunOption = False,
    max_spend: options.MaxSpendOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Have a model draft rules, and print them as TOML. Nothing is installed."""
    from demur.authoring.draft_report import drafts_json, drafts_toml, summary
    from demur.authoring.drafting import DraftOptions, draft_from_policy, draft_from_run
    from demur.authoring.labelled import runs_in_files
    from demur.cli.running import open_workspace, show, show_dry_run, tell
    from demur.core.errors import InputError
    from demur.reports.ci_logs import without_commands

    if truth and not runs:
        raise InputError("--truth labels the runs of a file; name that file with --runs")
    with open_workspace(
        config, ledger, consent, dry_run=dry_run, spend={"max_spend": max_spend}
    ) as workspace:
        settings = DraftOptions(
            judge, classes or (), runs_in_files(workspace, runs, truth or ()) if runs else None
        )
        if policy and tools and not from_run:
            drafts = draft_from_policy(workspace, policy, tools, settings)
        elif from_run and not policy:
            drafts = draft_from_run(workspace, from_run, tools, settings)
        else:
            raise InputError("give either a policy with --tools FILE, or --from-run ID")
    if dry_run:
        show_dry_run(chosen, workspace.outbound.withheld)
        return
    # Not drawn on the page, which would wrap the lines of TOML.
    show(chosen, drafts_json(drafts), lambda _: print(without_commands(drafts_toml(drafts)), end=""))
    for line in summary(drafts):
        tell(line)
