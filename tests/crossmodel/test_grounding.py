import pytest
from hypothesis import given
from hypothesis import strategies as st

from demur.crossmodel.grounding import (
    BlindReference,
    CitedPage,
    CrossVerdict,
    Search,
    concerns,
    read_verdict,
    weigh,
)

PAPER = BlindReference(
    "Vaswani et al. (2017). Attention Is All You Need. arXiv:1706.03762. doi:10.5555/3295222.3295349",
    "Attention Is All You Need",
    "10.5555/3295222.3295349",
)
LONG = BlindReference(
    "…", "Swin Transformer in Vision: Hierarchical Vision Transformer using Shifted Windows"
)
FRENCH = BlindReference("… https://www.example.org/etude/1901.", "Étude de la flore")


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("VERIFIED\nIt is there.", "verified"),
        ("\n**Verdict: Verified.**\nNo mismatch found.", "verified"),
        ("NOT FOUND\nCould not be verified.", "not_found"),
        ("MISMATCH - the year is 2018", "mismatch"),
        ("No mismatch found. VERIFIED", None),
        ("Could not be verified. NOT_FOUND", None),
        ("NOT VERIFIED", None),
        ("VERIFIED? I doubt it", None),
        ("VERIFIED: or rather NOT_FOUND", None),
        ("VERIFIED\nOn reflection:\nMISMATCH", None),
        ("Verified by nobody", None),
        ("", None),
    ],
)
def test_a_verdict_stands_alone_at_the_start(text, verdict):
    assert read_verdict(text) == verdict


@pytest.mark.parametrize(
    ("cited", "source"),
    [
        (PAPER, CitedPage("https://doi.org/10.5555%2F3295222.3295349?utm_source=openai")),
        (PAPER, CitedPage("https://arxiv.org/pdf/1706.03762v7.pdf")),
        (PAPER, CitedPage("https://example.org", "[PDF] Attention is All you Need | A Library")),
        (PAPER, CitedPage("https://example.org", passage="Title: Attention is all you need. Abstract: …")),
        (LONG, CitedPage("https://example.org", "(PDF) Swin Transformer in Vision: Hierarchical Vis...")),
        (LONG, CitedPage("https://example.org", "Swin Transformer in Vision - A Publisher")),
        (FRENCH, CitedPage("https://example.org", "Etude de la Flore")),
        (FRENCH, CitedPage("https://example.org/etude/1901/")),
    ],
)
def test_a_page_concerns_a_reference_by_identifier_address_or_title(cited, source):
    assert concerns(source, (), cited)


@pytest.mark.parametrize(
    ("cited", "source"),
    [
        (PAPER, CitedPage("https://example.org/weather", "The weather today")),
        (PAPER, CitedPage("https://example.org", "Attention Is All You Need In Speech Separation")),
        (PAPER, CitedPage("https://example.org", "Channel Attention Is All You Need")),
        (PAPER, CitedPage("https://doi.org/10.5555/3295222.32953490")),
        (PAPER, CitedPage("https://arxiv.org/abs/1706.037621")),
        (LONG, CitedPage("https://example.org", "Swin…")),
        (BlindReference("An entry that could not be parsed"), CitedPage("https://example.org", "")),
    ],
)
def test_another_page_is_no_evidence_even_after_the_right_search(cited, source):
    assert not concerns(source, (cited.text,), cited)


def test_a_hidden_page_counts_only_after_a_search_for_the_reference():
    hidden = CitedPage("https://example.org/redirect", "example.org", opaque=True)
    assert concerns(hidden, ('Vaswani "attention is all you need" 2017',), PAPER)
    assert not concerns(hidden, ("is it all rain today",), PAPER)
    assert not concerns(hidden, ("anything",), BlindReference("An entry that could not be parsed"))


@given(st.text(), st.booleans(), st.lists(st.text()))
def test_no_words_of_the_model_make_a_reference_verified(prose, can_search, queries):
    text = f"VERIFIED\n{prose} I searched, and found https://doi.org/{PAPER.doi}"
    for search in (None, Search((*queries, PAPER.title), ())):
        assert weigh(PAPER, text, search, can_search=can_search).verdict is CrossVerdict.NOT_SEARCHED
