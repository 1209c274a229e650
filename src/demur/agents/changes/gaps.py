"""Says what the test runs could not show, with the cause and the remedy."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from demur.agents.changes.results import SuiteRun

_MISSING = re.compile(
    r"no such|no module|not found|cannot (find|open|import)|ENOENT|not exist|failed to", re.I
)
_PATH = re.compile(r"""(?<=['"`])[^'"`\s]+(?=['"`])|(?<!\S)\S*/\S*""")
_RELATIVE_PATH = re.compile(r"""(?<=['"])\.\.?/[^'"\s]+""")
_IMPORTED_BY_STEM = (".py", ".so", ".pyd", ".js", ".ts", ".json", ".node")


class Gap(NamedTuple):
    code: str
    problem: str
    remedy: str


def on_ignored_files(messages: Iterable[str], unloaded: Iterable[str], left_out: Iterable[str]) -> Gap | None:
    """Finds an ignored file that a failure says is missing, or that the text of an unloaded file imports."""
    paths = [path for text in messages if _MISSING.search(text) for path in _PATH.findall(text)]
    paths += [path for text in unloaded for path in _RELATIVE_PATH.findall(text)]
    # The copy's own path was taken out of the messages, so an absolute one lies outside the project.
    inside = "/".join(path for path in paths if not path.lstrip("(").startswith("/"))
    words = {*re.findall(r"[\w.-]+", inside), *re.findall(r"[\w-]+", inside)}
    for path in left_out:
        name = PurePosixPath(path).name
        if name in words or (name.endswith(_IMPORTED_BY_STEM) and name.partition(".")[0] in words):
            return Gap(
                "tests-not-run",
                f"some tests seem to need {path}, which git ignores and the scratch copies therefore lack",
                "have the test command build it, or name it in `link` under [change] if it is no build",
            )
    return None


def on_a_suite_that_never_passes(run: SuiteRun, *, has_report: bool) -> Gap:
    cause = (run.cases[run.failures[0]].message if run.failures else run.last_words) or "it printed nothing"
    if has_report:
        problem, first = f"no test passed at the base or with the change ({cause})", "check the test command"
    else:
        problem = f"the test command failed at the base and with the change, and wrote no JUnit XML ({cause})"
        first = "have it write a report to {junit}, so that an old failure hides no new one"
    return Gap(
        "tests-not-run",
        problem,
        f"{first}, and name the ignored files that it needs in `link` under [change]",
    )


def on_unread_source(*, unguided: bool) -> Gap:
    remedy = (
        "have the test command add to PYTHONPATH, where it now replaces it"
        if unguided
        else "if `link` names a build of the code, have the test command build it instead"
    )
    problem = "spoiling the changed files altered no result, so the tests may run another copy of the code"
    return Gap("source-not-run", problem, remedy)
