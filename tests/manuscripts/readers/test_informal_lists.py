"""References as chatbots and reading lists give them."""

import pytest
from support.documents import read

ADAM = "Adam: A Method for Stochastic Optimization"
RESNET = "Deep Residual Learning for Image Recognition"


def described(manuscript):
    return [
        (work.authors[0].split(",")[0], work.title, work.year, work.venue) for work in manuscript.references
    ]


@pytest.mark.parametrize(
    "form",
    [
        "**{short} ({year})**. *{title}*. {venue}.",
        "{short} ({year}) — *{title}* ({venue})",
        '{short}, "{title}" ({venue} {year})',
        "**{title}** – {short}, {venue} {year}",
        '**"{title}"** by {full} ({year}), published in *{venue}*.',
        "*{title}*. {full}. {venue} {year}.",
        "{full} ({year}). {title}. {venue}. This paper changed the field.",
        "**{title}**\n   - **Authors:** {full}\n   - **Venue:** {venue} {year}\n   - Summary: Much cited.",
        "Title: {title}\n   Authors: {short}\n   Year: {year}\n   Conference: {venue}",
    ],
)
@pytest.mark.parametrize(("opening", "marker"), [("## References", "1."), ("Here are two papers:", "-")])
def test_the_fields_are_found_in_any_order_with_or_without_a_heading(form, opening, marker):
    adam = form.format(
        short="Kingma & Ba", full="Diederik Kingma, Jimmy Ba", title=ADAM, year=2015, venue="ICLR"
    )
    resnet = form.format(short="He et al.", full="Kaiming He et al.", title=RESNET, year=2016, venue="CVPR")
    answer = read("answer.md", f"{opening}\n\n{marker} {adam}\n{marker} {resnet}\n\nAsk if you want more.\n")
    assert described(answer) == [("Kingma", ADAM, 2015, "ICLR"), ("He", RESNET, 2016, "CVPR")]


def test_a_table_of_works_is_a_list():
    answer = read(
        "answer.md",
        "Depth helps [2].\n\n## Sources\n\n| # | Title | Authors | Year | Venue |\n|---|---|---|---|---|\n"
        f"| 1 | {ADAM} | Kingma & Ba | 2015 | ICLR |\n| 2 | {RESNET} | He et al. | 2016 | CVPR |\n",
    )
    assert described(answer) == [("Kingma", ADAM, 2015, "ICLR"), ("He", RESNET, 2016, "CVPR")]
    assert answer.sentences[0].cites == ("2",)


def test_bullets_that_only_cite_works_stay_running_text():
    notes = read(
        "notes.md",
        "- He et al. (2016) found that depth helps. Others agree.\n"
        "- Kingma and Ba (2015) adapt the step size. It converges faster.\n",
    )
    assert (len(notes.references), len(notes.sentences)) == (0, 4)


def test_a_name_and_page_is_tied_to_its_work():
    essay = read(
        "essay.md",
        "Steps adapt (Kingma and Ba 4). Depth helps (He et al. 771). It is an optimiser (Adam).\n\n"
        f'# Works Cited\n\nHe, Kaiming, et al. "{RESNET}." *CVPR*, 2016.\n\n'
        f'Kingma, Diederik P., and Jimmy Ba. "{ADAM}." *ICLR*, 2015.\n',
    )
    assert [sentence.cites for sentence in essay.sentences] == [("2",), ("1",), ()]


def test_a_work_in_a_footnote_and_in_the_bibliography_counts_once():
    essay = read(
        "essay.md",
        f"Depth helps.[^1]\n\n# Bibliography\n\nHe, Kaiming, et al. “{RESNET}.” In *CVPR*, 2016.\n\n"
        f"[^1]: Kaiming He et al., “{RESNET},” in *CVPR*, 2016.\n",
    )
    assert described(essay) == [("He", RESNET, 2016, "CVPR")]


def test_printed_output_is_no_citation():
    assert not read("vignette.md", "The mean is\n\n[1] 0.25\n\nas expected.\n").missing
