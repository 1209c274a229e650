"""The labelled public sets against the full offline registry, which takes most of this folder's time."""

import json

from support.outside import public_data


def flagged_share(demur, name, chosen):
    folder = public_data("citations")
    ran = demur(
        "check", folder / f"{name}.bib", "--registry", folder / "registry.jsonl.gz", "--format", "json"
    )
    items = ran.items
    labels = [json.loads(line) for line in (folder / f"{name}.truth.jsonl").read_text().splitlines()]
    groups = [[items[label["id"]]["status"] for label in labels if wanted(label)] for wanted in chosen]
    return [sum(status in ("mismatch", "not_found") for status in group) / len(group) for group in groups]


def test_detection_and_false_alarms(demur):
    def real(label):
        return label["truth"] == "real" and not label["disputed"]

    caught, false_alarms = flagged_share(
        demur, "hallmark-dev", [lambda label: label["truth"] != "real", real]
    )
    assert caught >= 0.92
    assert false_alarms <= 0.01
    assert flagged_share(demur, "chatgpt-dev", [real]) == [0]
