import csv
from pathlib import Path

import pytest
from support.outside import public_data

ROWS = [
    [
        "Title",
        "Author",
        "RetractionDate",
        "RetractionDOI",
        "OriginalPaperDOI",
        "RetractionNature",
        "Reason",
        "",
    ],
    ["", "", "1/30/2024 0:00", "10.1234/notice", "10.1234/GONE", "Retraction", "+Paper Mill;", ""],
    ["", "", "1/30/2024 0:00", "", "10.1234/fixed", "Correction", "", ""],
    ["", "", "1/30/2024 0:00", "", "10.1234/doubted", "Expression of concern", "", ""],
    ["", "", "2/1/2020 0:00", "", "10.1234/back", "Retraction", "", ""],
    ["", "", "1/2/2021 0:00", "", "10.1234/back", "Reinstatement", "", ""],
    ["A Synthetic Study", "Example Writer", "1/30/2024 0:00", "", "unavailable", "Retraction", "", ""],
]


def write(rows=ROWS, above="", **dialect):
    with Path("watch.csv").open("w", encoding="utf-8", newline="") as file:
        file.write(above)
        csv.writer(file, **dialect).writerows(rows)
    return "--retractions", "watch.csv"


@pytest.mark.parametrize(
    "form", [{}, {"above": "\ufeff", "delimiter": ";"}, {"above": "Exported today\n\n", "delimiter": "\t"}]
)
def test_only_a_standing_retraction_calls_for_review(check, registry, form):
    names = ("gone", "fixed", "doubted", "back", "notice")
    papers = [
        (f"Synthetic {name}", "Writer, E.", 2019, "Examples", {"DOI": f"10.1234/{name}"}) for name in names
    ]
    cited = [{"title": title, "author": "Writer, E."} for title, *_ in papers]
    gone, *others = check(cited, *registry(papers), *write(**form))
    assert (gone["status"], gone["outcome"]) == ("retracted", "review")
    assert "Retraction Watch (2024; Paper Mill)" in gone["said"]
    assert [item["status"] for item in others] == ["verified"] * 4
    for item, remark in zip(
        others, ("correction", "concern", "reinstatement", "No retraction found"), strict=True
    ):
        assert remark in item["said"]


def test_without_a_doi_the_title_needs_the_authors_too(check):
    cited = [{"title": "A synthetic study", "author": author} for author in ("Writer, E.", "Reader, S.")]
    assert [item["status"] for item in check(cited, *write())] == ["retracted", "unchecked"]


@pytest.mark.parametrize(
    ("rows", "error"),
    [
        ([["doi", "year"]], "watch.csv:1: not a Retraction Watch file"),
        (ROWS[:1], "watch.csv: there are no rows"),
        ([*ROWS[:2], ["short"]], "watch.csv:3: this row has fewer columns"),
        ([ROWS[0], [*ROWS[1][:5], "Rumour"]], "watch.csv:2: RetractionNature is 'Rumour'"),
    ],
)
def test_a_bad_file_is_refused_with_its_line(check, demur, rows, error):
    check([{"doi": "10.1234/gone"}])
    ran = demur("check", "references.bib", *write(rows))
    assert ran.status == 2
    assert error in ran.err


def test_the_public_sample(check):
    path = public_data("citations") / "retractions.csv"
    natures = {}
    with path.open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            natures.setdefault(row["OriginalPaperDOI"].lower(), set()).add(row["RetractionNature"])
    sample = sorted(natures)[::12]
    items = check([{"doi": doi} for doi in sample], "--retractions", path)
    assert [item["status"] == "retracted" for item in items] == [
        "Retraction" in natures[doi] for doi in sample
    ]
