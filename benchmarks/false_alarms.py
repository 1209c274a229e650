"""How often the statistics and number probes flag published articles, and how many planted faults they find.

python benchmarks/false_alarms.py FOLDER    reads each JATS file below the folder, and prints each alarm

The manual's figures come from the 122 PLOS articles in the source archive of allofplos 0.12.0.
"""

import re
import sys
from collections import Counter
from dataclasses import replace
from pathlib import Path

from harness import print_table

from demur.claims.printed import figures, plain
from demur.core.evidence import Result
from demur.core.manuscript import Part
from demur.manuscripts.probes import check_numbers
from demur.manuscripts.readers import read_manuscript
from demur.manuscripts.statistics.means import check_means
from demur.manuscripts.statistics.p_values import check_p_values


def alarms(spots):
    return [(spot, found) for spot in spots for found in spot.findings if found.result is not Result.CONFIRMS]


def planted_in_abstract(paper, raised):
    """Raises, one at a time, each precise figure of the abstract that a table repeats. A new alarm?"""
    cells = " ".join(plain(cell) for table in paper.tables for row in table.rows for cell in row.cells)
    for place, sentence in enumerate(paper.sentences):
        text = plain(sentence.text) if sentence.part is Part.ABSTRACT else ""
        for figure in figures(text):
            repeated = re.search(rf"(?<![\d.]){re.escape(figure.text)}(?!\d)", cells)
            if repeated and figure.decimals and figure.significant_digits > 2:
                wrong = f"{1.04 * figure.value + 2 * figure.half_unit:.{figure.decimals}f}"
                sentences = list(paper.sentences)
                changed = text[: figure.start] + wrong + text[figure.start + len(figure.text) :]
                sentences[place] = replace(sentence, text=changed)
                found = alarms(check_numbers(replace(paper, sentences=tuple(sentences))))
                yield any(spot.location == sentence.location and each not in raised for spot, each in found)


def main(folder):
    papers = [read_manuscript(path) for path in sorted(folder.rglob("*.xml"))]
    counts, planted = Counter(), []
    for paper in papers:
        spots = [*check_p_values(paper, 0.05)[0], *check_means(paper), *check_numbers(paper)]
        counts.update((found.probe, found.result) for spot in spots for found in spot.findings)
        for spot, found in alarms(spots):
            print(f"{spot.location}: {found.message}")
        planted += planted_in_abstract(paper, [found for _, found in alarms(spots)])
    print(f"{len(papers)} articles, {counts.total()} findings")
    print_table(["Probe", "Result", "Findings"], [(*kind, count) for kind, count in sorted(counts.items())])
    print(f"{sum(planted)} of {len(planted)} faults planted in abstracts were flagged")


if __name__ == "__main__":
    if len(sys.argv) == 2:
        main(Path(sys.argv[1]))
    else:
        print(__doc__)
