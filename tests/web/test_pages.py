"""What each kind of item's page shows, and how an item is found."""

import re
import subprocess
from pathlib import Path

from support.gate import configure, item, write_items
from support.outside import EXAMPLES

PAPER = EXAMPLES / "paper"


def rows(page, section):
    table = re.search(f'<table class="[^"]*{section}.*?</table>', page.html, re.DOTALL)[0]
    cells = (re.findall("<t[hd][^>]*>(.*?)</t[hd]>", row, re.DOTALL) for row in table.split("<tr")[1:])
    return [[re.sub("<[^>]*>", "", cell).strip() for cell in row] for row in cells]


def test_an_id_of_two_items_offers_both_and_the_answer_names_the_one_decided(desk, demur):
    for name, pattern in (("a.jsonl", "ppf"), ("b.jsonl", "ppp")):
        demur("check", write_items(item("1", pattern, output=f"Said in {name}"), name=name))
    page = desk.reviewer().open("1")
    assert page.heading == "Which item?"
    assert "Said in b.jsonl b.jsonl:1 pass" in page.text
    assert "Said in a.jsonl a.jsonl:1 review waiting" in page.text
    assert desk.api.get("/api/v1/items/1").status_code == 409
    assert "1 is good. It stands at a.jsonl:1: “Said in a.jsonl”" in page.get("/items/1").press("Good").text


def test_a_search_reads_ids_files_and_texts_but_no_votes(desk):
    doubted = item("run-7", "ppf", output="Die Überweisung kam zu 100% an.")
    doubted["votes"][2]["reason"] = "unheard"
    desk.submit(doubted, item("run-8", "ppp", output="Not as in run-7."))
    page = desk.reviewer()
    assert page.open("RUN-7").listed == ["run-7", "run-8"]
    assert page.open("überweisung 100%").listed == ["run-7"]
    assert [page.open(words).status for words in ("unheard", "_", "", "\0")] == [404] * 4


def test_no_list_tells_an_audit_from_a_split(serve):
    configure(audit=1)
    desk = serve()
    desk.submit(item("same-1", "ppp", output="Same."), item("same-2", "ppf", output="Same."))
    page = desk.reviewer()
    assert [row[2].split() for row in rows(page.open("same"), "stacks")[1:]] == [["review", "waiting"]] * 2
    page.open("same-1").press("Dismiss")
    assert "pass" not in page.open("same").text
    assert "pass" not in page.open("same-1").text


def test_a_run_stands_beside_the_approved_run_of_its_case(desk, demur):
    demur("check", EXAMPLES / "cases" / "monday.jsonl")
    page = desk.reviewer().open("mon-1").press("Good")
    found = demur("check", EXAMPLES / "cases" / "tuesday.jsonl", "--format", "json").items
    page.open(next(name for name, each in found.items() if each["outcome"] == "review"))
    heads, (state, approved, this), *_ = rows(page, "effects")
    assert (heads[1:], state) == (["Approved run", "This run"], "differs")
    assert approved.startswith("refund_item(")
    assert this == approved.replace("lamp", "desk")
    assert re.findall("<mark>(.*?)</mark>", page.html) == ["lamp", "desk"]


def test_an_effect_without_a_counterpart_is_missing_or_extra(desk):
    def run(name, *tools):
        messages = []
        for tool in tools:
            messages += [{"role": "assistant", "tool_calls": [{"id": tool, "function": {"name": tool}}]}]
            messages += [{"role": "tool", "tool_call_id": tool, "content": "ok"}]
        return {"id": name, "case": "c", "messages": messages}

    desk.submit(run("first", "book_seat", "send_mail"))
    page = desk.reviewer().open("first").press("Good")
    desk.submit(run("second", "book_seat", "delete_user"))
    *differing, same = rows(page.open("second"), "effects")[1:]
    assert sorted(differing) == [["extra", "none", "delete_user()"], ["missing", "send_mail()", "none"]]
    assert same == ["same", "book_seat()", "book_seat()"]


def test_a_papers_items_show_what_they_were_held_against(desk, demur):
    options = ("--results", PAPER / "results", "--sources", PAPER / "sources", "--format", "json")
    items = demur("check", PAPER / "paper.md", *options).items
    page = desk.reviewer()

    def opened(words):
        return page.open(next(name for name, found in items.items() if words in found.get("text", "")))

    assert rows(opened("Pretraining | 82.5"), "figures")[:2] == [
        ["Model", "Accuracy", "Loss"],
        ["Baseline", "78.2", "0.612"],
    ]
    assert 'aria-current="true"><td>Pretraining' in page.html
    assert ["Reranking", "84.6", "0.498"] in rows(opened("86.4%"), "figures")
    assert "In its sentence Customers prefer short answers" in opened("missing2023").text


def test_a_number_that_is_not_recorded_shows_its_run_and_the_nearest_values(desk, demur):
    Path("paper.md").write_text((PAPER / "paper.md").read_text().replace("| 82.5 ", "| 84.1 "))
    Path("references.bib").write_text((PAPER / "references.bib").read_text())
    demur("check", "paper.md", "--results", PAPER / "results")
    page = desk.reviewer().open("Pretraining 84.1")
    page.follow(page.listed[0])
    assert re.search(r"Under its names accuracy = 0\.82468", page.text)
    assert "The text says that “Pretraining” is “run 2”." in page.text
    assert re.search(r"Nearest values accuracy = 0\.84", page.text)


def test_a_change_shows_its_tests_and_files(desk, demur):
    def git(*arguments):
        subprocess.run(["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *arguments], check=True)

    git("init", "-q")
    git("add", "demur.toml")
    git("commit", "-qm", "Start")
    Path("tool.py").write_text("LIMIT = 2\n")
    (name,) = demur(
        "check", "--git", "--test", "git status", "--task", "Add a limit.", "--format", "json"
    ).items
    page = desk.reviewer().open(name)
    for words in ("Add a limit.", "The test command was git status", "changed", "tool.py", "+LIMIT = 2"):
        assert words in page.text


def test_a_long_table_keeps_its_header_and_says_what_is_left_out(desk, demur):
    lines = [f"| Group {'x' * number} | 40 | 20 |" for number in range(100)]
    lines[60] = "| Odd | 40 | 9 of 40 (32.5%) |"
    Path("p.md").write_text("\n".join(["| Group | n | Improved |", "|---|---|---|", *lines]))
    demur("check", "p.md")
    page = desk.reviewer().open("9 of 40")
    shown = rows(page.follow(page.listed[0]), "figures")
    assert shown[:2] == [["Group", "n", "Improved"], ["[… 45 rows left out]"]]
    assert shown[-1] == ["[… 25 rows left out]"]
    assert 'aria-current="true"><td>Odd' in page.html


def test_a_passage_is_marked_where_it_was_cut(desk, demur):
    filler = " ".join(f"Filler number {word} runs on and on." for word in "abcdefghij" * 3)
    Path("sources").mkdir()
    Path("sources/doe.txt").write_text(f"Owls hunt at night. {filler} Owls eat 12 mice.")
    Path("r.bib").write_text("@article{doe, title={On owls}, author={Doe, J.}, year={2020}}")
    Path("p.md").write_text("---\nbibliography: r.bib\n---\nOwls hunt at night and eat 21 mice [@doe].")
    demur("check", "p.md", "--sources", "sources")
    page = desk.reviewer().open("21 mice")
    assert "Owls hunt at night. […] Owls eat 12 mice." in page.follow(page.listed[0]).text


def test_leftovers_and_unread_parts_have_pages_of_their_own(desk, demur):
    Path("p.tex").write_text(
        "\\documentclass{article}\\begin{document}\nThe gain was large [citation needed] in all.\n\n"
        "\\input{absent}\n\\end{document}"
    )
    by_kind = {
        found["kind"]: name for name, found in demur("check", "p.tex", "--format", "json").items.items()
    }
    page = desk.reviewer()
    assert "The gain was large [citation needed] in all." in page.open(by_kind["text"]).text
    page.open(by_kind["unread"])
    for words in ("unchecked p.tex:4", "This part was not read \\input{absent}", "supply it"):
        assert words in page.text
    assert "good says first" in page.press("Good").text


def test_an_item_shows_its_outcome_and_what_a_reversal_did(serve):
    configure(audit=0.1)
    desk = serve()
    desk.submit(item("a", "ppp"), item("b", "fff"))
    page = desk.reviewer()
    assert "b reject <api>:2" in page.open("b").text
    page.open("a").press("Bad")
    assert "calling it bad made the class refund a known reversal" in page.open("a").text
    desk.submit(item("c", "ppp"), item("d", "ppp"))
    page.open("c").press("Good")
    assert page.heading == "d"
    assert re.search(r"refund is a known reversal.*waits for a person\. It has had 1 of \d+ clean", page.text)


def test_the_queue_keeps_to_a_file_or_a_run_and_says_how_much_is_left(desk, demur):
    demur("check", write_items(item("a", "ppf"), item("b", "ppf"), name="one.jsonl"))
    run = demur("check", write_items(item("c", "ppf"), name="two.jsonl"), "--format", "json").json["run"]
    page = desk.reviewer()
    assert {"file:one.jsonl", "file:two.jsonl", f"run:{run}"} <= set(re.findall('value="(.*?)"', page.html))
    assert page.get("/", only=f"run:{run}").listed == ["c"]
    assert "2 left in file one.jsonl" in page.get("/", only="file:one.jsonl").text
    assert "1 left in file one.jsonl" in page.press("Start reviewing").press("Good").text


def test_a_request_that_comes_twice_is_recorded_once(desk):
    desk.submit(item("a", "ppf"), item("b", "ppf"), item("c", "ppf"))
    page = desk.reviewer().press("Start reviewing")
    for label, following in (("Good", "b"), ("Undo", "a"), ("Skip", "b")):
        shown = page.html
        page.press(label)
        page.html = shown
        assert (page.press(label).status, page.heading) == (200, following)
    said = [action["action"] for action in desk.story("a")["decisions"] if action["action"] != "claim"]
    assert said == ["good", "undo", "skip"]


def test_sign_in_leads_only_to_the_desks_own_pages(desk):
    for elsewhere in ("//example.org", "/\\example.org", "https://example.org", "/\t/example.org"):
        answer = desk.api.post("/sign-in", data={"name": "a", "next": elsewhere}, follow_redirects=False)
        assert answer.headers["location"] == "/"
