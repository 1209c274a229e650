"""The CPU time of an open `Gate` for one item with no judge, as its ledger grows.

Usage: python benchmarks/gate.py [PYTHON]

PYTHON is an interpreter that has demur 0.1 installed. Its `demur.check` is then measured in the same run.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import demur

SAMPLE = 100


def item(number):
    return {"id": f"item-{number}", "task": "Add the numbers.", "output": f"The sum is {number}."}


def milliseconds(check, start):
    """The median over a sample of single items."""
    costs = []
    for number in range(start, start + SAMPLE):
        before = time.process_time()
        check(item(number))
        costs.append(time.process_time() - before)
    return median(costs) * 1000


def main(earlier_python):
    with tempfile.TemporaryDirectory() as folder:
        ledger = Path(folder, "ledger.db")
        if not hasattr(demur, "Gate"):
            print(milliseconds(lambda one: demur.check(one, ledger=ledger), 0))
            return
        with demur.Gate(config={}, ledger=ledger) as gate:
            milliseconds(gate.check, 0)
            early = milliseconds(gate.check, SAMPLE)
            for start in range(2 * SAMPLE, 10_000, 10):
                gate.check([item(number) for number in range(start, start + 10)])
            late = milliseconds(gate.check, 10_000)
    print(f"After 100 items: {early:.2f} ms. After 10,000: {late:.2f} ms, or {late / early:.2f} times that.")
    if earlier_python:
        before = float(subprocess.check_output([earlier_python, __file__]))
        print(f"demur.check of 0.1: {before:.2f} ms. The gate takes {early / before:.2f} of that.")


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else None)
