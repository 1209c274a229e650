"""What commands need once they run: a workspace, the user's consent, and a way to print."""

import getpass
import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from demur.cli import overwriting
from demur.cli.options import Format
from demur.config import Config
from demur.config.loading import load_config
from demur.core.errors import InputError
from demur.files import writing
from demur.outbound import Withheld
from demur.outbound.consent import Consent, Destination, consent_file, is_remembered, remember
from demur.reports.ci_logs import JSON, without_commands
from demur.reports.dry_run import draw_dry_run, dry_run_json
from demur.reports.formats import ReportFormat, print_report, write_report
from demur.reports.run import RunReport
from demur.reports.terminal import Page, one_line
from demur.workspace import Workspace


def open_workspace(
    config: Path | Config | None,
    ledger: str | None,
    consent: Sequence[str] | None = None,
    *,
    dry_run: bool = False,
    creates_ledger: bool = True,
    **overrides: Mapping[str, Any],
) -> Workspace:
    """Each override is a table of the config with the options that were given for it."""
    settings = _overridden(config if isinstance(config, Config) else load_config(config), overrides)
    allowed = Consent(consent or (), _ask_consent, tell)
    return Workspace(settings, ledger, allowed, dry_run, tell, creates_ledger)


def _overridden(config: Config, overrides: Mapping[str, Mapping[str, Any]]) -> Config:
    tables = {}
    for name, options in overrides.items():
        table = getattr(config, name)
        given = {setting: value for setting, value in options.items() if value is not None}
        if isinstance(table, dict):
            tables[name] = table | given
        else:
            added = {
                key: (*getattr(table, key), *value) for key, value in given.items() if isinstance(value, list)
            }
            tables[name] = table.model_copy(update=given | added)
    return config.model_copy(update=tables)


def field_names(pairs: Sequence[str] | None) -> dict[str, str]:
    if wrong := [pair for pair in pairs or () if not all(pair.partition("="))]:
        raise InputError(f"--field takes demur's name and yours, as in output=answer, not {wrong[0]!r}")
    return {field.strip(): name.strip() for field, _, name in (pair.partition("=") for pair in pairs or ())}


def author_name(given: str | None) -> str:
    try:
        return given or getpass.getuser()
    except (KeyError, OSError) as error:
        raise InputError("your login name is unknown; give one with --as NAME") from error


def tell(message: str) -> None:
    """A notice is not wrapped, so that an option in it can be copied."""
    print(without_commands(one_line(message)), file=sys.stderr)


def show(chosen: Format, document: object, draw: Callable[[Page], None]) -> None:
    with _printing():
        if chosen is Format.JSON:
            print(without_commands(json.dumps(document, indent=2), JSON))
        else:
            draw(Page())


def show_text(text: str) -> None:
    with _printing():
        sys.stdout.write(without_commands(text))


@contextmanager
def _printing() -> Iterator[None]:
    """A reader that leaves early, as `head` does, does not change the exit status."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def at_a_terminal() -> bool:
    """Somebody is there to answer a question."""
    return sys.stdin.isatty() and sys.stderr.isatty()


def show_dry_run(chosen: Format, withheld: Sequence[Withheld]) -> None:
    show(chosen, dry_run_json(withheld), lambda page: draw_dry_run(page, withheld))


def check_writable(output: Path | None, workspace: Workspace, inputs: Sequence[Path | None] = ()) -> None:
    """This comes before the run, so that nothing is paid for a report that has nowhere to go."""
    if output is not None:
        overwriting.refuse_unwritable(output)
        overwriting.refuse_known_inputs(output, workspace, inputs)


def deliver(report: RunReport, chosen: ReportFormat, output: Path | None) -> None:
    """With a file for the report, the terminal still gets the text."""
    if output:
        overwriting.refuse_files_read(output, report)
        with writing(output) as file:
            write_report(report, chosen, file)
        chosen = ReportFormat.TEXT
    with _printing():
        print_report(report, chosen, sys.stdout)
    if chosen is not ReportFormat.TEXT:
        for note in report.notes:
            tell(note)


_bars: list[Any] = []


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int], Callable[[], None]]]:
    """Yields a function that, told the total, gives what to call after each step."""
    if not sys.stderr.isatty():
        yield lambda total: lambda: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)

    def begin(total: int) -> Callable[[], None]:
        task = bar.add_task("", total=total)
        bar.start()
        return lambda: bar.advance(task)

    _bars.append(bar)
    try:
        yield begin
    finally:
        if _bars.pop().live.is_started:
            bar.stop()


def _ask_consent(destination: Destination) -> bool | None:
    if is_remembered(destination):
        return True
    if not at_a_terminal():
        return None
    drawing = [bar for bar in _bars if bar.live.is_started]
    for bar in drawing:
        bar.stop()
    agreed = typer.confirm(f"Send {one_line(str(destination))}? Its staff may read it.", err=True)
    if agreed:
        remember(destination)
        tell(f"Remembered. To withdraw it, delete its line in {consent_file()}")
    for bar in drawing:
        bar.start()
    return agreed
