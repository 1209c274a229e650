"""Claim support on three public sets that people labelled, beside word overlap.

python benchmarks/support.py                                   the probes and overlap, on every item
python benchmarks/support.py --model 100 --scores FILE.jsonl   adds the model, on the first 100 of each set

The model takes seconds a claim. Its scores are added to FILE as they come, and are never computed twice.
"""

import argparse
import json
import time
from dataclasses import asdict
from functools import cache
from pathlib import Path
from statistics import mean

import numpy as np
from harness import public_data
from scipy.optimize import minimize
from scipy.stats import mannwhitneyu

from demur.claims import support_probes
from demur.claims.advice import premises_for
from demur.claims.entailment import WEIGHTS, EntailmentModel, SupportScores
from demur.config.manuscript import ManuscriptConfig
from demur.core.evidence import ProbeResult
from demur.core.items import Work

SETS = ("wice", "citations", "qags")
RESAMPLES = 1000

load_model = cache(EntailmentModel)


def auc(risks, bad):
    """The chance that a bad claim is ranked as riskier than a good one."""
    risks, bad = np.asarray(risks), np.asarray(bad)
    return mannwhitneyu(risks[bad], risks[~bad], method="asymptotic").statistic / bad.sum() / (~bad).sum()


def interval(risks, bad):
    draws = np.random.default_rng(0).integers(len(bad), size=(RESAMPLES, len(bad)))
    low, high = np.quantile([auc(np.take(risks, draw), np.take(bad, draw)) for draw in draws], [0.025, 0.975])
    return f"{low:.2f} to {high:.2f}"


def flags(flagged, bad):
    hits = sum(flag and is_bad for flag, is_bad in zip(flagged, bad, strict=True))
    return f"flags {hits} of {sum(bad)} bad, {sum(flagged) - hits} of {len(bad) - sum(bad)} good"


def truths(rows):
    return [row["truth"] == "bad" for row in rows]


def measure_probes(rows):
    works = [Work(row["id"], output=row["claim"], source=row["source"]) for row in rows]
    overlaps = [premises_for(work.output, work.source)[1] for work in works]
    print(f"  word overlap   AUC {auc(np.negative(overlaps), truths(rows)):.2f}")
    for probe in support_probes():
        flagged = [
            any(found.result is ProbeResult.SUSPECTS for found in probe.examine(work)) for work in works
        ]
        print(f"  {probe.name:14} {flags(flagged, truths(rows))}")


def scored(rows, name, path):
    """Gives each row's scores and the CPU seconds that they took."""
    lines = map(json.loads, path.read_text().splitlines()) if path.exists() else ()
    kept = {line["id"]: line for line in lines if line["model"] == name}
    for row in rows:
        if row["id"] not in kept:
            model, started = load_model(name), time.process_time()
            scores = asdict(model.read(row["claim"], *premises_for(row["claim"], row["source"])))
            seconds = time.process_time() - started
            kept[row["id"]] = {"model": name, "id": row["id"], "scores": scores, "seconds": seconds}
            with path.open("a") as file:
                print(json.dumps(kept[row["id"]]), file=file)
    return [(SupportScores(**kept[row["id"]]["scores"]), kept[row["id"]]["seconds"]) for row in rows]


def fitted(sets):
    """Fits a logistic regression to sets that are each a pair of scores and truths.

    Each set has an intercept of its own, or a set's usual overlap would pass for a sign of support.
    """
    own = np.eye(len(sets))
    rows = np.array([[*own[at], *one.features[1:]] for at, (scores, _) in enumerate(sets) for one in scores])
    signs = np.where([is_bad for _, bad in sets for is_bad in bad], 1, -1)
    found = minimize(
        lambda weights: np.logaddexp(0, -signs * (rows @ weights)).sum(), np.zeros(rows.shape[1])
    ).x
    return np.array([found[: len(sets)].mean(), *found[len(sets) :]])


def measure_model(rows, name, path):
    timed = {subject: scored(rows[subject], name, path) for subject in SETS}
    sets = {subject: ([scores for scores, _ in timed[subject]], truths(rows[subject])) for subject in SETS}
    aucs = []
    for subject, (scores, bad) in sets.items():
        weights = fitted([sets[other] for other in SETS if other != subject])
        advice = [one.advice(weights) for one in scores]
        risks = [one.risk for one in advice]
        aucs.append(auc(risks, bad))
        print(f"{subject}: the first {len(bad)}, with weights fitted on the other two sets")
        print(f"  word overlap   AUC {auc([-one.overlap for one in scores], bad):.3f}")
        print(f"  model alone    AUC {auc([-one.support for one in scores], bad):.3f}")
        print(f"  queue order    AUC {aucs[-1]:.3f} (95% interval {interval(risks, bad)})")
        print(f"  objections     {flags([one.objects for one in advice], bad)}")
    seconds = mean(seconds for subject in SETS for _, seconds in timed[subject])
    print(f"mean AUC {mean(aucs):.3f}, at {seconds:.1f} CPU seconds a claim")
    print(f"weights fitted on all three: {fitted(sets.values()).round(2)}; shipped: {WEIGHTS}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", type=int, default=0, metavar="ITEMS")
    parser.add_argument("--name", default=ManuscriptConfig().entailment_model)
    parser.add_argument("--scores", type=Path, default=Path("support-scores.jsonl"), metavar="FILE")
    asked = parser.parse_args()
    rows = {}
    for subject in SETS:
        with (public_data("support") / f"{subject}.jsonl").open(encoding="utf-8") as lines:
            rows[subject] = [json.loads(line) for line in lines]
    for subject in SETS:
        print(f"{subject}: {len(rows[subject])} claims")
        measure_probes(rows[subject])
    if asked.model:
        measure_model({subject: rows[subject][: asked.model] for subject in SETS}, asked.name, asked.scores)


if __name__ == "__main__":
    main()
