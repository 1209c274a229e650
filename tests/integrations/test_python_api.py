import asyncio
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError
from pathlib import Path

import pytest
from support.outside import EXAMPLES

import demur as api
from demur.plugin import Probe

RUNS, CONFIG = EXAMPLES / "agent" / "runs.jsonl", EXAMPLES / "agent" / "demur.toml"
GOOD = {"id": "a", "class": "c", "output": "x", "votes": [{"verdict": "pass"}, {"verdict": "pass"}]}
SPLIT = {"id": "b", "output": "y", "votes": [{"verdict": "pass"}, {"verdict": "fail"}]}


def test_it_agrees_with_the_command_line(demur):
    printed = demur("check", RUNS, "--config", CONFIG, "--format", "json").json["items"]
    report = api.check(RUNS, config=CONFIG)
    assert [(item.id, item.outcome, list(item.reasons), item.line) for item in report.items] == [
        (item["id"], item["outcome"], item["reasons"], item["location"]["line"]) for item in printed
    ]


def test_only_a_pass_is_true():
    assert api.check(GOOD)
    mixed = api.check(item for item in (GOOD, SPLIT, {"output": "z"}))
    assert not mixed
    assert [bool(item) for item in mixed.items] == [True, False, False]
    with pytest.raises(FrozenInstanceError):
        mixed.items[1].outcome = "pass"


def test_both_forms_work_inside_a_running_loop():
    async def notebook():
        return [api.check(GOOD), *await asyncio.gather(api.check_async(GOOD), api.check_async(SPLIT))]

    assert [report.items[0].outcome for report in asyncio.run(notebook())] == ["pass", "pass", "review"]


def test_a_decision_empties_the_queue_and_holds():
    ledger = Path("mine.db")
    api.check(SPLIT, ledger=ledger)
    (waiting,) = api.queue(ledger=ledger)
    api.decide(waiting, "bad", author="editor", ledger=ledger)
    assert api.queue(ledger=ledger) == []
    assert api.check(SPLIT, ledger=ledger).items[0].outcome == "reject"


def test_a_reference_has_its_details():
    Path("demur.toml").write_text(f"[registries]\nfiles = ['{EXAMPLES / 'paper' / 'registry.jsonl'}']")
    report = api.check([str(EXAMPLES / "paper" / "references.bib")])
    assert {item.id: item.details["status"] for item in report.items}["he2016"] == "mismatch"
    assert any("consent" in note for note in report.notes)


@pytest.mark.parametrize(
    ("mistake", "problem"),
    [
        (lambda: api.check([]), "holds no items"),
        (lambda: api.check([GOOD, {"answer": 1}]), "<python>:2: nothing to check"),
        (lambda: api.check({"output": {1, 2}}), "only what JSON can"),
        (lambda: api.check([GOOD, "runs.jsonl"]), "either paths or dictionaries"),
        (lambda: api.check("absent.jsonl"), "absent.jsonl: cannot be read"),
        (lambda: api.decide("a", "dismiss", author="editor"), "good or bad"),
    ],
)
def test_a_mistake_is_a_demur_error(mistake, problem):
    with pytest.raises(api.DemurError, match=problem):
        mistake()


def test_importing_the_package_or_its_plug_in_loads_nothing_else():
    script = (
        "import sys, demur.pytest_plugin; print(*sorted(m for m in sys.modules if m.startswith('demur')))"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert loaded == ["demur", "demur.core", "demur.core.version", "demur.pytest_plugin"]


class NoFiller(Probe):
    name, criterion = "no-filler", "The output holds no filler text."

    def examine(self, work):
        if "lorem" in work.output:
            yield self.refutes("It holds filler text.")


def test_a_gate_takes_a_dictionary_probes_and_a_function_for_a_judge():
    shown = []

    def polite(work):
        shown.append((work.id, work.item_class))
        return "please" in work.output

    settings = {"routing": {"audit": 0}}
    with api.Gate(config=settings, probes=[NoFiller()], judges=[polite], ledger="own.db") as gate:
        reports = [
            gate.check({"id": "secret", "class": "hint", "output": text})
            for text in ("please", "no", "lorem")
        ]

    assert [report.items[0].reasons for report in reports] == [
        ("panel_passed",),
        ("panel_failed",),
        ("refuted",),
    ]
    assert reports[0].items[0].votes == (api.Vote("polite", "pass", 1.0),)
    assert shown == [("", "default")] * 2


async def unsure(work):
    return api.Vote("", "pass", 0.6, "It may be right.")


@pytest.mark.parametrize(
    ("function", "outcome"),
    [(unsure, "review"), (lambda work: 1 / 0, "unchecked"), (lambda work: "no", "unchecked")],
    ids=["unsure", "broken", "truthy"],
)
def test_only_a_plain_answer_of_a_function_passes_an_item(function, outcome):
    with api.Gate(judges=[function]) as gate:
        assert gate.check({"output": "Four."}).items[0].outcome == outcome


def test_an_open_gate_learns_of_decisions_made_elsewhere():
    with api.Gate({"routing": {"audit": 0}}, judges=[lambda work: True]) as gate:
        first = gate.check({"class": "sums", "output": "Five."})
        api.decide(first.items[0], "bad", author="first")
        assert gate.check({"class": "sums", "output": "Six."}).items[0].reasons == ("T2",)
        assert [result.why for result in gate.queue()] == [result.why for result in api.queue()] != []


def test_threads_can_share_a_gate():
    with (
        api.Gate(judges=[lambda work: int(work.output) % 2 == 0]) as gate,
        ThreadPoolExecutor(4) as threads,
    ):
        passed = list(threads.map(lambda number: bool(gate.check({"output": str(number)})), range(12)))
    assert passed == [True, False] * 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"config": {"routng": {}}}, "routng: no such setting"),
        ({"probes": [NoFiller]}, "must be an instance"),
    ],
)
def test_a_gate_refuses_what_it_cannot_use(arguments, message):
    with pytest.raises(api.DemurError, match=message):
        api.Gate(**arguments)
