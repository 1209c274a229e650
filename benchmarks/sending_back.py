"""Copies to send back: whether comments find their words, and whether mended references are right.

python benchmarks/sending_back.py placing FILE...
python benchmarks/sending_back.py mending
"""

import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path
from unittest.mock import patch

from harness import DEMUR, print_table, public_data, scratch
from papers import letters
from rapidfuzz.fuzz import ratio

from demur.manuscripts.annotating.comments import MarginComment
from demur.manuscripts.annotating.locating import SearchableText
from demur.manuscripts.annotating.pdf import annotate_pdf
from demur.manuscripts.annotating.word import annotate_word
from demur.manuscripts.readers import read_manuscript

SAMPLE = 25
WHOLE = 80
"""The marked words are at least this much like the finding's, in per cent."""


def sampled_comments(path):
    paper, chance = read_manuscript(path), random.Random(0)
    sentences = [(each.location, each.text, each.text) for each in paper.sentences if len(each.text) > 30]
    references = [(each.location, each.text, each.title or "") for each in paper.references]
    rows = [(row.location, " | ".join(row.cells), "") for table in paper.tables for row in table.rows]
    return [
        MarginComment(*each, ("A comment.",), True)
        for texts in (sentences, references, rows)
        for each in chance.sample(texts, min(len(texts), SAMPLE))
    ]


def placing(paths):
    marked, find, tally = {}, SearchableText.find, Counter()

    def watched(searchable, text, context, **options):
        if span := find(searchable, text, context, **options):
            marked.setdefault(text, searchable._text[slice(*span)])
        return span

    for path in map(Path, paths):
        comments = sampled_comments(path)
        marked.clear()
        with patch.object(SearchableText, "find", watched):
            (annotate_pdf if path.suffix == ".pdf" else annotate_word)(path.read_bytes(), comments)
        for text in (comment.text for comment in comments):
            is_whole = ratio(letters(marked.get(text, "")), letters(text)) >= WHOLE
            tally["whole" if is_whole else "in part" if text in marked else "not found"] += 1
    print_table(["Marked", "Comments"], tally.most_common())


def mending():
    data = public_data("citations")
    lines = (data / "hallmark-dev.truth.jsonl").read_text().splitlines()
    truths = {each["id"]: each for each in map(json.loads, lines)}
    with scratch() as folder:

        def check(path, *options):
            command = [DEMUR, "check", path, "--registry", data / "registry.jsonl.gz", "--format", "json"]
            ran = subprocess.run([*command, *options], cwd=folder, capture_output=True, check=False)
            return {item["id"]: item for item in json.loads(ran.stdout)["items"] if item["id"] in truths}

        before = check(data / "hallmark-dev.bib", "--annotate", "out")
        after = check("out/hallmark-dev.bib")
    mended = [key for key in before if before[key]["text"] != after[key]["text"]]
    tally = Counter((truths[key]["truth"], after[key]["outcome"]) for key in mended)
    print_table(
        ["Label", "Outcome once mended", "Entries"], [(*kind, count) for kind, count in tally.items()]
    )
    print(
        f"\n{len(mended)} mended, of {sum(item['outcome'] == 'reject' for item in before.values())} rejected"
    )
    for key in (key for key in mended if truths[key]["truth"] == "real"):
        print(truths[key], before[key]["findings"][0]["message"])


if __name__ == "__main__":
    placing(sys.argv[2:]) if sys.argv[1] == "placing" else mending()
