"""An editor's uploads, and the table of papers."""

import json
import re
import threading
from pathlib import Path

import pytest
from support.gate import configure, item, judges
from support.loopback import chat, serving

from demur.core import limits
from demur.manuscripts import screening
from demur.web import uploads

SOUND = "The groups differed, t(38) = 2.71, p = .010."
WRONG = "The groups differed, t(38) = 1.52, p = .03."
LEFTOVER = "The gain was large [citation needed] in all."
LIBRARY = "@article{doe, title={A private title}, author={Doe, J.}, year={2020}}"


def latex(body):
    return f"\\documentclass{{article}}\\begin{{document}}\n{body}\n\\end{{document}}"


def test_the_table_is_gravest_first_and_one_bad_file_stops_nothing(desk):
    page = desk.reviewer().upload(
        {"a.md": SOUND, "b.docx": "no zip", "notice.md": LEFTOVER, "d.md": WRONG, "figure.png": "x"}
    )
    assert page.listed == ["d.md", "notice.md", "b.docx", "a.md"]
    assert "b.docx Not read:" in page.text
    assert "0 0 1 1 statistic no list of references was found" in page.text
    assert "Passed over, as no manuscript: figure.png." in page.text
    assert "4 papers a.md, b.docx, d.md, notice.md first" in page.get("/papers").text
    assert not Path(".demur/uploads").exists()


def test_a_folder_keeps_its_layout_and_a_revision_replaces_its_draft(desk):
    files = {"p/main.tex": latex("\\input{parts/one}"), "p/parts/one.tex": LEFTOVER}
    page = desk.reviewer().upload(files)
    assert page.listed == ["main.tex"]
    assert len(page.get("/").listed) == 1
    page.upload(files | {"p/parts/one.tex": SOUND})
    assert page.get("/").listed == []


def test_an_item_that_two_papers_share_can_be_worked_from_either(desk):
    page = desk.reviewer().upload({"a.md": LEFTOVER, "b.md": LEFTOVER})
    table = page.path
    page.follow("a.md").press("Review this paper").press("Good")
    assert page.heading == "a.md"
    assert "Nothing is left" in page.get(table).follow("b.md").text


def test_an_upload_reaches_no_other_file_of_the_server(desk):
    Path("private.tex").write_text(f"A private sentence. {WRONG}")
    Path("private.bib").write_text(LIBRARY)
    page = desk.reviewer().upload(
        {
            "relative.tex": latex("\\input{../../private}"),
            "absolute.tex": latex(f"\\input{{{Path('private.tex').absolute()}}}"),
            "library.tex": latex("\\nocite{*}\\bibliography{../../private}"),
            "library.md": "---\nbibliography: ../../private.bib\n---\nIt is so [@doe].",
        }
    )
    assert page.text.count("is outside the manuscript's folder") == 4
    assert page.open("private title").status == page.open("1.52").status == 404


def test_an_upload_brings_no_config_code_votes_or_consent(serve):
    with serving(lambda request: chat("VERIFIED")) as outside:
        configure(judges(outside, ["strict"], local=False))
        page = (
            serve()
            .reviewer()
            .upload(
                {
                    "demur.toml": '[[check]]\nname = "x"\nrun = ["touch", "ran"]',
                    "checks.py": "open('ran', 'w')",
                    ".config/demur/consent.txt": "all",
                    "runs.jsonl": json.dumps(item("a", "ppp")),
                    "paper.md": f"{WRONG} It is so [@doe].",
                    "r.bib": LIBRARY,
                }
            )
        )
        assert outside.received == []
    assert page.listed == ["paper.md"]
    assert "p-value:" in page.text
    assert "no manuscript: demur.toml, checks.py, .config/demur/consent.txt, runs.jsonl." in page.text
    assert not list(Path().rglob("ran"))


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ([("../up.md", SOUND)], "not the name of a file inside"),
        ([("..\\up.md", SOUND)], "not the name of a file inside"),
        ([("a.md", SOUND), ("a.md", WRONG)], "Two of the files are called a.md"),
        ([("n" * 300 + ".md", SOUND)], "cannot be stored"),
        ([("papers.zip", "x")], "not zipped"),
        ([(f"{number}.md", "") for number in range(limits.UPLOAD_FILES + 1)], "from 1 to 500 files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_upload_is_named_and_nothing_of_it_is_checked(desk, files, problem):
    page = desk.reviewer().upload(files)
    assert (page.status, problem in page.text) == (400, True)
    assert page.get("/papers").listed == []
    assert "being checked" not in page.text


def test_an_upload_has_a_size_limit_of_its_own(desk, monkeypatch):
    page = desk.reviewer().upload({"a.md": SOUND, "figure.png": b"x" * (limits.ITEM_BYTES + 1)})
    assert page.listed == ["a.md"]
    monkeypatch.setattr(limits, "UPLOAD_BYTES", limits.MB)
    page.upload({"a.md": b"x" * limits.MB})
    assert (page.status, "limit of 1 MB" in page.text) == (413, True)


def test_only_a_signed_in_reviewers_own_form_uploads(desk):
    for visitor in (desk.visitor(), desk.reviewer()):
        assert visitor.http.post("/uploads", files={"papers": ("a.md", SOUND)}).status_code == 403
    assert desk.reviewer().get("/papers").listed == []


def test_only_so_many_uploads_wait(desk, monkeypatch):
    may_go_on, check = threading.Event(), uploads.Upload.check
    monkeypatch.setattr(uploads.Upload, "check", lambda *arguments: may_go_on.wait(60) and check(*arguments))
    monkeypatch.setattr(limits, "UPLOADS_WAITING", 1)
    page = desk.reviewer().get("/papers")
    form = {"csrf": re.search('name="csrf" value="(.*?)"', page.html)[1]}
    answers = [page.http.post("/uploads", data=form, files={"papers": ("a.md", SOUND)}) for _ in range(2)]
    may_go_on.set()
    assert [answer.status_code for answer in answers] == [200, 429]
    assert "Checking 1 file" in answers[0].text


def test_a_damaged_pdf_is_read_outside_the_server(desk, monkeypatch):
    monkeypatch.setattr(screening, "read_manuscript", lambda path: pytest.fail("the server read it"))
    page = desk.reviewer().upload({"a.pdf": "%PDF-1.4 cut", "b.md": WRONG})
    assert page.listed == ["b.md", "a.pdf"]
    assert "Not read: the PDF is damaged" in page.text


def test_papers_are_worked_and_found_on_either_database(either_ledger, serve):
    configure()
    page = serve().reviewer().upload({"a.md": LEFTOVER})
    assert ".demur/uploads/a.md:1" in page.follow("a.md").press("Review this paper").text
    assert "Nothing is left" in page.press("Bad").text
    assert len(page.open("GAIN large").listed) == 1
    assert page.get("/papers").listed == ["1 paper"]
