from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from demur.cli import options
from demur.core.errors import InputError
from demur.core.policies import POLICY_NAMES, Budget

PLOT_SUFFIXES = (".png", ".svg", ".pdf")


class Abstain(StrEnum):
    SPLIT = "split"
    IGNORE = "ignore"


def register(app: typer.Typer) -> None:
    app.command()(replay)


def replay(
    path: Annotated[
        Path | None,
        Argument(metavar="FILE", help="Items with votes and truth. [default: the ledger's decided items]"),
    ] = None,
    policy: Annotated[
        list[str] | None, Option(metavar="NAME", help="D, T1, T2, D+T2 or learned. [default: all]")
    ] = None,
    known: Annotated[
        list[str] | None, Option(metavar="A,B", help="Classes that are known reversals throughout.")
    ] = None,
    hold_out: Annotated[
        str | None, Option(metavar="CLASS", help="Keep it from the known reversals; show what catches it.")
    ] = None,
    frozen: Annotated[bool, Option("--frozen", help="Learn nothing on the way.")] = False,
    panel: Annotated[
        int | None, Option(min=1, metavar="N", help="The first N votes are the panel. [default: 3]")
    ] = None,
    deepen: Annotated[bool, Option("--deepen", help="The learned policy may use further votes.")] = False,
    budget: Annotated[
        str | None, Option(metavar="SHARE|D", help="The learned policy's review load. [default: D]")
    ] = None,
    max_escape: Annotated[
        str | None, Option(metavar="RATE", help="Escalate more until the escape bound is this low.")
    ] = None,
    audit: Annotated[
        str | None, Option(metavar="SHARE", help="Passes to audit. [default: 0.1; frozen, none]")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Fixes the audit's draws.")] = 0,
    abstain: Annotated[
        Abstain, Option(case_sensitive=False, help="Whether an abstention makes a split.")
    ] = Abstain.SPLIT,
    plot: Annotated[Path | None, Option(metavar="FILE", help="Draw misses caught against load.")] = None,
    field: options.FieldOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Compare policies on recorded votes. No judge is called."""
    import asyncio

    from demur.cli.running import check_writable, field_names, open_workspace, show, tell
    from demur.diagnostics.replay import running as flow
    from demur.diagnostics.replay.report import draw_replay, replay_json, replay_notes
    from demur.diagnostics.replay.simulation import ReplaySettings

    if plot:
        _check_plot(plot)
    with open_workspace(config, ledger, creates_ledger=False, fields=field_names(field)) as workspace:
        check_writable(plot, workspace, [path])
        routing = workspace.config.routing
        settings = ReplaySettings(
            frozenset(routing.known_reversals if known is None else _listed(known)),
            hold_out,
            frozen,
            deepen,
            routing.budget if budget is None else _budget(budget),
            routing.max_escape if max_escape is None else _share(max_escape, "--max-escape"),
            (0.0 if frozen else routing.audit) if audit is None else _share(audit, "--audit"),
            seed,
            routing.outgoing_limit,
        )
        source = flow.VoteSource(path, panel, abstain is Abstain.IGNORE)
        report = asyncio.run(flow.replay(source, _policies(policy), settings, workspace, sweep=bool(plot)))
    if plot:
        from demur.diagnostics.replay.plot import save_plot

        save_plot(report, plot)
    show(chosen, replay_json(report), lambda page: draw_replay(page, report))
    if chosen is options.Format.JSON:
        for note in replay_notes(report):
            tell(note)


def _listed(given: list[str]) -> list[str]:
    return [name.strip() for names in given for name in names.split(",") if name.strip()]


def _policies(given: list[str] | None) -> list[str]:
    from demur.config.routing import policy_name

    try:
        return [policy_name(name) for name in _listed(given or []) or POLICY_NAMES]
    except ValueError as error:
        raise InputError(str(error)) from error


def _budget(text: str) -> Budget:
    return "D" if text.strip().upper() == "D" else _share(text, "--budget", "D or ")


def _share(text: str, option: str, besides: str = "") -> float:
    refusal = InputError(f"{option} takes {besides}a share from 0 to 1, such as 0.1, not {text!r}")
    try:
        share = float(text)
    except ValueError as error:
        raise refusal from error
    if not 0 <= share <= 1:
        raise refusal
    return share


def _check_plot(plot: Path) -> None:
    if plot.suffix.lower() not in PLOT_SUFFIXES:
        raise InputError(f"--plot takes a file whose name ends in {', '.join(PLOT_SUFFIXES)}, not {plot}")
    if not find_spec("matplotlib"):
        raise InputError("--plot needs matplotlib, which demur's `plot` extra brings")
