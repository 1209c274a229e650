from enum import StrEnum
from typing import Annotated

import typer
from typer import Argument, Option

from demur.cli import options


class AgentName(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"
    GEMINI = "gemini"


AgentArgument = Annotated[
    AgentName | None, Argument(metavar="[claude|codex|gemini]", help="[default: claude]")
]
AgentOption = Annotated[AgentName | None, Option("--agent", help="The agent. [default: told by the payload]")]
ClassOption = Annotated[
    str | None, Option("--class", metavar="CLASS", help="The class of its turns. [default: the agent's]")
]


def register(app: typer.Typer) -> None:
    group = options.new_app(no_args_is_help=False)
    group.callback(invoke_without_command=True)(hook)
    group.command()(install)
    group.command()(uninstall)
    app.add_typer(group, name="hook")


def hook(
    context: typer.Context,
    agent: AgentOption = None,
    item_class: ClassOption = None,
    consent: options.ConsentOption = None,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Gate Claude Code, Codex or Gemini CLI as it works.

    The agent runs this command with a payload on standard input. `demur hook install` sets that up.
    """
    if options.pass_on(
        context, agent=agent, item_class=item_class, consent=consent, config=config, ledger=ledger
    ):
        return
    from demur.hook import run_hook
    from demur.hook.protocols import HookOptions

    raise typer.Exit(run_hook(HookOptions(agent, item_class, config, ledger, tuple(consent or ()))))


def install(
    name: AgentArgument = None,
    agent: Annotated[AgentName | None, Option("--agent", hidden=True)] = None,
    destructive: Annotated[
        bool, Option("--destructive", help="Add rules against destructive commands to the config.")
    ] = False,
    command: Annotated[
        str | None,
        Option(metavar="TEXT", help='How to start demur, such as "uv run demur". [default: its path]'),
    ] = None,
    item_class: ClassOption = None,
    consent: options.ConsentOption = None,
    chosen: options.FormatOption = options.Format.TEXT,
    config: options.ConfigOption = None,
    ledger: options.LedgerOption = None,
) -> None:
    """Add the hooks to this project's settings for an agent."""
    from pathlib import Path

    from demur.cli.running import show
    from demur.config.loading import load_config
    from demur.hook import installing
    from demur.project import CONFIG_NAME

    name, settings, folder = (
        name or agent or AgentName.CLAUDE,
        load_config(config),
        installing.project_folder(),
    )
    if ledger and "://" in ledger:
        raise typer.BadParameter("an address may hold a password; set DEMUR_LEDGER for the agent instead")
    given = [("--class", item_class), *(("--consent", host) for host in consent or ())]
    given += [
        (option, str(Path(path).absolute()))
        for option, path in (("--config", config), ("--ledger", ledger))
        if path
    ]
    line = installing.hook_command(
        name, command, [word for pair in given if pair[1] for word in map(str, pair)]
    )
    path = installing.install_hooks(name, folder, line)
    rules_file = settings.path or folder / CONFIG_NAME
    added = installing.add_destructive_rules(rules_file) if destructive else []
    said = [f"Added the hooks to {path}.", *([f"Added {len(added)} rules to {rules_file}."] if added else [])]
    said += installing.next_steps(name, settings, item_class, has_rules=bool(added))
    show(
        chosen,
        {"settings": str(path), "command": line, "rules": added},
        lambda page: page.block("\n".join(said)),
    )


def uninstall(
    name: AgentArgument = None,
    agent: Annotated[AgentName | None, Option("--agent", hidden=True)] = None,
    chosen: options.FormatOption = options.Format.TEXT,
) -> None:
    """Take the hooks out again."""
    from demur.cli.running import show
    from demur.hook.installing import project_folder, uninstall_hooks

    path = uninstall_hooks(name or agent or AgentName.CLAUDE, project_folder())
    said = f"Took the hooks out of {path}." if path else "The hooks were not installed here."
    show(chosen, {"settings": path and str(path)}, lambda page: page.line(said))
