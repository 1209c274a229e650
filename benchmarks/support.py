"""Claim support on three public sets that people labelled, beside word overlap.

python benchmarks/support.py              the probes and overlap, on every item
python benchmarks/support.py --model 100  adds the entailment model, on the first 100 of each set
"""

import argparse
import json
import time

from harness import public_data
from scipy.stats import mannwhitneyu

from demur.claims import support_probes
from demur.claims.advice import advise
from demur.claims.passages import SourceIndex, overlap
from demur.config.manuscript import ManuscriptConfig
from demur.core.evidence import Result
from demur.core.items import Item, Kind, Work
from demur.core.location import Location

SETS = ("wice", "citations", "qags")


def auc(risks, bad):
    """The chance that a bad claim is ranked as riskier than a good one."""
    of_bad = [risk for risk, is_bad in zip(risks, bad, strict=True) if is_bad]
    of_good = [risk for risk, is_bad in zip(risks, bad, strict=True) if not is_bad]
    return f"AUC {mannwhitneyu(of_bad, of_good).statistic / len(of_bad) / len(of_good):.2f}"


def flags(flagged, bad):
    hits = sum(flag and is_bad for flag, is_bad in zip(flagged, bad, strict=True))
    return f"flags {hits} of {sum(bad)} bad, {sum(flagged) - hits} of {len(bad) - sum(bad)} good"


def overlap_risk(work):
    return 1 - overlap(work.output, SourceIndex(work.source).window(work.output))


def measure_probes(works, bad):
    print(f"  word overlap   {auc([overlap_risk(work) for work in works], bad)}")
    for probe in support_probes():
        flagged = [any(found.result is Result.SUSPECTS for found in probe.examine(work)) for work in works]
        print(f"  {probe.name:14} {flags(flagged, bad)}")


def measure_model(works, bad, config):
    started = time.process_time()
    items = advise([Item(work, Location(work.id), Kind.CLAIM) for work in works], config)
    rate = len(items) / (time.process_time() - started)
    advice = [item.advice[0] for item in items]
    print(f"  on the first {len(items)}, at {rate:.1f} claims a CPU second:")
    print(f"  word overlap   {auc([overlap_risk(work) for work in works], bad)}")
    print(f"  queue order    {auc([each.risk for each in advice], bad)}")
    print(f"  objections     {flags([each.objects for each in advice], bad)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", type=int, default=0, metavar="ITEMS")
    parser.add_argument("--name", default=ManuscriptConfig().entailment_model)
    arguments = parser.parse_args()
    folder = public_data("support")
    config = ManuscriptConfig(local_model=True, entailment_model=arguments.name)
    for name in SETS:
        with (folder / f"{name}.jsonl").open(encoding="utf-8") as lines:
            rows = [json.loads(line) for line in lines]
        works = [Work(row["id"], output=row["claim"], source=row["source"]) for row in rows]
        bad = [row["truth"] == "bad" for row in rows]
        print(f"{name}: {len(rows)} claims")
        measure_probes(works, bad)
        if arguments.model:
            measure_model(works[: arguments.model], bad[: arguments.model], config)


if __name__ == "__main__":
    main()
