"""How time and memory grow with ten times the input: items with a judge, items with votes, a manuscript.

python benchmarks/scale.py
"""

import json
import random

from harness import DEMUR, loopback_judge, measure, print_table, scratch, write_items

WORDS = ("attention", "memory", "sleep", "reward", "noise", "search", "colour", "motion", "fatigue", "delay")


def judged_items(folder, scale, judge):
    (folder / "demur.toml").write_text(judge.config(64))
    return write_items(folder / "items.jsonl", 10_000 * scale)


def items_with_votes(folder, scale, judge):
    def votes(number):
        verdicts = ("pass", "pass", "fail" if number % 3 == 0 else "pass")
        return {"votes": [{"judge": f"j{seat}", "verdict": verdict} for seat, verdict in enumerate(verdicts)]}

    return write_items(folder / "items.jsonl", 10_000 * scale, votes)


def manuscript(folder, scale, judge):
    """At scale 1 about 9,000 words, with 60 references, statistics and percentages, and 6 tables."""
    dice, text, entries = random.Random(0), ["# Abstract\n\nRecall rose from 41.0% to 52.5%.\n"], []
    for number in range(60 * scale):
        prose = " ".join(f"The {' and '.join(dice.sample(WORDS, 7))} were compared." for _ in range(8))
        hits, size = dice.randrange(10, 90), dice.randrange(100, 999)
        text.append(
            f"## Results {number}\n\n{prose} This agrees with earlier work [@work{number}]. The effect held, "
            f"t({size}) = 2.20, p < .05, in {hits} of {size} trials ({hits / size:.1%}).\n"
        )
        if number % 10 == 0:
            cells = "".join(f"| {word} | {dice.uniform(10, 99):.1f} |\n" for word in WORDS)
            text.append(f"| Condition | Recall |\n|---|---|\n{cells}")
        entries.append(f"@article{{work{number}, title={{{' '.join(dice.sample(WORDS, 6))}}}, year=2020}}\n")
    (folder / "paper.bib").write_text("".join(entries))
    (folder / "paper.md").write_text("---\nbibliography: paper.bib\n---\n\n" + "\n".join(text))
    return folder / "paper.md"


def checked(make, scale, judge):
    with scratch() as folder:
        command = [DEMUR, "check", make(folder, scale, judge), "--format", "json", "-o", "report.json"]
        cost = measure(command, folder, statuses=(0, 1, 3))
        with (folder / "report.json").open() as report:
            return cost, sum(json.loads(report.readline() + "]}")["summary"].values())


def median_run(make, scale, judge):
    # A single long run can be a quarter slower than the next.
    return sorted((checked(make, scale, judge) for _ in range(3)), key=lambda run: run[0].wall)[1]


def rows(judge):
    for make in (judged_items, items_with_votes, manuscript):
        (small, few), (large, many) = (median_run(make, scale, judge) for scale in (1, 10))
        yield (
            make.__name__.replace("_", " "),
            f"{few:,} and {many:,}",
            f"{small.wall:.1f} and {large.wall:.1f} s",
            f"{large.wall / small.wall:.1f}",
            f"{small.megabytes:.0f} and {large.megabytes:.0f} MB",
        )


if __name__ == "__main__":
    with loopback_judge() as judge:
        print_table(("input", "items", "wall", "growth", "memory"), rows(judge))
