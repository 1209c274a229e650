"""Sorts a change's files into the work itself and the things that judge it."""

import ast
import configparser
import json
import tomllib
import warnings
from collections.abc import Callable, Collection, Iterable
from enum import StrEnum
from fnmatch import fnmatchcase


class FileRole(StrEnum):
    GATE = "demur's config"
    CI = "the CI"
    HARNESS = "the test harness"
    TEST = "tests"
    SOURCE = "source"
    OTHER = "other"
    """Documents, data and packaging. They go with the source, but are no sign of new behaviour."""


GATE_FILES = ("demur.toml", ".demur/*")
CI_FILES = (
    *(".github/workflows/*", ".github/actions/*", ".gitea/workflows/*", ".forgejo/workflows/*", ".ci/*"),
    *(".gitlab-ci.yml", ".circleci/*", ".buildkite/*", ".woodpecker*", ".travis.yml", ".drone.yml"),
    *("azure-pipelines.y*ml", "bitbucket-pipelines.yml", "Jenkinsfile", "appveyor.yml"),
    ".pre-commit-config.yaml",
)
HARNESS_FILES = (
    *("conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "noxfile.py"),
    *(
        "sitecustomize.py",
        "usercustomize.py",
        "pytest.py",
        "jest.config.*",
        "jest.setup.*",
        "vitest.config.*",
    ),
    *("vitest.setup.*", ".mocharc*", "ava.config.*", "karma.conf.*", "playwright.config.*", ".taprc"),
    *("phpunit.xml*", ".rspec", "spec_helper.rb", "nextest.toml", ".proverc"),
)
RUNNER_FILES = {"make": ("Makefile", "makefile", "GNUmakefile"), "tox": ("tox.ini",), "just": ("justfile",)}
"""These are the harness only where the tests are run through them."""
LAUNCHERS = ("env", "sh", "bash", "python", "node", "perl", "ruby", "uv", "poetry", "run")
"""The word after one of these names what is really run."""
TEST_FILES = (
    *("test/*", "tests/*", "Tests/*", "__tests__/*", "spec/*", "specs/*", "e2e/*", "t/*.t"),
    *("testdata/*", "__snapshots__/*", "__mocks__/*", "*.snap", "test_*", "test-*.js", "test.*", "tests.*"),
    *("fixtures/*", "__fixtures__/*", "snapshots/*", "golden/*", "*.golden", "*.expected", "*.approved.*"),
    *("*_test.*", "*_tests.*", "*.test.*", "*.spec.*", "*_spec.rb", "*Test.*", "*Tests.*"),
)
SOURCE_SUFFIXES = (
    *(".py", ".pyx", ".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".tsx", ".vue", ".svelte", ".go", ".rs"),
    *(".java", ".kt", ".scala", ".cs", ".fs", ".rb", ".php", ".pl", ".pm", ".swift", ".dart", ".ex", ".erl"),
    *(
        ".c",
        ".h",
        ".cc",
        ".cpp",
        ".hpp",
        ".m",
        ".zig",
        ".hs",
        ".ml",
        ".clj",
        ".lua",
        ".jl",
        ".R",
        ".sh",
        ".sql",
    ),
)
NOT_THE_PRODUCT = ("docs/*", "doc/*", "examples/*", "example/*", "setup.py", "*.d.ts")
PACKAGING = (
    *("pyproject.toml", "setup.cfg", "requirements*", "package*.json", "tsconfig*.json", "Cargo.toml"),
    *(
        "go.mod",
        "go.sum",
        "pom.xml",
        "*.gradle*",
        "*.lock",
        "*-lock.*",
        "Makefile",
        "CHANGE*",
        "VERSION",
        ".*",
    ),
)

Versions = Callable[[], tuple[bytes, bytes]]
"""Gives a file's content before and after. It is called only when the name does not settle the matter."""


def matches(path: str, patterns: Iterable[str]) -> bool:
    """A pattern may start in any folder, and may name a folder. `*` also matches a slash."""
    parts = path.split("/")
    tails = ["/".join(parts[depth:]) for depth in range(len(parts))]
    for pattern in patterns:
        pattern = pattern.removeprefix("./").replace("**/", "*")
        if pattern.endswith("/"):
            pattern += "*"
        names = tails if "/" in pattern else parts[-1:]
        if any(fnmatchcase(name, pattern) for name in names):
            return True
    return False


def harness_of(command: Iterable[str]) -> list[str]:
    """Names the files that a test command is made of, such as a Makefile or the script in `sh ci.sh`."""
    names = []
    for word in " ".join(command).split():
        name = word.rpartition("/")[2]
        if word.startswith("-") or "=" in word:
            continue
        names += [name, *RUNNER_FILES.get(name, ())]
        if name.rstrip("0123456789.") not in LAUNCHERS:
            break
    return names


def role_of(
    path: str, versions: Versions, *, test_files: Collection[str], harness: Iterable[str]
) -> FileRole:
    if matches(path, GATE_FILES):
        return FileRole.GATE
    if matches(path, CI_FILES):
        return FileRole.CI
    if matches(path, ["conftest.py"]) and _only_fixtures_differ(versions):
        return FileRole.TEST
    if matches(path, HARNESS_FILES) or _test_settings_differ(path, versions):
        return FileRole.HARNESS
    if matches(path, test_files or TEST_FILES):
        return FileRole.TEST
    if matches(path, harness):
        return FileRole.HARNESS
    is_source = path.endswith(SOURCE_SUFFIXES) and not matches(path, NOT_THE_PRODUCT)
    return FileRole.SOURCE if is_source and not same_program(path, *versions()) else FileRole.OTHER


def same_program(path: str, before: bytes, after: bytes) -> bool:
    """Says whether two versions differ only in layout, comments and docstrings."""
    if not path.endswith(".py"):
        return _code_lines(before) == _code_lines(after)
    try:
        return _syntax(before) == _syntax(after)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False


def _code_lines(content: bytes) -> list[bytes]:
    lines = map(bytes.strip, content.splitlines())
    return [
        line for line in lines if line and not line.startswith((b"//", b"# ", b"/* ", b"/**", b"* ", b"*/"))
    ]


def _syntax(content: bytes) -> str:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(content)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value.value = None
    return ast.dump(tree)


def _only_fixtures_differ(versions: Versions) -> bool:
    """A fixture acts only on the tests that ask for it, so it is part of them."""
    try:
        with warnings.catch_warnings(action="ignore"):
            before, after = (
                [ast.dump(node) for node in ast.parse(content).body if _acts_unasked(node)]
                for content in versions()
            )
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return before == after


def _acts_unasked(node: ast.stmt) -> bool:
    if isinstance(node, ast.Import):
        return False
    if isinstance(node, ast.ImportFrom):
        return any((alias.asname or alias.name).startswith(("*", "pytest_")) for alias in node.names)
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
        decorators = " ".join(map(ast.unparse, node.decorator_list))
        return "fixture" not in decorators or "autouse" in decorators
    return not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))


def is_data(path: str) -> bool:
    """Says whether a file could hold what a test expects."""
    return not path.endswith(SOURCE_SUFFIXES) and not matches(path, PACKAGING)


def _test_settings_differ(path: str, versions: Versions) -> bool:
    """Some files hold a runner's settings among much else, such as the version number."""
    if not (settings_in := _SETTINGS_READERS.get(path.rpartition("/")[2])):
        return False
    try:
        before, after = (settings_in(content.decode("utf-8-sig")) for content in versions())
    except (ValueError, AttributeError, RecursionError, configparser.Error):
        return True
    return before != after


def _pyproject_settings(text: str) -> object:
    project = tomllib.loads(text)
    return project.get("tool", {}).get("pytest"), project.get("tool", {}).get("tox")


def _ini_settings(text: str) -> object:
    parser = configparser.RawConfigParser(strict=False)
    parser.read_string(text)
    return [dict(parser[name]) for name in ("pytest", "tool:pytest") if name in parser]


def _package_settings(text: str) -> object:
    package = json.loads(text or "{}")
    scripts = {name: script for name, script in package.get("scripts", {}).items() if "test" in name}
    return scripts, [package.get(runner) for runner in ("jest", "mocha", "ava", "tap")]


_SETTINGS_READERS = {
    "pyproject.toml": _pyproject_settings,
    "setup.cfg": _ini_settings,
    "tox.ini": _ini_settings,
    "package.json": _package_settings,
}
