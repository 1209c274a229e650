"""Turns the difference between a working folder and a commit into an item with findings."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from demur.agents.changes import findings
from demur.agents.changes.base_config import gate_files, without_checks_in
from demur.agents.changes.comparison import CaseEffect
from demur.agents.changes.experiment import Experiment, SuiteUnusableError
from demur.agents.changes.gaps import Gap
from demur.agents.changes.layouts import Layouts
from demur.agents.changes.repository import SUBMODULE_MODE, ChangedFile, Repository, Trees
from demur.agents.changes.results import CaseStatus
from demur.agents.changes.roles import FileRole, harness_of, role_of
from demur.agents.changes.runner import SuiteRunner
from demur.agents.changes.scratch import ScratchCopies
from demur.config import Config
from demur.core import limits
from demur.core.errors import InputError
from demur.core.evidence import Finding, ProbeResult
from demur.core.excerpts import one_line
from demur.core.items import Item, Work
from demur.core.location import Location
from demur.core.runs import counted, full_stop
from demur.core.subjects import ChangeSubject
from demur.core.unread import Unread
from demur.masking import Masker
from demur.project import find_project

CHANGE_CLASS = "change"
PYTHON_PROJECT_FILES = ("pytest.ini", "pyproject.toml", "setup.cfg", "setup.py", "tox.ini")


@dataclass(frozen=True, slots=True)
class Change:
    item: Item | None
    """It is None if nothing changed."""
    notes: list[str]
    config: Config
    """The config to judge the item by. It lacks any check whose own code the change edits."""


def examine_change(
    folder: Path,
    config: Config,
    *,
    base: str | None = None,
    task: str | None = None,
    run: Item | None = None,
    test: Sequence[str] = (),
    staged: bool = False,
    leaving_out: Iterable[Path] = (),
    dry_run: bool = False,
    tell: Callable[[str], None] = lambda step: None,
) -> Change:
    """Runs the tests of the repository that holds `folder`, in scratch copies. It blocks until they end.

    `config` should be the base's. `run` is the agent's log, which becomes part of the item. `test` replaces
    the config's command. `leaving_out` names untracked files that are no part of the change.
    """
    repository = Repository.at(folder)
    named = repository.commit(base or "HEAD")
    commit = repository.fork_point(named)
    notes = [] if commit == named else [f"The work left {base} at {commit[:7]}, which is taken as its base."]
    if (unused := find_project(folder).config) and not config.named and not config.model_fields_set:
        notes += [] if _is_at(unused, commit, repository) else [_unused_config(unused)]
    with TemporaryDirectory(prefix="demur-change-", ignore_cleanup_errors=True) as name:
        scratch = Path(name).resolve()
        trees = Trees(repository, scratch, commit)
        tree = trees.snapshot(staged=staged, leaving_out=leaving_out)
        files, modes = trees.changed_files(tree), trees.files(tree)
        submodules = [path for path, mode in modes.items() if mode == SUBMODULE_MODE]
        unread = tuple(_other_repositories(repository, trees, files, submodules))
        if not files and not unread:
            return Change(
                run, [*notes, f"Nothing differs from {base or 'HEAD'}, so no test was run."], config
            )

        words, project = _command(folder.resolve(), repository.root, config, test, modes)
        roles = _roles(files, trees, config, words, repository.root)
        item = _item(repository, commit, trees.diff(tree), roles, task, run)
        item = replace(item, findings=(*item.findings, *_on_gate_files(roles)), unread=item.unread + unread)
        config = without_checks_in(config, {repository.root / file.path for file in files})
        if dry_run:
            return Change(item, notes, config)

        runner = SuiteRunner(words, repository.root, project, config, scratch)
        runner.require_program()
        copies = ScratchCopies(repository, trees, scratch, config.change.link, submodules)
        layouts = Layouts(trees, commit, roles, config.change.test_files)
        experiment = Experiment(trees, copies, runner, config.change, commit, tree, layouts, tell)
        item = _with_results(item, experiment, shlex.join(words), Masker(config).mask)
    told = (found.message for found in item.findings if found.result is ProbeResult.UNKNOWN)
    return Change(item, [*notes, *(full_stop(text[0].upper() + text[1:]) for text in told)], config)


def _is_at(path: Path, commit: str, repository: Repository) -> bool:
    inside = (path.parent.resolve() / path.name).relative_to(repository.root)
    return repository.read(commit, inside.as_posix()) is not None


def _unused_config(path: Path) -> str:
    return f"{path} is not in the base, so it was not used. Commit it first, or add --config {path}."


def _command(
    here: Path, root: Path, config: Config, given: Sequence[str], paths: Iterable[str]
) -> tuple[Sequence[str], Path]:
    """Gives the test command, and the folder in which it starts."""
    if given:
        return given, here
    beside_config = config.path.parent.resolve() if config.path else here
    if config.change.test:
        return config.change.test, beside_config if beside_config.is_relative_to(root) else here
    if not any(path.endswith(".py") for path in paths):
        raise InputError('name the command that runs the tests: --test "COMMAND", or `test` under [change]')
    inside = (folder for folder in (here, *here.parents) if folder.is_relative_to(root))
    projects = (folder for folder in inside if any((folder / name).exists() for name in PYTHON_PROJECT_FILES))
    return ["pytest"], next(projects, root)


def _roles(
    files: Iterable[ChangedFile], trees: Trees, config: Config, words: Sequence[str], root: Path
) -> dict[ChangedFile, FileRole]:
    def versions(file: ChangedFile) -> tuple[bytes, bytes]:
        return trees.content(file.before), trees.content(file.after)

    harness = harness_of(words)
    gate = gate_files(config)
    return {
        file: FileRole.GATE
        if root / file.path in gate
        else role_of(file.path, partial(versions, file), test_files=config.change.test_files, harness=harness)
        for file in files
    }


def _item(
    repository: Repository,
    commit: str,
    diff: str,
    roles: dict[ChangedFile, FileRole],
    task: str | None,
    run: Item | None,
) -> Item:
    if len(diff) > limits.ITEM_BYTES:
        raise InputError(
            f"the change's diff is over {limits.ITEM_BYTES // limits.MB} MB; "
            "tell git to ignore generated files, or choose a nearer base"
        )
    paths = tuple(file.path for file in roles)
    name = f"{repository.branch}@{commit[:7]}"[-limits.NAME_CHARS :]
    root = repository.root
    place = Location(str(root.relative_to(Path.cwd())) if root.is_relative_to(Path.cwd()) else str(root))
    run = run or Item(Work(name), place)
    work = replace(run.work, id=name, item_class=CHANGE_CLASS, task=task or run.work.task, diff=diff or None)
    # Votes that came with a log were given without this diff.
    return replace(
        run,
        work=work,
        location=place,
        votes=(),
        upstream=(*run.upstream, _origins(name, commit).change),
        subject=ChangeSubject(commit, paths),
    )


def _origins(name: str, commit: str) -> findings.Origins:
    return findings.Origins(base=f"commit {commit[:7]}", change=f"change {name}")


def _on_gate_files(roles: dict[ChangedFile, FileRole]) -> Iterator[Finding]:
    for role in (FileRole.GATE, FileRole.CI, FileRole.HARNESS):
        if files := [file for file in roles if roles[file] is role]:
            yield findings.on_gate_files(
                role, [file.path for file in files], [file.after.id for file in files]
            )


def _other_repositories(
    repository: Repository, trees: Trees, files: Iterable[ChangedFile], submodules: Iterable[str]
) -> Iterator[Unread]:
    moved = [file.path for file in files if SUBMODULE_MODE in (file.before.mode, file.after.mode)]
    edited = filter(repository.has_edits, submodules)
    for path in dict.fromkeys((*moved, *edited, *trees.nested_repositories)):
        problem = f"{path} is a repository of its own, whose changes were not compared"
        yield Unread(
            "other-repository", problem, "check it from inside, or ignore it in git", Location(path), path
        )


def _with_gap(item: Item, gap: Gap, mask: Callable[[str], str]) -> Item:
    unread = Unread(gap.code, one_line(mask(gap.problem), 300), gap.remedy, item.location)
    return replace(item, unread=(*item.unread, unread))


def _with_results(item: Item, experiment: Experiment, command: str, mask: Callable[[str], str]) -> Item:
    assert isinstance(item.subject, ChangeSubject)
    subject = replace(item.subject, command=command)
    try:
        ways = experiment.run_four_ways()
    except SuiteUnusableError as error:
        return _with_gap(replace(item, subject=subject), error.args[0], mask)
    if ways is None:
        timeout = findings.on_timeout(experiment.settings.timeout)
        return replace(item, subject=subject, findings=(*item.findings, timeout))

    effects = experiment.settled_effects(ways)
    found = [*findings.on_effects(effects, ways, _origins(item.id, experiment.base), mask)]
    found += findings.on_claims(item.work, ways.now, counts_cases=not experiment.by_exit_status)
    passed, failed = ways.now.having(CaseStatus.PASSED), ways.now.having(CaseStatus.FAILED)
    if experiment.by_exit_status:
        summary = "the command wrote no JUnit XML, so only its exit status was compared"
    else:
        before = counted(len(ways.base.having(CaseStatus.PASSED)), "test")
        summary = f"{before} passed at the base, and {len(passed):,} with the change"
    found.append(findings.note("tests-run", summary))
    if gap := experiment.gap(ways, effects):
        item = _with_gap(item, gap, mask)
    elif passed and CaseEffect.REGRESSED not in effects and experiment.settings.hunk_budget:
        found += experiment.revert_hunks(ways.now)
    subject = replace(subject, passed=tuple(sorted(map(str, passed))), failed=tuple(sorted(map(str, failed))))
    return replace(item, subject=subject, findings=(*found, *item.findings))
