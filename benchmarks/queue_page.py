"""The desk's pages with 100,000 items waiting, as a ratio to their time with 1,000.

python benchmarks/queue_page.py                    on SQLite
python benchmarks/queue_page.py SMALL_URL BIG_URL  on two empty PostgreSQL databases
"""

import json
import subprocess
import sys
import time
import urllib.request
from contextlib import ExitStack, contextmanager
from statistics import median

from harness import DEMUR, measure, print_table, scratch, write_items

SIZES = (1_000, 100_000)
MOST_RATIO = 2
ROUNDS = 41
QUEUE_PAGES = {
    "queue": "/",
    "its tenth page": "/?page=10",
    "one class of 20": "/?only=class:team-7",
    "a kind that all have": "/?only=kind:output",
    "a kind that none has": "/?only=kind:reference",
    "yours, in one class": "/?view=yours&only=class:team-7",
    "yours, in one kind": "/?view=yours&only=kind:output",
    "an item": "/items/500",
}


def split_votes(number):
    verdicts = ["pass"] * (1 + number % 3) + ["fail"]
    return {"votes": [{"judge": f"j{seat}", "verdict": verdict} for seat, verdict in enumerate(verdicts)]}


@contextmanager
def desk(folder, ledger, size):
    """Yields a function that times one page, over HTTP, from a server with this many items waiting."""
    items = write_items(folder / "items.jsonl", size, split_votes)
    assert (
        f"{size:,} to review"
        in measure([DEMUR, "check", items, "--ledger", ledger], folder, statuses=(3,)).printed
    )
    browser = urllib.request.build_opener(
        urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
    )
    command = [DEMUR, "serve", "--port", "0", "--format", "json", "--ledger", ledger]

    def milliseconds(path):
        began = time.perf_counter()
        with browser.open(url + path) as answer:
            answer.read()
        return 1000 * (time.perf_counter() - began)

    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            yield milliseconds
        finally:
            server.terminate()


def compare(desks, path, rounds):
    """The two take turns, so that a busy moment slows both."""
    small, big = map(median, zip(*([timed(path) for timed in desks] for _ in range(rounds)), strict=True))
    return f"{small:.1f} ms", f"{big:.1f} ms", round(big / small, 2)


def main():
    with scratch() as folder, ExitStack() as stack:
        ledgers = sys.argv[1:] or [folder / f"{size}.db" for size in SIZES]
        desks = [stack.enter_context(desk(folder, *pair)) for pair in zip(ledgers, SIZES, strict=True)]
        rows = [(name, *compare(desks, path, ROUNDS)) for name, path in QUEUE_PAGES.items()]
        overview = ("overview (no target)", *compare(desks, "/overview", 5))
    print_table(("page", *(f"{size:,} waiting" for size in SIZES), "ratio"), [*rows, overview])
    sys.exit(any(ratio > MOST_RATIO for *_, ratio in rows))


if __name__ == "__main__":
    main()
