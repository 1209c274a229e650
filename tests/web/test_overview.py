import re
import time

from support.gate import configure, item, judges
from support.loopback import chat, serving
from support.outside import EXAMPLES

from demur import Gate

DAY = 86400


def panel(page, title):
    """The rows of a panel's table, which is also its plot's text alternative."""
    section = re.search(f"<h2>{title}</h2>(.*?)</section>", page.html, re.DOTALL)[1]
    rows = re.findall("<tr>(.*?)</tr>", section.partition("<tbody>")[2], re.DOTALL)
    return [[re.sub("<[^>]*>", "", cell).strip() for cell in row.split("</td>")[:-1]] for row in rows]


def test_outcomes_and_load_fall_on_their_days(desk, monkeypatch):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() - 3 * DAY)
    desk.submit(item("a", "ppp"), item("b", "ppf"), item("c", "ppf", "sql"), item("d", "ppf"))
    monkeypatch.setattr(time, "time", now)
    desk.submit(item("e", "fff"), item("f"))
    page = desk.reviewer()
    page.open("b").press("Bad")
    page.open("d").press("Good").press("Undo")
    page.get("/overview")
    outcomes, load = ([row[1:] for row in panel(page, title)] for title in ("Outcomes", "Review load"))
    assert (outcomes[-4], outcomes[-1]) == (["1", "0", "3", "0"], ["0", "1", "0", "1"])
    assert (load[-4], load[-1]) == (["3", "0"], ["0", "1"])
    assert sorted(panel(page, "Waiting, by class")) == [["refund", "", "1"], ["sql", "", "1"]]
    assert panel(page, "Known reversals, by class") == [["refund", "stays until retired", "1"]]
    assert panel(page, "Reviewers") == [["first", "0", "1", "0", "1"]]


def decide(truth, items):
    with Gate() as gate:
        for one in items:
            gate.decide(one["id"], truth, author="first")


def said(demur, command):
    return " ".join(demur(command).out.split())


def test_a_figure_that_rests_on_too_little_gives_its_count_and_the_next_step(serve, demur):
    configure(audit=1)
    desk, splits = serve(), [item("x", "ffp"), item("y", "pff"), item("z", "fpf")]
    desk.submit(*(item(f"r{number}", "ppp") for number in range(6)), *splits)
    decide("bad", splits)
    page = desk.reviewer().get("/overview")
    assert (
        "Escape bound Too little to say 0 of the 5 answered audits that it takes. Work the queue" in page.text
    )
    assert not re.search("≤|independent judges", page.text + said(demur, "judges"))
    for text in (page.text, said(demur, "judges")):
        assert "0 of the 20 answered audits that it takes. Work the queue" in text
        assert "j0 1 of 3" in text.replace("*", "")


def test_it_shows_what_status_and_judges_show(serve, demur):
    configure(policy="D", audit=1, shadow=["D+T2"])
    patterns = {"bad": ["ppp"] * 10 + ["ffp"] * 10 + ["ppf"] * 4, "good": ["ppp"] * 30 + ["ffp"] * 10}
    items = {
        truth: [item(f"{truth}{n}", votes, upstream=[truth]) for n, votes in enumerate(patterns[truth])]
        for truth in patterns
    }
    desk = serve()
    desk.submit(*items["good"], *items["bad"])
    for truth in items:
        decide(truth, items[truth])
    page, status = desk.reviewer().get("/overview"), demur("status", "--format", "json").json
    assert f"≤ {status['escape_bound']:.1%}" in page.text
    assert panel(page, "Escape bound")[-1][1] == f"{100 * status['escape_bound']:.3g}%"
    shared = (
        "Common-cause alarm on bad",
        "under D+T2, which runs in shadow",
        "has an exact 95% bound of 25.0%",
    )
    assert all(words in page.text and words in said(demur, "status") for words in shared)
    assert re.search(r"worth \d\.\d independent", said(demur, "judges"))[0] in page.text
    assert "Both pass a bad item (by chance) j0 and j1 beyond chance 58% (34%)" in page.text
    assert "Both fail a good item (by chance) j0 and j1 beyond chance 25% (6%)" in page.text


def test_a_checkpoint_shows_both_sides(serve, demur):
    other = {"decision": "reject", "drivers": ["No <control> group."], "confidence": "high"}
    ours = ("--decision", "accept", "--driver", "It is sound.", "--confidence", "low", "--format", "json")
    with serving(lambda request: chat(other)) as judge:
        configure(judges(judge, ["strict"]))
        held = demur("checkpoint", "editorial", EXAMPLES / "checkpoint" / "reviewer-1.md", *ours).json
    page = serve().reviewer().get("/checkpoints")
    assert "accept reject divergence" in page.text
    page.get(f"/checkpoints/{held['id']}")
    for words in (
        "stands is accept",
        "Accept low confidence It is sound.",
        "Reject high confidence No <control>",
    ):
        assert words in page.text

    assert "divergence unanswered" in page.get("/checkpoints").text
    demur("checkpoint", "rebut", held["id"], "--answer", "reviewer-1.md:3 finds no such fault.")
    cited = re.search("<blockquote.*?>(.*?)<", page.get(f"/checkpoints/{held['id']}").html)[1]
    assert cited.startswith("The trial is well run")


def test_the_desk_works_on_either_database(either_ledger, serve):
    configure()
    desk = serve()
    desk.submit(item("a", "ppf"), item("b", "pff", "sql"), item("c", "ppf"))
    page = desk.reviewer().press("Start reviewing").press("Skip").press("Bad")
    assert page.get("/").listed == ["c", "b"]
    assert page.get("/", only="class:sql").listed == ["b"]
    assert page.get("/", view="yours", only="kind:output").listed == ["c"]
    assert panel(page.get("/overview"), "Reviewers") == [["first", "0", "1", "0", "1"]]
    assert sum(int(row[3]) for row in panel(page, "Outcomes")) == 3
