"""CPU time and peak memory of `demur replay` as the file grows, beside parsing its JSON alone.

python benchmarks/replay_scale.py [--items 1000000] [--policy NAME]...
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from votes import synthetic


def parsing_seconds(path):
    start = time.process_time()
    with path.open() as lines:
        for line in lines:
            json.loads(line)
    return time.process_time() - start


def replayed(path, policy):
    """CPU seconds and megabytes."""
    command = [
        sys.executable,
        "-m",
        "demur",
        "replay",
        path,
        "--policy",
        policy,
        "--deepen",
        "--format",
        "json",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=path.parent) as process:
        _, status, used = os.wait4(process.pid, 0)
    if status:
        sys.exit("demur replay failed")
    return used.ru_utime + used.ru_stime, used.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)


def main(items, policies):
    print(f"{'items':>9} {'policy':8} {'CPU s':>7} {'µs an item':>10} {'× parsing':>9} {'MB':>5}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "votes.jsonl")
        for count in (items // 10, items):
            with path.open("w") as file:
                file.writelines(synthetic(count))
            floor = parsing_seconds(path)
            for policy in policies:
                seconds, memory = replayed(path, policy)
                each = 1e6 * seconds / count
                print(
                    f"{count:9,} {policy:8} {seconds:7.1f} {each:10.0f} {seconds / floor:9.1f} {memory:5.0f}",
                    flush=True,
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=1_000_000)
    parser.add_argument("--policy", action="append")
    arguments = parser.parse_args()
    main(arguments.items, arguments.policy or ["D+T2", "learned"])
