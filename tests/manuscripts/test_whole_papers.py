"""Real manuscripts with known faults and known clean results, and the example."""

import json

import pytest
from support.outside import EXAMPLES, public_data

FLAGGED = {
    "ai-diffusion": {
        "hidden-text": [324, 644],
        "direction": [600, 644],
        "results": [587, 588, 589, 590],
    },
    "ai-grokking": {"hidden-text": [213, 426, 432], "table": [141, 160]},
}
RECOMPUTED = {"docx-attention": 26, "jats-plos": 11}


@pytest.mark.parametrize("place", range(14))
def test_the_known_faults_are_found_and_nothing_else(demur, place):
    folder = public_data("manuscripts")
    paper = json.loads((folder / "expected.json").read_text("utf-8"))[place]
    name = paper["path"].split("/")[0]
    results = ["--results", folder / paper["results"]] if paper["results"] else []
    items = demur("check", folder / paper["path"], *results, "--format", "json").json["items"]
    flagged = {}
    for item in items:
        if item["kind"] in ("statistic", "number") and item["outcome"] != "pass":
            flagged.setdefault(item["findings"][0]["probe"], []).append(item["location"]["line"])
    assert flagged == FLAGGED.get(name, {})
    assert sum(item["kind"] == "statistic" for item in items) >= RECOMPUTED.get(name, 0)
    assert len({item["id"] for item in items}) == len(items)


def test_the_example_shows_each_planted_fault(demur):
    folder = EXAMPLES / "paper"
    options = ["--registry", folder / "registry.jsonl", "--results", folder / "results"]
    ran = demur("check", folder / "paper.md", *options, "--sources", folder / "sources", "--format", "json")
    alarms = [
        found["probe"]
        for item in ran.json["items"]
        for found in item["findings"]
        if found["result"] in ("refutes", "suspects")
    ]
    assert ran.status == 1
    assert alarms == [
        *("registry", "registry", "table", "results", "source-number", "quotation", "citation", "results"),
        *("direction", "percentage", "p-value", "grim"),
    ]


def test_ids_survive_edits_elsewhere_and_differ_for_repeats(check):
    text = "It rose, z = 2.20, p = .028.\n\nWe saw 12/40 (30%).\n\nAgain, 12/40 (30%)."
    first, second = (list(check(each).items) for each in (text, f"A new opening, z = 1.00, ns.\n\n{text}"))
    assert len(first) == 3
    assert second[1:] == first


def test_a_probe_that_is_off_leaves_no_item_behind(check):
    config = {"demur.toml": '[probes]\noff = ["percentage"]'}
    ran = check("It rose, z = 2.20, p = .028, in 12/40 (35%).", "--config", "demur.toml", files=config)
    assert (ran.status, [item["kind"] for item in ran.json["items"]]) == (0, ["statistic"])


def test_a_missing_list_is_noted_once_for_all_papers_that_lack_it(check):
    text, listed = "It rose, z = 2.20, p = .028.", "\n\n# References\n\nDoe, J. (2020). On sleep. Rest, 1, 2."
    note = "No list of references was found, so none was checked."
    assert check(text, "b.md", files={"b.md": text}).json["notes"] == [note]
    assert f"paper.md: {note}" in check(text, "b.md", files={"b.md": text + listed}).json["notes"]
