from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from demur.cli import git_option, options
from demur.core.errors import InputError
from demur.reports.formats import ReportFormat
from demur.reports.threshold import FailOn, fails_at

if TYPE_CHECKING:
    from demur.reports.run import RunReport
    from demur.workspace import Workspace


class RunEnded(typer.Exit):
    """The run is over. `status` is its exit status before `--fail-on` or `--exit-zero` had their say."""

    def __init__(self, status: int, *, fails: bool) -> None:
        super().__init__(status if fails else 0)
        self.status = status


def register(app: typer.Typer) -> None:
    app.command(cls=git_option.CommandWithGit)(check)


def _deliver_copies(report: "RunReport", folder: Path, workspace: "Workspace", inputs: list[Path]) -> None:
    from demur.cli.running import tell
    from demur.manuscripts.annotating.copies import write_copies

    results = list(write_copies(report, folder, workspace.ledger.journal, inputs))
    for result in results:
        tell(result.message)
    if failed := sum(result.failed for result in results):
        raise InputError(f"the check is done, but {failed} of its copies could not be written")


def check(
    paths: options.PathsArgument = None,
    chosen: options.ReportFormatOption = ReportFormat.TEXT,
    output: options.OutputOption = None,
    field: options.FieldOption = None,
    task: Annotated[str | None, Option(metavar="TEXT", help="What the agent was asked to do.")] = None,
    item_class: Annotated[
        str | None, Option("--class", metavar="NAME", help="Put every run in this class.")
    ] = None,
    git: git_option.GitOption = None,
    test: git_option.TestOption = None,
    staged: git_option.StagedOption = False,
    registry: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Offline bibliographic records.")
    ] = None,
    retractions: Annotated[Path | None, Option(metavar="FILE", help="A Retraction Watch CSV.")] = None,
    results: Annotated[
        Path | None, Option(metavar="DIR", help="Trace numbers to these result files.")
    ] = None,
    sources: Annotated[
        Path | None, Option(metavar="DIR", help="Check cited claims against these sources.")
    ] = None,
    since: Annotated[
        str | None, Option(metavar="FILE|RUN", help="The final gate: compare with this draft.")
    ] = None,
    annotate: Annotated[
        Path | None, Option(metavar="DIR", help="Write marked or mended copies into this folder.")
    ] = None,
    waivers: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Set aside the findings that this file waives.")
    ] = None,
    disputed: Annotated[
        list[str] | None, Option(metavar="KEY|TEXT", help="Mark a claim as disputed.")
    ] = None,
    methods_critical: Annotated[
        list[str] | None, Option(metavar="KEY|TEXT", help="Mark a claim that the method rests on.")
    ] = None,
    seed: Annotated[int | None, Option(metavar="N", help="Fix the samples of references and audits.")] = None,
    local_model: Annotated[
        bool, Option("--local-model", help="Look for contradictions with a local model.")
    ] = False,
    approvals: options.ApprovalsOption = None,
    judge: options.JudgeOption = None,
    consent: options.ConsentOption = None,
    dry_run: options.DryRunOption = False,
    max_calls: options.MaxCallsOption = None,
    max_spend: options.MaxSpendOption = None,
    fresh: Annotated[
        bool, Option("--fresh", help="Ask the panel again instead of reusing its votes.")
    ] = False,
    fail_on: Annotated[
        FailOn, Option(case_sensitive=False, help="The mildest outcome that makes the exit status non-zero.")
    ] = FailOn.ATTENTION,
    exit_zero: options.ExitZeroOption = False,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Check agents' runs, a change or a manuscript.

    Exits with 0 if all passed, 1 if something was rejected, 3 if something awaits review or is
    unchecked, and 2 if it could not run.
    """
    import asyncio

    from demur.cli import running

    with running.open_workspace(
        git_option.config_for(config, git, given=bool(test or staged)),
        ledger,
        consent,
        dry_run=dry_run,
        fields=running.field_names(field),
        routing={"seed": seed},
        effects={"approvals": approvals},
        spend={"max_calls": max_calls, "max_spend": max_spend},
        registries={"files": registry, "retractions": retractions},
        manuscript={"results": results, "sources": sources, "local_model": local_model or None}
        | {"disputed": disputed, "methods_critical": methods_critical, "seed": seed},
    ) as workspace:
        if output:
            from demur.gate.inputs import inputs_at

            read = [*inputs_at(paths or ()).files, Path(since) if since else None, *(waivers or ())]
            running.check_writable(output, workspace, read)
        if annotate:
            from demur.manuscripts.annotating.copies import refuse_unfit_folder

            refuse_unfit_folder(annotate, paths or [])
        change = None
        if git is not None:
            change = git_option.run_tests(
                paths or [],
                workspace,
                git,
                test,
                staged=staged,
                task=task,
                item_class=item_class,
                report=output,
            )
        from demur.gate.check import check_files  # A change loads this while its tests run.
        from demur.gate.options import CheckOptions

        with running.progress_bar("Checking") as progress:
            asked = CheckOptions(
                since,
                judge,
                fresh,
                progress,
                task=task,
                item_class=item_class,
                in_processes=True,
                waivers=waivers or (),
            )
            run = (
                change.check(workspace, asked)
                if change
                else check_files(paths or [Path("-")], workspace, asked)
            )
            report = asyncio.run(run)
        if dry_run:
            running.show_dry_run(options.Format.nearest(chosen), report.withheld)
            return
        running.deliver(report, chosen, output)
        if annotate:
            _deliver_copies(report, annotate, workspace, [Path(since)] if since else [])
        # A commit that only rewords its message has nothing staged, and nothing to fail for.
        excused = staged and not report.summary and fail_on is not FailOn.ATTENTION
        fails = not excused and fails_at(fail_on, report, running.tell)
    raise RunEnded(report.exit_status, fails=fails and not exit_zero)
