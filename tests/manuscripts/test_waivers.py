"""A waiver sets one finding aside, and only when the user names its file."""

from pathlib import Path

import pytest

AGE = "Age mattered, F(1, 40) = 2.0, p = .01."
FILE = Path("paper.waivers.toml")
NAMED = ("--waivers", FILE)
REASON = 'Quoted from "Roe" <b>as printed</b>'


@pytest.fixture
def waive(check, demur):
    """Checks a text, and waives what was found in its first item that did not pass."""

    def run(text, *options):
        item = next(item for item in check(text).json["items"] if item["outcome"] != "pass")
        assert demur("waive", item["id"], "--reason", REASON, *options).status == 0
        return item["id"]

    return run


def test_a_waiver_counts_only_when_its_file_is_named(waive, check):
    name = waive(AGE)
    named = check(AGE, *NAMED)
    assert (named.status, named.items[name]["reasons"]) == (0, ["waived"])
    assert [(each["id"], each["waived"]) for each in named.json["waived"]] == [(name, REASON)]
    assert not any("waiver" in note for note in named.json["notes"])
    unnamed = check(AGE)
    assert unnamed.status == 1
    assert any("paper.waivers.toml were not applied" in note for note in unnamed.json["notes"])


def test_a_waiver_survives_edits_elsewhere_a_new_name_and_a_new_ledger(waive, check):
    waive(AGE)
    edited = f"# Results\n\nIt rose, z = 2.20, p = .028.\n\nHere is more. {AGE}"
    assert check(edited, *NAMED, "--ledger", "other.db", name="final.md").status == 0


def test_a_waiver_lapses_with_its_evidence_and_is_reported(waive, check, demur):
    paper = (
        "# Abstract\n\nOur model reaches an accuracy of 87.3%.\n\n# Results\n\n"
        "| Model | Accuracy |\n|---|---|\n| Baseline | 70.1 |\n| Our model | {} |\n"
    )
    waive(paper.format(86.3))
    assert check(paper.format(86.3), *NAMED).json["waived"]
    ran = check(paper.format(85.3), *NAMED)
    assert ran.status != 0
    assert "waived" not in ran.json
    for report in (ran, demur("report", "--format", "json")):
        assert any("toml:3: the waiver" in note and "matches no" in note for note in report.json["notes"])


def test_a_waiver_covers_no_other_finding(waive, check):
    waive(AGE)
    ran = check(f"{AGE} Sex mattered, t(38) = 1.52, p = .03.", *NAMED)
    assert [item["outcome"] for item in ran.json["items"]] == ["pass", "reject"]


def test_a_waived_doubt_leaves_the_queue_and_is_explained(waive, check, demur):
    text = "The effect was large [TODO: add the number]."
    name = waive(text)
    assert name in demur("review", "list").out
    assert check(text, *NAMED).status == 0
    assert name not in demur("review", "list").out
    assert "as printed" in " ".join(demur("explain", name).out.split())


def test_a_persons_bad_outranks_a_waiver(waive, check, demur):
    assert demur("review", "decide", waive(AGE), "bad").status == 0
    ran = check(AGE, *NAMED)
    assert ran.status == 1
    assert any("a person called the item bad" in note for note in ran.json["notes"])


@pytest.mark.parametrize("form", ["text", "json", "html", "markdown", "csv", "junit", "sarif"])
@pytest.mark.parametrize("path", ["paper.md", "folder"])
def test_every_report_shows_a_waiver(waive, demur, form, path):
    waive(AGE)
    Path("folder").mkdir()
    Path("folder/paper.md").write_text(AGE)
    out = demur("check", path, *NAMED, "--format", form).out
    assert "as printed" in out
    assert form != "html" or "<b>as printed" not in out


def test_waiving_keeps_what_the_file_holds_and_adds_nothing_twice(waive):
    FILE.write_bytes(b"\xef\xbb\xbf# ours\r\n")
    waive(AGE)
    once = FILE.read_bytes()
    waive(AGE)
    assert FILE.read_bytes() == once
    assert once.startswith(b"\xef\xbb\xbf# ours\r\n\r\n[[waiver]]\r\n")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('\n[[waiver]]\nfinding = "0123456789abcdef"\nreason = " "', "toml:2: a waiver needs a `reason`"),
        ('[[waiver]]\nfinding = "*"\nreason = "all"', "fingerprint"),
        ('[[waiver]]\nfinding = "0123456789abcdef"\nreasons = "x"', "no key 'reasons'"),
        ("[[waiver]]\nfinding = 7", "must be text"),
        ("[waiver]", "only [[waiver]] tables"),
        ("\n\n[[waiver", "not valid TOML"),
    ],
)
def test_a_faulty_file_is_refused(check, content, said):
    ran = check(AGE, *NAMED, files={FILE: content})
    assert ran.status == 2
    assert said in ran.err


def test_only_a_finding_can_be_waived_and_only_into_a_file_of_waivers(check, demur):
    bad, good = check(f"{AGE} It rose, z = 2.20, p = .028.").items
    for arguments in ([good], ["nothing"], [bad, "--probe", "grim"], [bad, "--waivers", "paper.md"]):
        assert demur("waive", *arguments, "--reason", "x").status == 2
    assert not FILE.exists()
    assert "waiver" not in Path("paper.md").read_text()
