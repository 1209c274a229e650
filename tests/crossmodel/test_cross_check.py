"""`demur check` on a small manuscript, with a registry that confirms its one reference."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest
from support.scripted import GROUNDED, configure, failure, flat, in_turn, judge, reply

TITLE = "Deep Residual Learning for Image Recognition"
DOI = "10.1109/cvpr.2016.90"
ITS_PAGE = (f"https://doi.org/{DOI}", TITLE)
ANOTHER_PAGE = ("https://example.org/weather", "The weather")
CLAIM = "Residual connections reduced the error by 28%"
AUTHORS = [("Kaiming", "He"), ("Xiangyu", "Zhang"), ("Shaoqing", "Ren"), ("Jian", "Sun")]


@pytest.fixture
def check(demur):
    record = {"id": "r", "type": "paper-conference", "title": TITLE, "DOI": DOI, "container-title": "CVPR"}
    record |= {"author": [{"given": g, "family": f} for g, f in AUTHORS], "issued": {"date-parts": [[2016]]}}
    Path("registry.jsonl").write_text(json.dumps(record) + "\n")
    names = " and ".join(f"{family}, {given}" for given, family in AUTHORS)
    Path("refs.bib").write_text(
        f"@inproceedings{{he, title={{{TITLE}}}, author={{{names}}}, year={{2016}}, "
        f"booktitle={{CVPR}}, doi={{{DOI}}}}}"
    )
    Path("paper.md").write_text(f"---\nbibliography: refs.bib\n---\n\n# Results\n\n{CLAIM} [@he].\n")
    return lambda *more: demur("check", "paper.md", "--registry", "registry.jsonl", "--format", "json", *more)


def searching(server, provider="openai", **settings):
    configure(judge(server, provider, search=True, **settings))


def result(ran):
    return ran.items["he"]["cross_model"], ran.items["he"]["outcome"]


def test_without_a_cross_model_nothing_changes(check):
    assert result(check()) == (None, "pass")


@pytest.mark.parametrize("provider", GROUNDED)
@pytest.mark.parametrize(
    ("text", "evidence", "expected"),
    [
        ("VERIFIED", {"query": TITLE, "page": ITS_PAGE}, ("verified", "pass")),
        ("VERIFIED", {"query": "the weather", "page": ANOTHER_PAGE}, ("not_searched", "pass")),
        (f"VERIFIED\nI searched: {ITS_PAGE[0]}", {"query": TITLE}, ("not_searched", "pass")),
        ("NOT_FOUND", {}, ("not_searched", "pass")),
        ("NOT_FOUND", {"query": TITLE}, ("not_found", "review")),
    ],
)
def test_a_verdict_counts_only_with_evidence_in_the_response(
    check, server, provider, text, evidence, expected
):
    searching(server, provider)
    server.script = in_turn(reply(provider, text, **evidence))
    assert result(check()) == expected


@pytest.mark.parametrize(
    ("text", "expected"), [("VERIFIED", ("not_searched", "pass")), ("MISMATCH", ("mismatch", "review"))]
)
def test_the_compatible_route_can_object_but_never_verify(check, server, text, expected):
    configure(judge(server))
    server.script = in_turn(reply("compatible", f"{text}\n{ITS_PAGE[0]}"))
    assert result(check()) == expected


def test_a_disagreement_heads_the_queue_and_rejects_nothing(check, demur, server):
    votes = [{"judge": name, "verdict": verdict} for name, verdict in (("a", "pass"), ("b", "fail"))]
    Path("runs.jsonl").write_text(json.dumps({"id": "split", "output": "x", "votes": votes}))
    demur("check", "runs.jsonl")
    searching(server)
    server.script = in_turn(reply("openai", "MISMATCH\nThe year is 2015.", query=TITLE, page=ITS_PAGE))
    ran = check()
    assert ran.status == 3
    assert "[CROSS-MODEL-DISAGREEMENT] mismatch: The year is 2015." in ran.out
    assert [item["id"] for item in demur("review", "list", "--format", "json").json["items"]] == [
        "he",
        "split",
    ]


def test_the_call_is_blind_to_what_the_registry_found(check, server):
    searching(server)
    assert check().items["he"]["status"] == "verified"
    Path("registry.jsonl").write_text(Path("registry.jsonl").read_text().replace("2016]", "1999]"))
    assert check().items["he"]["status"] == "mismatch"
    first, second = server.received
    assert first.body == second.body
    assert TITLE in first.text
    assert CLAIM in first.text


def test_each_selected_reference_is_asked_once_and_shown_with_its_tier(demur, server):
    titles = {f"k{at}": f"Placeholder work {at:02}" for at in range(30)}
    Path("refs.bib").write_text("\n".join(f"@misc{{{key}, title={{{titles[key]}}}}}" for key in titles))
    claims = (
        f"Noise causes a 28% loss [@k{at}]." if at < 20 else f"Others looked [@k{at}]." for at in range(30)
    )
    Path("paper.md").write_text("---\nbibliography: refs.bib\n---\n\n" + "\n\n".join(claims))
    searching(server)
    server.script = in_turn(reply("openai", "VERIFIED"))

    items = demur("check", "paper.md", "--format", "json").items
    tiers = {key: items[key]["tier"] for key in titles if items[key]["tier"]}
    asked = [key for request in server.received for key in titles if titles[key] in request.text]
    assert Counter(tiers.values()) == {"HIGH-IMPACT": 20, "RANDOM": 3}
    assert sorted(asked) == sorted(tiers)
    shown = re.findall(r"(?m)^ *(k\d+) .* (HIGH-IMPACT|RANDOM)", demur("check", "paper.md").out)
    assert dict(shown) == tiers


def test_an_outage_is_noted_and_asked_again_but_an_answer_is_paid_for_once(check, server):
    searching(server)
    server.script = in_turn(failure(503), reply("openai", "VERIFIED", query=TITLE, page=ITS_PAGE))
    down = check()
    assert result(down) == ("error", "pass")
    assert "[CROSS-MODEL-ERROR: HTTP 503" in down.out
    assert result(check()) == result(check()) == ("verified", "pass")
    assert len(server.received) == 2


def test_a_cut_off_reply_is_no_verdict(check, server):
    searching(server)
    cut = {"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}
    server.script = in_turn(reply("openai", "VERIFIED", query=TITLE, page=ITS_PAGE, **cut))
    assert result(check()) == ("not_searched", "pass")


def test_without_consent_or_past_a_cap_the_model_is_not_asked(check, server):
    searching(server, local=False)
    assert result(check()) == result(check("--consent", server.url, "--max-calls", 0)) == (None, "pass")
    assert TITLE in check("--dry-run").out
    assert server.received == []


def test_gemini_searches_only_on_request_and_only_its_verdict_is_kept(check, server, monkeypatch):
    configure(judge(server, "google"))
    server.script = in_turn(reply("google", "VERIFIED\nIts own prose.", query=TITLE, page=ITS_PAGE))
    assert result(check()) == (None, "pass")
    assert server.received == []

    monkeypatch.setenv("DEMUR_GEMINI_SEARCH", "1")
    ran = check()
    kept = ran.out.encode() + b"".join(path.read_bytes() for path in Path(".demur").glob("ledger.db*"))
    assert result(ran) == ("verified", "pass")
    assert "Google's terms" in flat(ran.err)
    assert b"own prose" not in kept
    assert b"grounding-api-redirect" not in kept


def test_an_unlisted_id_is_still_grounded_and_warned_of(check, server):
    searching(server, model="gpt-made-up")
    server.script = in_turn(reply("openai", "VERIFIED", query=TITLE, page=ITS_PAGE))
    ran = check()
    assert result(ran) == ("verified", "pass")
    assert server.received[0].path == "/v1/responses"
    assert "gpt-made-up is not a known-good id" in ran.out


def test_a_search_is_demanded_and_a_reply_without_one_is_asked_for_again(check, server):
    searching(server)
    server.script = in_turn(
        reply("openai", "VERIFIED"), reply("openai", "VERIFIED", query=TITLE, page=ITS_PAGE)
    )
    assert [result(check())[0] for _ in range(3)] == ["not_searched", "verified", "verified"]
    assert [request.json["tool_choice"] for request in server.received] == ["required"] * 2


def test_the_variable_chooses_among_the_judges_or_is_said_to_be_ignored(check, server, monkeypatch):
    configure(judge(server, model="first"), judge(server, model="second"))
    monkeypatch.setenv("ARS_CROSS_MODEL", "second")
    check()
    monkeypatch.setenv("ARS_CROSS_MODEL", "third")
    assert "ARS_CROSS_MODEL names third" in flat(check().err)
    assert [request.json["model"] for request in server.received] == ["second", "first"]


def test_a_control_reference_is_asked_about_afresh_and_so_is_any_under_fresh(check, server):
    Path("paper.md").write_text(Path("paper.md").read_text().replace(f"Results\n\n{CLAIM}", "Notes\n\nSee"))
    searching(server)
    server.script = in_turn(reply("openai", "VERIFIED", query=TITLE, page=ITS_PAGE))
    runs = [(), (), ("--since", "paper.md"), ("--fresh",)]
    seen = [(check(*options).items["he"]["tier"], len(server.received)) for options in runs]
    assert seen == [("RANDOM", 1), ("RANDOM", 1), ("CONTROL", 2), ("RANDOM", 3)]


def test_a_password_in_a_citing_sentence_is_not_sent(check, server):
    configure(judge(server))
    server.script = in_turn(reply("compatible", "VERIFIED"))
    Path("paper.md").write_text(Path("paper.md").read_text().replace("28%", "28% (ftp://lab:Tr0ub4dor3@db)"))
    check()
    (sent,) = server.received
    assert "lab:[masked password]@db" in sent.text
