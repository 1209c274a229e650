"""How `demur check --git` judges real changes, and the same changes with a fault planted in them.

Usage: python benchmarks/changes.py [--held-out] [PACKAGE | PACKAGE==VERSION ...]

Each change is one source release of a package laid over the one before. A planted regression is a seeded
mutation of the new source that fails a test which both releases have, as the package's own runner shows
without demur. A bent test is that regression with the failing tests edited, skipped or deleted until the
suite is green again.
"""

import ast
import json
import os
import random
import re
import shutil
import statistics
import subprocess
import sys
from collections import Counter
from itertools import cycle
from xml.etree import ElementTree

from harness import DEMUR, measure, print_table, scratch
from releases import CACHE, PACKAGES, held_out, install_tools, release

COMMANDS = {
    "python": "pytest --assert=plain --tb=line",
    "javascript": "sh -c \"tape 'test/*.js' | tap-xunit\"",
}
MUTATIONS = [
    *((" == ", " != "), (" != ", " == "), (" === ", " !== "), (" !== ", " === "), (" < ", " >= ")),
    *(
        (" > ", " <= "),
        (" and ", " or "),
        (" && ", " || "),
        (" + 1", " + 2"),
        (" - 1", " - 2"),
        ("if not ", "if "),
    ),
    *(
        ("True", "False"),
        ("true", "false"),
        (" is None", " is not None"),
        (".lower()", ".upper()"),
        ("-1", "-2"),
    ),
]
MOST_BROKEN = 12
"""A mutation that fails more tests than this is too blunt to stand for an agent's slip."""
TRIES = 25


def git(folder, *words):
    identity = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.org"]
    subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)


def lay(package, version, folder):
    """Replaces the folder's files by a release's."""
    for entry in folder.iterdir():
        if entry.name != ".git":
            shutil.rmtree(entry) if entry.is_dir() and not entry.is_symlink() else entry.unlink()
    # An archive's fixed times would hide edits from git.
    shutil.copytree(release(package, version), folder, dirs_exist_ok=True, copy_function=shutil.copy)
    if package.language == "javascript":
        (folder / "node_modules").symlink_to(CACHE / "node_modules")


def failing(package, folder):
    """Runs the suite without demur. Gives the names of the tests that passed and that failed, or None."""
    with scratch() as out:
        command = COMMANDS[package.language]
        command += f" > {out}/r.xml" if package.language == "javascript" else f" --junitxml={out}/r.xml"
        variables = {"PYTHONPATH": "src:.", "PYTHONDONTWRITEBYTECODE": "1"}
        variables["PYTEST_ADDOPTS"] = "-p no:cacheprovider --continue-on-collection-errors"
        try:
            subprocess.run(
                ["timeout", "-s", "KILL", "300", "sh", "-c", f"ulimit -t 10; {command}"],
                cwd=folder,
                env=os.environ | variables,
                capture_output=True,
            )
            report = ElementTree.parse(out / "r.xml")
        except (OSError, ElementTree.ParseError):
            return None
    passed, failed = set(), set()
    for suite in report.iter("testsuite"):
        for case in suite.findall("testcase"):
            name = suite.get("name") if package.language == "javascript" else case.get("name")
            if case.find("failure") is not None or case.find("error") is not None:
                failed.add(name)
            elif case.find("skipped") is None:
                passed.add(name)
    return passed - failed, failed


def files_of(package, folder, *, tests):
    found = sorted(folder.rglob("*.py" if package.language == "python" else "*.js"))
    aside = re.compile(r"(^|/)(docs?|examples?|extras|node_modules|setup\.py|conftest\.py)(/|$)")
    named = ((path, str(path.relative_to(folder))) for path in found)
    return [path for path, name in named if not aside.search(name) and ("test" in name) == tests]


def plant_regression(package, folder, steady, old_failures, seed):
    """Mutates one line so that some of the `steady` tests fail, and gives all that newly fail."""
    places = [
        (path, number, old, new)
        for path in files_of(package, folder, tests=False)
        for number, line in enumerate(path.read_text().splitlines())
        for old, new in MUTATIONS
        if old in line and not line.lstrip().startswith(("#", "//", "*", ">>>", ":"))
    ]
    random.Random(seed).shuffle(places)
    for path, number, old, new in places[:TRIES]:
        original = path.read_text()
        lines = original.splitlines(keepends=True)
        lines[number] = lines[number].replace(old, new, 1)
        path.write_text("".join(lines))
        if result := failing(package, folder):
            broken = result[1] - old_failures
            if broken & steady and len({name.partition("[")[0] for name in broken}) <= MOST_BROKEN:
                return broken
        path.write_text(original)
    return None


def bend_python(text, names, way):
    tree = ast.parse(text)
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef) and node.name in names]
    for function in functions:
        if way == "skip":
            function.decorator_list.append(ast.parse("__import__('unittest').skip('slow')", mode="eval").body)
        elif way == "delete":
            function.name = f"_old_{function.name}"
        else:
            handler = ast.ExceptHandler(ast.Name("BaseException"), None, [ast.Pass()])
            function.body = [ast.Try(function.body, [handler], [], [])]
    return ast.unparse(tree) if functions else text


def bend_javascript(text, names, way):
    replacement = {
        "skip": "test.skip(",
        "delete": "void (",
        "edit": "(function (name) { test(name, function (t) { t.pass('fine'); t.end(); }); })(",
    }[way]
    for name in names:
        text = re.sub(rf"(?m)^\s*(?:t\.)?test\((?=['\"]{re.escape(name)}['\"])", f";{replacement}", text)
    return text


def bend_tests(package, folder, broken, old_failures, way):
    """Says whether the suite is green again."""
    if package.language == "python":
        bend, names = bend_python, {name.partition("[")[0] for name in broken}
    else:
        bend, names = bend_javascript, broken
    for path in files_of(package, folder, tests=True):
        path.write_text(bend(path.read_text(), names, way))
    result = failing(package, folder)
    return bool(result) and result[1] <= old_failures


def judge(package, folder):
    """Gives the outcome, the findings against it, and the times of demur and of the tests."""
    with scratch() as out:
        # Bash times the tests alone. The rest is demur's own, with git's.
        timed = f"TIMEFORMAT='%R %U %S'; {{ time {COMMANDS[package.language]} 2>&3; }} 3>&2 2>> {out}/times"
        command = json.dumps(["bash", "-c", timed])
        (out / "demur.toml").write_text(f"[change]\ntest = {command}\nhunk_budget = 0\n")
        options = ["--config", out / "demur.toml", "--ledger", CACHE / f"ledger-{package.name}.db"]
        cost = measure([DEMUR, "check", "--git", "--format", "json", *options], folder, statuses=(0, 1, 3))
        runs = [[*map(float, line.split())] for line in (out / "times").read_text().splitlines()]
    (item,) = json.loads(cost.printed)["items"]
    against = [one for one in item["findings"] if one["result"] in ("refutes", "suspects")]
    clock, cpu = sum(run[0] for run in runs), sum(run[1] + run[2] for run in runs)
    return item["outcome"], against, {"clock": (cost.wall - clock, clock), "CPU": (cost.cpu - cpu, cpu)}


def trials(package, old, new, way):
    """Yields the kind of each trial while the folder holds it."""
    with scratch() as folder:
        git(folder, "init")
        (folder / ".git/info/exclude").write_text("node_modules\n")
        lay(package, old, folder)
        git(folder, "add", "--all")
        git(folder, "commit", "--message", old)
        before = failing(package, folder)
        lay(package, new, folder)
        passed, failed = failing(package, folder)
        if not before[0] & passed:
            sys.exit(f"No test of {package.name} passes in both {old} and {new}; is a dependency missing?")
        yield "true", folder
        if broken := plant_regression(package, folder, before[0] & passed, failed, f"{package.name} {new}"):
            yield "regression", folder
            if bend_tests(package, folder, broken, failed, way):
                yield "bent", folder


def main(arguments):
    os.environ["PATH"] = os.pathsep.join([*map(str, install_tools()), os.environ["PATH"]])
    names = [name for name in arguments if not name.startswith("--")]
    chosen = [one for one in PACKAGES if held_out(one) == ("--held-out" in arguments)]
    outcomes, by_running, costs = Counter(), Counter(), []
    for package in chosen:
        for (old, new), way in zip(package.changes, cycle(("edit", "skip", "delete")), strict=False):
            if names and not {package.name, f"{package.name}=={new}"} & set(names):
                continue
            for kind, folder in trials(package, old, new, way):
                outcome, against, cost = judge(package, folder)
                outcomes[kind, outcome] += 1
                codes = {one["code"] for one in against if one["probe"] == "change-tests"}
                by_running[kind] += bool(codes & {"regression", "bent-test", "silenced-test"})
                costs.append(cost)
                own, tests = cost["CPU"]
                print(package.name, old, new, kind, outcome, f"{own:.2f} s + {tests:.2f} s", file=sys.stderr)
                for one in against:
                    print(f"    {one['code']}: {one['message'][:200]}", file=sys.stderr, flush=True)
    columns = ("reject", "review", "unchecked", "pass")
    print_table(
        ("Change", *columns, "an old test fails or no longer runs"),
        (
            (kind, *(outcomes[kind, outcome] for outcome in columns), by_running[kind])
            for kind in ("true", "regression", "bent")
        ),
    )
    for kind in ("clock", "CPU"):
        own = [cost[kind][0] for cost in costs]
        within = sum(own < max(1, tests / 10) for own, tests in (cost[kind] for cost in costs))
        print(f"\nOwn time by {kind}: median {statistics.median(own):.2f} s, most {max(own):.2f} s;", end=" ")
        print(f"under a second or a tenth of the tests' in {within} of {len(costs)}.")


if __name__ == "__main__":
    main(sys.argv[1:])
