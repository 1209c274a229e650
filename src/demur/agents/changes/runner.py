"""Runs a project's tests in a scratch copy, and collects their results."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from demur.agents.changes.results import SuiteRun, read_cases
from demur.agents.changes.shims import PROGRAMS, write_shims
from demur.checks.processes import contained, exit_status
from demur.config import Config
from demur.core import limits
from demur.core.errors import InputError
from demur.core.excerpts import without_colour
from demur.masking.variables import environment_without_secrets

REPORT_PLACEHOLDER = "{junit}"
PYTEST_OPTIONS = ("--override-ini=junit_family=xunit1", "--continue-on-collection-errors", "--maxfail=0")
"""The older family of reports names each test's file. The others keep one failure from hiding the rest."""
NOT_FOR_THE_TESTS = (
    # Inside a git hook these name the user's own index, which a test that runs git would then write to.
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY"),
    *("DEMUR_LEDGER", "PYTEST_CURRENT_TEST", "NODE_TEST_CONTEXT"),
)
RUNNER_SETTINGS = {
    # By default jest-junit names no file, and says nothing of one that does not load.
    "JEST_JUNIT_SUITE_NAME": "{filepath}",
    "JEST_JUNIT_CLASSNAME": "{classname}",
    "JEST_JUNIT_TITLE": "{title}",
    "JEST_JUNIT_ADD_FILE_ATTRIBUTE": "true",
    "JEST_JUNIT_REPORT_TEST_SUITE_ERRORS": "true",
    # tox would withhold the variables that tell pytest where to write.
    "TOX_OVERRIDE": "testenv.pass_env+=PYTEST_ADDOPTS,PYTHONPATH,DEMUR_*",
}
_ASSIGNMENT = re.compile(r"\w+=")
_COMPLAINT = re.compile(r"error|fail|panic|assert|denied|not found|no module", re.IGNORECASE)
_TAIL_BYTES = 16_384
_PYTEST_REPORT = "pytest-$DEMUR_PROCESS.xml"
"""`scratch_site` sets the variable, so a report has this very name only where that did not run."""


class SuiteRunner:
    def __init__(
        self, words: Sequence[str], root: Path, project: Path, config: Config, scratch: Path
    ) -> None:
        """The tests start in `project`, which is a folder of the repository at `root`."""
        self._words, self._root, self._project = list(words), root, project
        self._site = scratch / "site"
        self._site.mkdir()
        shutil.copy(Path(__file__).with_name("scratch_site.py"), self._site / "sitecustomize.py")
        kept = {name: os.environ[name] for name in config.change.keep_env if name in os.environ}
        given = environment_without_secrets(config)
        self._variables = {name: given[name] for name in given if name not in NOT_FOR_THE_TESTS} | kept
        self._search_path = self._folders_of_programs()
        if _ASSIGNMENT.match(self._words[0]):
            self._words.insert(0, "env")
        if Path(self._words[0]).name not in PROGRAMS:
            write_shims(scratch / "shims", self._site, self._search_path)
            self._search_path.insert(0, str(scratch / "shims"))

    def require_program(self) -> None:
        name = self._words[0]
        found = shutil.which(
            self._project / name if "/" in name else name, path=os.pathsep.join(self._search_path)
        )
        if not found:
            raise InputError(
                f"the test command {name!r} was not found, or is not executable; activate the project's "
                'environment, or name the command with --test "COMMAND"'
            )

    def run(self, copy: Path, seconds: float) -> SuiteRun:
        with TemporaryDirectory(dir=self._site.parent, ignore_cleanup_errors=True) as folder:
            reports, printed, errors = Path(folder), Path(folder, "out"), Path(folder, "err")
            began, earlier = time.monotonic(), _xml_files(copy)
            try:
                status = self._wait_for_command(copy, reports, printed, errors, seconds)
            except OSError as error:
                return SuiteRun({}, 127, f"{self._words[0]} could not start: {error.strerror}")
            took = time.monotonic() - began
            found = (
                list(_reports(sorted(reports.rglob("*.xml"))))
                or list(_reports(path for path, at in _xml_files(copy).items() if earlier.get(path) != at))
                or list(_reports([printed]))
            )
            last_words = _telling_line([printed, errors]).replace(f"{copy}/", "")
            unguided = (reports / _PYTEST_REPORT).exists()
            return SuiteRun(read_cases(found, str(copy)), status, last_words, took, unguided)

    def _wait_for_command(
        self, copy: Path, reports: Path, out: Path, err: Path, seconds: float
    ) -> int | None:
        folder = copy / self._project.relative_to(self._root)
        folder.mkdir(parents=True, exist_ok=True)
        program, *rest = self._words
        program = os.path.normpath(self._project / program) if "/" in program else program
        report = str(reports / "junit.xml")
        words = [self._in_copy(word, copy).replace(REPORT_PLACEHOLDER, report) for word in (program, *rest)]
        if "pytest" in (Path(program).name, *rest[1:2]) and "--" not in rest:
            words.append("--maxfail=0")
        with (
            out.open("wb") as stdout,
            err.open("wb") as stderr,
            contained(
                words,
                cwd=folder,
                env=self._environment(copy, folder, reports),
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
            ) as process,
        ):
            return exit_status(process, seconds)

    def _environment(self, copy: Path, folder: Path, reports: Path) -> dict[str, str]:
        given = self._variables
        options = shlex.join([f"--junitxml={reports}/{_PYTEST_REPORT}", *PYTEST_OPTIONS])
        return (
            RUNNER_SETTINGS
            | given
            | {
                "PATH": os.pathsep.join(self._in_copy(entry, copy) for entry in self._search_path),
                "PWD": str(folder),
                "PYTHONPATH": os.pathsep.join(filter(None, (str(self._site), given.get("PYTHONPATH")))),
                "PYTEST_ADDOPTS": f"{given.get('PYTEST_ADDOPTS', '')} {options}",
                "DEMUR_PYTEST_OPTIONS": options,
                "DEMUR_JUNIT": str(reports / "junit.xml"),
                "DEMUR_ORIGINAL": str(self._root),
                "DEMUR_SCRATCH": str(copy),
                "DEMUR_PROJECT": str(folder),
            }
        )

    def _in_copy(self, word: str, copy: Path) -> str:
        """A path into the user's folder leads into the copy, unless the copy lacks it or only links to it."""
        if not word.startswith(str(self._root)) or not Path(word).is_relative_to(self._root):
            return word
        there = copy / Path(word).relative_to(self._root)
        return str(there) if there.exists() and there.resolve().is_relative_to(copy) else word

    def _folders_of_programs(self) -> list[str]:
        """The project's own environment comes first, and demur's comes last."""
        own = Path(sys.executable).parent
        folders = os.get_exec_path(self._variables)
        activated = self._variables.get("VIRTUAL_ENV")
        if self._variables.get("PRE_COMMIT"):  # It activates an environment that holds demur alone.
            folders, activated = [folder for folder in folders if Path(folder) != own], None
            self._variables.pop("VIRTUAL_ENV", None)
        names = ["node_modules/.bin", *([] if activated else [".venv/bin", "venv/bin", ".venv/Scripts"])]
        local = [folder / name for folder in dict.fromkeys((self._project, self._root)) for name in names]
        return [*(str(folder) for folder in local if folder.is_dir()), *folders, str(own)]


def _xml_files(copy: Path) -> dict[Path, int]:
    """Gives the time at which each was last written."""
    found = {}
    for folder, folders, names in os.walk(copy):
        folders[:] = [name for name in folders if name not in (".git", "node_modules")]
        for path in (Path(folder, name) for name in sorted(names) if name.endswith(".xml")):
            found[path] = path.lstat().st_mtime_ns
    return found


def _reports(paths: Iterable[Path]) -> Iterator[Element]:
    """A report that cannot be read gives no results, so that its tests count as not run."""
    for path in paths:
        with suppress(ParseError, ValueError, OSError):
            if not path.is_file() or path.stat().st_size > limits.DOCUMENT_BYTES:
                continue
            content = path.read_bytes()
            if path.suffix != ".xml":  # Runners such as npm print their own lines around a report.
                start, end = content.find(b"<testsuite"), content.rfind(b"</testsuite")
                content = content[start : content.find(b">", end) + 1]
            if (root := ElementTree.fromstring(content)).tag in ("testsuites", "testsuite"):
                yield root


def _telling_line(outputs: Iterable[Path]) -> str:
    """Gives the last line that speaks of a failure, or else the last line."""
    lines = [""]
    for output in outputs:
        with output.open("rb") as file:
            file.seek(max(0, output.stat().st_size - _TAIL_BYTES))
            lines += filter(str.strip, without_colour(file.read().decode(errors="replace")).splitlines())
    return next(filter(_COMPLAINT.search, reversed(lines)), lines[-1]).strip("= ")
