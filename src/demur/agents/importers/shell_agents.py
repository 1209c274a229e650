"""What SWE-agent and mini-swe-agent share: a task inside a template, and commands written as text."""

import re
from pathlib import PurePath

from demur.core.items import Json
from demur.core.location import Location

_TEMPLATES = (
    ("\nISSUE:\n", "\nINSTRUCTIONS:"),
    ("<pr_description>\nConsider the following PR description:\n", "</pr_description>"),
    ("<pr_description>", "</pr_description>"),
    ("Please solve this issue: ", "\n\nYou can execute bash commands"),
)
"""The words before and after the task, in the templates that the two ship."""
_PLACEHOLDER = re.compile(r"\{\{?\s*(?:task|issue|problem_statement)\s*\}\}?")


def task_in(prompt: str, template: object = None) -> str:
    """Take the user's own words out of the first prompt, by the run's own template if its log has it."""
    edges = list(_TEMPLATES)
    if isinstance(template, str) and len(around := _PLACEHOLDER.split(template)) > 1:
        edges.insert(0, (around[0].rpartition("}")[2], around[1].partition("{")[0].rstrip()[:80]))
    for before, after in edges:
        start = prompt.find(before)
        end = prompt.rfind(after) if after else len(prompt)
        if 0 <= start < end:
            return prompt[start + len(before) : end].strip() or prompt
    return prompt


def shell_call(step: int, command: str) -> Json:
    return {"id": f"command-{step}", "name": "bash", "arguments": {"command": command.strip()}}


def ending(status: object) -> str | None:
    """Any status but a plain submission is an error or a limit, "submitted (exit_cost)" among them."""
    if not status:
        return "the log has no exit status"
    return None if str(status).lower() == "submitted" else f"its exit status is {status}"


def instance_of(location: Location) -> str | None:
    """Both name a trajectory's file after its task."""
    name, found, _ = PurePath(location.file).name.partition(".traj")
    return name if found else None
