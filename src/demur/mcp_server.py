"""An MCP server through which an agent has its own work checked.

The agent is the party under examination. So its tools take only the work, and whoever starts the server
chooses the config, the class and the consent.
"""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any, Literal

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

from demur.agents.records import items_from
from demur.codec import content_key
from demur.core import limits
from demur.core.entries import Entry
from demur.core.errors import DemurError, InputError
from demur.core.routing import Outcome
from demur.files import writing
from demur.gate.check import check_files, check_items
from demur.reports.attention import grounds, opinions
from demur.workspace import Workspace

INSTRUCTIONS = (
    "demur checks work independently. Only the outcome `pass` is a pass. Mend what is rejected; "
    "tell the user about anything in `review`, which a person decides, or `unchecked`."
)
SUFFIXES = {"text": ".txt", "bibtex": ".bib", "ris": ".ris"}
"""Formats that cannot name another file to be read, as LaTeX and Markdown can."""
PROGRESS_SECONDS = 5.0


@dataclass(frozen=True)
class CheckedItem:
    id: str
    outcome: Outcome
    problems: list[str]


@dataclass(frozen=True)
class CheckedItems:
    items: list[CheckedItem]


def build_server(workspace: Workspace, folder: Path | None, item_class: str) -> MCPServer:
    """One workspace serves every call, so that the caps on spending hold for the server's whole life.

    The agent may name files in `folder`, and none at all without one.
    """
    server = MCPServer("demur", instructions=INSTRUCTIONS, version=version("demur"), log_level="WARNING")

    @server.tool()
    async def check_work(
        context: Context,
        task: str,
        output: str,
        source: str = "",
        diff: str = "",
        messages: list[dict[str, Any]] | None = None,
    ) -> CheckedItem:
        """Check your answer to a task. Add the text that it must rest on, your patch as a unified diff,
        and your transcript in OpenAI's or Anthropic's format, where you have them."""
        work = {"task": task, "output": output, "source": source, "diff": diff, "messages": messages}
        # An id of the agent's choosing could stand in for another item at review.
        work |= {"id": f"mcp-{content_key(json.dumps(work))[:10]}", "class": item_class}
        # Here an empty source or diff means that none was given, which is no finding.
        work |= {"source": source or None, "diff": diff or None}
        with _errors_told():
            async with _showing_progress(context):
                report = await check_items(items_from([work], "<mcp>", {}), workspace)
            return _checked(next(report.entries(None)))

    @server.tool()
    async def check_references(
        context: Context,
        references: str = "",
        syntax: Literal["text", "bibtex", "ris"] = "text",
        path: str = "",
    ) -> CheckedItems:
        """Look up references in bibliographic registries. Give either `references` (as text, one a line)
        or the `path` of a .txt, .bib or .ris file in the project."""
        with _errors_told():
            if bool(references) == bool(path):
                raise InputError("give either references or a path")
            file = _inside(folder, path) if path else _saved(references, syntax, workspace.cache)
            async with _showing_progress(context):
                report = await check_files([file], workspace)
            if not report.summary:
                raise InputError("no reference was found in it")
            return CheckedItems([_checked(entry) for entry in report.entries(None)])

    return server


@asynccontextmanager
async def _showing_progress(context: Context) -> AsyncIterator[None]:
    """Registries and judges can take minutes, and a client gives up on a call that shows no progress."""

    async def beat() -> None:
        for beats in count(1):
            await asyncio.sleep(PROGRESS_SECONDS)
            await context.report_progress(beats, message="Still checking.")

    beating = asyncio.create_task(beat())
    try:
        yield
    finally:
        beating.cancel()


@contextmanager
def _errors_told() -> Iterator[None]:
    try:
        yield
    except DemurError as error:
        raise ToolError(str(error)) from error


def _checked(entry: Entry) -> CheckedItem:
    """A pass comes with nothing more, since even its reason could betray an audit."""
    problems = [] if entry.outcome is Outcome.PASS else [*grounds(entry), *opinions(entry)]
    return CheckedItem(entry.id, entry.outcome, problems)


def _inside(folder: Path | None, name: str) -> Path:
    if folder is None:
        raise InputError(
            "this server has no project folder, so it reads no files; give the references as text"
        )
    if "\0" in name or not (real := Path(os.path.realpath(folder / name))).is_relative_to(folder.resolve()):
        raise InputError("the path must lie within the folder of the server's project")
    if real.suffix.lower() not in SUFFIXES.values():
        raise InputError(f"the file must end in {', '.join(SUFFIXES.values())}")
    return real


def _saved(references: str, syntax: str, cache: Path) -> Path:
    data = references.encode(errors="replace")
    if len(data) > limits.ITEM_BYTES:
        raise InputError(f"the references are longer than the limit of {limits.ITEM_BYTES // limits.MB} MB")
    path = cache / "mcp" / f"{content_key(references)}{SUFFIXES[syntax]}"
    path.parent.mkdir(parents=True, exist_ok=True)
    with writing(path, binary=True, mode=0o600) as file:
        file.write(data)
    return path
