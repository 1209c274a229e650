from pathlib import Path

import pytest
from support.loopback import chat
from support.scripted import configure, failure, flat, in_turn, judge

OWN = "- Twelve clusters are too few for a reliable interval.\n- The outcome is a surrogate."
WEAKNESSES = [
    {"weakness": "Twelve clusters are too few.", "importance": "critical", "counter_argument": "Chance."},
    {"weakness": "Staff know the allocation.", "importance": "major", "counter_argument": "They may nudge."},
    {"weakness": "The title is vague.", "importance": "minor", "counter_argument": "Readers skip it."},
]


@pytest.fixture(autouse=True)
def material(server):
    Path("paper.md").write_text("Reminders raise attendance.")
    Path("mine.md").write_text(OWN)
    configure(judge(server))
    server.script = in_turn(chat({"weaknesses": WEAKNESSES}))


def test_grave_points_that_the_user_lacked_are_new_and_stay_hypotheses(demur, server):
    found = demur("critique", "paper.md", "--own", "mine.md", "--format", "json").json
    assert (found["received"], [finding["new"] for finding in found["findings"]]) == (3, [False, True, False])
    ran = demur("critique", "paper.md", "--own", "mine.md")
    assert ran.status == 0
    assert ran.out.count("[CROSS-MODEL-FINDING]") == 1
    assert "hypothesis, not a confirmed defect" in flat(ran.out)
    (sent,) = server.received
    assert "Reminders raise attendance." in sent.text
    assert "surrogate" not in sent.text


def test_the_users_own_critique_is_refused_as_material(demur, server):
    assert (demur("critique", "paper.md", "./mine.md", "--own", "mine.md").status, server.received) == (2, [])


@pytest.mark.parametrize("answer", [failure(500), chat("Prose."), chat({"weaknesses": WEAKNESSES * 2})])
def test_a_failed_critique_blocks_nothing(demur, server, answer):
    server.script = in_turn(answer)
    ran = demur("critique", "paper.md")
    assert (ran.status, ran.out.startswith("[CROSS-MODEL-ERROR: ")) == (0, True)


def test_a_password_in_the_material_is_neither_sent_nor_kept(demur, server):
    Path("paper.md").write_text("The data is at postgresql://lab:Tr0ub4dor3@db/trial.")
    demur("critique", "paper.md")
    own = ("--decision", "sound", "--driver", "It is fine.", "--confidence", "high")
    demur("checkpoint", "design-freeze", "paper.md", *own)
    assert ["lab:[masked password]@db" in sent.text for sent in server.received] == [True, True]
    assert "Tr0ub4dor3" not in demur("ledger", "export").out
