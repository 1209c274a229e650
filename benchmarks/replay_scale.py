"""CPU time and peak memory of `demur replay` as the file grows, beside parsing its JSON alone.

python benchmarks/replay_scale.py [ITEMS]
"""

import json
import sys
import time

from harness import DEMUR, measure, print_table, scratch
from votes import synthetic


def parsing_seconds(path):
    start = time.process_time()
    with path.open() as lines:
        for line in lines:
            json.loads(line)
    return time.process_time() - start


def rows(folder, items):
    path = folder / "votes.jsonl"
    for count in (items // 10, items):
        with path.open("w") as file:
            file.writelines(synthetic(count))
        floor = parsing_seconds(path)
        for policy in ("D+T2", "learned"):
            cost = measure(
                [DEMUR, "replay", path, "--policy", policy, "--deepen", "--format", "json"], folder
            )
            yield (
                f"{count:,}",
                policy,
                f"{cost.cpu:.0f} s",
                f"{cost.cpu / floor:.0f}",
                f"{cost.megabytes:.0f} MB",
            )


if __name__ == "__main__":
    with scratch() as folder:
        items = int(sys.argv[1]) if sys.argv[1:] else 1_000_000
        print_table(("items", "policy", "CPU", "× parsing", "memory"), rows(folder, items))
