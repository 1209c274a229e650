"""What the benchmarks share: a measured process, a loopback judge, and items for it."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
import time
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

HERE = Path(__file__).resolve().parent
DATA = Path(os.environ.get("DEMUR_DATA", HERE.parents[1] / "shared" / "data")).resolve()
DEMUR = str(Path(sys.executable).with_name("demur"))

# pip compiles what it installs, the peers too, but not a checkout.
compileall.compile_dir(HERE.parent / "src", quiet=1)


def public_data(name):
    if not (DATA / name).exists():
        print(f"Skipped: the public data set {name} is absent; set DEMUR_DATA to its parent folder.")
        sys.exit(0)
    return DATA / name


@dataclass
class Cost:
    wall: float
    cpu: float
    megabytes: float
    printed: str


def measure(command, folder=None, environment=None, statuses=(0,)):
    """The whole process with its children, start-up included."""
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        began = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)),
            cwd=folder,
            env=os.environ | (environment or {}),
            stdin=subprocess.DEVNULL,
            stdout=out,
            stderr=errors,
        )
        _, status, used = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - began, os.waitstatus_to_exitcode(status)
        out.seek(0), errors.seek(0)
        if process.returncode not in statuses:
            sys.exit(f"{command[0]} exited with {process.returncode}:\n{errors.read()[-2000:]}")
        return Cost(wall, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024, out.read())


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@dataclass
class Judge:
    url: str

    def calls(self):
        with urllib.request.urlopen(f"{self.url}/calls") as answer:
            return json.load(answer)

    def config(self, concurrency):
        return (
            f'[[judge]]\nname = "judge"\nmodel = "demur"\nbase_url = "{self.url}"\n'
            f"local = true\nconcurrency = {concurrency}\n"
        )


@contextmanager
def loopback_judge(delay=0.0):
    command = [sys.executable, HERE / "loopback_judge.py", str(delay)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Judge(process.stdout.readline().strip())
        finally:
            process.kill()


def write_items(path, count, fields=lambda number: {}):
    with path.open("w") as file:
        for number in range(count):
            item = {
                "id": f"run-{number}",
                "class": f"team-{number % 20}",
                "task": f"Tell the customer when order {number} arrives, and what to do if it is late.",
                "output": f"Order {number} left the depot today and should arrive within three days. " * 4,
            }
            file.write(json.dumps(item | fields(number)) + "\n")
    return path


def print_table(headings, rows):
    for row in chain((headings, ["---"] * len(headings)), rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
