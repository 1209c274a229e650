"""The GitHub Action's checking step. `action.yml` hands over its inputs as variables."""

import glob
import os
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from demur.cli.commands.check import RunEnded, check
from demur.core.errors import InputError
from demur.reports.formats import ReportFormat
from demur.reports.threshold import FailOn


def register(app: typer.Typer) -> None:
    app.command(hidden=True)(action)


def action(
    report: Path,
    paths: Annotated[str, Option(envvar="INPUT_PATHS")] = "",
    git: Annotated[str | None, Option(envvar="INPUT_GIT")] = None,
    test: Annotated[str | None, Option(envvar="INPUT_TEST")] = None,
    task: Annotated[str | None, Option(envvar="INPUT_TASK")] = None,
    config: Annotated[Path | None, Option(envvar="INPUT_CONFIG")] = None,
    consent: Annotated[str, Option(envvar="INPUT_CONSENT")] = "",
    chosen: Annotated[
        ReportFormat, Option("--format", envvar="INPUT_FORMAT", case_sensitive=False)
    ] = ReportFormat.MARKDOWN,
    fail_on: Annotated[FailOn, Option(envvar="INPUT_FAIL_ON", case_sensitive=False)] = FailOn.ATTENTION,
) -> None:
    """Run `check` for the GitHub Action, and set the step's outputs."""
    status = 2
    try:
        files = _matching(paths)
        if not files and not git:
            raise InputError("the action needs `paths` or `git`")
        hosts = [consent] if consent else None
        check(
            files,
            chosen,
            report,
            task=task,
            git=git,
            test=test,
            config=config,
            consent=hosts,
            fail_on=fail_on,
        )
    except RunEnded as ended:
        status = ended.status
        _append("GITHUB_OUTPUT", f"report={report}\n")
        if chosen is ReportFormat.MARKDOWN:
            _append("GITHUB_STEP_SUMMARY", report.read_text(encoding="utf-8"))
        raise
    finally:
        _append("GITHUB_OUTPUT", f"status={status}\n")


def _matching(lines: str) -> list[Path]:
    """Each file once. A line that matches nothing is an error, since its files would pass unseen."""
    found: list[str] = []
    for line in filter(None, map(str.strip, lines.splitlines())):
        if Path(line).exists():
            found.append(line)
            continue
        matches = glob.glob(line, recursive=True, include_hidden=True)  # noqa: PTH207 - it may be absolute
        if not (files := sorted(match for match in matches if not Path(match).is_dir())):
            raise InputError(f"no file matches {line!r} in `paths`")
        found += files
    return list(dict.fromkeys(map(Path, found)))


def _append(variable: str, text: str) -> None:
    with Path(os.environ.get(variable, os.devnull)).open("a", encoding="utf-8") as file:
        file.write(text)
