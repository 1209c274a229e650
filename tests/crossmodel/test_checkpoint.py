import errno
import json
import os
from pathlib import Path

import pytest
from support.loopback import chat
from support.outside import EXAMPLES, service
from support.scripted import MODELS, configure, failure, flat, in_turn, judge, reply

from demur.crossmodel.checkpoints.running import list_checkpoints
from demur.ledger import Ledger

BLUEPRINT = (EXAMPLES / "checkpoint" / "blueprint.md").read_text()
MY_DRIVER = "Allocation is concealed from the analyst."
THEIRS = ["Twelve clusters are too few.", "The correlation is a guess."]
QUOTING = 'The plan says "a random effect for clinic", which allows for few clusters.'
POINTING = "blueprint.md:15 states the assumption, and the pilot bore it out."


def says(decision, drivers=THEIRS, confidence="medium"):
    return {"decision": decision, "drivers": drivers, "confidence": confidence}


@pytest.fixture
def hold(demur, server):
    Path("blueprint.md").write_text(BLUEPRINT)
    configure(judge(server))

    def run(*more, stage="design-freeze", decision="sound", driver=MY_DRIVER, chosen="json"):
        own = ("--decision", decision, "--driver", driver, "--confidence", "high")
        return demur("checkpoint", stage, "blueprint.md", *own, "--format", chosen, *more)

    return run


@pytest.fixture
def diverged(hold, server):
    server.script = in_turn(chat(says("revise_before_freeze")))
    return hold().json["id"]


@pytest.mark.parametrize("provider", MODELS)
def test_agreement_logs_one_line_and_records_both_sides_on_any_route(hold, demur, server, provider):
    configure(judge(server, provider))
    server.script = in_turn(reply(provider, says("sound")))
    assert hold(chosen="text").out.count("[CROSS-MODEL-CHECKPOINT: agreement — design-freeze]") == 1
    (held,) = demur("checkpoint", "list", "--format", "json").json["checkpoints"]
    assert (held["primary"], held["cross_model"]) == (says("sound", [MY_DRIVER], "high"), says("sound"))
    assert "tools" not in server.received[0].json


@pytest.mark.parametrize(
    ("theirs", "adjacent"), [("major_revision", True), ("accept", True), ("reject", False)]
)
def test_any_other_decision_diverges_and_the_primary_stands(hold, server, theirs, adjacent):
    server.script = in_turn(chat(says(theirs, confidence="high")))
    ran = hold(stage="editorial", decision="Minor revision")
    assert ran.status == 0
    assert [ran.json[key] for key in ("status", "adjacent", "decision")] == [
        "divergence",
        adjacent,
        "minor_revision",
    ]
    assert ("adjacent" in ran.json["audit"]) == adjacent


def test_the_primary_is_in_the_ledger_before_the_call(hold, server):
    seen = []

    def script(request):
        ledger = Ledger(".demur/ledger.db")
        seen.extend(list_checkpoints(ledger))
        ledger.close()
        return chat(says("sound"))

    server.script = script
    hold()
    assert [(held.primary.drivers, held.cross_model) for held in seen] == [((MY_DRIVER,), None)]


@pytest.mark.parametrize("provider", MODELS)
def test_the_bytes_sent_do_not_depend_on_the_primary(hold, demur, server, provider):
    configure(judge(server, provider))
    first = hold().json["id"]
    demur("checkpoint", "audit", first, "--write", "blueprint.md")
    hold(decision="fundamental_concern", driver="Another reason.")
    assert MY_DRIVER in Path("blueprint.md").read_text()
    assert server.received[0].body == server.received[1].body
    assert "Twelve clinics" in server.received[0].text


@pytest.mark.parametrize(
    "audit",
    [
        "## Design-Freeze Checkpoint Audit\nSECRET\n### Drivers\nSECRET\n",
        "## 7. design freeze checkpoint audit (draft)\n```\n# SECRET\n```\nSECRET\n",
        "Design–Freeze Checkpoint Audit\n---\nDecision: SECRET\n---\nSECRET\n",
        "**Design-Freeze Checkpoint Audit**\n\nSECRET\n### Drivers\nSECRET\n",
        "Design-Freeze Checkpoint Audit: SECRET\nSECRET\n",
        "\\subsection*{Design-Freeze Checkpoint Audit}\nSECRET\n",
        "## Checkpoint audit\nSECRET\n## Editorial Checkpoint Audit\nSECRET\n",
        "[CROSS-MODEL-CHECKPOINT: SECRET]\n",
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_an_audit_section_is_cut_out_however_it_is_written(hold, audit, line_end):
    clean = hold("--dry-run").json["destinations"]
    text = BLUEPRINT.replace("## Analysis", f"{audit}\n## Analysis")
    Path("blueprint.md").write_text(text, encoding="utf-8-sig", newline=line_end)
    assert hold("--dry-run").json["destinations"] == clean


def test_an_audit_that_cannot_be_cut_out_stops_the_check(hold, server):
    Path("blueprint.md").write_text(
        '{"design": "x",\n"design_freeze_checkpoint_audit": {"primary": "sound"}}'
    )
    ran = hold()
    assert (ran.status, server.received) == (2, [])
    assert "blueprint.md:2" in ran.err


def test_names_addresses_and_private_links_are_withheld(hold, server):
    private = "**Authors:** SECRET\nAffiliation: SECRET\nAsk SECRET@example.org.\n"
    links = "https://example.org/d?view_only=SECRET and https://example.org/public\n"
    Path("blueprint.md").write_text(private + links + BLUEPRINT)
    hold()
    assert "SECRET" not in server.received[0].text
    assert "blueprint.md" not in server.received[0].text
    assert "https://example.org/public" in server.received[0].text


def test_a_driver_found_in_the_material_is_warned_of(hold):
    Path("blueprint.md").write_text(BLUEPRINT + MY_DRIVER)
    assert "not blind" in flat(hold().err)


@pytest.mark.parametrize(
    "answer",
    [
        chat("I would call it sound."),
        chat(says("Sound")),
        chat(says("accept")),
        chat(says("sound", ["a", "b", "c", "d"])),
        chat(says("sound", "one")),
        chat(says("sound", confidence=0.9)),
        chat({"decision": "sound"}),
        chat('{"decision": "fundamental_concern", ' + json.dumps(says("sound"))[1:]),
        chat(says("sound"), finish="length"),
    ],
)
def test_a_reply_outside_the_contract_is_never_repaired(hold, server, answer):
    server.script = in_turn(answer)
    held = hold().json
    assert (held["status"], held["cross_model"], held["decision"]) == ("unavailable", None, "sound")


def test_a_transport_error_leaves_one_model_and_says_so(hold, server):
    server.script = in_turn(failure(503))
    ran = hold()
    assert (ran.status, ran.json["status"], ran.json["decision"]) == (0, "unavailable", "sound")
    assert ran.json["log"].startswith("[CROSS-MODEL-ERROR: ")
    assert "unavailable — transport error" in ran.json["audit"]


def test_the_variables_name_a_model_but_give_no_consent(hold, server, monkeypatch):
    Path("demur.toml").unlink()
    assert "no other model is set" in hold().json["problem"]
    monkeypatch.setenv("ARS_CROSS_MODEL", "qwen3")
    monkeypatch.setenv("ARS_OPENAI_COMPAT_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("ARS_OPENAI_COMPAT_API_KEY", "the-compatible-key")
    server.script = in_turn(chat(f"```json\n{json.dumps(says('sound'))}\n```"))
    refused = hold()
    assert (refused.json["status"], server.received) == ("unavailable", [])
    assert "the study design to qwen3 (compatible)" in flat(refused.err)
    assert hold("--consent", server.url).json["status"] == "agreement"
    assert server.received[0].headers["authorization"] == "Bearer the-compatible-key"


def test_a_named_judge_is_asked_and_an_unknown_one_is_an_error(hold, server):
    configure(judge(server), judge(server, model="second"))
    hold("--judge", "second")
    assert server.received[0].json["model"] == "second"
    assert hold("--judge", "third").status == 2


@pytest.mark.parametrize("wrong", [["--decision", "accept"], ["--confidence", "0.9"], ["--driver", "x"] * 3])
def test_the_primary_is_held_to_the_same_form(hold, server, wrong):
    assert (hold(*wrong).status, server.received) == (2, [])


def test_an_argument_that_is_not_utf8_is_still_recorded(hold):
    assert hold(driver="caf\udce9").json["primary"]["drivers"] == ["caf?"]


def test_a_dry_run_sends_and_records_nothing(hold, demur, server):
    assert hold("--dry-run").json["calls"] == 1
    assert server.received == demur("checkpoint", "list", "--format", "json").json["checkpoints"] == []


def test_a_dry_run_without_a_model_says_why_it_is_empty(hold, monkeypatch):
    Path("demur.toml").unlink()
    assert "no other model is set" in flat(hold("--dry-run").err)
    monkeypatch.setenv("ARS_CROSS_MODEL", "qwen3")
    assert "no route to this model" in flat(hold("--dry-run").err)


def test_asking_again_costs_nothing_and_is_marked_as_not_blind(hold, diverged, server):
    again = hold(decision="revise_before_freeze").json
    assert (again["status"], again["repeats"], len(server.received)) == ("agreement", diverged, 1)
    assert "may not have been blind" in again["audit"]


def rebut(demur, checkpoint, *answers):
    return demur(
        "checkpoint", "rebut", checkpoint, *(f"--answer={text}" for text in answers), "--format", "json"
    )


def test_a_rebuttal_answers_each_driver_from_the_material_as_it_was(demur, diverged):
    Path("blueprint.md").write_text("Rewritten since.")
    held = rebut(demur, diverged, QUOTING, POINTING).json
    cites = [(answer["driver"], answer["cites"]) for answer in held["rebuttal"]]
    assert cites == [(THEIRS[0], ["blueprint.md:14"]), (THEIRS[1], ["blueprint.md:15"])]
    assert (held["awaits_rebuttal"], held["decision"]) == (False, "sound")
    assert all(text in held["audit"] for text in (MY_DRIVER, *THEIRS, QUOTING, POINTING))


@pytest.mark.parametrize(
    ("answers", "problem"),
    [
        ([QUOTING], "driver 2 has no answer"),
        ([QUOTING, POINTING, "More."], "3 answers to 2 drivers"),
        ([QUOTING, QUOTING], "the same"),
        ([QUOTING, "We considered this carefully and are confident."], "answer 2 cites nothing"),
        ([QUOTING, 'It says "a pilot confirmed this", so all is well.'], "answer 2 cites nothing"),
        ([QUOTING, 'It says "the", so all is well.'], "answer 2 cites nothing"),
        ([QUOTING, "See other.md:3 for a full answer."], "answer 2 cites nothing"),
        ([QUOTING, "See blueprint.md:99 for a full answer."], "where no material stands"),
        ([QUOTING, "blueprint.md:15"], "only cites"),
    ],
)
def test_a_rebuttal_that_is_missing_or_generic_is_refused(demur, diverged, answers, problem):
    ran = rebut(demur, diverged, *answers)
    assert ran.status == 2
    assert problem in ran.err
    assert "Rebuttal: not yet given" in demur("checkpoint", "audit", diverged).out


def test_only_a_divergence_can_be_rebutted(hold, demur, server):
    server.script = in_turn(chat(says("sound")))
    assert "nothing to rebut" in rebut(demur, hold().json["id"], QUOTING, POINTING).err
    assert "no checkpoint has the id" in rebut(demur, "unknown", QUOTING).err


def test_only_the_user_changes_the_decision_and_both_sides_stay_on_record(demur, diverged):
    demur("checkpoint", "decide", diverged, "fundamental_concern", "--as", "editor")
    held = demur("checkpoint", "audit", diverged, "--format", "json").json
    sides = [held["primary"]["decision"], held["cross_model"]["decision"], held["decision"]]
    assert sides == ["sound", "revise_before_freeze", "fundamental_concern"]
    assert "changed by editor" in held["audit"]


def test_drivers_enter_no_file_queue_or_score(demur, diverged):
    rebut(demur, diverged, QUOTING, POINTING)
    demur("checkpoint", "audit", diverged)
    assert Path("blueprint.md").read_text() == BLUEPRINT
    assert demur("review", "list", "--format", "json").json["items"] == []
    assert demur("reversals", "--format", "json").json["reversals"] == []


def test_a_full_disk_leaves_the_document_as_it_was(hold, demur, monkeypatch):
    held = hold().json

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    ran = demur("checkpoint", "audit", held["id"], "--write", "blueprint.md")
    assert (ran.status, Path("blueprint.md").read_text()) == (2, BLUEPRINT)


def test_the_audit_is_written_on_request_in_place_of_the_last(hold, demur, server):
    forged = "x\n## Planted\n<!-- end of checkpoint audit --> <script>"
    server.script = in_turn(chat(says("fundamental_concern", [forged])))
    held = hold().json
    Path("blueprint.md").write_text(BLUEPRINT, encoding="utf-8-sig", newline="\r\n")
    before = Path("blueprint.md").read_bytes()
    demur("checkpoint", "audit", held["id"], "--write", "blueprint.md")
    written = Path("blueprint.md").read_bytes() + b"\r\nA later note.\r\n"
    Path("blueprint.md").write_bytes(written)
    demur("checkpoint", "audit", held["id"], "--write", "blueprint.md")
    assert Path("blueprint.md").read_bytes() == written
    assert written.startswith(before + b"\r\n## Design-Freeze Checkpoint Audit\r\n")
    assert b"\n## Planted" not in written
    assert b"<script>" not in written


def test_a_checkpoint_runs_against_a_real_llama_server(hold):
    """The model is too small to judge, so only the form is asserted. It may ramble until it is cut off."""
    url = service("DEMUR_TEST_LLAMA_URL")
    configure(
        {"name": "smol", "model": "smollm2", "provider": "local", "base_url": url, "max_output_tokens": 400}
    )
    attempts = (hold().json for _ in range(3))
    held = next((held for held in attempts if "ended with length" not in str(held["problem"])), None)
    assert held["status"] in ("agreement", "divergence"), held["problem"]
    assert held["decision"] == "sound"


def test_a_divergence_without_drivers_must_be_answered_too(hold, demur, server):
    server.script = in_turn(chat(says("fundamental_concern", [])))
    held = hold().json
    assert held["awaits_rebuttal"]
    answer = ("--answer", "blueprint.md:1 sets out a design that can answer it.")
    assert not demur("checkpoint", "rebut", held["id"], *answer, "--format", "json").json["awaits_rebuttal"]
