import pytest
from support.gate import configure, judges
from support.loopback import serving, vote

from demur.claims import support_probes
from demur.claims.passages import SourceIndex
from demur.core.items import Work

BIB = "@article{trial, title={A Placeholder Trial of Sleep}, year=2020, doi={10.5555/ab.1}}"
HEAD = "---\nbibliography: refs.bib\n---\n\n"
SOURCE = (
    "We enrolled 1,204 adults, and twenty-five left. Sleep im-\nproved in 61.8% of them. "
    "The drug is safe for most adults, though not for children. It cost $1,200,000."
)


def probed(claim, source=SOURCE):
    work = Work("a", output=claim, source=source)
    return [found.result for probe in support_probes() for found in probe.examine(work)]


def claims_of(ran):
    return [item for item in ran.json["items"] if item["kind"] == "claim"]


@pytest.mark.parametrize(
    "claim",
    [
        "Sleep improved in 62% of 1204 adults (Example Group, 2020).",
        "Group et al. (2020) lost 25 people, and spent $1.2 million.",
        "They say “the drug is safe … though not for children”.",
        'They say "[t]he drug is safe for most [grown-up] adults".',
        "They say that ‘sleep improved in 61.8%’ of them.",
    ],
)
def test_what_is_found_in_the_source_confirms_nothing(claim):
    assert set(probed(claim)) == {"unknown"}


@pytest.mark.parametrize(
    "claim", ["Sleep improved in 68% of them.", 'They say "the drug is safe for all adults".']
)
def test_what_is_not_in_the_source_is_suspect(claim):
    assert probed(claim) == ["suspects"]


@pytest.mark.parametrize(
    "claim", ["About 60% slept better with GPT-40, as Table 12 shows.", 'It is a "safe drug", like 3 others.']
)
def test_rough_figures_names_and_terms_are_not_looked_up(claim):
    assert probed(claim) == []


def test_the_probes_are_silent_without_a_source():
    assert probed("Sleep improved in 68% of them.", source=None) == []


def test_a_passage_is_short_but_keeps_a_distant_number_and_quotation():
    filler = " ".join(f"Sleep improved for adults in ward {chr(65 + at % 26)}x." for at in range(2000))
    claim = 'Sleep improved for 4,417 adults, who "would do it again. Gladly".'
    passage = SourceIndex(f"{filler} Total: 4417. They would do it again. Gladly, too. {filler}").passage(
        claim
    )
    assert len(passage.split()) < 450
    assert probed(claim, passage) == ["unknown", "unknown"]


@pytest.mark.parametrize(
    "name", ["trial.txt", "TRIAL.md", "10.5555_ab.1.txt", "A placeholder trial of sleep.txt"]
)
def test_a_source_is_found_by_key_doi_or_title(check, name):
    text = HEAD + "Sleep improved in 68% of adults [@trial]."
    (claim,) = claims_of(check(text, "--sources", "src", files={"refs.bib": BIB, f"src/{name}": SOURCE}))
    assert claim["outcome"] == "review"
    assert [found["message"] for found in claim["findings"]] == ["not found in the source: 68%"]


def test_the_panel_is_given_the_claim_and_its_passage_and_can_pass_it(check):
    source = "Unrelated words fill this line. " * 500 + SOURCE
    with serving(lambda request: vote("pass")) as server:
        configure(judges(server))
        files = {"refs.bib": BIB, "src/trial.txt": source}
        (claim,) = claims_of(
            check(HEAD + "Most adults slept better [@trial].", "--sources", "src", files=files)
        )
    asked = [request.text for request in server.received if "safe for most adults" in request.text]
    assert claim["outcome"] == "pass"
    assert len(asked) == 3
    assert all("Most adults slept better" in text and "Unrelated" not in text for text in asked)


def test_a_claim_without_a_source_is_noted_and_is_no_item(check):
    files = {"refs.bib": BIB, "src/other.txt": SOURCE}
    ran = check(HEAD + "Sleep improved [@trial].", "--sources", "src", files=files)
    assert claims_of(ran) == []
    assert "1 of 1 cited claims were not checked" in ran.out
    assert "other.txt is the source of no reference" in ran.out


def test_a_source_that_cannot_be_read_sends_its_claims_to_review(check):
    files = {"refs.bib": BIB, "src/trial.pdf": "not a PDF"}
    (claim,) = claims_of(check(HEAD + "Sleep improved [@trial].", "--sources", "src", files=files))
    assert claim["outcome"] == "review"


def test_a_citation_without_an_entry_goes_to_review(check):
    (item,) = claims_of(check(HEAD + "Sleep improved [@trial; @nowhere].", files={"refs.bib": BIB}))
    assert (item["outcome"], item["text"]) == ("review", "nowhere")
