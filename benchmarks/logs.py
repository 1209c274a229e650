"""The CPU time of reading items and logs, as a multiple of parsing their JSON and no more."""

import json
import time
from contextlib import suppress
from pathlib import Path

from harness import DATA

from demur.agents.records import read_items
from demur.agents.records.fields import EmptyFileError

ROUNDS = 5


def parse(path: Path) -> None:
    text = path.read_text()
    for part in text.splitlines() if path.suffix == ".jsonl" else [text]:
        if part.strip():
            json.loads(part)


def read(path: Path) -> None:
    with suppress(EmptyFileError):
        list(read_items(path))


def cost(work, paths: list[Path]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = time.process_time()
        for path in paths:
            work(path)
        times.append(time.process_time() - start)
    return min(times)


if __name__ == "__main__":
    logs = [path for path in (DATA / "logs").glob("*/*") if path.suffix != ".eval"]
    for name, paths in {"logs": logs, "items": [DATA / "agents/airline.jsonl"]}.items():
        floor, ours = cost(parse, paths), cost(read, paths)
        print(f"{name}: {ours * 1000:.0f} ms, {ours / floor:.1f} times the floor")
