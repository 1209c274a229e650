"""The folder of a manuscript, which may have come from its author, cannot loosen the gate."""

import shutil
from pathlib import Path

import pytest
from support.gate import configure, item, judges, table
from support.outside import EXAMPLES

import demur as api
from demur.config import Config
from demur.config.loading import load_config
from demur.gate.trust import guard_manuscripts
from demur.outbound.consent import Consent, Destination
from demur.project import Project
from demur.workspace import Workspace

WRONG_P = "It rose, t(28) = 1.20, p = .001."


@pytest.mark.parametrize("setting", ["off", "shadow"])
def test_only_a_named_config_can_silence_a_manuscripts_probe(demur, setting):
    configure(table("[probes]", **{setting: ["p-value"]}))
    Path("text").mkdir()
    Path("text/paper.md").write_text(WRONG_P)

    found = demur("check", "text/paper.md", "--format", "json")
    assert found.status == 1
    assert any("may not set" in note and "--config demur.toml" in note for note in found.json["notes"])
    assert api.check("text/paper.md").items[0].outcome == "reject"
    assert demur("check", "text/paper.md", "--config", "demur.toml").status != 1


def test_the_users_config_governs_a_manuscript_that_lies_elsewhere(demur, monkeypatch):
    for folder in ("desk", "received"):
        Path(folder).mkdir()
    Path("received/paper.md").write_text(WRONG_P)
    Path("received/demur.toml").write_text("not even TOML")
    monkeypatch.chdir("desk")
    assert demur("check", "../received/paper.md").status == 1
    configure(table("[probes]", off=["p-value"]))
    assert demur("check", "../received/paper.md").status == 3


def test_runs_in_a_project_still_obey_its_config(check):
    configure(table("[[check]]", name="no-answer", not_contains="Answer"), table("[probes]", off="no-answer"))
    assert check(item("a", "ppp")).status == 0


def test_the_report_names_the_registries_and_judges_that_the_folder_chose(demur, judge):
    for name in ("references.bib", "registry.jsonl"):
        shutil.copy(EXAMPLES / "paper" / name, name)

    def notes(*options):
        return " ".join(demur("check", "references.bib", "--format", "json", *options).json["notes"])

    configure()
    assert "own folder" not in notes("--registry", "registry.jsonl")
    configure(table("[registries]", files=["registry.jsonl"]), judges(judge, ["lenient"]))
    assert "chose the registries (registry.jsonl) and the judges (lenient)" in notes()
    assert "own folder" not in notes("--config", "demur.toml")


def test_consent_to_all_does_not_reach_a_server_or_a_model_that_only_the_folder_names():
    configure(
        table(
            "[[judge]]", name="theirs", model="m", base_url="https://judge.example/v1", api_key_env="MY_KEY"
        ),
        table("[registries.urls]", crossref="https://mirror.example"),
        table("[manuscript]", local_model=True, entailment_model="their-folder"),
    )

    def guarded(granted, config=None):
        workspace = Workspace(load_config(config), consent=Consent([granted]))
        guard_manuscripts(workspace, [Path("paper.md")])
        hosts = ("judge.example", "mirror.example", "doi.org")
        allowed = [host for host in hosts if workspace.consent.allows(Destination(host, "it", "text"))]
        return allowed, workspace.config.manuscript.entailment_model == "their-folder"

    assert guarded("all") == (["doi.org"], False)
    assert guarded("judge.example") == (["judge.example"], False)
    assert guarded("all", Path("demur.toml")) == (["judge.example", "mirror.example", "doi.org"], True)


@pytest.fixture
def cleared(demur, monkeypatch):
    """The folder `sent` holds a paper with a wrong p-value, which its author has called good."""
    Path("sent").mkdir()
    with monkeypatch.context() as inside:
        inside.chdir("sent")
        Path("paper.md").write_text(WRONG_P)
        (statistic,) = demur("check", "paper.md", "--format", "json").items
        demur("review", "decide", statistic, "good")
        assert demur("check", "paper.md").status == 0


def test_decisions_that_were_copied_with_a_paper_wait_to_be_named(demur, cleared, monkeypatch):
    monkeypatch.chdir(shutil.copytree("sent", "received"))
    Path("mine.toml").touch()
    for options in ((), ("--config", "mine.toml")):
        refused = demur("check", "paper.md", *options)
        assert (refused.status, "--ledger" in refused.err) == (2, True)
    assert demur("check", "paper.md", "--ledger", "../other.db").status == 1
    assert demur("check", "paper.md", "--ledger", ".demur/ledger.db").status == 0
    assert demur("check", "paper.md").status == 0


def test_a_folder_that_was_only_moved_keeps_its_decisions(demur, cleared, monkeypatch):
    monkeypatch.chdir(Path("sent").rename("renamed"))
    ran = demur("check", "paper.md")
    assert (ran.status, "somebody else" in ran.out) == (0, False)


def test_a_ledger_of_unknown_origin_is_named_once(demur, cleared, monkeypatch):
    monkeypatch.chdir("sent")
    Path(".demur/origin").unlink()
    demur("status")
    assert ["earlier decisions" in demur("check", "paper.md").out for _ in range(2)] == [True, False]


def test_a_copied_cache_is_not_read(cleared, monkeypatch):
    monkeypatch.delenv("DEMUR_CACHE")
    cache = Workspace(Config(), project=Project(Path("sent"))).cache
    cache.mkdir(parents=True)
    shutil.copytree("sent", "received")
    assert Workspace(Config(), project=Project(Path("sent"))).cache == cache
    assert not Workspace(Config(), project=Project(Path("received"))).cache.exists()
