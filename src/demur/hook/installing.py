"""Adds demur's hooks to an agent's settings, or takes them out, and leaves the rest of the file as it is."""

import json
import re
import shlex
import sys
import sysconfig
import tomllib
from collections.abc import Iterator, Sequence
from importlib.resources import files
from pathlib import Path
from shutil import which
from typing import Any

from demur.checks.globs import CaselessGlobs
from demur.config import Config
from demur.core import limits
from demur.core.errors import InputError
from demur.core.location import Location
from demur.files import read_bytes, read_text, writing
from demur.hook.protocols import AGENTS, CODEX, Agent
from demur.project import find_project, is_repository_root

CALL_SECONDS = 60
STOP_SECONDS = 3600
"""A hook that runs out of time counts as no objection, and a stop may run the tests several times."""

_OUR_COMMAND = re.compile(
    r"""\bdemur(?:\.exe)?["']? hook\b""", re.IGNORECASE
)  # /opt/bin/demur hook --agent codex


def project_folder() -> Path:
    """Gives the folder of the nearest config, or else the repository's root, or else this one."""
    project, here = find_project(), Path.cwd()
    if project.config and project.folder.resolve() != Path.home().resolve():
        return project.folder
    return next(
        (each for each in (here, *here.parents) if is_repository_root(each) and each != Path.home()), here
    )


def hook_command(agent: str, program: str | None, options: Sequence[str]) -> str:
    """Names this installation by its whole path, since the agent's PATH may lack it."""
    script = which("demur", path=sysconfig.get_path("scripts"))
    # With -P, a folder called demur in the project cannot stand in for the package.
    own = [Path(script).as_posix()] if script else [Path(sys.executable).as_posix(), "-P", "-m", "demur"]
    command = f"{program or shlex.join(own)} {shlex.join(['hook', '--agent', agent, *options])}"
    if not _OUR_COMMAND.search(command):
        raise InputError('--command must end in the program "demur", as in "uv run demur"')
    return command


def install_hooks(agent_name: str, folder: Path, command: str) -> Path:
    agent = AGENTS[agent_name]
    path = folder / agent.settings
    settings = _without_ours(_read(path), agent)
    for event, seconds in ((agent.call_event, CALL_SECONDS), (agent.stop_event, STOP_SECONDS)):
        hook = {"type": "command", "command": command, "timeout": seconds * agent.ticks_per_second}
        # A group without a matcher covers every tool.
        settings.setdefault("hooks", {}).setdefault(event, []).append({"hooks": [hook]})
    _write(path, settings)
    return path


def uninstall_hooks(agent_name: str, folder: Path) -> Path | None:
    """Gives the file that held them, if any did."""
    agent = AGENTS[agent_name]
    path = folder / agent.settings
    if (settings := _without_ours(_read(path), agent)) == _read(path):
        return None
    _write(path, settings)
    return path


def next_steps(agent_name: str, config: Config, item_class: str | None, *, has_rules: bool) -> Iterator[str]:
    agent = AGENTS[agent_name]
    item_class = item_class or config.hook.item_class or agent.item_class
    tables = (*config.checks, *config.rules)
    if idle := sum(item_class not in CaselessGlobs(table.classes) for table in tables):
        yield (
            f"The turns have the class {item_class}, so {idle} of your {len(tables)} checks and rules will "
            "not apply to them. `class` under [hook] sets another."
        )
    if config.path or has_rules:
        yield "Commit the config, since the agent can change one that is not committed."
    else:
        yield "Without a config, only the built-in probes run. `demur init` writes one."
    yield f"Start a new session of {agent.title}. Its /hooks command shows the hooks."
    if agent is CODEX:
        yield "Codex skips a hook until you have trusted it there."


def add_destructive_rules(config: Path) -> list[str]:
    """Appends the shipped rules that the config lacks, and gives their names."""
    shipped = files("demur.hook").joinpath("destructive.toml").read_text(encoding="utf-8")
    text = read_text(config, limits.CONFIG_BYTES) if config.exists() else ""
    try:
        present = {rule.get("name") for rule in tomllib.loads(text).get("rule", ())}
        blocks = {tomllib.loads(block)["rule"][0]["name"]: block for block in shipped.strip().split("\n\n")}
        added = {name: block for name, block in blocks.items() if name not in present}
        addition = "".join(f"\n{block}\n" for block in added.values())
        tomllib.loads(f"{text}\n{addition}")
    except (tomllib.TOMLDecodeError, AttributeError) as error:
        raise InputError(f"the rules cannot be added to it: {error}", Location(str(config))) from error
    if added:
        before = read_bytes(config) if config.exists() else b""
        addition = ("\n" if text and not text.endswith("\n") else "") + (
            addition if text else addition.lstrip()
        )
        with writing(config, binary=True) as file:
            file.write(before + addition.replace("\n", "\r\n" if b"\r\n" in before else "\n").encode())
    return list(added)


def _read(path: Path) -> dict[str, Any]:
    text = read_text(path, limits.CONFIG_BYTES) if path.exists() else ""
    try:
        settings = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        problem = f"not plain JSON ({error.msg}), so it was left as it is; mend it, or add the hooks by hand"
        raise InputError(problem, Location(str(path), error.lineno)) from error
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise InputError("the settings and their `hooks` must be JSON objects", Location(str(path)))
    for agent in AGENTS.values():
        for event in (agent.call_event, agent.stop_event):
            if not isinstance(settings.get("hooks", {}).get(event, []), list):
                raise InputError(f"`{event}` under `hooks` must be a list", Location(str(path)))
    return settings


def _without_ours(settings: dict[str, Any], agent: Agent) -> dict[str, Any]:
    events = settings.get("hooks", {})
    for event in (agent.call_event, agent.stop_event):
        for group in [group for group in events.get(event, ()) if any(map(_is_ours, _hooks_of(group)))]:
            group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            if not group["hooks"]:
                events[event].remove(group)
            if not events[event]:
                del events[event]
            if not events:
                del settings["hooks"]
    return settings


def _hooks_of(group: object) -> list[object]:
    hooks = group.get("hooks") if isinstance(group, dict) else None
    return hooks if isinstance(hooks, list) else []


def _is_ours(hook: object) -> bool:
    return isinstance(hook, dict) and _OUR_COMMAND.search(str(hook.get("command"))) is not None


def _write(path: Path, settings: dict[str, Any]) -> None:
    path.parent.mkdir(exist_ok=True)
    with writing(path) as file:
        file.write(json.dumps(settings, indent=2, ensure_ascii=False) + "\n")
